"""Each reason why an action did not settle, in the words of the direct API."""

from game_mod.ingame.profiles.outcomes import (
    ASK_THE_PERSON,
    MULTIPLAYER,
    UNREADABLE_REMEDY,
    is_refused_for_multiplayer,
)
from game_mod.ingame.service import GameReceipt, Reason
from game_mod.protocol.errors import Problem, Touched
from game_mod.protocol.model import Kind

_CHOOSE_AGAIN = "Choose again from the state in this reply."
_LOOK_FIRST = "Read the state to see what happened. Do not assume that it failed."
_RESTORE_AGAIN = "The earlier run is gone. Play on from this state, or restore again."
_ASTRAY = f"Health names the step. Use the same mods and language. {_RESTORE_AGAIN}"
_UPDATE = "Update the mod. Health lists all that this game lacks."
_WAIT_FOR_THEM = "Wait for a state whose `controls` are `program`. They hand back with a key."
_MAKE_ROOM = "Free some space, or let the game write to the folder of its saves."

_REASONS = {
    Reason.STALE: (409, "The game has moved on from that state.", _CHOOSE_AGAIN),
    Reason.IN_PROGRESS: (409, "Another action is running.", "Wait for the next decision."),
    Reason.NOT_LEGAL: (409, "That action is not on offer in that state.", _CHOOSE_AGAIN),
    Reason.UNREADABLE: (503, "The game could not be read.", UNREADABLE_REMEDY),
    Reason.DECLINED: (409, "The game would not take the action now.", _CHOOSE_AGAIN),
    Reason.HELD: (409, "The person at the game has taken the controls.", _WAIT_FOR_THEM),
    Reason.UNTOLD: (503, "The game has moved, and the mod cannot tell how.", "Read the state."),
    Reason.EXPIRED: (503, "The action could not start in time.", "See that the game is running."),
    Reason.CANCELLED: (409, "The action was cancelled before it started.", _CHOOSE_AGAIN),
    Reason.LEASE_CHANGED: (409, "The lease changed before it started.", "See who is playing."),
    Reason.FORBIDDEN: (409, "That could destroy a person's own run or saves.", ASK_THE_PERSON),
    Reason.UNCOPIED: (409, "No copy could be made of the save that is at risk.", _MAKE_ROOM),
    Reason.LACKING: (
        409,
        "This version of the game lacks a member that the action needs.",
        _UPDATE,
    ),
    Reason.CLOSED: (503, "The game is shutting down.", "Start it again, and read the state."),
    Reason.HOST_FAULT: (503, "The game failed during the action.", _LOOK_FIRST),
    Reason.DEADLINE: (503, "The action was not seen to finish.", _LOOK_FIRST),
    Reason.ASTRAY: (503, "The game did not come to the checkpoint's state.", _ASTRAY),
    Reason.STOPPED: (503, "The restore was cancelled or stopped halfway.", _RESTORE_AGAIN),
    Reason.INTERRUPTED: (503, "The game ended before the outcome was known.", _LOOK_FIRST),
    Reason.FORGOTTEN: (503, "No record says whether that action ran.", _LOOK_FIRST),
}
_LAUNCH_ONE = (
    "Use a game from `game-mod launch`. Or the person can set `change_user_data` to true in"
    " the mod's settings, and restart the game."
)
_OF_A_RESTORE = {
    Reason.FORBIDDEN: (
        Reason.FORBIDDEN.value,
        "A restore overwrites the saved run, and these saves are a person's.",
        _LAUNCH_ONE,
    ),
    Reason.DECLINED: (
        "foreign_checkpoint",
        "This game cannot load the checkpoint's save, or it is not a single player's.",
        "Restore it in the same version of the game, with the same mods or simulated campaign.",
    ),
    Reason.NOT_LEGAL: (
        Reason.NOT_LEGAL.value,
        "A restore starts from the main menu, or from a decision of a single-player run.",
        "Go there first. If a patch has taken restores away, health says so.",
    ),
}
_START_AGAIN = "The earlier run is gone, and this one may be half set up. Start the scenario again."
_OF_A_SCENARIO = {
    Reason.FORBIDDEN: (
        Reason.FORBIDDEN.value,
        "A scenario replaces the saved run, and these saves are a person's.",
        _LAUNCH_ONE,
    ),
    Reason.DECLINED: (
        "invalid_scenario",
        "The scenario names something that this game does not have.",
        "Name things as `lookup` does, with the kind `encounter` or `event` for those.",
    ),
    Reason.NOT_LEGAL: (
        Reason.NOT_LEGAL.value,
        "A scenario starts from the main menu, or from a decision of a single-player run.",
        "Go there first.",
    ),
    Reason.ASTRAY: (Reason.ASTRAY.value, "The scenario could not be set up.", _START_AGAIN),
    Reason.STOPPED: (
        Reason.STOPPED.value,
        "The scenario was cancelled or stopped halfway.",
        _START_AGAIN,
    ),
}
_OF_A_KIND = {Kind.RESTORE.value: _OF_A_RESTORE, Kind.START_SCENARIO.value: _OF_A_SCENARIO}
# The binding says why it would not host or join.
_CONNECTING: dict[str, str] = {
    Kind.HOST: "If the port is taken, try another. `saved` opens only a standard or custom run that"
    " this version of the game hosted without Steam.",
    Kind.JOIN: "Check the address and the port, and that the lobby has a free seat. A new run needs"
    " a `player_id` that nobody else has, and a saved run the one in the host's lobby."
    " A run under way takes nobody: its host must leave it and host it again with `saved`.",
}


def status_for(reason: Reason) -> int:
    return _REASONS[reason][0]


def problem_of(receipt: GameReceipt, reason: Reason) -> Problem:
    code, (_, message, remedy) = reason.value, _REASONS[reason]
    if action := receipt.submission.action:
        code, message, remedy = _OF_A_KIND.get(action.kind, {}).get(reason, (code, message, remedy))
    if code == "invalid_scenario" and receipt.cause:
        message = f"{receipt.cause}."
    if reason is Reason.DECLINED and action and action.kind in _CONNECTING:
        message, remedy = (
            f"{receipt.cause}." if receipt.cause else message,
            _CONNECTING[action.kind],
        )
    if reason is Reason.LACKING and receipt.cause:
        message = f"This version of the game lacks {receipt.cause}, which the action needs."
    if reason is Reason.UNCOPIED and receipt.cause:
        message = f"{message.removesuffix('.')}: {receipt.cause}."
    if is_refused_for_multiplayer(receipt):
        code, message = MULTIPLAYER, "A person set up this game for several players."
        remedy = "Play it by hand, or set `coop` to true in the mod's settings."
    touched: Touched = "maybe" if receipt.may_have_acted else "no"
    if reason in (Reason.ASTRAY, Reason.STOPPED):
        touched = "yes"
    return Problem(code=code, message=message, touched=touched, remedy=remedy)
