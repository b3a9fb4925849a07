"""Finding buttons and labels, and the proofs that screens have in common."""

from collections.abc import Callable
from functools import reduce

from game_mod.ingame.core.host import Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import FieldError, Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    HANDLE,
    IT,
    TYPE_NAME,
    GameType,
    NodePath,
    Query,
    all_of,
    descendants,
    each,
    either,
    exceeds,
    fields,
    only,
    optional,
)
from game_mod.ingame.sts2.screens.base import ActionFailedError, NotBegunError, Proof, QuickLook

# A button that does not disable itself gets this long to take effect before the next click.
_FRAMES_BETWEEN_CLICKS = 20
# After the game has idled for this long, a screen that comes up may be a person's doing, and
# proves nothing. The limit is short for screens that we do not expect an action to open.
_IDLE_SECONDS = 2.0
_IDLE_SECONDS_BEFORE_A_SURPRISE = 0.25

TASK_ENDS = ("RanToCompletion", "Faulted", "Canceled")
ERROR = sts2.Error.GetBaseException / fields(type=TYPE_NAME, message=sts2.Error.Message)
_TASK_ERROR = sts2.Task.Exception / ERROR

EMIT = all_of(sts2.Variant.CreateFrom, sts2.GodotObject.EmitSignal)
PRESS = all_of(EMIT, sts2.HolderSignal.Pressed)
# Each read of a node's name leaves an object for the finalizer, so no glance reads a name.
NODE_NAME = sts2.Node.Name / sts2.Object.ToString
LABEL_TEXT = sts2.GodotObject.Get("text") / sts2.Variant.AsString

# Searches stop at these types: they hold most of a screen's nodes, and none that we look for.
_LEAVES = (
    sts2.NCardHolder,
    sts2.NCardBundle,
    sts2.NCombatRoom,
    sts2.NCrystalSphereCell,
    sts2.NEventOptionButton,
    sts2.NMapPoint,
)
_LEAF = reduce(either, (optional(only(one)) for one in _LEAVES))


def find(game_type: type[GameType]) -> Query:
    """Give the live nodes of a type below the current node."""
    is_valid = sts2.GodotObject.IsInstanceValid(IT)
    return descendants(game_type, sts2.Node.GetChildCount, sts2.Node.GetChild, is_valid, _LEAF)


def has_been_open_for(opened_ticks: Query, milliseconds: int) -> Query:
    """Give whether a screen has been open this long.

    Some screens ignore input at first, for a span of real time that the time scale does not change.
    """
    return exceeds(sts2.Time.GetTicksMsec, opened_ticks, by=milliseconds)


def button_fields(**more: Query) -> Query:
    return fields(
        handle=HANDLE,
        visible=sts2.CanvasItem.IsVisibleInTree,
        enabled=sts2.NClickableControl.IsEnabled,
        **more,
    )


def buttons(game_type: type[GameType], **more: Query) -> Query:
    return find(game_type) / each(button_fields(**more))


def first_button(game_type: type[GameType]) -> Query:
    return find(game_type) / FIRST / button_fields()


def button_at(path: NodePath) -> Query:
    return sts2.Node.GetNodeOrNull(path) / button_fields()


def label_at(path: NodePath) -> Query:
    return sts2.Node.GetNodeOrNull(path) / LABEL_TEXT


def is_usable(button: Fields | None) -> bool:
    """Whether a button is visible and enabled, and its mouse filter (if read) accepts clicks."""
    if button is None:
        return False
    return bool(button["visible"] and button["enabled"]) and button.get("mouse") != "Ignore"


def can_click(button: Fields | None, name: str) -> Verdict:
    return is_usable(button) or Unmet(f"{name} {'cannot be clicked' if button else 'is not there'}")


def first_usable(candidates: list[Fields]) -> Fields | None:
    return next(filter(is_usable, candidates), None)


def has_succeeded(game: GameAccess, task: Ref, purpose: str) -> Verdict:
    """Whether one of the game's tasks has succeeded. Raise, with what it threw, if it has failed.

    The game's tasks are polled, because waiting for one would block the thread that runs it.
    """
    status = game.reader(sts2.Task.Status).read(task)
    if status == "Faulted":
        thrown = name_the_error(game.reader(_TASK_ERROR).read(task))
        raise ActionFailedError(f"the game's task to {purpose} threw {thrown}")
    if status == "Canceled":
        raise ActionFailedError(f"the game's task to {purpose} was cancelled")
    return status == "RanToCompletion" or Unmet(f"the game's task to {purpose} has not ended")


def name_the_error(error: Fields) -> str:
    """Word the answer to `ERROR`."""
    return f"{error.get('type')}: {error.get('message')}"


def is_covered(now: QuickLook) -> bool:
    """Whether a modal, or something that a person opened over the run, hides what is going on."""
    return now.is_on("modal") or now.is_paused


def or_interrupted(start: QuickLook, proof: Proof) -> Proof:
    """Make a proof also hold when a tutorial, a dialog or an unknown overlay comes up.

    The game waits for the caller on such a screen. It does not count if a person may have opened
    it: after a pause, or after the game has idled as it does when it drops an input.
    """
    was_paused = False

    def is_over(now: QuickLook) -> Verdict:
        nonlocal was_paused
        was_paused |= now.is_paused
        is_new = now.is_on("modal", "unknown") and now.seen["handle"] != start.seen.get("handle")
        most_idle = _IDLE_SECONDS if now.is_on_tutorial() else _IDLE_SECONDS_BEFORE_A_SURPRISE
        is_unexplained = is_new and (was_paused or now.idle_for >= most_idle)
        is_on_top = is_new and (
            now.is_on("modal") or now.seen.get("top_overlay") == now.seen["handle"]
        )
        try:
            # The proof is asked in any case, because it raises if the action has failed.
            verdict = holds(proof, now)
        except NotBegunError as error:
            return Unmet(str(error))
        return (is_on_top or verdict) and (
            not is_unexplained or Unmet("the screen that came up may be a person's doing")
        )

    return is_over


def holds(proof: Proof, now: QuickLook) -> Verdict:
    """Ask a proof. A getter that throws counts as "not yet", as it may work in the next frame."""
    try:
        return proof(now)
    except FieldError as error:
        return Unmet("what would prove the action cannot be read", str(error))


def has_left(start: QuickLook) -> Proof:
    """Make a proof that the screen that was acted on has gone, and is not merely covered."""
    screen, node = start.screen, start.seen["handle"]

    def proof(now: QuickLook) -> Verdict:
        if now.screen is screen and now.seen["handle"] == node:
            return Unmet("the screen that was acted on is still up")
        if now.screen is not screen and is_covered(now):
            return Unmet("a dialog or a person's screen covers the one that was acted on")
        return now.idle_for < _IDLE_SECONDS or Unmet("the screen went too long after the input")

    return proof


def or_left(start: QuickLook, has_changed: Proof) -> Proof:
    """Make a proof that the screen has gone, or else, while it is up, that it has changed."""
    gave_way = has_left(start)
    return lambda now: has_changed(now) if now.screen is start.screen else gave_way(now)


def click_to_leave(now: QuickLook, button: Fields) -> Proof:
    now.click(button)
    return has_left(now)


def then(is_ready: Proof, step: Callable[[QuickLook], Proof]) -> Proof:
    """Chain an action's steps: run `step` once, when `is_ready` holds, and then use its proof."""
    following: list[Proof] = []

    def proof(now: QuickLook) -> Verdict:
        if following:
            return following[0](now)
        if not (verdict := is_ready(now)):
            return verdict
        try:
            following.append(step(now))
        except FieldError as error:
            # The step may have given its input already, so it must not be tried again.
            raise ActionFailedError(f"a step failed: {error}") from error
        return Unmet("the action's next step has only just been taken")

    return proof


def click_through(
    start: QuickLook,
    next_button: Callable[[QuickLook], Fields | None],
    is_done: Proof,
    *,
    repeat: bool,
) -> Proof:
    """Click the buttons that come up until `is_done` holds.

    A button is clicked more than once only if `repeat` is true. The first click comes at once,
    because a person's stop key could come between this frame and the next.
    """
    clicked: set[int] = set()
    pause = 0

    def click_if_due(now: QuickLook) -> None:
        nonlocal pause
        pause -= 1
        button = next_button(now)
        if button and (button["handle"] not in clicked or (repeat and pause <= 0)):
            clicked.add(button["handle"])
            pause = _FRAMES_BETWEEN_CLICKS
            now.click(button)

    def proof(now: QuickLook) -> Verdict:
        if not (verdict := is_done(now)):
            click_if_due(now)
        return verdict

    click_if_due(start)
    return proof
