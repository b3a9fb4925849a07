"""Selections of some number of cards: from a grid, or from the hand."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import FieldError, Fields
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    HANDLE,
    IT,
    TYPE_NAME,
    GameType,
    Query,
    all_of,
    among,
    each,
    either,
    fields,
    identified,
    only,
    optional,
    when,
)
from game_mod.ingame.sts2.screens.base import (
    CURRENT_SCREEN,
    FullLook,
    Moves,
    Proof,
    QuickLook,
    ScreenBinding,
)
from game_mod.ingame.sts2.screens.combat import HAND_NODE, ROOM
from game_mod.ingame.sts2.screens.controls import (
    PRESS,
    button_at,
    button_fields,
    buttons,
    click_through,
    click_to_leave,
    find,
    first_usable,
    has_left,
    is_usable,
    label_at,
    then,
)
from game_mod.ingame.sts2.screens.offers import selection_id, with_ids
from game_mod.ingame.sts2.state.fight import PLAYER_IN_COMBAT
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import (
    ENTRY,
    OFFERED_CARD,
    TEXT,
    UPGRADE,
    card_fields,
    to_cards,
    to_modifier,
)
from game_mod.protocol.model import Kind, Selection

_PURPOSES_BY_TYPE: dict[type[GameType], str] = {
    sts2.NDeckUpgradeSelectScreen: "upgrade",
    sts2.NDeckTransformSelectScreen: "transform",
    sts2.NDeckEnchantSelectScreen: "enchant",
    sts2.NDeckCardSelectScreen: "deck",
    sts2.NCombatPileCardSelectScreen: "pile",
    sts2.NPlayerHand: "hand",
}
_PURPOSES = {screen.short_name: purpose for screen, purpose in _PURPOSES_BY_TYPE.items()}
TELLING_PURPOSES = all_of(*map(only, _PURPOSES_BY_TYPE))
# These screens keep Confirm enabled while nothing is picked, and ignore it.
_DEAF_TO_AN_EMPTY_CHOICE = (
    sts2.NDeckEnchantSelectScreen.short_name,
    sts2.NDeckCardSelectScreen.short_name,
)
CLOSING = sts2.NCardGridSelectionScreen.CloseSelection
_PREVIEWS = (
    sts2.paths.PREVIEW,
    sts2.paths.UPGRADE_ONE,
    sts2.paths.UPGRADE_SEVERAL,
    sts2.paths.ENCHANT_ONE,
    sts2.paths.ENCHANT_SEVERAL,
)


def _cards(look: FullLook) -> tuple[list[Fields], dict[int, str]]:
    """Return the offered cards and their ids."""
    seen = look.seen
    if look.is_on("hand"):
        offered = {*seen["picked"], *(holder["card"] for holder in seen["holders"])}
        if look.fight is None:
            raise FieldError("the fight that holds the hand cannot be read")
        upgrades = {x["handle"]: x.get("upgrade") for x in look.detail.get("upgrades") or ()}
        cards = [
            Fields(card, upgrade=upgrades.get(card["handle"]))
            for card in look.fight["hand"]
            if card["handle"] in offered
        ]
    else:
        cards = look.detail["cards"] or []
    return cards, with_ids(look, cards)


def _confirm_button(now: QuickLook) -> Fields | None:
    """Find a usable confirm button, preferring the button of an open preview."""
    if not now.is_on("hand", "grid"):
        return None
    return _preview_button(now.seen) or first_usable(now.seen["confirms"])


def _preview_button(seen: Fields) -> Fields | None:
    paths = _PREVIEWS if "previews" in seen else ()
    return first_usable([button for path in paths for button in seen["previews"][path.name] or ()])


def _can_pick(seen: Fields) -> bool:
    hitboxes = (holder["hitbox"] for holder in seen["holders"])
    has_room = len(seen["picked"]) < seen["most"]
    return has_room and any(map(is_usable, hitboxes)) and not _preview_button(seen)


def _is_at_rest(now: QuickLook) -> Verdict:
    # A confirm button can be enabled before the holders are there.
    if len(now.seen["picked"]) < now.seen["most"] and now.is_on("grid") and not now.seen["holders"]:
        return Unmet("the grid shows no card")
    can_go_on = _can_pick(now.seen) or _confirm_button(now) is not None
    return can_go_on or Unmet("no card can be picked, and no confirm button can be clicked")


def _describe(look: FullLook) -> Selection:
    seen, (cards, ids) = look.seen, _cards(look)
    return Selection(
        id=selection_id(look),
        source=_PURPOSES.get(seen["type"], "grid"),
        prompt=plain(look.detail.get("prompt")),
        offers=to_cards(cards, ids),
        picked=tuple(ids[handle] for handle in seen["picked"] if handle in ids),
        least=seen["least"],
        most=seen["most"],
        needs_confirmation=look.detail.get("confirms"),
        enchantment=to_modifier(look.detail.get("enchantment")),
    )


def _moves(look: FullLook) -> Moves:
    seen, (cards, ids) = look.seen, _cards(look)
    holders = {holder["card"]: holder for holder in seen["holders"]}
    reaches_all = look.is_on("grid") and look.game.has(sts2.NCardGridSelectionScreen.OnCardClicked)
    moves: Moves = {}
    for handle in (card["handle"] for card in cards if _can_pick(seen)):
        if handle not in seen["picked"] and (handle in holders or reaches_all):
            # If exactly one card is wanted, nothing is left to decide, so the pick also confirms.
            confirm = seen["least"] == seen["most"] == 1
            pick = partial(_pick, look, handle, holders.get(handle), confirm=confirm)
            moves[Action(Kind.PICK_CARD, ids[handle])] = pick
    is_deaf = not seen["picked"] and seen["type"] in _DEAF_TO_AN_EMPTY_CHOICE
    if _confirm_button(look) and not is_deaf:
        moves[Action(Kind.CONFIRM)] = partial(_confirm, look)
    elif is_deaf and seen["least"] == 0 and look.game.is_on(CLOSING, look.ref(seen["handle"])):
        moves[Action(Kind.CONFIRM)] = partial(_choose_nothing, look)
    if is_usable(seen.get("close")):
        moves[Action(Kind.CANCEL)] = partial(click_to_leave, look, seen["close"])
    return moves


def _pick(look: FullLook, card: int, holder: Fields | None, *, confirm: bool) -> Proof:
    if holder:
        look.emit(sts2.HolderSignal.Pressed, holder)
    else:  # a grid has holders only for the rows near its scroll position
        screen = look.ref(look.seen["handle"])
        look.game.call(sts2.NCardGridSelectionScreen.OnCardClicked, screen, look.ref(card))
    is_closed = has_left(look)

    def is_picked(now: QuickLook) -> Verdict:
        return (
            is_closed(now)
            or (now.screen is look.screen and card in now.seen["picked"])
            or Unmet("the card is not among those picked")
        )

    def go_on(now: QuickLook) -> Proof:
        return is_closed if is_closed(now) else _confirm(now)

    return then(is_picked, go_on) if confirm else is_picked


def _confirm(look: QuickLook) -> Proof:
    """Click confirm buttons until the selection closes.

    Some selections close by themselves, and a preview can add a second button.
    """
    return click_through(look, _confirm_button, has_left(look), repeat=False)


def _choose_nothing(look: FullLook) -> Proof:
    look.game.call(CLOSING, look.ref(look.seen["handle"]))
    return has_left(look)


def _watched(
    identity: Query, prefs: Query, picked: Query, holders: Query, **more: Query
) -> dict[str, Query]:
    holder = fields(
        handle=HANDLE,
        card=sts2.NCardHolder.CardModel / HANDLE,
        hitbox=sts2.NCardHolder.Hitbox / button_fields(),
    )
    return {
        "handle": identity / HANDLE,
        "type": TYPE_NAME,
        "least": prefs / sts2.CardSelectorPrefs.MinSelect,
        "most": prefs / sts2.CardSelectorPrefs.MaxSelect,
        "picked": picked / each(HANDLE),
        "holders": holders / each(holder),
        "confirms": buttons(sts2.NConfirmButton),
        **more,
    }


_GRID = sts2.NCardGridSelectionScreen
_ENCHANTING = sts2.NDeckEnchantSelectScreen
GRID_CARDS = find(sts2.NCardGrid) / FIRST / sts2.NCardGrid._cards / each(OFFERED_CARD)
# An event can contain its own grid, outside the stack of overlays.
_IN_AN_EVENT = only(sts2.NEventRoom) / find(_GRID) / FIRST / when(sts2.CanvasItem.IsVisibleInTree)

GRID = ScreenBinding(
    name="grid",
    role="selection",
    root=CURRENT_SCREEN / either(only(_GRID), _IN_AN_EVENT),
    watched=_watched(
        IT,
        _GRID._prefs,
        _GRID._selectedCards,
        find(sts2.NCardHolder),
        close=button_at(sts2.paths.CLOSE_GRID),
        previews=fields(
            **{
                path.name: sts2.Node.GetNodeOrNull(path) / buttons(sts2.NConfirmButton)
                for path in _PREVIEWS
            }
        ),
    ),
    detail=fields(
        prompt=label_at(sts2.paths.GRID_PROMPT),
        confirms=_GRID._prefs / sts2.CardSelectorPrefs.RequireManualConfirmation,
        cards=GRID_CARDS,
        # The screen holds the game's definition, whose own text and amount are not the offer's.
        enchantment=only(_ENCHANTING)
        / fields(
            entry=_ENCHANTING._enchantment / ENTRY,
            name=_ENCHANTING._enchantment / sts2.EnchantmentModel.Title / TEXT,
            amount=when(_ENCHANTING._enchantment / sts2.EnchantmentModel.ShowAmount)
            / _ENCHANTING._enchantmentAmount,
        ),
    ),
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.PICK_CARD, Kind.CONFIRM, Kind.CANCEL),
    needs={Kind.PICK_CARD: PRESS},
)

# To the game, a selection from the hand is not a screen: the fight stays the current screen.
HAND = ScreenBinding(
    name="hand",
    role="selection",
    root=ROOM / HAND_NODE / when(sts2.NPlayerHand.IsInCardSelection),
    watched=_watched(
        # The hand is the same node for every prompt, but each prompt has a new completion source.
        either(optional(sts2.NPlayerHand._selectionCompletionSource), IT),
        sts2.NPlayerHand._prefs,
        sts2.NPlayerHand._selectedCards,
        sts2.NPlayerHand.ActiveHolders,
    ),
    detail=fields(
        prompt=label_at(sts2.paths.HAND_PROMPT),
        confirms=sts2.NPlayerHand._prefs / sts2.CardSelectorPrefs.RequireManualConfirmation,
        upgrades=when(sts2.NPlayerHand.CurrentMode / among("UpgradeSelect"))
        / PLAYER_IN_COMBAT
        / sts2.PlayerCombatState.Hand
        / sts2.CardPile.Cards
        / each(identified(card_fields("Hand", upgrade=UPGRADE))),
    ),
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.PICK_CARD, Kind.CONFIRM, Kind.CANCEL),
    needs={Kind.PICK_CARD: PRESS},
)
