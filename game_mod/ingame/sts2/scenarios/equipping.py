"""Gives a new run's player the deck and belongings of a scenario, by the game's own commands."""

from collections.abc import Iterator

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Argument, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import HANDLE, Member, Query, all_of, each, fields
from game_mod.ingame.sts2.scenarios import names
from game_mod.ingame.sts2.scenarios.names import Thing, Things
from game_mod.ingame.sts2.screens.base import ActionFailedError, Proof
from game_mod.ingame.sts2.screens.controls import has_succeeded
from game_mod.ingame.sts2.state.run import PLAYER, RUN
from game_mod.ingame.sts2.state.things import ENTRY
from game_mod.protocol.scenarios import Scenario

_BODY = PLAYER / sts2.Player.Creature
_HP, _MAX_HP = _BODY / sts2.Creature.CurrentHp, _BODY / sts2.Creature.MaxHp
_GOLD = PLAYER / sts2.Player.Gold
_OWNED = fields(handle=HANDLE, entry=ENTRY)
_CARD = fields(handle=HANDLE, entry=ENTRY, upgraded=sts2.CardModel.IsUpgraded)
_DECK = PLAYER / sts2.Player.Deck / sts2.CardPile.Cards / each(_CARD)
_RELICS = PLAYER / sts2.Player.Relics / each(_OWNED)
_SLOTS = PLAYER / sts2.Player.PotionSlots / each(_OWNED)

_HEALTH = all_of(_HP, _MAX_HP, *sts2.CreatureCmd.members())
NEEDS: dict[str, Query] = {
    "deck": all_of(
        names.NEEDS["card"],
        _DECK,
        sts2.CardModel.IsUpgradable,
        sts2.RunState.CreateCard,
        sts2.CardCmd.Upgrade,
        *sts2.CardPileCmd.members(),
    ),
    "relics": all_of(
        names.NEEDS["relic"],
        _RELICS,
        sts2.RelicCmd.Remove,
        sts2.RelicModel.ToMutable,
        sts2.Player.AddRelicInternal,
    ),
    "potions": all_of(
        names.NEEDS["potion"],
        _SLOTS,
        sts2.PlayerCmd.GainMaxPotionCount,
        sts2.PotionModel.ToMutable,
        sts2.PotionCmd.TryToProcure,
    ),
    "hp": _HEALTH,
    "max_hp": _HEALTH,
    "gold": all_of(_GOLD, sts2.PlayerCmd.SetGold),
}
"""What each key of a scenario needs."""


def command(game: GameAccess, method: Member, target: Ref | None, *arguments: Argument) -> Proof:
    """Call a method that returns a task, and give the proof that the task has succeeded."""
    task = game.call(method, target, *arguments)
    return lambda _: has_succeeded(game, task, f"run {method.name}")


def equip(game: GameAccess, scenario: Scenario, things: Things) -> Iterator[Proof]:
    """Give each command in turn. Ask for the next one only once the latest one's proof holds.

    The relics come last, since some of them change or refuse the cards, potions and gold that come.
    """
    player = game.fetch(PLAYER)
    if things.deck is not None:
        yield from _replace_deck(game, player, things.deck)
    if things.potions is not None:
        yield from _give_potions(game, player, things.potions)
    if hp := scenario.hp or scenario.max_hp:
        yield from _set_health(game, hp, scenario.max_hp)
    if scenario.gold is not None:
        yield command(game, sts2.PlayerCmd.SetGold, None, scenario.gold, player)
        _require("gold", game.reader(_GOLD).read(), scenario.gold)
    if things.relics is not None:
        yield from _replace_relics(game, player, things.relics)


def _replace_deck(game: GameAccess, player: Ref | None, deck: list[Thing]) -> Iterator[Proof]:
    for old in _objects(game, _DECK):
        yield command(game, sts2.CardPileCmd.RemoveFromDeck, None, old, False)
    for one in deck:
        card = game.call(sts2.RunState.CreateCard, game.fetch(RUN), one.definition, player)
        if one.is_upgraded:
            game.call(sts2.CardCmd.Upgrade, None, card)
        yield command(game, sts2.CardPileCmd.Add, None, card, "Deck")
    held = [card["entry"] + "+" * card["upgraded"] for card in game.reader(_DECK).read()]
    _require("deck", sorted(held), sorted(one.entry + "+" * one.is_upgraded for one in deck))


def _give_potions(game: GameAccess, player: Ref | None, potions: list[Thing]) -> Iterator[Proof]:
    if (lacked := len(potions) - len(game.reader(_SLOTS).read())) > 0:
        yield command(game, sts2.PlayerCmd.GainMaxPotionCount, None, lacked, player)
    for one in potions:
        potion = game.call(sts2.PotionModel.ToMutable, one.definition)
        yield command(game, sts2.PotionCmd.TryToProcure, None, potion, player)
    _require("potions", _entries(game, _SLOTS), [one.entry for one in potions])


def _set_health(game: GameAccess, hp: int, max_hp: int | None) -> Iterator[Proof]:
    body, max_hp = game.fetch(_BODY), max_hp or max(hp, game.reader(_MAX_HP).read())
    yield command(game, sts2.CreatureCmd.SetMaxHp, None, body, max_hp)
    yield command(game, sts2.CreatureCmd.SetCurrentHp, None, body, hp)
    _require("health", (game.reader(_HP).read(), game.reader(_MAX_HP).read()), (hp, max_hp))


def _replace_relics(game: GameAccess, player: Ref | None, relics: list[Thing]) -> Iterator[Proof]:
    """A relic is added as a load adds it. Picked up, it could change the deck or ask a question."""
    for old in _objects(game, _RELICS):
        yield command(game, sts2.RelicCmd.Remove, None, old)
    for one in relics:
        relic = game.call(sts2.RelicModel.ToMutable, one.definition)
        game.call(sts2.Player.AddRelicInternal, player, relic)
        yield lambda _: True
    _require("relics", _entries(game, _RELICS), [one.entry for one in relics])


def _objects(game: GameAccess, owned: Query) -> list[Ref]:
    reader = game.reader(owned)
    return [reader.ref(one["handle"]) for one in reader.read()]


def _entries(game: GameAccess, owned: Query) -> list[str]:
    return [one["entry"] for one in game.reader(owned).read() if one is not None]


def _require(what: str, held: object, wanted: object) -> None:
    """A command's task succeeds even if the game has refused the command."""
    if held != wanted:
        raise ActionFailedError(f"the game has given the player other {what}: {held}")
