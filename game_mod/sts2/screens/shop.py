"""Merchants, true and fake, and their goods. Reading never opens a shop: that is an action."""

from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.game import Record
from game_mod.sts2.model import Card, Event, Item, Kind, Option, Potion, Relic, Shop
from game_mod.sts2.query import FIRST, HANDLE, all_of, each, either, fields, only, whichever
from game_mod.sts2.run import is_belt_full
from game_mod.sts2.screens.base import (
    CLICK,
    CURRENT_SCREEN,
    ActionFailedError,
    Glanced,
    Look,
    Moves,
    Proof,
    Screen,
)
from game_mod.sts2.screens.controls import (
    button_at,
    button_fields,
    click_to_leave,
    find,
    has_succeeded,
    is_usable,
    then,
)
from game_mod.sts2.things import RELIC, card_fields, potion_fields, to_card, to_potion, to_relic

_OPEN = Option(id="open_shop", name="See the goods")
_SYNCHRONIZER = m.RunManager.Instance / m.RunManager.MerchantSynchronizer
_SYNCHRONIZED = all_of(_SYNCHRONIZER, m.MerchantSynchronizer.PurchaseLocalEntry)

# Before the goods are shown


def _merchant_moves(look: Look) -> Moves:
    return {
        Action(Kind.CHOOSE, _OPEN.id): partial(_open, look),
        Action(Kind.PROCEED): partial(click_to_leave, look, look.seen["proceed"]),
    }


def _open(look: Look) -> Proof:
    if look.is_on("merchant"):
        look.game.call(m.NMerchantRoom.OpenInventory, look.ref(look.seen["handle"]))
    else:
        look.click(look.seen["merchant"])
    return lambda now: now.is_on("shop")


MERCHANT = Screen(
    name="merchant",
    role="room",
    node=CURRENT_SCREEN / only(m.NMerchantRoom),
    glance=fields(
        handle=HANDLE,
        inventory=m.NMerchantRoom.Inventory / HANDLE,
        proceed=m.NMerchantRoom.ProceedButton / button_fields(),
    ),
    # Opening throws until the inventory is there.
    is_at_rest=lambda now: now.seen["inventory"] is not None and is_usable(now.seen["proceed"]),
    describe=lambda _: Event(kind="merchant", id="merchant", options=(_OPEN,)),
    moves=_merchant_moves,
    needs={Kind.CHOOSE: m.NMerchantRoom.OpenInventory, Kind.PROCEED: CLICK},
)

FAKE_MERCHANT = Screen(
    name="fake_merchant",
    role="room",
    # Whether it, or the event room around it, is the current screen is not known.
    node=CURRENT_SCREEN
    / either(only(m.NFakeMerchant), only(m.NEventRoom) / find(m.NFakeMerchant) / FIRST),
    glance=fields(
        handle=HANDLE,
        merchant=m.NFakeMerchant.MerchantButton / button_fields(),
        proceed=find(m.NProceedButton) / FIRST / button_fields(),
    ),
    is_at_rest=lambda now: is_usable(now.seen["proceed"]),
    describe=lambda _: Event(kind="merchant", id="fake_merchant", options=(_OPEN,)),
    moves=_merchant_moves,
    needs={Kind.CHOOSE: CLICK / m.NFakeMerchant.MerchantButton, Kind.PROCEED: CLICK},
)

# The goods


def _stock(look: Look) -> dict[str, Record]:
    entries = [entry for entry in look.detail["entries"] or () if entry["stocked"]]
    for entry in entries:
        goods = entry["card"] or entry["relic"] or entry["potion"]
        entry["entry"] = goods["entry"] if goods else "REMOVAL"
    ids = look.names.propose("item", look.seen["handle"], {"stock": entries})
    return {ids[entry["handle"]]: entry for entry in entries}


def _goods(entry: Record, id: str) -> Card | Relic | Potion | None:
    if entry["card"]:
        return to_card(entry["card"], id)
    if entry["relic"]:
        return to_relic(entry["relic"], id)
    return to_potion(entry["potion"], id) if entry["potion"] else None


def _describe(look: Look) -> Shop:
    stock = _stock(look).items()
    return Shop(items=tuple(Item(id=id, price=x["price"], goods=_goods(x, id)) for id, x in stock))


def _shop_moves(look: Look) -> Moves:
    moves: Moves = {
        Action(Kind.BUY, id): partial(_buy, look, entry)
        for id, entry in _stock(look).items()
        if entry["affordable"] and (not entry["potion"] or is_belt_full(look.run) is False)
    }
    return moves | {Action(Kind.PROCEED): partial(_leave, look)}


def _buy(look: Look, entry: Record) -> Proof:
    game, item = look.game, look.ref(entry["handle"])
    if game.has(_SYNCHRONIZED):
        task = game.call(m.MerchantSynchronizer.PurchaseLocalEntry, game.fetch(_SYNCHRONIZER), item)
    else:
        inventory = look.ref(look.detail["inventory"])
        task = game.call(m.MerchantEntry.OnTryPurchaseWrapper, item, inventory)

    def is_bought(now: Glanced) -> bool:
        if now.is_choosing():
            return True
        if not has_succeeded(game.reader(m.Task.Status).read(task)):
            return False
        if not game.reader(m.BoolTask.Result).read(task):
            raise ActionFailedError("the game did not make the sale")
        return True

    return is_bought


def _leave(look: Look) -> Proof:
    look.click(look.seen["back"])
    return then(
        lambda now: now.is_on("merchant", "fake_merchant") and is_usable(now.seen["proceed"]),
        lambda now: click_to_leave(now, now.seen["proceed"]),
    )


_INVENTORY = m.NMerchantInventory.Inventory
_ENTRIES = _INVENTORY / m.MerchantInventory.AllEntries
_CARD = m.MerchantCardEntry.CreationResult / m.CreationResult.Card / card_fields("None")
_ENTRY = fields(
    handle=HANDLE,
    price=m.MerchantEntry.Cost,
    stocked=m.MerchantEntry.IsStocked,
    affordable=m.MerchantEntry.EnoughGold,
    card=only(m.MerchantCardEntry) / _CARD,
    relic=only(m.MerchantRelicEntry) / m.MerchantRelicEntry.Model / RELIC,
    potion=only(m.MerchantPotionEntry) / m.MerchantPotionEntry.Model / potion_fields(),
)

SHOP = Screen(
    name="shop",
    role="room",
    node=CURRENT_SCREEN / only(m.NMerchantInventory),
    glance=fields(
        handle=HANDLE,
        back=button_at("%BackButton"),
        stocked=_ENTRIES / each(m.MerchantEntry.IsStocked),
    ),
    detail=fields(inventory=_INVENTORY / HANDLE, entries=_ENTRIES / each(_ENTRY)),
    is_at_rest=lambda now: now.seen["stocked"] is not None and is_usable(now.seen["back"]),
    describe=_describe,
    moves=_shop_moves,
    needs={
        Kind.BUY: whichever(m.MerchantEntry.OnTryPurchaseWrapper, _SYNCHRONIZED),
        Kind.PROCEED: CLICK,
    },
)
