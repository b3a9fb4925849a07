"""The rewards after a fight or an event."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.game import Record
from game_mod.sts2.model import Kind, Option, Rewards
from game_mod.sts2.query import HANDLE, TYPE_NAME, all_of, fields, only
from game_mod.sts2.run import is_belt_full
from game_mod.sts2.screens.base import CLICK, CURRENT_SCREEN, Glanced, Look, Moves, Proof, Screen
from game_mod.sts2.screens.controls import buttons, click_to_leave, first_usable, is_usable
from game_mod.sts2.text import plain
from game_mod.sts2.things import TEXT


def _offers(look: Look) -> dict[str, Record]:
    shown = [button for button in look.detail["buttons"] if button["entry"] and button["visible"]]
    ids = look.names.propose("reward", look.seen["handle"], {"rewards": shown})
    return {ids[button["handle"]]: button for button in shown}


def _is_locked(look: Look, button: Record) -> bool | None:
    """The game lets a potion be clicked with a full belt, and does nothing."""
    return button["entry"] == "PotionReward" and is_belt_full(look.run)


def _describe(look: Look) -> Rewards:
    return Rewards(
        options=tuple(
            Option(id=id, name=plain(button.get("text")), locked=_is_locked(look, button))
            for id, button in _offers(look).items()
        )
    )


def _moves(look: Look) -> Moves:
    moves: Moves = {
        Action(Kind.CLAIM_REWARD, id): partial(_claim, look, button)
        for id, button in _offers(look).items()
        if is_usable(button) and _is_locked(look, button) is False
    }
    if proceed := first_usable(look.seen["proceed"]):
        moves[Action(Kind.PROCEED)] = partial(click_to_leave, look, proceed)
    return moves


def _claim(look: Look, button: Record) -> Proof:
    reward = look.ref(button["reward"])
    look.click(button)

    def is_claimed(now: Glanced) -> bool:
        if now.is_choosing():
            return True
        return bool(look.game.reader(m.Reward.SuccessfullySelected).read(reward))

    return is_claimed


_REWARD = m.NRewardButton.Reward

REWARDS = Screen(
    name="rewards",
    role="room",
    node=CURRENT_SCREEN / only(m.NRewardsScreen),
    glance=fields(
        handle=HANDLE, buttons=buttons(m.NRewardButton), proceed=buttons(m.NProceedButton)
    ),
    detail=fields(
        buttons=buttons(
            m.NRewardButton,
            reward=_REWARD / HANDLE,
            entry=_REWARD / TYPE_NAME,
            text=_REWARD / m.Reward.Description / TEXT,
        )
    ),
    is_at_rest=lambda now: any(map(is_usable, now.seen["buttons"] + now.seen["proceed"])),
    describe=_describe,
    moves=_moves,
    needs={Kind.CLAIM_REWARD: all_of(CLICK, m.Reward.SuccessfullySelected), Kind.PROCEED: CLICK},
)
