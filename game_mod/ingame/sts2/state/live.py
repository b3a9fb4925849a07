"""Reads the text and numbers of the cards outside the hand as they stand, which is costly."""

from collections.abc import Sequence
from typing import TypeVar

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Records
from game_mod.ingame.sts2.reader.query import Query, each, fields
from game_mod.ingame.sts2.state import piles
from game_mod.ingame.sts2.state.fight import PILES, STATE
from game_mod.ingame.sts2.state.run import PLAYER
from game_mod.ingame.sts2.state.things import card_fields, to_card
from game_mod.protocol.model import Card, Fight, Observation, Run

Owner = TypeVar("Owner", Run, Fight)


def _cards(name: str) -> Query:
    return sts2.CardPile.Cards / each(card_fields(name.title()))


_CARDS = fields(
    deck=PLAYER / sts2.Player.Deck / _cards("deck"),
    **{name: STATE / pile / _cards(name) for name, pile in PILES.items()},
)


class LiveCards:
    """Make it on the game thread, which reads the cards. Any thread may then use it."""

    def __init__(self, game: GameAccess) -> None:
        self._answer: Fields = game.reader(_CARDS).read()

    def put_into(self, seen: Observation) -> Observation:
        """A pile stays at rest if it could not be read, or has other cards than in `seen`."""
        run = seen.run and self._update(seen.run, "deck")
        fight = seen.fight and self._update(seen.fight, *PILES)
        return seen.model_copy(update={"run": run, "fight": fight})

    def _update(self, owner: Owner, *names: str) -> Owner:
        live = {name: _live_pile(self._answer, name, getattr(owner, name)) for name in names}
        return owner.model_copy(update={name: cards for name, cards in live.items() if cards})


def _live_pile(answer: Fields, name: str, shown: Sequence[Card] | None) -> tuple[Card, ...] | None:
    records = answer.get(name)
    if not records or not shown or len(records) != len(shown):
        return None
    ids = (card.id for card in shown)
    live = (
        piles.unordered(Records(records)) if name == "draw" else tuple(map(to_card, records, ids))
    )
    is_the_same = [card.definition for card in live] == [card.definition for card in shown]
    return live if is_the_same else None
