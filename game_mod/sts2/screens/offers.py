"""Selections of one among a few: a card, a bundle of cards, or a relic."""

from collections.abc import Mapping, Sequence
from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.game import Record
from game_mod.sts2.model import Bundle, Card, Kind, Relic, Selection
from game_mod.sts2.query import FIRST, HANDLE, GameType, Query, each, fields, only
from game_mod.sts2.screens.base import CLICK, CURRENT_SCREEN, Glanced, Look, Moves, Proof, Screen
from game_mod.sts2.screens.controls import (
    PRESS,
    button_at,
    button_fields,
    buttons,
    click_to_leave,
    find,
    has_left,
    is_usable,
    then,
)
from game_mod.sts2.things import RELIC, card_fields, to_cards, to_relic


def selection_id(look: Look) -> str:
    return f"selection:{look.names.propose_serial(look.seen['handle'])}"


def offer_ids(look: Look, things: Sequence[Record]) -> Mapping[int, str]:
    return look.names.propose("offer", look.seen["handle"], {"offer": things})


def _selection(look: Look, source: str, offers: Sequence[Card | Bundle | Relic]) -> Selection:
    return Selection(id=selection_id(look), source=source, offers=tuple(offers))


def _skip_moves(look: Look) -> Moves:
    skip = look.seen.get("skip")
    return (
        {Action(Kind.SKIP): partial(click_to_leave, look, skip)} if skip and is_usable(skip) else {}
    )


def _are_hitboxes_ready(now: Glanced) -> bool:
    """The holders come many frames after the screen, and can be picked later still."""
    return bool(now.seen["hitboxes"]) and all(map(is_usable, now.seen["hitboxes"]))


# Cards


def _holders(look: Look) -> tuple[list[Record], Mapping[int, str]]:
    """In the order of the screen, since focus reorders them among their siblings."""
    filled = [holder for holder in look.detail["holders"] if holder["card"]]
    holders = sorted(filled, key=lambda holder: (holder["y"], holder["x"]))
    return holders, offer_ids(look, [holder["card"] for holder in holders])


def _describe_cards(source: str, look: Look) -> Selection:
    holders, ids = _holders(look)
    return _selection(look, source, to_cards([holder["card"] for holder in holders], ids))


def _card_moves(look: Look) -> Moves:
    holders, ids = _holders(look)
    picks: Moves = {
        Action(Kind.PICK_CARD, ids[holder["card"]["handle"]]): partial(_pick_card, look, holder)
        for holder in holders
    }
    return picks | _skip_moves(look)


def _pick_card(look: Look, holder: Record) -> Proof:
    look.emit(m.HolderSignal.Pressed, holder)
    is_closed = has_left(look)
    if not look.is_on("card_reward") or look.run is None:
        return is_closed
    deck = {card["handle"] for card in look.run["deck"]}
    # The screen closes first, while the card is still on its way to the deck.
    return lambda now: is_closed(now) and bool(now.run and {*now.run["deck"]} - deck)


def _card_row(name: str, game_type: type[GameType], skip: Query) -> Screen:
    holder = fields(
        handle=HANDLE,
        x=m.Control.GlobalPosition / m.Vector2.X,
        y=m.Control.GlobalPosition / m.Vector2.Y,
        card=m.NCardHolder.CardModel / card_fields("None"),
    )
    hitboxes = find(m.NCardHolder) / each(m.NCardHolder.Hitbox / button_fields())
    return Screen(
        name=name,
        role="selection",
        node=CURRENT_SCREEN / only(game_type),
        glance=fields(handle=HANDLE, hitboxes=hitboxes, skip=skip),
        detail=fields(holders=find(m.NCardHolder) / each(holder)),
        is_at_rest=_are_hitboxes_ready,
        describe=partial(_describe_cards, name),
        moves=_card_moves,
        needs={Kind.PICK_CARD: PRESS, Kind.SKIP: CLICK},
    )


CARD_REWARD = _card_row(
    "card_reward",
    m.NCardRewardSelectionScreen,
    skip=find(m.NCardRewardAlternativeButton) / FIRST / button_fields(),
)
CHOOSE_A_CARD = _card_row("choose_a_card", m.NChooseACardSelectionScreen, button_at("SkipButton"))

# Bundles


def _bundles(look: Look) -> list[Bundle]:
    bundles = look.detail["bundles"]
    card_ids = offer_ids(look, [card for cards in bundles for card in cards])
    # A bundle has no name of its own, so it goes by its cards.
    named = [
        Record(handle=hitbox["handle"], entry="-".join(card["entry"] for card in cards))
        for hitbox, cards in zip(look.seen["hitboxes"], bundles, strict=True)
    ]
    ids = look.names.propose("bundle", look.seen["handle"], {"bundles": named})
    return [
        Bundle(id=ids[name["handle"]], cards=to_cards(cards, card_ids))
        for name, cards in zip(named, bundles, strict=True)
    ]


def _bundle_moves(look: Look) -> Moves:
    return {
        Action(Kind.PICK_BUNDLE, bundle.id): partial(_pick_bundle, look, hitbox)
        for bundle, hitbox in zip(_bundles(look), look.seen["hitboxes"], strict=True)
    }


def _pick_bundle(look: Look, hitbox: Record) -> Proof:
    look.click(hitbox)
    return then(
        lambda now: now.is_on("bundles") and is_usable(now.seen["confirm"]),
        lambda now: click_to_leave(now, now.seen["confirm"]),
    )


BUNDLES = Screen(
    name="bundles",
    role="selection",
    node=CURRENT_SCREEN / only(m.NChooseABundleSelectionScreen),
    glance=fields(
        handle=HANDLE,
        hitboxes=find(m.NCardBundle) / each(m.NCardBundle.Hitbox / button_fields()),
        confirm=button_at("%Confirm"),
    ),
    detail=fields(
        bundles=find(m.NCardBundle) / each(m.NCardBundle.Bundle / each(card_fields("None")))
    ),
    is_at_rest=_are_hitboxes_ready,
    describe=lambda look: _selection(look, "bundles", _bundles(look)),
    moves=_bundle_moves,
    needs={Kind.PICK_BUNDLE: CLICK / button_at("%Confirm")},
)

# Relics


def _relics(look: Look) -> dict[str, Record]:
    """Only what shows: a chest's relic is in the tree before it is opened."""
    holders = [one for one in look.detail["holders"] if one["relic"] and one["visible"]]
    ids = offer_ids(look, [holder["relic"] for holder in holders])
    return {ids[holder["relic"]["handle"]]: holder for holder in holders}


def describe_relics(look: Look) -> Selection:
    relics = [to_relic(holder["relic"], id) for id, holder in _relics(look).items()]
    return _selection(look, "relics", relics)


def relic_moves(look: Look) -> Moves:
    picks: Moves = {
        Action(Kind.PICK_RELIC, id): partial(_pick_relic, look, holder)
        for id, holder in _relics(look).items()
        if is_usable(holder)
    }
    return picks | _skip_moves(look)


def _pick_relic(look: Look, holder: Record) -> Proof:
    look.click(holder)
    is_closed = has_left(look)
    # A chest's relics can be shown without becoming a screen of their own.
    return lambda now: (
        is_closed(now)
        or (
            now.screen is look.screen
            and is_usable(now.seen.get("proceed"))
            and not any(map(is_usable, now.seen["holders"]))
        )
    )


RELICS = Screen(
    name="relics",
    role="selection",
    node=CURRENT_SCREEN / only(m.NChooseARelicSelection),
    glance=fields(
        handle=HANDLE, holders=buttons(m.NRelicBasicHolder), skip=button_at("SkipButton")
    ),
    detail=fields(
        holders=buttons(
            m.NRelicBasicHolder, relic=m.NRelicBasicHolder.Relic / m.NRelic.Model / RELIC
        )
    ),
    is_at_rest=lambda now: any(map(is_usable, now.seen["holders"])),
    describe=describe_relics,
    moves=relic_moves,
    needs={Kind.PICK_RELIC: CLICK, Kind.SKIP: CLICK},
)
