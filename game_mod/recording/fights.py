"""Finds the fights of a run in its states, as it is played or in its recording. It does no I/O."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from game_mod.protocol.messages import State
from game_mod.protocol.model import Kind
from game_mod.recording import states
from game_mod.recording.file import Recording
from game_mod.recording.glimpse import Glimpse


class FightSummary(NamedTuple):
    """None is what the game did not show."""

    act: int | None
    floor: int | None
    kind: str | None
    """The kind of the room, such as `elite`."""
    enemies: tuple[str, ...]
    """The names of those that were there at the first decision, sorted."""
    hp_before: int | None
    """The health at the first decision."""
    hp_after: int | None
    """The health at the first decision after the fight, or else at the last one in it."""
    max_hp: int | None
    first_decision: int
    """The number that the first action in the fight has in a recording."""
    decisions: int = 0
    turns: int | None = None
    """The last turn in which the player had a decision."""
    cards_played: int = 0
    potions_used: int = 0
    outcome: Literal["won", "lost", "unfinished"] = "unfinished"
    """A fight is won if the run goes on after it, also if the enemies have fled."""

    @property
    def cost(self) -> int | None:
        """How much less health the player had afterwards. Healing can make it negative."""
        if self.hp_before is None or self.hp_after is None:
            return None
        return self.hp_before - self.hp_after


class FightFinder:
    """Follows one run, from the action that starts it."""

    def __init__(self) -> None:
        self.fights: list[FightSummary] = []
        self._is_fighting = False
        self._decisions = 0

    def see(self, action: str, after: Glimpse | None) -> None:
        """Take an action's id, and what followed it if that is known."""
        self._decisions += 1
        kind = action.partition("/")[0]
        # These leave a fight without ending it. If it comes again, it is another one.
        self._is_fighting &= kind not in (Kind.RESTORE, Kind.SAVE_QUIT, Kind.ABANDON_RUN)
        if self._is_fighting:
            fight = self.fights[-1]
            self.fights[-1] = fight._replace(
                decisions=fight.decisions + 1,
                cards_played=fight.cards_played + (kind == Kind.PLAY_CARD),
                potions_used=fight.potions_used + (kind == Kind.USE_POTION),
            )
        if after:
            self.look(after)

    def look(self, now: Glimpse) -> None:
        """Take the latest moment, also if it has come without an action."""
        if self._is_fighting:
            self._follow(now)
        if not self._is_fighting and now.is_in_a_run and now.enemies is not None:
            place, health = (now.act, now.floor, now.room), (now.hp, now.hp, now.max_hp)
            begun = FightSummary(*place, now.enemies, *health, self._decisions + 1, turns=now.turn)
            self.fights.append(begun)
            self._is_fighting = True

    def _follow(self, now: Glimpse) -> None:
        fight = self.fights[-1]
        if now.has_won is not None:
            fight = fight._replace(outcome="won" if now.has_won else "lost")
        elif now.is_in_a_run and now.enemies is not None and now.floor == fight.floor:
            fight = fight._replace(turns=now.turn)
        elif now.is_in_a_run:
            fight = fight._replace(outcome="won")
        self.fights[-1] = fight._replace(hp_after=now.hp) if now.is_in_a_run else fight
        self._is_fighting = now.is_in_a_run and fight.outcome == "unfinished"


def fights_of(steps: Iterable[tuple[str, State | None]]) -> list[FightSummary]:
    """Each step is an action's id and the state after it. The first action starts the run."""
    finder = FightFinder()
    for action, after in steps:
        finder.see(action, Glimpse.of(after) if after else None)
    return finder.fights


def fights_in(recording: Recording) -> list[FightSummary]:
    """A recording without states shows none. Raises `ToolError` if its states are damaged."""
    actions = (decision.action for decision in recording.decisions)
    return fights_of(zip(actions, states.unpack(recording), strict=True))


def encounter(enemies: Iterable[str]) -> str:
    """Name the enemies of a fight, with the number of those that are alike."""
    counts = Counter(enemies).items()
    return " + ".join(
        f"{n} \N{MULTIPLICATION SIGN} {name}" if n > 1 else name for name, n in counts
    )
