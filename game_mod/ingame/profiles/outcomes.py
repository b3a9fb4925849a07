"""What every profile needs to know about a snapshot or a receipt in order to report it."""

from collections.abc import Callable
from typing import TypeVar

from game_mod.ingame.service import Action, DeclinedError, GameReceipt, GameSnapshot, Reason
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.model import Kind, Loading

Result = TypeVar("Result")

MULTIPLAYER = "multiplayer_unsupported"
UNREADABLE_REMEDY = "The game gave no frame or could not be read. See its log, and try again."
ASK_THE_PERSON = (
    "These saves are a person's. Only they can give the run up: in the game, or by setting"
    " `change_user_data` to true in the mod's settings and restarting it. Otherwise use another"
    " profile, or a game from `game-mod launch`."
)


def is_host_ready(snapshot: GameSnapshot | None) -> bool:
    return snapshot is not None and not isinstance(snapshot.observation.screen, Loading)


def is_refused_for_multiplayer(receipt: GameReceipt) -> bool:
    if receipt.reason is not Reason.NOT_LEGAL or receipt.snapshot is None:
        return False
    seen = receipt.snapshot.observation
    return not seen.party.may_act if seen.party else bool(seen.run and seen.run.multiplayer)


def has_a_persons_run(snapshot: GameSnapshot | None) -> bool:
    """Whether a run is under way or saved that no program may give up."""
    return snapshot is not None and Action(Kind.ABANDON_RUN) in snapshot.forbidden


def unreadable(code: str = Reason.UNREADABLE) -> ProblemError:
    return refusal(503, code, "The game could not be read.", UNREADABLE_REMEDY)


def guarded(name: str, work: Callable[[], Result]) -> Result:
    """Read something on request, and turn the game's failure into a refusal that names it."""
    try:
        return work()
    except ProblemError:
        raise
    except DeclinedError:
        message = f"This game lacks what the {name} needs."
        remedy = "If a patch took it away, health says so: update the mod."
        raise refusal(501, "member_missing", message, remedy) from None
    except Exception as error:
        message = f"The game failed to give the {name}: {type(error).__name__}."
        remedy = "Try again in a moment."
        raise refusal(503, "host_observation_unavailable", message, remedy) from error
