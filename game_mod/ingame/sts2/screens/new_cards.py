"""The cards that a relic or an event has just made, which the game shows until it is told to go on.

To the game this screen is a capstone, like the pause menu, although no person has opened it.
"""

from functools import partial

from game_mod.ingame.core.host import Action
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import maybe
from game_mod.ingame.sts2.reader.query import fields
from game_mod.ingame.sts2.screens.base import FullLook, ScreenBinding
from game_mod.ingame.sts2.screens.controls import button_at, can_click, click_to_leave
from game_mod.ingame.sts2.screens.offers import with_ids
from game_mod.ingame.sts2.screens.picking import GRID_CARDS
from game_mod.ingame.sts2.state.things import to_cards
from game_mod.protocol.model import Card, Event, Kind


def _cards(look: FullLook) -> tuple[Card, ...]:
    cards = look.detail["cards"] or []
    return to_cards(cards, with_ids(look, cards))


NEW_CARDS = ScreenBinding(
    name="new_cards",
    # The action that made the cards waits for this screen, as it does for a choice.
    role="selection",
    root=sts2.NSimpleCardsViewScreen,
    watched={"confirm": button_at(sts2.paths.CONFIRM)},
    detail=fields(cards=GRID_CARDS),
    is_at_rest=lambda now: can_click(now.seen["confirm"], "the confirm button"),
    describe=lambda look: Event(kind="notice", id="new_cards", cards=maybe(partial(_cards, look))),
    moves=lambda look: {Action(Kind.PROCEED): partial(click_to_leave, look, look.seen["confirm"])},
    clicks=(Kind.PROCEED,),
)
