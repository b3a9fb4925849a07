"""Where each node path is due. A node that the game only hides is still there."""

from collections.abc import Callable
from typing import NamedTuple

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.members import paths
from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    IT,
    GameType,
    NodePath,
    Query,
    either,
    only,
    unless,
)
from game_mod.ingame.sts2.screens.controls import find
from game_mod.ingame.sts2.screens.dialogs import POPUP


class Due(NamedTuple):
    path: NodePath
    start: Query = IT
    """Leads from the screen's node to where the path starts, or gives null if that is not up."""
    when: Callable[[Fields], object] = lambda _: True
    """Says from the screen's glance whether the path is due."""
    is_sure: bool = True
    """If not, some versions or screens lack the node, and only a clear new name shows a rename."""


def _first(game_type: type[GameType]) -> Query:
    return find(game_type) / FIRST


def _preview(path: NodePath, screen: type[GameType], *, of_one: bool) -> Due:
    return Due(path, only(screen), lambda seen: "most" in seen and (seen["most"] == 1) == of_one)


_UPGRADING, _ENCHANTING = sts2.NDeckUpgradeSelectScreen, sts2.NDeckEnchantSelectScreen
_WITH_A_PREVIEW = either(only(sts2.NDeckCardSelectScreen), only(sts2.NDeckTransformSelectScreen))
_OF_THE_DECK = either(_WITH_A_PREVIEW, either(only(_UPGRADING), only(_ENCHANTING)))
# An unlock's button is found by its type, where it has one.
_WITH_A_PLAIN_BUTTON = unless(_first(sts2.NUnlockConfirmButton))

DUE: dict[str, tuple[Due, ...]] = {
    "menu": (Due(paths.CONTINUE_RUN), Due(paths.ABANDON_RUN), Due(paths.TIMELINE)),
    "game_over": (Due(paths.SUMMARISE), Due(paths.MAIN_MENU)),
    "timeline": (
        Due(paths.LEAVE_TIMELINE, is_sure=False),
        Due(paths.EPOCH),
        Due(paths.CLOSE_EPOCH, sts2.Node.GetNodeOrNull(paths.EPOCH)),
        Due(paths.ACKNOWLEDGE, _first(sts2.NTimelineTutorial)),
        Due(paths.CONFIRM, _first(sts2.NUnlockScreen) / _WITH_A_PLAIN_BUTTON),
    ),
    "unlock": (Due(paths.CONFIRM, _WITH_A_PLAIN_BUTTON),),
    "modal": (
        Due(paths.HEADER, POPUP),
        Due(paths.DESCRIPTION, POPUP),
        Due(paths.PAGE_BACK, only(sts2.NCombatRulesFtue), is_sure=False),
    ),
    "new_cards": (Due(paths.CONFIRM),),
    "hand": (Due(paths.HAND_PROMPT),),
    "grid": (
        Due(paths.GRID_PROMPT),
        Due(paths.PEEK),
        Due(paths.CLOSE_GRID, _OF_THE_DECK),
        Due(paths.PREVIEW, _WITH_A_PREVIEW),
        _preview(paths.UPGRADE_ONE, _UPGRADING, of_one=True),
        _preview(paths.UPGRADE_SEVERAL, _UPGRADING, of_one=False),
        _preview(paths.ENCHANT_ONE, _ENCHANTING, of_one=True),
        _preview(paths.ENCHANT_SEVERAL, _ENCHANTING, of_one=False),
    ),
    "card_reward": (Due(paths.LABEL, _first(sts2.NCardRewardAlternativeButton)),),
    "choose_a_card": (Due(paths.SKIP), Due(paths.BANNER), Due(paths.PEEK)),
    "bundles": (Due(paths.CONFIRM_BUNDLE), Due(paths.SKIP_BUNDLES, is_sure=False)),
    "relics": (Due(paths.SKIP),),
    "chest": (Due(paths.CHEST),),
    "shop": (Due(paths.LEAVE_SHOP),),
    "crystal_sphere": (Due(paths.BIG_TOOL), Due(paths.SMALL_TOOL)),
    "event": (
        Due(paths.DIALOGUE, _first(sts2.NAncientEventLayout), lambda seen: seen.get("ancient")),
    ),
}
"""The paths of each screen, by the screen's name."""
