"""The summary after a victory or a defeat."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import unless_thrown
from game_mod.ingame.sts2.reader.query import fields, only
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook, ScreenBinding
from game_mod.ingame.sts2.screens.controls import (
    button_at,
    can_click,
    click_to_leave,
    is_usable,
    or_left,
    then,
)
from game_mod.ingame.sts2.state.run import RUN
from game_mod.protocol.model import Ending, Kind


def is_animating(now: QuickLook) -> bool:
    return now.is_on("game_over") and bool(now.seen.get("animating"))


def can_leave(now: QuickLook) -> Verdict:
    """Whether a button that leads out of the ending can be clicked now.

    Continue stays enabled while the summary runs, and a second click would restart the summary.
    """
    seen = now.seen
    return is_usable(seen["leave"]) or (
        can_click(seen["summarise"], "the Continue button")
        and (not is_animating(now) or Unmet("the run's summary is still playing"))
    )


def _describe(look: FullLook) -> Ending:
    """Some endings have no run history. Then the run was won if it ended in the victory room."""
    won = unless_thrown(lambda: look.seen["won"])
    return Ending(
        won=bool(look.seen["in_victory_room"]) if won is None else won,
        score=look.detail.get("score"),
    )


def _moves(look: FullLook) -> Moves:
    step = _click_leave if is_usable(look.seen["leave"]) else _summarise
    return {Action(Kind.PROCEED): partial(step, look)}


def _summarise(start: QuickLook) -> Proof:
    start.click(start.seen["summarise"])
    return or_left(start, lambda now: can_click(now.seen["leave"], "the Main Menu button"))


def _click_leave(now: QuickLook) -> Proof:
    return click_to_leave(now, now.seen["leave"])


def leave(start: QuickLook) -> Proof:
    """Leave the ending, going through the summary first if it has not been shown yet."""
    if is_usable(start.seen["leave"]):
        return _click_leave(start)
    return then(_summarise(start), _click_leave)


GAME_OVER = ScreenBinding(
    name="game_over",
    root=sts2.NOverlayStack.Instance / sts2.NOverlayStack.Peek / only(sts2.NGameOverScreen),
    watched={
        "won": sts2.RunManager.Instance / sts2.RunManager.History / sts2.RunHistory.Win,
        "in_victory_room": RUN / sts2.RunState.CurrentRoom / sts2.AbstractRoom.IsVictoryRoom,
        "animating": sts2.NGameOverScreen._isAnimatingSummary,
        "summarise": button_at(sts2.paths.SUMMARISE),
        "leave": button_at(sts2.paths.MAIN_MENU),
    },
    detail=fields(score=sts2.NGameOverScreen._score),
    is_at_rest=can_leave,
    is_working=is_animating,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.PROCEED,),
)
