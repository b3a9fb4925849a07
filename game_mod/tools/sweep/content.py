"""Lists a game's content, and chooses what each thing is tried with."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from game_mod.client.blocking import Game
from game_mod.protocol.model import Entry

KINDS = ("event", "encounter", "relic", "card", "potion")
# The game deals five cards a turn.
HAND = 5


@dataclass
class Content:
    """It is filled as the sweep begins. What the game would not list stays empty."""

    characters: tuple[str, ...] = ()
    ascensions: dict[str, int] = field(default_factory=dict)
    """The highest of each character."""
    entries: dict[str, list[Entry]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    arena: str | None = None
    """The encounter in which cards and potions are tried."""

    def read(self, game: Game, kind: str) -> None:
        offset: int | None = 0
        while offset is not None:
            page = game.lookup(kind=kind, offset=offset, limit=100)
            self.entries[kind] += page.entries
            offset = page.next_offset
        # If the Ancients' own screen is broken, the sweep must not give up on all events.
        self.entries[kind].sort(key=lambda one: one.type == "ancient")

    @property
    def is_whole(self) -> bool:
        return all(self.entries.values())

    def with_characters(self, kind: str) -> Iterator[tuple[Entry, str]]:
        """Give each thing its own character if it has one, and otherwise the next in turn."""
        own = {one.lower(): one for one in self.characters}
        turns = itertools.cycle(self.characters)
        for entry in self.entries[kind]:
            yield entry, own.get(entry.pool or "") or next(turns)

    def plain_cards(self, count: int) -> list[str]:
        """Basic cards that harm no enemy, so that the fight lasts."""
        basic = [x for x in self.entries["card"] if x.rarity == "basic" and x.type != "attack"]
        return _repeated([x for x in basic if _amount(x, "block")][:1], count)

    def givers(self, resource: str, count: int) -> list[str]:
        """The cards whose numbers promise the most `energy` or `stars` for what they cost."""
        usable = (x for x in self.entries["card"] if _is_cheap(x) and x.type == "skill")
        found = [x for x in usable if _amount(x, resource)]
        found.sort(key=lambda x: _cost(x) - _amount(x, resource))
        return _repeated(found[:count], count)

    def strong_cards(self, count: int) -> list[str]:
        """The common attacks that deal the most for one energy, so that a long run ends soon."""
        attacks = (x for x in self.entries["card"] if _is_cheap(x) and x.rarity == "common")
        found = sorted(attacks, key=lambda x: -_amount(x, "damage"))
        return _repeated(found[:2], count)


def _amount(card: Entry, number: str) -> int:
    return (card.numbers or {}).get(number, 0)


def _cost(card: Entry) -> int:
    return card.cost if isinstance(card.cost, int) else 0


def _is_cheap(card: Entry) -> bool:
    return card.cost in (0, 1) and not card.star_cost and card.target != "any_ally"


def _repeated(cards: list[Entry], count: int) -> list[str]:
    return [card.id for card in itertools.islice(itertools.cycle(cards), count)]
