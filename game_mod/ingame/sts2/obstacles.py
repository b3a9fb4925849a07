"""Says what blocks play when no ordinary action is on offer, and what can still be done."""

from collections.abc import Iterable

from game_mod.ingame.core.host import Action, Glance, Unmet
from game_mod.ingame.sts2.reader.access import FieldError
from game_mod.protocol import model


def explain(
    seen: model.Observation,
    glance: Glance,
    actions: Iterable[Action],
    lacked: Iterable[str],
    unread: FieldError | None,
) -> tuple[str, Unmet | None]:
    """Return the words for a caller, and the condition if it is the mod that fails on this screen.

    `lacked` names the missing members that the screen's own actions need. `unread` is what kept the
    screen or its actions from being read.
    """
    kinds = sorted({action.kind for action in actions})
    remedy = f"On request there is: {', '.join(kinds)}" if kinds else "A person has to go on"
    missing = ", ".join(sorted(set(lacked)))
    lack = f". This version of the game lacks {missing}" if missing else ""
    if cause := _find_a_persons_choice(seen, glance):
        return f"{cause}{lack}. {remedy}", None
    return f"{_name_the_failure(seen.screen, glance)}{lack}. {remedy}", _condition(
        seen.screen, missing, unread
    )


def _find_a_persons_choice(seen: model.Observation, glance: Glance) -> str | None:
    if seen.party and not seen.party.may_act:
        return "a person set up this game for several players, and the setting `coop` is off"
    if seen.run and seen.run.multiplayer and not seen.party:
        return "the run has several players"
    if isinstance(seen.screen, model.Paused):
        return "a person has paused the game, or opened something over the run"
    if isinstance(seen.screen, model.MainMenu) and glance.at_rest:
        return "no run can start; the setting `ascension` may be above what is unlocked"
    return None


def _name_the_failure(screen: model.Screen, glance: Glance) -> str:
    if isinstance(screen, model.Unsupported):
        return f"the mod cannot play the screen {screen.name or 'that is up'}"
    if not glance.at_rest:
        return f"the game has stalled on the screen {screen.type}, where {glance.rest}"
    return f"the screen {screen.type} offers nothing that the mod can read"


def _condition(screen: model.Screen, missing: str, unread: FieldError | None) -> Unmet:
    if unread:
        return Unmet("the screen cannot be read", str(unread))
    if missing:
        return Unmet("the game lacks members that the screen's actions need", missing)
    if isinstance(screen, model.Unsupported):
        return Unmet(f"the mod does not know the screen {screen.name}")
    return Unmet("the screen is at rest, but none of its controls gives an action")
