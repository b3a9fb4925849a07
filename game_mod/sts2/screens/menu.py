"""The main menu, where a seeded run starts."""

import secrets
from functools import partial

from game_mod.core.host import Action
from game_mod.sts2.cards import ENTRY
from game_mod.sts2.game import Argument, Record
from game_mod.sts2.members import ModelDb, NGame, NMainMenu, SaveManager, Task
from game_mod.sts2.model import Kind, MainMenu
from game_mod.sts2.query import HANDLE, each, fields, only
from game_mod.sts2.screens.base import (
    CURRENT_SCREEN,
    Glanced,
    Look,
    Moves,
    Proof,
    Screen,
    has_succeeded,
)
from game_mod.sts2.text import id_part


def _describe(look: Look) -> MainMenu:
    return MainMenu(characters=tuple(id_part(one["entry"]) for one in look.detail["characters"]))


def _moves(look: Look) -> Moves:
    if look.seen["has_save"]:
        return {}  # a new run could cost the player their saved one
    return {
        Action(Kind.START_RUN, id_part(character["entry"])): partial(_start, look, character)
        for character in look.detail["characters"]
    }


def _start(look: Look, character: Record) -> Proof:
    ref = look.reader.ref
    acts: list[Argument] = [ref(choices[0]) for choices in look.detail["acts"]]
    # Unsaved and in Custom mode: the only form that has been seen to work in the real game.
    task = look.game.call(
        NGame.StartNewSingleplayerRun,
        ref(look.detail["game"]),
        ref(character["handle"]),
        False,
        acts,
        [],
        look.seed or secrets.token_hex(5).upper(),
        "Custom",
    )

    def has_started(now: Glanced) -> bool:
        done = has_succeeded(look.game.reader(Task.Status).read(task))
        return done and now.run is not None and now.run["character"] == character["entry"]

    return has_started


SCREEN = Screen(
    name="menu",
    node=CURRENT_SCREEN / only(NMainMenu),
    glance=fields(has_save=SaveManager.Instance / SaveManager.HasRunSave),
    detail=fields(
        game=NGame.Instance / HANDLE,
        characters=ModelDb.AllCharacters / each(fields(handle=HANDLE, entry=ENTRY)),
        acts=ModelDb.ActsByIndex / each(each(HANDLE)),
    ),
    is_at_rest=lambda _: True,
    describe=_describe,
    moves=_moves,
)
