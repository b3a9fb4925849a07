"""Owns each request from its arrival to its outcome. It is the only door to the core.

A profile translates a request into one call here, and translates the result back. The values that
those calls take and give are listed below, so that no profile imports the core.
"""

from game_mod.ingame.core.dispatcher import COST_BOUNDS
from game_mod.ingame.core.fence import FencedError
from game_mod.ingame.core.host import Action, DeclinedError
from game_mod.ingame.core.ledger import ConflictError
from game_mod.ingame.core.operation import PERSON, Reason, Receipt, Stage, Submission
from game_mod.ingame.core.snapshots import generation_of
from game_mod.ingame.service.encoding import observation_json
from game_mod.ingame.service.plans import PLAN_PROFILE, STEP_PROFILE, Progress, plan_wording
from game_mod.ingame.service.service import Service, ServiceCall, Statistics, explaining_refusals
from game_mod.ingame.service.values import GameReceipt, GameSnapshot

__all__ = [
    "COST_BOUNDS",
    "PERSON",
    "PLAN_PROFILE",
    "STEP_PROFILE",
    "Action",
    "ConflictError",
    "DeclinedError",
    "FencedError",
    "GameReceipt",
    "GameSnapshot",
    "Progress",
    "Reason",
    "Receipt",
    "Service",
    "ServiceCall",
    "Stage",
    "Statistics",
    "Submission",
    "explaining_refusals",
    "generation_of",
    "observation_json",
    "plan_wording",
]
