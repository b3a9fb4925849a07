"""Merchants, true and fake, and their goods. Reading never opens a shop: that is an action."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, Ref, unless_thrown
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    HANDLE,
    TYPE_NAME,
    all_of,
    each,
    either,
    fields,
    only,
    whichever,
)
from game_mod.ingame.sts2.screens import potions
from game_mod.ingame.sts2.screens.base import (
    CURRENT_SCREEN,
    ActionFailedError,
    FullLook,
    Moves,
    Proof,
    QuickLook,
    ScreenBinding,
    gather,
)
from game_mod.ingame.sts2.screens.controls import (
    TASK_ENDS,
    button_at,
    button_fields,
    can_click,
    click_to_leave,
    find,
    first_button,
    has_succeeded,
    is_covered,
    then,
)
from game_mod.ingame.sts2.state.things import OFFERED_CARD, RELIC, to_card, to_potion, to_relic
from game_mod.protocol.model import Card, Event, Item, Kind, Option, Potion, Relic, Shop

_OPEN = Option(id="open_shop", name="See the goods")
_SYNCHRONIZER = sts2.RunManager.Instance / sts2.RunManager.MerchantSynchronizer
_SYNCHRONIZED = all_of(_SYNCHRONIZER, sts2.MerchantSynchronizer.PurchaseLocalEntry)

# Before the goods are shown


def _merchant_moves(look: FullLook) -> Moves:
    return {
        Action(Kind.CHOOSE, _OPEN.id): partial(_open, look),
        Action(Kind.PROCEED): partial(click_to_leave, look, look.seen["proceed"]),
    }


def _open(look: FullLook) -> Proof:
    if look.is_on("merchant"):
        look.game.call(sts2.NMerchantRoom.OpenInventory, look.ref(look.seen["handle"]))
    else:
        look.click(look.seen["merchant"])
    return lambda now: now.is_on("shop") or Unmet("the goods have not opened")


def _can_proceed(now: QuickLook) -> Verdict:
    return can_click(now.seen["proceed"], "the proceed button")


MERCHANT = ScreenBinding(
    name="merchant",
    role="room",
    root=sts2.NMerchantRoom,
    watched={
        "inventory": sts2.NMerchantRoom.Inventory / HANDLE,
        "proceed": sts2.NMerchantRoom.ProceedButton / button_fields(),
    },
    # Opening the shop throws until the inventory exists.
    is_at_rest=lambda now: (
        Unmet("the merchant has no goods") if now.seen["inventory"] is None else _can_proceed(now)
    ),
    describe=lambda _: Event(kind="merchant", id="merchant", options=(_OPEN,)),
    moves=_merchant_moves,
    clicks=(Kind.PROCEED,),
    needs={Kind.CHOOSE: sts2.NMerchantRoom.OpenInventory},
)

FAKE_MERCHANT = ScreenBinding(
    name="fake_merchant",
    role="room",
    # We do not know whether the merchant or the event room around it is the current screen.
    root=CURRENT_SCREEN
    / either(only(sts2.NFakeMerchant), only(sts2.NEventRoom) / find(sts2.NFakeMerchant) / FIRST),
    watched={
        "merchant": sts2.NFakeMerchant.MerchantButton / button_fields(),
        "proceed": first_button(sts2.NProceedButton),
    },
    is_at_rest=_can_proceed,
    describe=lambda _: Event(kind="merchant", id="fake_merchant", options=(_OPEN,)),
    moves=_merchant_moves,
    clicks=(Kind.CHOOSE, Kind.PROCEED),
    needs={Kind.CHOOSE: sts2.NFakeMerchant.MerchantButton},
)

# The goods


def _name(entry: Fields) -> str | None:
    """Name an entry's goods. Return None if its kind is unknown or its goods cannot be read."""
    goods = unless_thrown(lambda: entry["card"] or entry["relic"] or entry["potion"])
    return goods.entry if goods else "REMOVAL" if entry["removal"] else None


def stock(look: FullLook, *, known: bool) -> dict[str, Fields]:
    entries = [
        Fields(entry, entry=_name(entry) or entry["type"], known=_name(entry) is not None)
        for entry in look.detail["entries"] or ()
        if entry["stocked"]
    ]
    ids = look.assigner.propose("item", look.seen["handle"], {"stock": entries})
    return {ids[entry["handle"]]: entry for entry in entries if entry["known"] == known}


def _goods(entry: Fields, id: str) -> Card | Relic | Potion | None:
    if entry["card"]:
        return to_card(entry["card"], id)
    if entry["relic"]:
        return to_relic(entry["relic"], id)
    return to_potion(entry["potion"], id) if entry["potion"] else None


def _describe(look: FullLook) -> Shop:
    items = stock(look, known=True).items()
    return Shop(
        items=tuple(
            Item(id=id, price=x.get("price"), goods=_goods(x, id), on_sale=x.get("on_sale"))
            for id, x in items
        ),
        unknown=tuple(
            Option(id=id, name=entry["type"], locked=True)
            for id, entry in stock(look, known=False).items()
        ),
    )


def _purchases(look: FullLook) -> Moves:
    return {
        Action(Kind.BUY, id): partial(_buy, look, entry)
        for id, entry in stock(look, known=True).items()
        if entry["affordable"]
        and (not entry["potion"] or potions.cannot_take(look.run, entry["potion"]) is False)
    }


def _shop_moves(look: FullLook) -> Moves:
    return gather(
        partial(_purchases, look),
        lambda: {Action(Kind.PROCEED): partial(_leave, look)},
        lambda: {Action(Kind.CANCEL): partial(_close, look)} if _has_wares(look.run) else {},
    )


def _has_wares(run: Fields | None) -> bool:
    """Whether a potion is refused here that the merchant may buy once the goods are closed."""
    belt = filter(None, run["potions"] if run else ())
    return any(potion["usage"] == "AnyTime" and not potion["allowed"] for potion in belt)


def _buy(look: FullLook, entry: Fields) -> Proof:
    game, item = look.game, look.ref(entry["handle"])
    if game.has(_SYNCHRONIZED):
        task = game.call(
            sts2.MerchantSynchronizer.PurchaseLocalEntry, game.fetch(_SYNCHRONIZER), item
        )
    else:
        inventory = look.ref(look.detail["inventory"])
        task = game.call(sts2.MerchantEntry.OnTryPurchaseWrapper, item, inventory)

    def is_bought(now: QuickLook) -> Verdict:
        if now.is_asking(look):
            look.unfinished.append(task)
            return True
        if not (verdict := has_succeeded(game, task, "sell")):
            return verdict
        if not game.reader(sts2.BoolTask.Result).read(task):
            raise ActionFailedError("the game did not make the sale")
        return True

    return is_bought


def once_paid(unfinished: list[Ref], proof: Proof) -> Proof:
    """Make an action that leads back to the goods wait for the purchase that it was part of.

    The goods look ready before the gold is taken, and the game refuses a second purchase meanwhile.
    """

    def is_paid(now: QuickLook) -> Verdict:
        if now.is_on("shop"):
            status = now.game.reader(sts2.Task.Status)
            unfinished[:] = [task for task in unfinished if status.read(task) not in TASK_ENDS]
            return not unfinished or Unmet("the purchase has not been paid for")
        if not now.is_choosing() and not now.is_on("rewards") and not is_covered(now):
            unfinished.clear()
        return True

    return then(proof, lambda _: is_paid) if unfinished else proof


def _is_at_rest(now: QuickLook) -> Verdict:
    seen = now.seen
    return (
        (seen["stocked"] is not None or Unmet("the merchant has no goods"))
        and can_click(seen["back"], "the back button")
        and (not seen.get("blocked") or Unmet("the shop takes no input"))
    )


def _close(look: FullLook) -> Proof:
    look.click(look.seen["back"])
    return lambda now: (
        _can_proceed(now)
        if now.is_on("merchant", "fake_merchant")
        else Unmet("the goods have not closed")
    )


def _leave(look: FullLook) -> Proof:
    return then(_close(look), lambda now: click_to_leave(now, now.seen["proceed"]))


_INVENTORY = sts2.NMerchantInventory.Inventory
_ENTRIES = _INVENTORY / sts2.MerchantInventory.AllEntries
_CARD = sts2.MerchantCardEntry.CreationResult / sts2.CreationResult.Card / OFFERED_CARD
_ENTRY = fields(
    handle=HANDLE,
    type=TYPE_NAME,
    removal=only(sts2.MerchantCardRemovalEntry) / TYPE_NAME,
    price=sts2.MerchantEntry.Cost,
    stocked=sts2.MerchantEntry.IsStocked,
    affordable=sts2.MerchantEntry.EnoughGold,
    on_sale=only(sts2.MerchantCardEntry) / sts2.MerchantCardEntry.IsOnSale,
    card=only(sts2.MerchantCardEntry) / _CARD,
    relic=only(sts2.MerchantRelicEntry) / sts2.MerchantRelicEntry.Model / RELIC,
    potion=only(sts2.MerchantPotionEntry) / sts2.MerchantPotionEntry.Model / potions.OFFERED,
)

SHOP = ScreenBinding(
    name="shop",
    role="room",
    root=sts2.NMerchantInventory,
    watched={
        "back": button_at(sts2.paths.LEAVE_SHOP),
        "blocked": sts2.NMerchantInventory._isInputBlocked,
        "stocked": _ENTRIES / each(sts2.MerchantEntry.IsStocked),
    },
    detail=fields(inventory=_INVENTORY / HANDLE, entries=_ENTRIES / each(_ENTRY)),
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_shop_moves,
    clicks=(Kind.PROCEED, Kind.CANCEL),
    needs={Kind.BUY: whichever(sts2.MerchantEntry.OnTryPurchaseWrapper, _SYNCHRONIZED)},
)
