"""Ids for things that the game tells apart only as objects, such as two equal cards."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from game_mod.sts2.game import Record
from game_mod.sts2.text import id_part

HAND = "hand"


class _Name(NamedTuple):
    id: str
    pile: str


class Names:
    """Numbers the things of each entry, as `card:JAB:2`, in the order that the player sees.

    An id has to follow its object, yet depend neither on when we happened to look nor on an order
    that is hidden. So a look only proposes ids, and they are kept when an action is taken on it.
    A card that comes back from the draw pile is named afresh: its old id would tell which of two
    equal cards the shuffle had put first.
    """

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Hashable, dict[int, _Name]]] = {}
        self._proposed: dict[str, tuple[Hashable, dict[int, _Name]]] = {}
        self._kept_serial = self._proposed_serial = (0, 0)

    def propose(
        self, prefix: str, scope: Hashable, piles: Mapping[str, Sequence[Record]]
    ) -> dict[int, str]:
        """Ids by handle, for records with a `handle` and an `entry`. A new scope starts anew."""
        kept_scope, kept = self._kept.get(prefix, (None, {}))
        things = [(pile, thing) for pile, records in piles.items() for thing in records]
        names = {
            thing["handle"]: _Name(old.id, pile)
            for pile, thing in things
            if kept_scope == scope and (old := kept.get(thing["handle"]))
            if old.pile in (pile, HAND)
        }
        taken = {name.id for name in names.values()}
        numbers: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))
        for pile, thing in things:
            if thing["handle"] not in names:
                stem = f"{prefix}:{id_part(thing['entry'])}"
                ids = (f"{stem}:{number}" for number in numbers[stem])
                names[thing["handle"]] = _Name(next(id for id in ids if id not in taken), pile)
        self._proposed[prefix] = (scope, names)
        return {handle: name.id for handle, name in names.items()}

    def propose_serial(self, handle: int) -> int:
        """A number that is new for each selection, and stays while it is the same one."""
        kept_handle, number = self._kept_serial
        self._proposed_serial = (handle, number + (handle != kept_handle))
        return self._proposed_serial[1]

    def start_look(self) -> None:
        self._proposed, self._proposed_serial = {}, (0, self._kept_serial[1])

    def keep(self) -> None:
        """Keep what the latest look proposed."""
        self._kept.update(self._proposed)
        self._kept_serial = self._proposed_serial
