"""Says what blocks play when no ordinary action is on offer, and what can still be done."""

from collections.abc import Iterable

from game_mod.ingame.core.host import Action
from game_mod.protocol import model


def explain(
    seen: model.Observation, actions: Iterable[Action], lacked: Iterable[str], *, at_rest: bool
) -> str:
    """`lacked` names the missing members that the screen's own actions need."""
    kinds = sorted({action.kind for action in actions})
    remedy = f"On request there is: {', '.join(kinds)}" if kinds else "A person has to go on"
    missing = ", ".join(sorted(set(lacked)))
    lack = f". This version of the game lacks {missing}" if missing else ""
    return f"{_cause(seen, at_rest=at_rest)}{lack}. {remedy}"


def _cause(seen: model.Observation, *, at_rest: bool) -> str:
    if seen.party and not seen.party.may_act:
        return "a person set up this game for several players, and the setting `coop` is off"
    if seen.run and seen.run.multiplayer and not seen.party:
        return "the run has several players"
    match screen := seen.screen:
        case model.Paused():
            return "a person has paused the game, or opened something over the run"
        case model.Unsupported():
            return f"the mod cannot play the screen {screen.name or 'that is up'}"
        case _ if not at_rest:
            return f"the game has stalled on the screen {screen.type}, which never became ready"
        case model.MainMenu():
            return "no run can start; the setting `ascension` may be above what is unlocked"
        case _:
            return f"the screen {screen.type} offers nothing that the mod can read"
