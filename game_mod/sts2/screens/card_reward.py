"""The choice of one card as a reward."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.cards import card_fields, to_cards
from game_mod.sts2.game import Record
from game_mod.sts2.model import CardReward, Kind
from game_mod.sts2.query import HANDLE, each, fields, only
from game_mod.sts2.screens.base import (
    CURRENT_SCREEN,
    Glanced,
    Look,
    Moves,
    Proof,
    Screen,
    button_fields,
    find,
    first_usable,
    is_usable,
)


def _holders(look: Look) -> tuple[list[Record], dict[int, str]]:
    """In the order of the screen, since focus reorders them among their siblings."""
    filled = [holder for holder in look.detail["holders"] if holder["card"]]
    holders = sorted(filled, key=lambda holder: (holder["y"], holder["x"]))
    cards = [holder["card"] for holder in holders]
    return holders, look.names.propose("offer", look.seen["handle"], {"offer": cards})


def _describe(look: Look) -> CardReward:
    holders, ids = _holders(look)
    return CardReward(cards=to_cards([holder["card"] for holder in holders], ids))


def _moves(look: Look) -> Moves:
    holders, ids = _holders(look)
    moves: Moves = {
        Action(Kind.PICK_CARD, ids[holder["card"]["handle"]]): partial(_pick, look, holder)
        for holder in holders
    }
    if skip := first_usable(look.seen["alternatives"]):
        moves[Action(Kind.SKIP_CARDS)] = partial(_skip, look, skip)
    return moves


def _pick(look: Look, holder: Record) -> Proof:
    game, node = look.game, look.reader.ref(holder["handle"])
    deck = set(look.run["deck"] if look.run else ())
    signal = game.call(m.HolderSignal.Pressed, None)
    game.call(m.GodotObject.EmitSignal, node, signal, [game.call(m.Variant.CreateFrom, None, node)])

    def is_in_deck(now: Glanced) -> bool:
        # The screen closes first, while the card is still on its way.
        return now.screen is not SCREEN and now.run is not None and bool({*now.run["deck"]} - deck)

    return is_in_deck


def _skip(look: Look, button: Record) -> Proof:
    look.click(button)
    return lambda now: now.screen is not SCREEN


_HOLDER = fields(
    handle=HANDLE,
    x=m.Control.GlobalPosition / m.Vector2.X,
    y=m.Control.GlobalPosition / m.Vector2.Y,
    card=m.NCardHolder.CardModel / card_fields("None"),
)

SCREEN = Screen(
    name="card_reward",
    node=CURRENT_SCREEN / only(m.NCardRewardSelectionScreen),
    glance=fields(
        handle=HANDLE,
        hitboxes=find(m.NCardHolder) / each(m.NCardHolder.Hitbox / button_fields()),
        alternatives=find(m.NCardRewardAlternativeButton) / each(button_fields()),
    ),
    detail=fields(holders=find(m.NCardHolder) / each(_HOLDER)),
    # The holders come many frames after the screen, and can be picked later still.
    is_at_rest=lambda seen: bool(seen["hitboxes"]) and all(map(is_usable, seen["hitboxes"])),
    describe=_describe,
    moves=_moves,
)
