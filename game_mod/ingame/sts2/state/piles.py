"""Caches the deck and the draw, discard and exhaust piles.

These piles are most of the cost of a full look, and none of them decides what is legal. So each
pile is read separately, and the reads can be spread over the frames of the quiet window.
"""

from dataclasses import dataclass, field
from typing import Any

from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Reader
from game_mod.ingame.sts2.reader.query import Query, fields
from game_mod.ingame.sts2.state import fight, run

# For each pile: the part of the glance that lists its cards, its name there, and its query.
_PILES: tuple[tuple[str, str, Query], ...] = (
    *(("fight", name, query) for name, query in fight.PILES.items()),
    ("run", "deck", run.DECK),
)


@dataclass
class _Pile:
    owner: str
    name: str
    reader: Reader
    cards: Any = None
    """What the glance showed of this pile when the pile was last read."""
    answer: Fields = field(default_factory=Fields)


class PileCache:
    def __init__(self, game: GameAccess) -> None:
        self._piles = [
            _Pile(owner, name, game.reader(fields(**{name: query})))
            for owner, name, query in _PILES
        ]
        self._doubted: list[_Pile] = []
        self._gist_reader = game.reader(run.DECK_GIST)
        self._gist: object = None

    @property
    def changes(self) -> int:
        return sum(pile.reader.changes for pile in self._piles)

    def doubt_all(self, glanced: Fields) -> None:
        """Mark the piles to be read again, since any change in play can change a card's text."""
        self._doubted = [pile for pile in self._piles if not _stays_empty(pile, glanced)]

    def refresh_one(self, glanced: Fields) -> bool:
        """Read one doubted pile, and return whether any other is still in doubt.

        If no pile was in doubt, read the next pile in rotation.
        """
        if not self._doubted:
            self._piles.append(self._piles.pop(0))
            self._read(self._piles[-1], glanced)
            self._gist = None if self._piles[-1].name == "deck" else self._gist
        elif self._doubted[0].name == "deck" and self._is_the_deck_unchanged(glanced):
            del self._doubted[0]
        else:
            self._read(self._doubted[0], glanced)
        return bool(self._doubted)

    def _is_the_deck_unchanged(self, glanced: Fields) -> bool:
        """A fight is played with copies of the deck's cards, so its effects do not reach the deck.

        A card that grows for good is the exception, and the gist shows that.
        """
        fight = glanced.get("fight")
        gist = self._gist_reader.read() if fight else Fields()
        is_known = fight and not any(
            name[0] == "!" or value is None for name, value in gist.items()
        )
        before, self._gist = self._gist, (fight.get("handle"), gist) if fight and is_known else None
        return self._gist is not None and self._gist == before

    def follow(self, glanced: Fields) -> None:
        """Read the piles whose cards have changed since they were last read."""
        for pile in self._piles:
            if pile.cards != _cards_of(pile, glanced):
                self._read(pile, glanced)

    def add_to(self, owner: str, detail: Fields | None) -> Fields:
        whole = Fields(detail or ())
        for pile in self._piles:
            if pile.owner == owner:
                whole.update(pile.answer)
        return whole

    def _read(self, pile: _Pile, glanced: Fields) -> None:
        pile.answer, pile.cards = pile.reader.read(), _cards_of(pile, glanced)
        self._doubted = [other for other in self._doubted if other is not pile]


def _cards_of(pile: _Pile, glanced: Fields) -> Any:
    owner = glanced.get(pile.owner)
    return owner and (owner.get("handle"), owner.get(pile.name))


def _stays_empty(pile: _Pile, glanced: Fields) -> bool:
    if pile.owner not in glanced:
        return False
    owner, was = glanced[pile.owner], pile.answer
    return (
        was == {pile.name: None}
        if owner is None
        else owner.get(pile.name) == was.get(pile.name) == []
    )
