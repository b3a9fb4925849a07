"""Reads what belongs to the run, whichever screen is up."""

from game_mod.sts2.cards import ENTRY, card_fields, to_cards
from game_mod.sts2.game import Record
from game_mod.sts2.members import (
    CardPile,
    Creature,
    LocalContext,
    MapCoord,
    Player,
    RunManager,
    RunRngSet,
    RunState,
)
from game_mod.sts2.model import Run
from game_mod.sts2.names import Names
from game_mod.sts2.query import HANDLE, IT, each, fields

RUN = RunManager.Instance / RunManager.DebugOnlyGetState
_ME = LocalContext.GetMe(IT)
PLAYER = RUN / _ME
COORD = fields(row=MapCoord.row, col=MapCoord.col)
_DECK = _ME / Player.Deck / CardPile.Cards

GLANCE = RUN / fields(
    handle=HANDLE,
    character=_ME / Player.Character / ENTRY,
    room=RunState.CurrentRoom / HANDLE,
    coord=RunState.CurrentMapCoord / COORD,
    floor=RunState.TotalFloor,
    hp=_ME / Player.Creature / Creature.CurrentHp,
    max_hp=_ME / Player.Creature / Creature.MaxHp,
    gold=_ME / Player.Gold,
    deck=_DECK / each(HANDLE),
)

DETAIL = RUN / fields(
    seed=RunState.Rng / RunRngSet.StringSeed,
    deck=_DECK / each(card_fields("Deck")),
)


def describe(glanced: Record | None, detail: Record, names: Names) -> Run | None:
    if glanced is None:
        return None
    ids = names.propose("deck", glanced["handle"], {"deck": detail["deck"]})
    return Run(
        seed=detail["seed"],
        character=glanced["character"],
        floor=glanced["floor"],
        hp=glanced["hp"],
        max_hp=glanced["max_hp"],
        gold=glanced["gold"],
        deck=to_cards(detail["deck"], ids),
    )
