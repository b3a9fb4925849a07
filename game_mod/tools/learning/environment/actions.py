"""Gives each legal action an index. Trained models depend on these, so never change one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from game_mod.protocol import model
from game_mod.protocol.for_bots import moves_of
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Kind

HAND, ENEMIES, POTIONS, OPTIONS = 10, 6, 5, 32
# A card or a potion is aimed at nothing, or at one of the enemies.
_AIMS = 1 + ENEMIES
_PLAIN = (Kind.END_TURN, Kind.PROCEED, Kind.SKIP, Kind.CONFIRM, Kind.CANCEL)

NEXT_PAGE = len(_PLAIN)
PLAY_CARD = NEXT_PAGE + 1
USE_POTION = PLAY_CARD + HAND * _AIMS
DISCARD_POTION = USE_POTION + POTIONS * _AIMS
OPTION = DISCARD_POTION + POTIONS
COUNT = OPTION + OPTIONS

Thing = (
    model.Card
    | model.Bundle
    | model.Relic
    | model.Potion
    | model.Option
    | model.Item
    | model.MapNode
)


class Offer(NamedTuple):
    """A row of the options. It has no action if the thing is shown and cannot be chosen."""

    thing: Thing | None
    action: Action | None


class Choices:
    """The legal actions of one state, by index.

    An action that has no index of its own, such as playing an eleventh card, joins the options. If
    there are more options than indices, they have pages. So every action can be reached.
    """

    def __init__(self, state: State, page: int = 0) -> None:
        seen = state.observation
        self._hand = _places((seen.fight and seen.fight.hand) or ())
        self._enemies = _places((seen.fight and seen.fight.enemies) or ())
        self._potions = _places((seen.run and seen.run.potions) or ())
        self._indexed: dict[int, Action] = {}
        self._offers = [Offer(thing, None) for thing in _shown(seen.screen)]
        self._rows = _places(_shown(seen.screen))
        for action in moves_of(state):
            self._place(action)
        self.page = page
        self.pages = max(1, -(-len(self._offers) // OPTIONS))

    def turn_page(self) -> None:
        self.page = (self.page + 1) % self.pages

    def offers(self) -> Sequence[Offer]:
        """Return the options on the current page."""
        return self._offers[self.page * OPTIONS :][:OPTIONS]

    def actions(self) -> dict[int, Action]:
        """Return the actions that have an index on the current page."""
        offers = enumerate(self.offers(), OPTION)
        return self._indexed | {index: offer.action for index, offer in offers if offer.action}

    def index_of(self, id: str) -> int | None:
        return next((index for index, one in self.actions().items() if one.id == id), None)

    def legal(self) -> list[int]:
        return [*self.actions(), *([NEXT_PAGE] if self.pages > 1 else [])]

    def aim_of(self, action: Action) -> int | None:
        """Return the targeted enemy's place from 1, 0 for no target, or None for another target."""
        if action.target is None:
            return 0
        return self._enemies[action.target] + 1 if action.target in self._enemies else None

    def _place(self, action: Action) -> None:
        index, row = self._own_index(action), self._rows.get(action.subject or "")
        if index is not None and index not in self._indexed:
            self._indexed[index] = action
        elif row is not None and self._offers[row].action is None:
            self._offers[row] = self._offers[row]._replace(action=action)
        else:
            self._offers.append(Offer(action.card or action.potion, action))

    def _own_index(self, action: Action) -> int | None:
        if action.kind in _PLAIN:
            return _PLAIN.index(Kind(action.kind))
        card = self._hand.get(action.subject or "", HAND)
        potion = self._potions.get(action.subject or "", POTIONS)
        if (aim := self.aim_of(action)) is None or aim > ENEMIES:
            return None
        match action.kind:
            case Kind.PLAY_CARD if card < HAND:
                return PLAY_CARD + card * _AIMS + aim
            case Kind.USE_POTION if potion < POTIONS:
                return USE_POTION + potion * _AIMS + aim
            case Kind.DISCARD_POTION if potion < POTIONS:
                return DISCARD_POTION + potion
        return None


def _places(things: Iterable[Thing | model.Creature]) -> dict[str, int]:
    return {thing.id: place for place, thing in enumerate(things)}


def _shown(screen: model.Screen) -> Sequence[Thing]:
    match screen:
        case model.Map():
            return [node for node in screen.nodes or () if node.id in screen.options]
        case model.Selection():
            return [*screen.offers, *screen.alternatives]
        case model.Shop():
            return screen.items
        case model.Rewards() | model.RestSite() | model.Event():
            return screen.options
    return ()
