"""What every host port must do. Each check takes a fresh rig and raises AssertionError."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from game_mod.ingame.core.host import Action, DeclinedError, Evidence, Host, View
from game_mod.ingame.core.limits import Limits
from game_mod.protocol.ids import is_safe_identity

# This is a minute of play at 60 frames a second.
_MOST_FRAMES = 3600
_DECISIONS = 40


class Rig(Protocol):
    """A host port, and its game as seen from outside. The game must offer at least one action."""

    @property
    def host(self) -> Host[Any]: ...

    def frame(self) -> None:
        """Run one frame of the game."""

    def input_count(self) -> int:
        """How many inputs the game has received, by its own count."""


def _require(condition: object, complaint: str) -> None:
    # This does not use `assert`, which python -O would remove.
    if not condition:
        raise AssertionError(complaint)


def _wait_for_decision(rig: Rig, evidence: Evidence = lambda: True) -> View[Any]:
    quiet, previous, proven = 0, None, False
    for _ in range(_MOST_FRAMES):
        rig.frame()
        glance = rig.host.glance()
        proven = proven or bool(evidence())
        quiet = quiet + 1 if proven and glance.at_rest and glance == previous else 0
        if quiet >= Limits().quiet_frames:
            return rig.host.observe()
        previous = glance
    raise AssertionError("the game never came to rest" if proven else "no evidence ever came")


def _decisions(rig: Rig) -> Iterator[View[Any]]:
    """Play some way into the game, and stop at each decision."""
    view = _wait_for_decision(rig)
    _require(view.actions, "the game offers no action")
    for turn in range(_DECISIONS):
        yield view
        if not view.actions:
            return
        view = _wait_for_decision(rig, rig.host.begin(view.actions[turn % len(view.actions)]))


def looking_changes_nothing(rig: Rig) -> None:
    for view in _decisions(rig):
        inputs, glance = rig.input_count(), rig.host.glance()
        rig.frame()
        _require(rig.host.glance() == glance, "two glances at a resting game differ")
        _require(rig.host.observe() == view, "two views of a resting game differ")
        _require(rig.input_count() == inputs, "looking gave the game an input")


def action_ids_are_unique_and_safe(rig: Rig) -> None:
    for view in _decisions(rig):
        ids = [action.id for action in view.actions]
        _require(len(set(ids)) == len(ids), f"an action id is repeated in {ids}")
        _require(all(map(is_safe_identity, ids)), f"a header could not carry an id in {ids}")


def an_action_gives_input_until_it_is_proven(rig: Rig) -> None:
    view = _wait_for_decision(rig)
    _require(view.actions, "the game offers no action")
    before, counts = rig.input_count(), []
    evidence = rig.host.begin(view.actions[0])

    def counting_evidence() -> bool:
        proven = bool(evidence())
        counts.append(rig.input_count())
        return proven

    _wait_for_decision(rig, counting_evidence)
    _require(counts[-1] > before, "an action was proven that gave the game no input")
    _require(rig.input_count() == counts[-1], "the game got input after the action was proven")


def an_unlisted_action_is_declined(rig: Rig) -> None:
    for view in _decisions(rig):
        inputs = rig.input_count()
        for kind in {"no_such_kind", *(action.kind for action in view.actions)}:
            try:
                rig.host.begin(Action(kind, "no_such_subject"))
            except DeclinedError:
                continue
            raise AssertionError(f"an unlisted {kind} was not declined")
        _require(rig.input_count() == inputs, "a declined action reached the game")


def the_glance_shows_that_play_moved_on(rig: Rig) -> None:
    last_view, last_glance = None, None
    for view in _decisions(rig):
        glance = rig.host.glance()
        _require(view == last_view or glance != last_glance, "the view changed, the glance did not")
        last_view, last_glance = view, glance


def a_view_never_changes(rig: Rig) -> None:
    kept = [(view, copy.deepcopy(view)) for view in _decisions(rig)]
    _require(all(view == then for view, then in kept), "later play changed an earlier view")


CONFORMANCE_CHECKS: tuple[Callable[[Rig], None], ...] = (
    looking_changes_nothing,
    action_ids_are_unique_and_safe,
    an_action_gives_input_until_it_is_proven,
    an_unlisted_action_is_declined,
    the_glance_shows_that_play_moved_on,
    a_view_never_changes,
)
