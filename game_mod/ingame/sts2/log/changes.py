"""Finds the changes between two observations that the game's history of a fight does not explain.

The game records no healing, no gold, no power that wears off, nothing outside a fight, and not the
blow that ends one.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from game_mod.protocol.model import (
    PLAYER,
    Card,
    Creature,
    Damage,
    Fight,
    LogEntry,
    NumberChange,
    Potion,
    Power,
    PowerChange,
    Relic,
    Run,
    ThingChange,
)
from game_mod.protocol.text.labels import name_of

_Things = Sequence[Card | Relic | Potion] | None


def creatures_in(fight: Fight | None) -> dict[str, Creature]:
    groups = (fight.enemies, fight.fallen, fight.pets) if fight else ()
    return {creature.id: creature for group in groups for creature in group or ()}


def of_health(
    before: Mapping[str, int | None], after: Mapping[str, int | None], logged: Sequence[LogEntry]
) -> Iterator[LogEntry]:
    """`before` and `after` give the health of each creature, by its id."""
    lost: Counter[str | None] = Counter()
    for entry in logged:
        if isinstance(entry, Damage):
            lost[entry.target] += entry.amount or 0
    for id, then in before.items():
        now = after.get(id)
        if then is not None and now is not None and (rest := now - then + lost[id]):
            yield NumberChange(kind="hp", target=id, amount=rest)


def of_powers(before: Fight, after: Fight, logged: Sequence[LogEntry]) -> Iterator[LogEntry]:
    powers_after = _powers_in(after)
    for owner, then in _powers_in(before).items():
        if then is None or (now := powers_after.get(owner)) is None:
            continue
        applied = [x for x in logged if isinstance(x, PowerChange) and x.target == owner]
        named: list[Power | PowerChange] = [*then, *applied, *now]
        for id, name in {one.id: one.name for one in named}.items():
            rest = _total(now, id) - _total(then, id) - _total(applied, id)
            # A power that counts can arrive with a count of nothing.
            is_new = all(one.id != id for one in named[: len(then) + len(applied)])
            if rest or is_new:
                yield PowerChange(target=owner, source=None, id=id, name=name, amount=rest)


def _powers_in(fight: Fight) -> dict[str, tuple[Power, ...] | None]:
    return {PLAYER: fight.powers} | {id: one.powers for id, one in creatures_in(fight).items()}


def _total(powers: Sequence[Power | PowerChange], id: str) -> int:
    return sum(power.amount or 0 for power in powers if power.id == id)


def of_run(before: Run, after: Run) -> Iterator[LogEntry]:
    yield from _of_number("max_hp", before.max_hp, after.max_hp)
    yield from _of_number("gold", before.gold, after.gold)
    yield from _of_things(before.deck, after.deck)
    yield from _of_things(before.relics, after.relics)
    yield from _of_things(before.potions, after.potions)


def _of_number(
    kind: Literal["max_hp", "gold"], then: int | None, now: int | None
) -> Iterator[LogEntry]:
    if then is not None and now is not None and now != then:
        yield NumberChange(kind=kind, target=PLAYER, amount=now - then)


def _of_things(before: _Things, after: _Things) -> Iterator[LogEntry]:
    if before is None or after is None or before == after:
        return
    then, now = ({thing.id: thing for thing in things} for things in (before, after))
    for id, thing in (then | now).items():
        kind: Literal["gained", "lost", "changed"]
        if id in then and id in now:
            if _essence(then[id]) == _essence(thing):
                continue
            kind = "changed"
        else:
            kind = "gained" if id in now else "lost"
        yield ThingChange(kind=kind, thing=thing.kind, id=id, name=name_of(thing))


def _essence(thing: Card | Relic | Potion) -> object:
    """A relic's text and counter move all the time, and the state shows them anyway."""
    if isinstance(thing, Card):
        return thing.name, thing.upgraded, thing.cost, thing.numbers, thing.enchantment
    return isinstance(thing, Relic) and thing.melted
