"""The calls that both clients offer, as scripts. Their signatures and docstrings are public.

The calls for co-op, for checkpoints and for scenarios are in modules of their own.
"""

from collections.abc import Sequence

from game_mod.client import errors, scripts
from game_mod.client.scripts import ACTION_TIMEOUT, Deadline, Script, parse, read
from game_mod.protocol import routes
from game_mod.protocol.messages import (
    DEFAULT_TIMEOUT,
    Action,
    Advised,
    Health,
    Outcome,
    Page,
    Settled,
    State,
)
from game_mod.protocol.model import ActMap


def state(
    *, after: State | None = None, timeout: float = DEFAULT_TIMEOUT, live: bool = False
) -> Script[State]:
    """Return the current state. With `after`, first wait up to `timeout` for a change.

    With `live`, the cards outside the hand are as the game words them now, and not at rest.
    """
    if after is not None:
        changed = yield from scripts.change(after, Deadline(timeout))
        if not live:
            return changed
    return parse(State, (yield from read(routes.STATE, view="live" if live else None)))


def decision(*, timeout: float = DEFAULT_TIMEOUT) -> Script[State]:
    """Wait for a state that has actions, and in which no person has taken the controls."""
    deadline = Deadline(timeout)
    now = yield from scripts.once_readable(deadline, scripts.GAME_IS_AWAY)
    while not now.actions or now.controls == "person":
        if not deadline.left() and now.controls == "person":
            raise errors.held(now)
        if not deadline.left():
            raise errors.no_decision(now, (yield from scripts.reasons()), "no")
        now = yield from scripts.change(now, deadline)
    return now


def act(
    state: State | str,
    action: Action | str,
    *,
    note: str | None = None,
    operation_id: str | None = None,
    timeout: float = ACTION_TIMEOUT,
) -> Script[State]:
    """Take one of the actions of `state` at most once, and return the next decision.

    A `note`, such as the reason for the choice, is shown to spectators and kept in recordings.
    Outside co-op the result has actions: if none come, the error `no_decision` says why.
    """
    body = {"action": action if isinstance(action, str) else action.id, "note": note}
    return (yield from scripts.command(routes.ACT, body, timeout, operation_id, state)).state


def plan(
    state: State | str,
    actions: Sequence[Action | str],
    *,
    forced: bool = False,
    note: str | None = None,
    operation_id: str | None = None,
    timeout: float = ACTION_TIMEOUT,
) -> Script[Settled]:
    """Take several actions, each at most once, for as long as nothing unforeseen comes up.

    With `forced`, each later decision that has only one real move is taken too.
    """
    actions = [actions] if isinstance(actions, str) else actions
    ids = [one if isinstance(one, str) else one.id for one in actions]
    body = {"actions": ids, "forced": forced, "note": note}
    return scripts.command(routes.PLAN, body, timeout, operation_id, state)


def start_run(
    character: str,
    *,
    seed: str | None = None,
    ascension: int | None = None,
    standard: bool | None = None,
    save: bool | None = None,
    acts: Sequence[str] | None = None,
    verbatim: bool | None = None,
    note: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Script[State]:
    """Start a run. The mod refuses while another run is under way or saved."""
    body = {"character": character, "seed": seed, "ascension": ascension, "note": note}
    mode = {"standard": standard, "save": save, "acts": acts, "verbatim": verbatim}
    return (yield from scripts.command(routes.START_RUN, body | mode, timeout)).state


def abandon_run(*, note: str | None = None, timeout: float = ACTION_TIMEOUT) -> Script[State]:
    """Give up the run that is under way or saved, for good."""
    return (yield from scripts.command(routes.ABANDON_RUN, {"note": note}, timeout)).state


def wait(operation_id: str, *, timeout: float = DEFAULT_TIMEOUT) -> Script[State]:
    """Wait for an operation, then return or raise as the `act` that began it would have."""
    ending = scripts.follow(operation_id, timeout)
    return (yield from scripts.with_a_decision(ending, timeout)).state


def cancel(operation_id: str) -> Script[bool]:
    """Cancel an operation unless it has started. Return True if it will never run."""
    try:
        parse(Outcome, (yield from read(routes.CANCEL, id=operation_id)))
    except errors.GameError as error:
        if error.code == "operation_not_found":
            raise errors.RefusedError(error.problem) from None
        if error.code != "already_started":
            raise
        return False
    return True


def advise(
    state: State | str, action: Action | str | None = None, text: str | None = None
) -> Script[str | None]:
    """Show an action and a text in the game, for as long as `state` is the decision.

    The action runs only if the person takes it with a key, under the operation id that this
    returns. A `state` that has passed raises `StaleError`.
    """
    id = action.id if isinstance(action, Action) else action
    body = {"state_id": state if isinstance(state, str) else state.state_id, "action": id}
    reply = yield from read(routes.ADVISE, body=body | {"text": text})
    return parse(Advised, reply).operation_id


def stop_advising() -> Script[None]:
    """Take the advice out of the game. Later advice is not taken until the person asks anew."""
    parse(Advised, (yield from read(routes.WITHDRAW_ADVICE)))


def map() -> Script[ActMap]:
    """Return the map of the present act, from any screen of a run."""
    return parse(ActMap, (yield from read(routes.MAP)))


def lookup(
    words: str = "", *, kind: str | None = None, offset: int = 0, limit: int = 20
) -> Script[Page]:
    """Search the game's cards, relics, potions, powers, enemies and keywords.

    Encounters, events and the other things that have little more than a name need their `kind`.
    """
    answer = yield from read(routes.LOOKUP, q=words, kind=kind, offset=offset, limit=limit)
    return parse(Page, answer)


def screenshot() -> Script[bytes]:
    """Return a picture of the game's window as a PNG."""
    answer = yield from read(routes.SCREENSHOT)
    if answer.status != 200:
        raise scripts.refusal(answer)
    return answer.body


def health() -> Script[Health]:
    """Return how the mod is, and what blocks play if anything does."""
    return parse(Health, (yield from read(routes.HEALTH)))
