"""The event after the last boss. The run is won here, although the game calls it in progress."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2.game import Record
from game_mod.sts2.members import AbstractRoom, NEventOptionButton, NEventRoom, RunState
from game_mod.sts2.model import Ending, Kind
from game_mod.sts2.query import each, fields, only
from game_mod.sts2.run import RUN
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


def _moves(look: Look) -> Moves:
    option = first_usable(look.seen["options"])
    return {Action(Kind.CONFIRM_VICTORY): partial(_confirm, look, option)} if option else {}


def _confirm(look: Look, option: Record) -> Proof:
    look.click(option)
    return lambda now: now.screen is not SCREEN or option not in now.seen["options"]


SCREEN = Screen(
    name="victory",
    node=CURRENT_SCREEN / only(NEventRoom),
    applies=lambda seen: bool(seen["is_victory"]),
    glance=fields(
        is_victory=RUN / RunState.CurrentRoom / AbstractRoom.IsVictoryRoom,
        options=find(NEventOptionButton) / each(button_fields()),
    ),
    detail=fields(),
    is_at_rest=lambda seen: any(map(is_usable, seen["options"])),
    describe=lambda _: Ending(won=True),
    moves=_moves,
)
