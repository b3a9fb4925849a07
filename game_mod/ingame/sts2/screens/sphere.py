"""The Crystal Sphere."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import TYPE_NAME, all_of, each, fields, unless
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook, ScreenBinding
from game_mod.ingame.sts2.screens.controls import (
    EMIT,
    button_at,
    buttons,
    click_to_leave,
    find,
    first_button,
    is_usable,
)
from game_mod.ingame.sts2.state.text import snake_case
from game_mod.ingame.sts2.state.things import word
from game_mod.protocol.model import Event, Find, Kind, Option

_TOOLS = ("big", "small")


def _hidden(seen: Fields) -> list[Fields]:
    """List the cells that can still be uncovered.

    The cells can look enabled after the last try, while the loot is on its way.
    """
    cells = () if seen.get("finished") or is_usable(seen["proceed"]) else seen["cells"]
    hidden = [cell for cell in cells if cell["hidden"] and is_usable(cell)]
    return sorted(hidden, key=lambda cell: (cell["y"], cell["x"]))


def _choices(seen: Fields) -> dict[str, tuple[Fields, Fields]]:
    """Each choice names its tool, so that taking the tool and using it are one action."""
    return {
        f"cell:{cell['x']}:{cell['y']}:{tool}": (cell, seen[tool])
        for tool in _TOOLS
        if is_usable(seen[tool])
        for cell in _hidden(seen)
    }


def _size(cells: list[Fields]) -> tuple[int, int] | None:
    return (max(x["x"] for x in cells) + 1, max(x["y"] for x in cells) + 1) if cells else None


def _finds(look: FullLook) -> tuple[Find, ...]:
    finds = (
        Find(x=cell["x"], y=cell["y"], item=snake_case(item["type"]), good=item.get("good"))
        for cell, item in zip(look.seen["cells"], look.detail["items"], strict=True)
        if item
    )
    return tuple(sorted(finds, key=lambda one: (one.y, one.x)))


def _describe(look: FullLook) -> Event:
    options = tuple(Option(id=id, name=None) for id in _choices(look.seen))
    return Event(
        kind="crystal_sphere",
        id="crystal_sphere",
        options=options,
        tries=look.seen.get("tries"),
        tool=word(look.seen, "tool"),
        size=maybe(lambda: _size(look.seen["cells"])),
        finds=maybe(partial(_finds, look)),
    )


def _moves(look: FullLook) -> Moves:
    if is_usable(look.seen["proceed"]):
        return {Action(Kind.PROCEED): partial(click_to_leave, look, look.seen["proceed"])}
    return {
        Action(Kind.CHOOSE, id): partial(_uncover, look, cell, tool)
        for id, (cell, tool) in _choices(look.seen).items()
    }


def _uncover(look: FullLook, cell: Fields, tool: Fields) -> Proof:
    node = look.ref(cell["handle"])
    look.click(tool)
    look.emit(sts2.ButtonSignal.Released, cell)
    return lambda now: (
        now.is_asking(look)
        or not look.game.reader(_IS_HIDDEN).read(node)
        or Unmet("the cell is still hidden")
    )


def _is_at_rest(now: QuickLook) -> Verdict:
    can_go_on = is_usable(now.seen["proceed"]) or bool(_hidden(now.seen))
    return can_go_on or Unmet("neither a hidden cell nor the proceed button can be clicked")


_GAME = sts2.NCrystalSphereScreen._entity
_ENTITY = sts2.NCrystalSphereCell.Entity
_IS_HIDDEN = _ENTITY / sts2.SphereCell.IsHidden

SPHERE = ScreenBinding(
    name="crystal_sphere",
    root=sts2.NCrystalSphereScreen,
    watched={
        "proceed": first_button(sts2.NProceedButton),
        "tries": _GAME / sts2.CrystalSphereMinigame.DivinationCount,
        "finished": _GAME / sts2.CrystalSphereMinigame.IsFinished,
        "tool": _GAME / sts2.CrystalSphereMinigame.CrystalSphereTool,
        "big": button_at(sts2.paths.BIG_TOOL),
        "small": button_at(sts2.paths.SMALL_TOOL),
        "cells": buttons(
            sts2.NCrystalSphereCell,
            x=_ENTITY / sts2.SphereCell.X,
            y=_ENTITY / sts2.SphereCell.Y,
            hidden=_IS_HIDDEN,
        ),
    },
    # A hidden cell has its item too, which the player cannot see.
    detail=fields(
        items=find(sts2.NCrystalSphereCell)
        / each(
            unless(_IS_HIDDEN)
            / _ENTITY
            / sts2.SphereCell.Item
            / fields(type=TYPE_NAME, good=sts2.SphereItem.IsGood)
        )
    ),
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.CHOOSE, Kind.PROCEED),
    needs={Kind.CHOOSE: all_of(EMIT, sts2.ButtonSignal.Released)},
)
