"""Replaces what a player cannot know of the present act's future, and nothing that they can see.

The game keeps that future in three ways: in streams of random numbers, in the number from which it
seeds each event and each later map, and in lists that it has already shuffled. Each list is sorted
before it is dealt again, or whoever knows the shuffle could undo it and read the true order.

A number must give the same future in every release, since checkpoints and recordings store it.
"""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import HANDLE, Query, all_of, each, fields, only
from game_mod.ingame.sts2.state import fight, piles
from game_mod.ingame.sts2.state.run import PLAYER, RUN
from game_mod.ingame.sts2.state.things import ENTRY

_STREAMS = sts2.IDictionary.Values / each(HANDLE)
_THINGS = each(fields(handle=HANDLE, entry=ENTRY))
_ENCOUNTERS = each(
    fields(
        handle=HANDLE,
        entry=ENTRY,
        room=sts2.EncounterModel.RoomType,
        is_weak=sts2.EncounterModel.IsWeak,
    )
)
_DRAW = fight.STATE / fight.PILES["draw"]
_CARDS = _DRAW / piles.PILE
_ACT = RUN / sts2.RunState.Act
_ROOMS = _ACT / sts2.ActModel._rooms
_BAG = (
    sts2.RelicGrabBag._deques / sts2.IDictionary.Values / each(fields(handle=HANDLE, items=_THINGS))
)


def _lineup(items: Query, met: Query, of_each: Query) -> Query:
    return _ROOMS / fields(handle=items / HANDLE, items=items / of_each, met=met)


_HIDDEN = fields(
    dice=RUN / sts2.RunState.Rng / HANDLE,
    of_the_run=RUN / sts2.RunState.Rng / sts2.RunRngSet._rngs / _STREAMS,
    of_the_player=PLAYER / sts2.Player.PlayerRng / sts2.PlayerRngSet._rngs / _STREAMS,
    of_the_enemies=fight.ENEMIES / each(sts2.Creature.Monster / sts2.MonsterModel.Rng / HANDLE),
    of_the_event=RUN
    / sts2.RunState.CurrentRoom
    / only(sts2.EventRoom)
    / sts2.EventRoom.LocalMutableEvent
    / sts2.EventModel.Rng
    / HANDLE,
    draw=_DRAW / sts2.CardPile._cards / HANDLE,
    pool=_ACT / sts2.ActModel.AllEncounters / _ENCOUNTERS,
    fights=_lineup(
        sts2.RoomSet.normalEncounters, sts2.RoomSet.normalEncountersVisited, _ENCOUNTERS
    ),
    elites=_lineup(sts2.RoomSet.eliteEncounters, sts2.RoomSet.eliteEncountersVisited, _ENCOUNTERS),
    events=_lineup(sts2.RoomSet.events, sts2.RoomSet.eventsVisited, _THINGS),
    relics=PLAYER / sts2.Player.RelicGrabBag / _BAG,
    shared_relics=RUN / sts2.RunState.SharedRelicGrabBag / _BAG,
)
RESEEDING = all_of(sts2.Rng.ToSerializable, sts2.Rng.LoadFromSerializable)
OTHER_NEEDS = all_of(_HIDDEN, sts2.Rng.new, sts2.RunRngSet.Seed, sts2.IList.set_Item)
NEEDS = all_of(RESEEDING, OTHER_NEEDS)

_Shuffle = Callable[[Iterable[Fields]], list[Fields]]


def reshuffle(game: GameAccess, number: int) -> None:
    """Raises if a part cannot be read or written, so that no true future passes for another."""
    reader = game.reader(_HIDDEN)
    hidden = reader.read()

    def rewrite(lineup: Fields, rest: Sequence[Fields]) -> None:
        things = [reader.ref(thing["handle"]) for thing in rest]
        _write(game, reader.ref(lineup["handle"]), things, len(lineup["items"]) - len(rest))

    def shuffler(purpose: str) -> _Shuffle:
        return partial(_shuffled, (f"{number}/{purpose}/{n}" for n in itertools.count()))

    game.assign(sts2.RunRngSet.Seed, reader.ref(hidden["dice"]), number)
    own = [*(hidden["of_the_enemies"] or ()), hidden["of_the_event"]]
    for place, stream in enumerate([*hidden["of_the_run"], *hidden["of_the_player"], *own]):
        if stream is not None:
            _reseed(game, reader.ref(stream), number, f"stream {place}")
    if hidden["draw"] is not None:
        pile = game.reader(_CARDS)
        cards = shuffler("draw")(piles.in_visible_order(pile.read()))
        _write(game, reader.ref(hidden["draw"]), [pile.ref(card["handle"]) for card in cards], 0)
    for name in ("fights", "elites"):
        rewrite(hidden[name], _other_encounters(hidden[name], hidden["pool"], shuffler(name)))
    rewrite(hidden["events"], shuffler("events")(_by_entry(_split(hidden["events"])[1])))
    for name in ("relics", "shared_relics"):
        shuffle = shuffler(name)
        for of_a_rarity in hidden[name]:
            rewrite(of_a_rarity, shuffle(_by_entry(of_a_rarity["items"])))


def _write(game: GameAccess, target: Ref, things: Iterable[Ref], first: int) -> None:
    for place, thing in enumerate(things, first):
        game.call(sts2.IList.set_Item, target, place, thing)


def _reseed(game: GameAccess, stream: Ref, number: int, name: str) -> None:
    """The stream stays the same object, because the odds of rooms and rewards hold on to theirs."""
    fresh = game.call(sts2.Rng.new, None, number, name)
    game.call(sts2.Rng.LoadFromSerializable, stream, game.call(sts2.Rng.ToSerializable, fresh))


def _shuffled(lots: Iterator[str], things: Iterable[Fields]) -> list[Fields]:
    """Python does not promise that `random.shuffle` gives the same order in later versions."""
    return sorted(things, key=lambda _: hashlib.sha256(next(lots).encode()).digest())


def _by_entry(things: Iterable[Fields]) -> list[Fields]:
    return sorted(things, key=lambda thing: str(thing["entry"]))


def _split(lineup: Fields) -> tuple[list[Fields], list[Fields]]:
    """Return what has been met, and what is to come. After its end, a list begins again."""
    items, met = lineup["items"], lineup["met"]
    return (items[:met], items[met:]) if met < len(items) else ([], items)


def _other_encounters(lineup: Fields, pool: list[Fields], shuffle: _Shuffle) -> list[Fields]:
    """Deal as the game does: each place from the pool of its kind, and none twice before all came.

    A shuffle of the list would keep the true encounters, and would bring strong ones forward.
    """
    met, to_come = _split(lineup)
    dealt = list(met)
    for place in to_come:
        alike = [x for x in pool if (x["room"], x["is_weak"]) == (place["room"], place["is_weak"])]
        so_far = [one["entry"] for one in dealt]
        candidates = shuffle(_by_entry(alike or [place]))
        dealt.append(min(candidates, key=lambda one: so_far.count(one["entry"])))
    return dealt[len(met) :]
