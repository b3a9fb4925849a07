"""Reports which features are lost in a game that lacks some members."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from game_mod.ingame.sts2 import failures, host, nodes, on_demand, overlay
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.checkpoints import reshuffling
from game_mod.ingame.sts2.coop import others
from game_mod.ingame.sts2.log import history
from game_mod.ingame.sts2.person import panel, witness
from game_mod.ingame.sts2.reader import availability
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.query import Query, all_of, only, whichever
from game_mod.ingame.sts2.saves import run_save, save_guard, user_data
from game_mod.ingame.sts2.scenarios import moves as scenarios
from game_mod.ingame.sts2.screens import (
    SCREENS,
    dialogs,
    escape,
    lobby,
    pause,
    picking,
    potions,
    rewards,
    starting,
)
from game_mod.ingame.sts2.state import fight, run
from game_mod.ingame.sts2.tuning import mods, profile_reset, speed
from game_mod.ingame.sts2.tuning import tuner as tuning
from game_mod.protocol.mends import RESHAPED, Lack
from game_mod.protocol.routes import ROUTES

logger = logging.getLogger(__name__)

FEATURES: dict[str, Query] = {
    "game_version": host.VERSION,
    "health.mods": mods.LOADED,
    "run": all_of(run.GLANCE, run.DETAIL, run.DECK),
    "fight": all_of(fight.GLANCE, fight.DETAIL, fight.OUTSIDE_THE_HAND),
    "log": all_of(history.NEEDS, history.ENTRY_FIELDS),
    "seeded_start": starting.SEEDED,
    "seeded_start.seed_as_typed": starting.SEED_BOX,
    "seeded_start.rolled_acts": starting.ACT_ROLL,
    "standard_start": starting.STANDARD,
    "grid.cards_out_of_view": sts2.NCardGridSelectionScreen.OnCardClicked,
    "grid.confirm_nothing": picking.CLOSING,
    "grid.source": picking.TELLING_PURPOSES,
    "pause:other_covers": pause.OTHER_COVERS,
    "quiet_window": all_of(host.FRAME_TIME, host.FADE, pause.HAS_CAPSTONE),
    "tutorials.setting": host.TUTORIAL_SWITCH,
    "tutorials.without_buttons": dialogs.CLOSING_BY_METHOD,
    "tutorials.paged": only(sts2.NCombatRulesFtue),
    "use_potion.failure": potions.NEXT_ACTION,
    "rewards.empty": rewards.FORCING,
    "rewards.skipped": only(sts2.CardReward),
    **others.FEATURES,
    "coop.use_potion": only(sts2.UsePotionAction),
    "checkpoint": run_save.FOLLOWING,
    "restore": run_save.LOADING,
    # A version whose streams only count their rolls could not save other dice, so it loses nothing.
    "restore:reshuffle": all_of(
        whichever(reshuffling.RESEEDING, sts2.Rng.Counter), reshuffling.OTHER_NEEDS
    ),
    "scenario": scenarios.NEEDS,
    **{f"scenario:{key}": needs for key, needs in scenarios.NEEDS_OF_KEYS.items()},
    "abandon_run:own_user_data": save_guard.NEEDS,
    "selftest.nodes": all_of(failures.NODES, nodes.TREE),
    "launch.user_data": all_of(user_data.FOLDER, user_data.STEAM),
    "launch.start_up": tuning.START_UP,
    "launch.speed": speed.NEEDS,
    "launch:reset_profile": profile_reset.NEEDS,
    "probe": overlay.NEEDS,
    **panel.FEATURES,
    **witness.FEATURES,
    **on_demand.FEATURES,
    **{kind.value: needs for kind, needs in (potions.NEEDS | escape.NEEDS).items()},
    **{one.name: all_of(one.node, one.glance, one.detail) for one in SCREENS},
    **{f"{one.name}:{kind}": needs for one in SCREENS for kind, needs in one.needs.items()},
}

_OF_COOP = (*others.FEATURES, *lobby.NAMES, "leave", "combat:undo_end_turn", "rest_site.figures")


class Loss(NamedTuple):
    member: str
    cause: str
    features: list[str]
    coop_only: bool
    """A single player never meets this loss, so it is a note and no failure."""
    lack: Lack | None
    """What is missing at the root of it, which for a member can be its type."""

    def __str__(self) -> str:
        code = "coop_lacks" if self.coop_only else "member_missing"
        costs = f"{self.member} costs {', '.join(self.features) or 'no feature'}"
        advice = f" {self.lack.advice}" if self.lack else ""
        return f"{code}: {costs}, because {self.cause.removesuffix('.')}.{advice}"


def find_losses(game: GameAccess) -> list[Loss]:
    """List the missing members that cost a feature. A member with a working fallback costs none."""
    lost = _costs(game.missing)
    lacks = _explain(game, lost) if lost else {}
    causes = game.missing | {key: RESHAPED for key, one in lacks.items() if _is_reshaped(one)}
    return [
        Loss(key, causes[key], sorted(costs), all(map(_is_of_coop, costs)), lacks.get(key))
        for key, costs in sorted(lost.items())
    ]


def _is_reshaped(lack: Lack) -> bool:
    return lack.table == "members" and bool(lack.signatures)


def find_optional_renames(game: GameAccess, losses: list[Loss]) -> list[Loss]:
    """List what costs no feature, but has a clear new name. Its fallback may give other data.

    Every version lacks the members of the others, so an ordinary start does not pay for this.
    """
    told, found = {loss.lack.line for loss in losses if loss.lack}, []
    for key, lack in _explain(game, game.missing).items():
        if lack.line and lack.line not in told:
            told.add(lack.line)
            found.append(Loss(key, game.missing[key], [], False, lack))
    return found


def _costs(missing: Collection[str]) -> dict[str, set[str]]:
    lost: dict[str, set[str]] = defaultdict(set)
    for feature, query in FEATURES.items():
        for member, path in availability.losses(query.steps, missing):
            # An action is lost as a whole, but a screen loses only the field at `path`.
            lost[member].add(feature if ":" in feature else feature + path)
    return lost


def _explain(game: GameAccess, lost: Collection[str]) -> dict[str, Lack]:
    # A game that lacks nothing does not load this.
    from game_mod.ingame.sts2.mending.lacks import Lacks

    lacks, explained = Lacks(game), {}
    for key in lost:
        try:
            explained[key] = lack = lacks.explain(key)
            if not lack.line:
                others = map(lacks.explain, _other_spellings(key, game.missing, lost))
                explained[key] = next((one for one in others if one.line), lack)
        except Exception:
            logger.exception("callback_failed: %s could not be explained. Report this.", key)
    return explained


def _other_spellings(key: str, missing: Collection[str], lost: Collection[str]) -> list[str]:
    """A loss names a member's first spelling, but the one that was renamed may be a later one."""
    owner = f"{key.partition(':')[0]}:"
    others = (one for one in missing if one.startswith(owner) and one not in lost)
    return [one for one in others if key not in _costs({*missing} - {one})]


def _is_of_coop(feature: str) -> bool:
    return any(re.fullmatch(rf"{re.escape(one)}([.:].*)?", feature) for one in _OF_COOP)


def find_unsupported(game: GameAccess) -> dict[str, str]:
    """The routes that cannot work at all, each with the reason."""
    unsupported = {}
    for route in ROUTES:
        lacks = [
            {member for member, _ in availability.losses(FEATURES[one].steps, game.missing)}
            for one in route.features
        ]
        if lacks and all(lacks):
            members = ", ".join(sorted(set().union(*lacks)))
            unsupported[route.path] = f"this game build lacks {members}"
    return unsupported
