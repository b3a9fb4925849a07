"""The ways out of a run, of a screen that a person opened over it, and of a stalled game."""

from functools import partial

from game_mod.ingame.core.host import Action, DeclinedError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess, Ref, maybe
from game_mod.ingame.sts2.reader.query import FIRST, all_of, whichever
from game_mod.ingame.sts2.screens import dialogs, ending, menu, pause
from game_mod.ingame.sts2.screens.base import CLICK, FullLook, Moves, Proof, QuickLook
from game_mod.ingame.sts2.screens.controls import (
    can_click,
    find,
    first_button,
    has_succeeded,
    holds,
    is_usable,
    then,
)
from game_mod.protocol.model import Kind

# These two queries search the whole tree, so they are read only just before they are used.
_PAUSE_BUTTON = sts2.NGame.Instance / first_button(sts2.NTopBarPauseButton)
_GAME_IN_THE_TREE = sts2.Engine.GetMainLoop / sts2.SceneTree.Root / find(sts2.NGame) / FIRST

_QUIT = all_of(CLICK, _PAUSE_BUTTON, pause.PAUSE.node, pause.PAUSE.glance)
RETURN = all_of(sts2.NGame.Instance, sts2.NGame.ReturnToMainMenu)

# A button of the summary gets this long to show an effect: two seconds at 60 frames a second.
_MOST_IDLE_FRAMES = 120

NEEDS = {
    Kind.SAVE_QUIT: _QUIT,
    Kind.ABANDON_RUN: all_of(whichever(RETURN, _QUIT), menu.ABANDON),
    Kind.LEAVE: RETURN,
    Kind.RESUME: all_of(pause.CLOSING, RETURN, sts2.NGame.ReloadMainMenu),
}


def in_a_run(now: QuickLook) -> Moves:
    """List the ways out of a run. They need nothing from the screen, so it may be unreadable."""
    moves: Moves = {}
    if now.is_paused:
        moves[Action(Kind.RESUME)] = partial(pause.resume, now)
    if now.game.has(RETURN) or (now.screen is not None and now.screen.role == "room"):
        moves[Action(Kind.ABANDON_RUN)] = partial(_abandon, now)
    return moves


def outside_a_run(now: QuickLook) -> Moves:
    return {Action(Kind.RESUME): partial(_reload_menu, now)}


def saving(look: FullLook) -> Moves:
    """Offer to save and quit, on the map only.

    The game saves between rooms, so quitting anywhere else would undo the play since the last save.
    """
    can_save = look.is_on("map") and look.detail.get("has_save")
    return {Action(Kind.SAVE_QUIT): partial(_quit, look)} if can_save else {}


def _reload_menu(start: QuickLook) -> Proof:
    game, old_menu = start.game, start.game.reader(menu.HANDLE_OF_THE_MENU).read()
    if old_menu is None:
        has_returned = return_to_menu(start)
        return lambda now: has_returned(now) and menu.is_up(now)
    clear_modal(start)
    game.call(sts2.NGame.ReloadMainMenu, _the_game(game))
    return partial(menu.is_up, instead_of=old_menu)


def _abandon(start: QuickLook) -> Proof:
    # The game counts a finished run at the summary, so leave through the summary if possible.
    if start.is_on("game_over") and holds(ending.can_leave, start):
        has_left_the_run = _leave_the_ending(start)
    else:
        has_left_the_run = return_to_menu(start) if start.game.has(RETURN) else _quit(start)

    def is_out(now: QuickLook) -> Verdict:
        return has_left_the_run(now) and (now.is_on("timeline", "unlock") or menu.is_up(now))

    def drop_the_save(now: QuickLook) -> Proof:
        if not now.is_on("menu") or not menu.has_save(now):
            return lambda _: True
        return then(
            lambda now: menu.is_up(now) and can_click(now.seen["abandon"], "the Abandon button"),
            menu.abandon,
        )

    return then(is_out, drop_the_save)


def _leave_the_ending(start: QuickLook) -> Proof:
    """Leave the ending by its buttons. If they have no effect, leave without the summary."""
    leave, idle_frames = ending.leave(start), 0

    def is_out_or_stuck(now: QuickLook) -> Verdict:
        nonlocal idle_frames
        idle_frames = 0 if ending.is_animating(now) else idle_frames + 1
        verdict = holds(leave, now)
        return (idle_frames > _MOST_IDLE_FRAMES and now.game.has(RETURN)) or verdict

    def finish(now: QuickLook) -> Proof:
        return return_to_menu(now) if now.is_on("game_over") else lambda _: True

    return then(is_out_or_stuck, finish)


def return_to_menu(start: QuickLook) -> Proof:
    game = start.game
    the_game = _the_game(game)
    clear_modal(start)
    task = game.call(sts2.NGame.ReturnToMainMenu, the_game)

    def clear_what_is_left(now: QuickLook) -> Proof:
        """Clear the modal if it is still up because it could not be reached at first."""
        if now.is_on("modal") and now.seen["handle"] == start.seen.get("handle"):
            clear_modal(now)
        return lambda _: True

    return then(
        lambda _: has_succeeded(game, task, "leave the run"),
        clear_what_is_left,
    )


def _the_game(game: GameAccess) -> Ref | None:
    return maybe(partial(game.fetch, sts2.NGame.Instance)) or game.fetch(_GAME_IN_THE_TREE)


def clear_modal(now: QuickLook) -> None:
    """Clear any modal, because a modal outlives the scene beneath it.

    A modal that cannot be read shows as an unknown screen.
    """
    if now.is_on("modal", "unknown") and now.game.has(sts2.NModalContainer.Clear):
        dialogs.clear_modal(now)


def _quit(start: QuickLook) -> Proof:
    reader = start.game.reader(_PAUSE_BUTTON)
    if not maybe(lambda: is_usable(reader.read())):
        raise DeclinedError("the pause button cannot be clicked now")
    start.game.call(sts2.NClickableControl.ForceClick, reader.ref(reader.read()["handle"]))

    def save_and_quit(paused: QuickLook) -> Proof:
        paused.click(paused.seen["quit"])
        return menu.is_up

    def can_quit(now: QuickLook) -> Verdict:
        if not now.is_on("pause"):
            return Unmet("the pause menu has not opened")
        return can_click(now.seen["quit"], "the Save and Quit button")

    return then(can_quit, save_and_quit)
