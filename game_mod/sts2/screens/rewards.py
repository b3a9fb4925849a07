"""The rewards after a fight."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.game import Record
from game_mod.sts2.model import Kind, Reward, Rewards
from game_mod.sts2.query import HANDLE, TYPE_NAME, each, fields, only
from game_mod.sts2.screens import card_reward
from game_mod.sts2.screens.base import (
    CURRENT_SCREEN,
    Look,
    Moves,
    Proof,
    Screen,
    button_fields,
    find,
    first_usable,
    is_usable,
)
from game_mod.sts2.text import plain

# The kinds that we know how to see through. The others are shown, and cannot be claimed.
_CLAIMABLE = ("GoldReward", "CardReward")


def _offers(look: Look) -> dict[str, Record]:
    buttons = [button for button in look.detail["buttons"] if button["entry"] and button["visible"]]
    ids = look.names.propose("reward", look.seen["handle"], {"rewards": buttons})
    return {ids[button["handle"]]: button for button in buttons}


def _describe(look: Look) -> Rewards:
    offers = _offers(look).items()
    return Rewards(rewards=tuple(Reward(id=id, text=plain(one.get("text"))) for id, one in offers))


def _moves(look: Look) -> Moves:
    moves: Moves = {
        Action(Kind.CLAIM_REWARD, id): partial(_claim, look, button)
        for id, button in _offers(look).items()
        if is_usable(button) and button["entry"] in _CLAIMABLE
    }
    if proceed := first_usable(look.seen["proceed"]):
        moves[Action(Kind.PROCEED)] = partial(_proceed, look, proceed)
    return moves


def _claim(look: Look, button: Record) -> Proof:
    reward = look.reader.ref(button["reward"])
    look.click(button)
    if button["entry"] == "CardReward":
        return lambda now: now.screen is card_reward.SCREEN
    return lambda _: bool(look.game.reader(m.Reward.SuccessfullySelected).read(reward))


def _proceed(look: Look, button: Record) -> Proof:
    look.click(button)
    return lambda now: now.screen is not SCREEN


_BUTTON = button_fields(
    reward=m.NRewardButton.Reward / HANDLE,
    entry=m.NRewardButton.Reward / TYPE_NAME,
    text=m.NRewardButton.Reward / m.Reward.Description / m.LocString.GetFormattedText,
)

SCREEN = Screen(
    name="rewards",
    node=CURRENT_SCREEN / only(m.NRewardsScreen),
    glance=fields(
        handle=HANDLE,
        buttons=find(m.NRewardButton) / each(button_fields()),
        proceed=find(m.NProceedButton) / each(button_fields()),
    ),
    detail=fields(buttons=find(m.NRewardButton) / each(_BUTTON)),
    is_at_rest=lambda seen: any(map(is_usable, seen["buttons"] + seen["proceed"])),
    describe=_describe,
    moves=_moves,
)
