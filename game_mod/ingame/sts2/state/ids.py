"""Ids for things that the game tells apart only as objects, such as two equal cards."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from game_mod.ingame.sts2.reader.access import Fields, unless_thrown
from game_mod.protocol.ids import id_part

HAND = "hand"


def enemy_id(enemy: Fields, side: str = "enemy") -> str:
    # Two enemies must never share an id, so the handle is used if the number cannot be read.
    number = enemy.get("number") or unless_thrown(lambda: enemy["number"])
    return f"{side}:{id_part(enemy.entry)}:{enemy['handle'] if number is None else number}"


class _Naming(NamedTuple):
    scope: Hashable
    piles: Mapping[str, Sequence[Fields]]
    ids: dict[int, str]
    places: dict[int, str]
    """The name of the pile that holds each handle."""


def _name_all(
    prefix: str, scope: Hashable, piles: Mapping[str, Sequence[Fields]], kept: _Naming | None
) -> _Naming:
    places = {thing["handle"]: pile for pile, things in piles.items() for thing in things}
    ids = {
        handle: kept.ids[handle]
        for handle, pile in places.items()
        if kept and kept.places.get(handle) in (pile, HAND)
    }
    taken, numbers = set(ids.values()), defaultdict[str, int](int)
    for thing in itertools.chain(*piles.values()) if len(ids) < len(places) else ():
        entry = thing.entry
        while thing["handle"] not in ids:
            numbers[entry] += 1
            if (id := f"{prefix}:{id_part(entry)}:{numbers[entry]}") not in taken:
                ids[thing["handle"]] = id
                taken.add(id)
    return _Naming(scope, piles, ids, places)


class Proposal(NamedTuple):
    """The ids and the serial number that one look has proposed."""

    namings: Mapping[str, _Naming]
    serial: tuple[int, int]


class IdAssigner:
    """Numbers the objects that share an entry, as `card:JAB:2`, in the order the player sees.

    An id has to stay with its object, but must not depend on when we happened to look or on a
    hidden order. So a look only proposes ids, and they are kept when an action is taken on that
    look. A card that comes back from the draw pile gets a new id, because its old id would reveal
    which of two equal cards the shuffle had put first.
    """

    def __init__(self) -> None:
        self._kept: dict[str, _Naming] = {}
        self._proposed: dict[str, _Naming] = {}
        self._kept_serial = self._proposed_serial = (0, 0)

    def propose(
        self, prefix: str, scope: Hashable, piles: Mapping[str, Sequence[Fields]]
    ) -> Mapping[int, str]:
        """Return ids by handle, for records that have a `handle` and an `entry`.

        When `scope` changes, the numbering starts again.
        """
        kept = self._kept.get(prefix)
        if kept is None or kept.scope != scope or kept.piles != piles:
            kept = _name_all(prefix, scope, piles, kept if kept and kept.scope == scope else None)
        self._proposed[prefix] = kept
        return kept.ids

    def propose_serial(self, handle: int) -> int:
        """Return a number that is new for each selection and constant while that one is open."""
        kept_handle, number = self._kept_serial
        self._proposed_serial = (handle, number + (handle != kept_handle))
        return self._proposed_serial[1]

    def rename(self, new_ids: Mapping[str, str]) -> None:
        """Give things of the latest look other ids, and keep those."""
        for prefix, naming in self._proposed.items():
            ids = {handle: new_ids.get(id, id) for handle, id in naming.ids.items()}
            self._kept[prefix] = naming._replace(ids=ids)

    def start_look(self) -> None:
        self._proposed, self._proposed_serial = {}, (0, self._kept_serial[1])

    @property
    def proposal(self) -> Proposal:
        return Proposal(dict(self._proposed), self._proposed_serial)

    def keep(self, proposal: Proposal | None = None) -> None:
        """Keep what a look has proposed, which by default is the latest look."""
        namings, self._kept_serial = proposal or self.proposal
        self._kept.update(namings)
