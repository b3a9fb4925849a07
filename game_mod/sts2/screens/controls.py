"""Finding buttons and labels, and the proofs that screens have in common."""

from collections.abc import Callable

from game_mod.sts2 import members as m
from game_mod.sts2.game import Record
from game_mod.sts2.query import HANDLE, IT, GameType, Query, all_of, descendants, each, fields
from game_mod.sts2.screens.base import ActionFailedError, Glanced, Proof

# A button that does not disable itself gets this long to take effect before the next click.
_FRAMES_BETWEEN_CLICKS = 20

EMIT = all_of(m.Variant.CreateFrom, m.GodotObject.EmitSignal)
PRESS = all_of(EMIT, m.HolderSignal.Pressed)


def find(game_type: type[GameType]) -> Query:
    """The live nodes of a type below the one at hand."""
    return descendants(game_type, m.Node.GetChildren, m.GodotObject.IsInstanceValid(IT))


def button_fields(**more: Query) -> Query:
    return fields(
        handle=HANDLE,
        visible=m.CanvasItem.IsVisibleInTree,
        enabled=m.NClickableControl.IsEnabled,
        **more,
    )


def buttons(game_type: type[GameType], **more: Query) -> Query:
    return find(game_type) / each(button_fields(**more))


def button_at(path: str) -> Query:
    return m.Node.GetNodeOrNull(path) / button_fields()


def label_at(path: str) -> Query:
    return m.Node.GetNodeOrNull(path) / m.GodotObject.Get("text") / m.Variant.AsString


def is_usable(button: Record | None) -> bool:
    return button is not None and bool(button["visible"] and button["enabled"])


def first_usable(candidates: list[Record]) -> Record | None:
    return next(filter(is_usable, candidates), None)


def has_succeeded(task_status: str) -> bool:
    """For the name of a TaskStatus. A game task is polled: waiting would block its own thread."""
    if task_status in ("Faulted", "Canceled"):
        raise ActionFailedError(f"the game's task ended as {task_status}")
    return task_status == "RanToCompletion"


def is_covered(now: Glanced) -> bool:
    """Whether a person's pause menu, or a screen that we do not know, hides what is going on."""
    return now.is_on("pause") or (now.is_on("modal") and not now.is_on_tutorial())


def has_left(start: Glanced) -> Proof:
    """The screen that was acted on has given way, and not merely been covered."""
    screen, node = start.screen, start.seen["handle"]

    def proof(now: Glanced) -> bool:
        same = now.screen is screen and now.seen["handle"] == node
        return not same and (now.screen is screen or not is_covered(now))

    return proof


def click_to_leave(now: Glanced, button: Record) -> Proof:
    now.click(button)
    return has_left(now)


def then(is_ready: Proof, step: Callable[[Glanced], Proof]) -> Proof:
    """For an action of several steps: take the next one, once, when the game is ready for it."""
    following: list[Proof] = []

    def proof(now: Glanced) -> bool:
        if following:
            return following[0](now)
        if is_ready(now):
            following.append(step(now))
        return False

    return proof


def click_through(
    next_button: Callable[[Glanced], Record | None], is_done: Proof, *, repeat: bool
) -> Proof:
    """Click the buttons that come up until it is done. Only with `repeat` is one clicked again."""
    clicked: set[int] = set()
    pause = 0

    def proof(now: Glanced) -> bool:
        nonlocal pause
        if is_done(now):
            return True
        pause -= 1
        button = next_button(now)
        if button and (button["handle"] not in clicked or (repeat and pause <= 0)):
            clicked.add(button["handle"])
            pause = _FRAMES_BETWEEN_CLICKS
            now.click(button)
        return False

    return proof
