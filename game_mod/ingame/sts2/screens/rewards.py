"""The rewards after a fight or an event."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.reader.query import HANDLE, TYPE_NAME, fields, only
from game_mod.ingame.sts2.screens import potions
from game_mod.ingame.sts2.screens.base import (
    FullLook,
    Moves,
    Proof,
    QuickLook,
    ScreenBinding,
    gather,
)
from game_mod.ingame.sts2.screens.controls import (
    buttons,
    click_to_leave,
    first_usable,
    is_usable,
    then,
)
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import (
    OFFERED_CARD,
    RELIC,
    TEXT,
    to_card,
    to_potion,
    to_relic,
)
from game_mod.protocol.model import Gold, Kind, Option, Potion, Relic, Rewards

FORCING = sts2.NRewardsScreen.TryEnableProceedButton


def _offers(look: FullLook) -> dict[str, Fields]:
    shown = [button for button in look.detail["buttons"] if button["entry"] and button["visible"]]
    ids = look.assigner.propose("reward", look.seen["handle"], {"rewards": shown})
    return {ids[button["handle"]]: button for button in shown}


def _is_locked(look: FullLook, button: Fields) -> bool | None:
    return button["entry"] == sts2.PotionReward.short_name and potions.cannot_take(
        look.run, button.get("potion")
    )


def _goods(button: Fields, id: str) -> Relic | Potion | Gold | None:
    if button.get("relic"):
        return to_relic(button["relic"], id)
    if button.get("potion"):
        return to_potion(button["potion"], id)
    return Gold(amount=button["gold"].get("amount")) if button.get("gold") else None


def _describe(look: FullLook) -> Rewards:
    return Rewards(
        options=tuple(
            Option(
                id=id,
                name=plain(button.get("text")),
                locked=_is_locked(look, button),
                goods=_goods(button, id),
                card=to_card(button["card"], id) if button.get("card") else None,
                skipped=button["entry"] == sts2.CardReward.short_name
                and button["reward"] in look.skipped,
            )
            for id, button in _offers(look).items()
        )
    )


def _is_empty_and_stuck(now: QuickLook) -> bool:
    """When there are no rewards, the game may never enable the proceed button."""
    has_rewards = any(button["visible"] for button in now.seen["buttons"])
    return bool(now.seen["proceed"]) and not has_rewards and not _way_on(now)


def _is_at_rest(now: QuickLook) -> Verdict:
    can_go_on = _way_on(now) or first_usable(now.seen["buttons"]) or _is_empty_and_stuck(now)
    return bool(can_go_on) or Unmet("neither a reward nor the proceed button can be clicked")


def _way_on(now: QuickLook) -> Fields | None:
    return first_usable(now.seen["proceed"])


def _claims(look: FullLook) -> Moves:
    return {
        Action(Kind.CLAIM_REWARD, id): partial(_claim, look, button)
        for id, button in _offers(look).items()
        if is_usable(button) and _is_locked(look, button) is False
    }


def _leaving(look: FullLook) -> Moves:
    if _way_on(look):
        return {Action(Kind.PROCEED): partial(_proceed, look)}
    can_force = _is_empty_and_stuck(look) and look.game.has(FORCING)
    return {Action(Kind.PROCEED): partial(_force, look)} if can_force else {}


def _proceed(now: QuickLook) -> Proof:
    button = _way_on(now)
    assert button is not None
    return click_to_leave(now, button)


def _force(look: FullLook) -> Proof:
    look.game.call(FORCING, look.ref(look.seen["handle"]))
    return then(
        lambda now: (
            (now.is_on("rewards") and bool(_way_on(now)))
            or Unmet("the proceed button cannot be clicked")
        ),
        _proceed,
    )


def _claim(look: FullLook, button: Fields) -> Proof:
    reward = look.ref(button["reward"])
    look.skipped.note_claim(button["reward"])
    look.click(button)

    def is_claimed(now: QuickLook) -> Verdict:
        if now.is_asking(look):
            return True
        is_taken = look.game.reader(sts2.Reward.SuccessfullySelected).read(reward)
        return bool(is_taken) or Unmet("the reward is not marked as taken")

    return is_claimed


_REWARD = sts2.NRewardButton.Reward

REWARDS = ScreenBinding(
    name="rewards",
    role="rewards",
    root=sts2.NRewardsScreen,
    watched={"buttons": buttons(sts2.NRewardButton), "proceed": buttons(sts2.NProceedButton)},
    detail=fields(
        buttons=buttons(
            sts2.NRewardButton,
            reward=_REWARD / HANDLE,
            entry=_REWARD / TYPE_NAME,
            text=_REWARD / sts2.Reward.Description / TEXT,
            relic=_REWARD / only(sts2.RelicReward) / sts2.RelicReward.Relic / RELIC,
            potion=_REWARD / only(sts2.PotionReward) / sts2.PotionReward.Potion / potions.OFFERED,
            card=_REWARD
            / only(sts2.SpecialCardReward)
            / sts2.SpecialCardReward._card
            / OFFERED_CARD,
            gold=_REWARD / only(sts2.GoldReward) / fields(amount=sts2.GoldReward.Amount),
        )
    ),
    is_at_rest=_is_at_rest,
    is_a_guess=_is_empty_and_stuck,
    describe=_describe,
    moves=lambda look: gather(partial(_claims, look), partial(_leaving, look)),
    clicks=(Kind.CLAIM_REWARD, Kind.PROCEED),
    needs={Kind.CLAIM_REWARD: sts2.Reward.SuccessfullySelected},
)
