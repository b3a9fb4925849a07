"""Whatever a person opens over a run: a menu, the deck, a card, the map, or a peek at the fight.

None of these has a move of its own. `resume` closes them all, the topmost first.
"""

from functools import reduce

from game_mod.ingame.core.host import Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    TYPE_NAME,
    all_of,
    either,
    only,
    optional,
    unless,
    when,
)
from game_mod.ingame.sts2.screens.base import CURRENT_SCREEN, Proof, QuickLook, ScreenBinding
from game_mod.ingame.sts2.screens.combat import HAND_NODE, ROOM
from game_mod.ingame.sts2.screens.controls import button_fields, find
from game_mod.ingame.sts2.state.run import RUN
from game_mod.protocol.model import Paused

_CAPSTONES = sts2.NCapstoneContainer.Instance
_OPENED_BY_THE_GAME = sts2.NCapstoneContainer.CurrentCapstoneScreen / only(
    sts2.NSimpleCardsViewScreen
)
HAS_CAPSTONE = _CAPSTONES / unless(optional(_OPENED_BY_THE_GAME)) / sts2.NCapstoneContainer.InUse
"""Whether a person has opened a capstone, which is the game's word for a screen over the run."""

_MENUS = CURRENT_SCREEN / only(sts2.NCapstoneSubmenuStack)
# The map on which the next room is chosen has travel switched on, or is on its way somewhere.
_MAP = (
    CURRENT_SCREEN
    / only(sts2.NMapScreen)
    / unless(sts2.NMapScreen.IsTravelEnabled)
    / unless(sts2.NMapScreen.IsTraveling)
    / when(sts2.NMapScreen._backButton / sts2.NClickableControl.IsEnabled)
)
_PEEK = either(
    ROOM / HAND_NODE / when(sts2.NPlayerHand.IsInCardSelection) / sts2.NPlayerHand.PeekButton,
    CURRENT_SCREEN
    / either(only(sts2.NCardGridSelectionScreen), only(sts2.NChooseACardSelectionScreen))
    / sts2.Node.GetNodeOrNull(sts2.paths.PEEK),
) / when(sts2.PeekButton.IsPeeking)
_INSPECTED = {
    one.owner.__name__: one
    for one in (sts2.NInspectCardScreen.Close, sts2.NInspectRelicScreen.Close)
}
_COVERS = (
    *(CURRENT_SCREEN / only(close.owner) for close in _INSPECTED.values()),
    when(HAS_CAPSTONE) / CURRENT_SCREEN,
    _MAP,
    _PEEK,
)

CLOSING = all_of(_CAPSTONES, sts2.NCapstoneContainer.Close)
OTHER_COVERS = all_of(
    *_COVERS, *_INSPECTED.values(), _OPENED_BY_THE_GAME, sts2.PeekButton.SetPeeking
)


def resume(start: QuickLook) -> Proof:
    closed: set[int | None] = set()

    def is_uncovered(now: QuickLook) -> Verdict:
        # A modal can lie over a capstone, and hide which one it is.
        cover = now.seen["handle"] if now.is_on("pause") else None
        if now.is_paused and cover not in closed:
            closed.add(cover)
            _close(now)
        return not now.is_paused or Unmet("what a person opened has not closed")

    is_uncovered(start)
    return is_uncovered


def _close(now: QuickLook) -> None:
    game, seen = now.game, now.seen if now.is_on("pause") else {}
    if close := _INSPECTED.get(seen.get("type", "")):
        game.call(close, now.ref(seen["handle"]))
    elif seen.get("back"):
        now.click(seen["back"])
    elif seen.get("peek"):
        game.call(sts2.PeekButton.SetPeeking, now.ref(seen["handle"]), False)
    else:
        game.call(sts2.NCapstoneContainer.Close, game.fetch(_CAPSTONES))


# Our own save-and-quit passes through the pause menu within one action.
PAUSE = ScreenBinding(
    name="pause",
    root=either(_MENUS, RUN / reduce(either, map(optional, _COVERS))),
    watched={
        "type": TYPE_NAME,
        "back": only(sts2.NMapScreen) / sts2.NMapScreen._backButton / button_fields(),
        "peek": only(sts2.PeekButton) / TYPE_NAME,
        "quit": only(sts2.NCapstoneSubmenuStack)
        / find(sts2.NPauseMenu)
        / FIRST
        / sts2.NPauseMenu._saveAndQuitButton
        / button_fields(),
    },
    is_at_rest=lambda _: True,
    describe=lambda _: Paused(),
)
