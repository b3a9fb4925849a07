"""The revisions of runtime-v3-gameplay. Each of AI-Ascension's programs accepts only its own."""

from dataclasses import dataclass

from game_mod.ingame.profiles.ascension.envelope import Profile

NAME = "runtime-v3-gameplay"


@dataclass(frozen=True)
class Dialect:
    digest: str
    has_continue_run: bool = False
    describes_offers: bool = False
    """Whether an offer can be more than its id."""
    shows_holdings: bool = False
    """Whether it has relics, potions, the actions on potions, and the text of held cards."""

    @property
    def profile(self) -> Profile:
        return Profile(NAME, self.digest)


DIALECTS = (
    Dialect("8e99cea36b7ede97532348fd8efe302ca79260895265a7bf14ddf7e006d8ff63"),
    Dialect(
        "daa216902d3211b9537924105b27e7718dd93dec82969a3c550131a27147c06b", has_continue_run=True
    ),
    Dialect(
        "843e2e546116c8011f378d271406ac2fb4ec0e4c2dedd32dee46cc1500315ad5",
        has_continue_run=True,
        describes_offers=True,
    ),
    Dialect(
        "0ae1d4d1525162da3059c028dcdb70df1d4d2dcf9620c5edd9b543e5f04aacc2",
        has_continue_run=True,
        describes_offers=True,
        shows_holdings=True,
    ),
)


def named_by(digest: object) -> Dialect:
    """Return the digest's dialect. An unknown digest gets the newest, which then refuses it."""
    return next((one for one in DIALECTS if one.digest == digest), DIALECTS[-1])
