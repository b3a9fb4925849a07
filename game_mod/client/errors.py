"""What the client raises. Each error says whether the game was touched."""

from collections.abc import Iterable

from game_mod.protocol.errors import Problem, ProblemError, Touched
from game_mod.protocol.messages import Outcome, Settled, State
from game_mod.protocol.model import Paused, Unsupported
from game_mod.protocol.text.labels import name_of
from game_mod.protocol.text.outcome import show_problem

HELD = "person_has_controls"


class GameError(ProblemError):
    """The base of the client's errors.

    `code` is stable. `state` is the game's current state, if the reply included it.
    """

    def __init__(
        self, problem: Problem, state: State | None = None, operation_id: str | None = None
    ) -> None:
        super().__init__(problem.code, problem.message, problem.remedy, touched=problem.touched)
        self.args = (problem, state, operation_id)  # Pickling rebuilds the error from `args`.
        self.state = state
        self.operation_id = operation_id
        self.outcome: Outcome | None = None
        """The game's whole answer if it gave one, with the steps of a plan."""

    def __str__(self) -> str:
        return show_problem(self.problem)


class UnreachableError(GameError):
    """No game was found, or none answered. No action was sent."""


class RefusedError(GameError):
    """The request was refused, and the game was certainly not touched."""


class StaleError(RefusedError):
    """The game has moved on, or a person has taken the controls. Choose from the next decision."""


class UnknownOutcomeError(GameError):
    """The action may have run. Read the state before going on."""


class StillRunningError(UnknownOutcomeError):
    """The timeout passed before the action ended. Pass `operation_id` to `wait`."""


def problem(code: str, message: str, remedy: str, touched: Touched = "no") -> Problem:
    return Problem(code=code, message=message, touched=touched, remedy=remedy)


def held(state: State) -> StaleError:
    cause = "The person at the game has not handed the controls back."
    return StaleError(problem(HELD, cause, "Wait longer. They hand back with a key."), state)


def no_decision(
    state: State, reasons: Iterable[str], touched: Touched, outcome: Outcome | None = None
) -> GameError:
    """Say why a state has no actions, and what can be done about it. `reasons` are health's."""
    match screen := state.observation.screen:
        case Paused():
            cause = "A person has opened something over the run."
            remedy = "Take the action `resume`, or wait until they have closed it."
        case Unsupported(member_missing=False):
            buttons = ", ".join(f"{name_of(x)} (press/{x.id})" for x in screen.buttons) or "none"
            cause = f"The mod does not know the screen {screen.name}. Its buttons: {buttons}."
            remedy = "Take a button's action, or `abandon_run`. Please report the screen."
        case _:
            blocked = (one.partition(": ")[2] for one in reasons if one.startswith("play_blocked"))
            why = next(blocked, None)
            cause = f"Play is blocked: {why}." if why else f"The screen is {state.screen}."
            remedy = "Wait longer, or take a way out such as `abandon_run`."
    failure = problem("no_decision", f"No decision came. {cause}", remedy, touched)
    error = GameError(failure, state, outcome.operation_id if outcome else None)
    error.outcome = outcome
    return error


def settled(outcome: Outcome) -> Settled:
    """Raise `GameError` unless the outcome is settled."""
    if outcome.status == "settled" and outcome.state:
        return Settled.model_construct(**dict(outcome))
    kind: type[GameError]
    if (failure := outcome.error) is None:
        message, remedy = (
            f"The action is {outcome.status}.",
            f"Wait for operation {outcome.operation_id}.",
        )
        kind, failure = StillRunningError, problem("still_running", message, remedy, "maybe")
    elif failure.touched != "no":
        kind = UnknownOutcomeError
    else:
        kind = StaleError if failure.code in ("stale_generation", HELD) else RefusedError
    error = kind(failure, outcome.state, outcome.operation_id)
    error.outcome = outcome
    raise error
