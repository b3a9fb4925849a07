"""Selections in which the player picks one of a few cards, bundles of cards, or relics."""

from collections.abc import Mapping, Sequence
from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe, unless_thrown
from game_mod.ingame.sts2.reader.query import HANDLE, GameType, Query, each, fields, when
from game_mod.ingame.sts2.screens.base import (
    FullLook,
    Moves,
    Proof,
    QuickLook,
    ScreenBinding,
    gather,
)
from game_mod.ingame.sts2.screens.controls import (
    LABEL_TEXT,
    PRESS,
    button_at,
    button_fields,
    buttons,
    can_click,
    click_to_leave,
    find,
    has_been_open_for,
    has_left,
    is_usable,
    label_at,
    then,
)
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import OFFERED_CARD, RELIC, to_cards, to_relic
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Bundle, Card, Kind, Option, Relic, Selection

_CHOOSE_A_CARD_INPUT_GUARD_MS = 350


def selection_id(look: FullLook) -> str:
    return f"selection:{look.assigner.propose_serial(look.seen['handle'])}"


def offer_ids(look: FullLook, things: Sequence[Fields]) -> Mapping[int, str]:
    return look.assigner.propose("offer", look.seen["handle"], {"offer": things})


def with_ids(look: FullLook, cards: Sequence[Fields]) -> dict[int, str]:
    """Return the ids by handle. A card of the deck or the fight keeps its id."""
    return {
        **look.ids,
        **offer_ids(look, [card for card in cards if card["handle"] not in look.ids]),
    }


def _selection(look: FullLook, source: str, offers: Sequence[Card | Bundle | Relic]) -> Selection:
    return Selection(id=selection_id(look), source=source, offers=tuple(offers))


def _skip_moves(look: FullLook, skip: Fields | None) -> Moves:
    if skip is None or not is_usable(skip):
        return {}
    return {Action(Kind.SKIP): partial(_skip, look, skip)}


def _skip(look: FullLook, button: Fields) -> Proof:
    if look.is_on("card_reward"):
        look.skipped.note_skip()
    look.click(button)
    # In co-op the party stays at a chest whose relics the local player has skipped.
    return _have_relics_gone(look) if look.party else has_left(look)


def _are_hitboxes_ready(now: QuickLook) -> Verdict:
    """The holders appear many frames after the screen does, and become pickable later still."""
    if not now.seen["hitboxes"]:
        return Unmet("no offer has appeared")
    return all(map(is_usable, now.seen["hitboxes"])) or Unmet("an offer cannot be clicked")


# Cards


def _holders(look: FullLook) -> tuple[list[Fields], Mapping[int, str]]:
    """List the holders by position on screen, since focus reorders them in the node tree."""
    filled = [holder for holder in look.detail["holders"] if holder["card"]]
    holders = sorted(filled, key=lambda one: unless_thrown(lambda: (one["y"], one["x"])) or (0, 0))
    return holders, offer_ids(look, [holder["card"] for holder in holders])


def _are_cards_ready(now: QuickLook) -> Verdict:
    """Whether a card can be picked. The hitboxes look enabled while presses are still ignored."""
    seen = now.seen
    drops_input = seen.get("takes_input") is False or False in (seen.get("clickable") or ())
    return (
        _are_hitboxes_ready(now)
        and (not drops_input or Unmet("the cards still ignore presses"))
        and (not seen.get("complete") or Unmet("the choice has been made"))
    )


def _alternatives(look: FullLook) -> dict[str, Fields]:
    """Return a card reward's other buttons by id. Skip may be in any position, or be absent."""
    shown = [one for one in look.detail.get("alternatives") or () if one["visible"]]
    keys = look.detail.get("keys")
    # An option's key is the same in every language. Without the keys, the labels are used.
    if keys is None or len(keys) != len(shown):
        keys = [plain(button["label"]) or "" for button in shown]
    return {id_part(key.lower()): button for key, button in zip(keys, shown, strict=True)}


def _describe_cards(source: str, look: FullLook) -> Selection:
    holders, ids = _holders(look)
    others = tuple(
        Option(id=id, name=plain(button.get("label")))
        for id, button in (maybe(partial(_alternatives, look)) or {}).items()
        if id != "skip"
    )
    selection = _selection(look, source, to_cards([holder["card"] for holder in holders], ids))
    return selection.model_copy(
        update={"alternatives": others, "prompt": plain(look.detail.get("prompt"))}
    )


def _card_moves(look: FullLook) -> Moves:
    holders, ids = _holders(look)
    picks: Moves = {
        Action(Kind.PICK_CARD, ids[holder["card"]["handle"]]): partial(_pick_card, look, holder)
        for holder in holders
    }
    return picks | gather(
        lambda: _skip_moves(look, look.seen.get("skip") or _alternatives(look).get("skip")),
        lambda: {
            Action(Kind.CHOOSE, id): partial(_take_alternative, look, button)
            for id, button in _alternatives(look).items()
            if id != "skip" and is_usable(button)
        },
    )


def _take_alternative(look: FullLook, button: Fields) -> Proof:
    """Click an alternative. A reroll keeps the screen open, so new cards also count as proof."""
    is_closed = click_to_leave(look, button)
    return lambda now: (
        is_closed(now)
        or (now.screen is look.screen and now.seen["cards"] != look.seen["cards"])
        or Unmet("the choice has neither closed nor got new cards")
    )


def _pick_card(look: FullLook, holder: Fields) -> Proof:
    look.emit(sts2.HolderSignal.Pressed, holder)
    is_closed = has_left(look)
    deck = look.run.get("deck") if look.run else None
    if not look.is_on("card_reward") or deck is None:
        return is_closed
    before = {card["handle"] for card in deck}

    def is_taken(now: QuickLook) -> Verdict:
        # The screen closes first, while the card is still on its way to the deck.
        return is_closed(now) and (
            now.is_choosing()
            or bool(now.run and {*now.run["deck"]} - before)
            or Unmet("the deck has not gained a card")
        )

    return is_taken


def _card_row(
    name: str, game_type: type[GameType], watched: Mapping[str, Query], **detail: Query
) -> ScreenBinding:
    holder = fields(
        handle=HANDLE,
        x=sts2.Control.GlobalPosition / sts2.Vector2.X,
        y=sts2.Control.GlobalPosition / sts2.Vector2.Y,
        card=sts2.NCardHolder.CardModel / OFFERED_CARD,
    )
    hitboxes = find(sts2.NCardHolder) / each(sts2.NCardHolder.Hitbox / button_fields())
    return ScreenBinding(
        name=name,
        role="selection",
        root=game_type,
        watched={
            "hitboxes": hitboxes,
            "cards": find(sts2.NCardHolder) / each(sts2.NCardHolder.CardModel / HANDLE),
            "clickable": find(sts2.NCardHolder) / each(sts2.NCardHolder._isClickable),
            **watched,
        },
        detail=fields(holders=find(sts2.NCardHolder) / each(holder), **detail),
        is_at_rest=_are_cards_ready,
        describe=partial(_describe_cards, name),
        moves=_card_moves,
        clicks=(Kind.SKIP, Kind.CHOOSE),
        needs={Kind.PICK_CARD: PRESS},
    )


_ALTERNATIVE = sts2.NCardRewardAlternativeButton
_CHOOSING = sts2.NChooseACardSelectionScreen

CARD_REWARD = _card_row(
    "card_reward",
    sts2.NCardRewardSelectionScreen,
    {"alternatives": buttons(_ALTERNATIVE)},
    alternatives=buttons(_ALTERNATIVE, label=label_at(sts2.paths.LABEL)),
    keys=sts2.NCardRewardSelectionScreen._extraOptions / each(sts2.CardRewardAlternative.OptionId),
)
CHOOSE_A_CARD = _card_row(
    "choose_a_card",
    _CHOOSING,
    {
        "skip": button_at(sts2.paths.SKIP),
        "takes_input": has_been_open_for(_CHOOSING._openedTicks, _CHOOSE_A_CARD_INPUT_GUARD_MS),
        "complete": _CHOOSING._screenComplete,
    },
    prompt=sts2.Node.GetNodeOrNull(sts2.paths.BANNER) / sts2.NCommonBanner.label / LABEL_TEXT,
)

# Bundles


def _bundles(look: FullLook) -> list[Bundle]:
    bundles = look.detail["bundles"]
    card_ids = offer_ids(look, [card for cards in bundles for card in cards])
    # A bundle has no name of its own, so its id is made from its cards.
    named = [
        Fields(handle=hitbox["handle"], entry="-".join(card.entry for card in cards))
        for hitbox, cards in zip(look.seen["hitboxes"], bundles, strict=True)
    ]
    ids = look.assigner.propose("bundle", look.seen["handle"], {"bundles": named})
    return [
        Bundle(id=ids[name["handle"]], cards=to_cards(cards, card_ids))
        for name, cards in zip(named, bundles, strict=True)
    ]


def _bundle_moves(look: FullLook) -> Moves:
    # A tutorial, or a person, can leave a bundle picked and not yet confirmed.
    if is_usable(look.seen["confirm"]):
        return {Action(Kind.CONFIRM): partial(click_to_leave, look, look.seen["confirm"])}
    picks: Moves = {
        Action(Kind.PICK_BUNDLE, bundle.id): partial(_pick_bundle, look, hitbox)
        for bundle, hitbox in zip(_bundles(look), look.seen["hitboxes"], strict=True)
    }
    return picks | _skip_moves(look, look.seen.get("skip"))


def _pick_bundle(look: FullLook, hitbox: Fields) -> Proof:
    look.click(hitbox)
    return then(
        lambda now: can_click(
            now.seen["confirm"] if now.is_on("bundles") else None, "the confirm button"
        ),
        lambda now: click_to_leave(now, now.seen["confirm"]),
    )


BUNDLES = ScreenBinding(
    name="bundles",
    role="selection",
    root=sts2.NChooseABundleSelectionScreen,
    watched={
        "hitboxes": find(sts2.NCardBundle) / each(sts2.NCardBundle.Hitbox / button_fields()),
        "confirm": button_at(sts2.paths.CONFIRM_BUNDLE),
        "skip": button_at(sts2.paths.SKIP_BUNDLES),
    },
    detail=fields(
        bundles=find(sts2.NCardBundle) / each(sts2.NCardBundle.Bundle / each(OFFERED_CARD))
    ),
    is_at_rest=lambda now: (
        _are_hitboxes_ready(now)
        or is_usable(now.seen["confirm"])
        or Unmet("neither the bundles nor the confirm button can be clicked")
    ),
    describe=lambda look: _selection(look, "bundles", _bundles(look)),
    moves=_bundle_moves,
    clicks=(Kind.PICK_BUNDLE, Kind.CONFIRM, Kind.SKIP),
    needs={Kind.PICK_BUNDLE: button_at(sts2.paths.CONFIRM_BUNDLE)},
)

# Relics


def relic_holders(game_type: type[GameType], relic: Query) -> Query:
    """Read the holders, and only the visible relics: asking a hidden relic for its model throws."""
    shown = when(sts2.CanvasItem.IsVisibleInTree) / relic / sts2.NRelic.Model / RELIC
    return buttons(game_type, relic=shown)


def relics_of(look: FullLook) -> dict[str, Fields]:
    holders = [one for one in look.detail["holders"] if one["relic"]]
    ids = offer_ids(look, [holder["relic"] for holder in holders])
    return {ids[holder["relic"]["handle"]]: holder for holder in holders}


def describe_relics(look: FullLook) -> Selection:
    relics = [to_relic(holder["relic"], id) for id, holder in relics_of(look).items()]
    return _selection(look, "relics", relics)


def relic_moves(look: FullLook, skip: Fields | None) -> Moves:
    picks: Moves = {
        Action(Kind.PICK_RELIC, id): partial(_pick_relic, look, holder)
        for id, holder in relics_of(look).items()
        if is_usable(holder)
    }
    return picks | _skip_moves(look, skip)


def _pick_relic(look: FullLook, holder: Fields) -> Proof:
    look.click(holder)
    return _have_relics_gone(look)


def _have_relics_gone(look: FullLook) -> Proof:
    is_closed = has_left(look)
    # A chest's relics can be shown without becoming a screen of their own.
    return lambda now: (
        is_closed(now)
        or (now.is_on("chest") and not any(x["visible"] for x in now.seen["holders"]))
        or Unmet("the relics have not been seen to go")
    )


RELICS = ScreenBinding(
    name="relics",
    role="selection",
    root=sts2.NChooseARelicSelection,
    watched={"holders": buttons(sts2.NRelicBasicHolder), "skip": button_at(sts2.paths.SKIP)},
    detail=fields(holders=relic_holders(sts2.NRelicBasicHolder, sts2.NRelicBasicHolder.Relic)),
    is_at_rest=lambda now: (
        any(map(is_usable, now.seen["holders"])) or Unmet("no relic can be clicked")
    ),
    describe=describe_relics,
    moves=lambda look: relic_moves(look, look.seen.get("skip")),
    clicks=(Kind.PICK_RELIC, Kind.SKIP),
)
