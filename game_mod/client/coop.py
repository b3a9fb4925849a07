"""The client's scripts for co-op. Like the others, they do no I/O."""

from contextlib import suppress

from game_mod.client import calls, scripts
from game_mod.client.errors import GameError, RefusedError, StaleError, problem
from game_mod.client.scripts import Deadline, Script
from game_mod.protocol import routes
from game_mod.protocol.messages import DEFAULT_TIMEOUT, State
from game_mod.protocol.model import Kind, Lobby


def host(
    *,
    port: int | None = None,
    players: int | None = None,
    seed: str | None = None,
    ascension: int | None = None,
    saved: bool = False,
    overwrite: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
) -> Script[State]:
    """Open a co-op lobby for a new run or the `saved` one. It opens a port to the network."""
    return _send(routes.HOST, **locals())


def join(
    address: str | None = None,
    *,
    port: int | None = None,
    player_id: int | None = None,
    overwrite: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
) -> Script[State]:
    """Join a co-op lobby, by default on this machine."""
    return _send(routes.JOIN, **locals())


def rejoin(
    address: str | None = None,
    *,
    port: int | None = None,
    player_id: int | None = None,
    overwrite: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
) -> Script[State]:
    """Join the lobby of a saved run. What is left out is as in the latest join."""
    return _send(routes.REJOIN, **locals())


def leave(*, timeout: float = DEFAULT_TIMEOUT) -> Script[State]:
    """Leave the lobby or the co-op run. If the host leaves, everybody does."""
    return _send(routes.LEAVE, timeout)


def _send(route: routes.Endpoint, timeout: float, **body: object) -> Script[State]:
    return (yield from scripts.settle(route, body, timeout)).state


def ready(character: str | None = None, *, timeout: float = DEFAULT_TIMEOUT) -> Script[State]:
    """Choose a character in the lobby, and get ready. A host first waits for all to join.

    A step that has been taken before is passed over.
    """
    deadline = Deadline(timeout)
    now = yield from calls.state()
    while (step := _next_step(now, character and character.upper())) is not None:
        if any(action.id == step for action in now.actions):
            # Another player can come or go at any moment.
            with suppress(StaleError):
                now = yield from calls.act(now, step)
                if step == Kind.READY:
                    return now
                continue
        if not deadline.left():
            message = f"The lobby did not offer {step} within {timeout:g} s."
            remedy = "A host can get ready once all have joined. Wait for them, and try again."
            raise GameError(problem("no_decision", message, remedy), now)
        now = yield from scripts.change(now, deadline)
    return now


def _next_step(now: State, character: str | None) -> str | None:
    lobby, party = now.observation.screen, now.observation.party
    if not isinstance(lobby, Lobby):
        cause = f"The game shows {now.screen}, and no lobby."
        raise RefusedError(problem("no_lobby", cause, "Host or join a co-op run first."), now)
    has_voted = party is not None and party.has_voted
    if character in (None, lobby.character):
        return None if has_voted else Kind.READY
    if has_voted:
        cause = f"This player is already ready, as {lobby.character}."
        remedy = f"Take the action {Kind.UNREADY} first."
        raise RefusedError(problem("action_not_current", cause, remedy), now)
    if character not in lobby.characters:
        choices = ", ".join(lobby.characters or [str(lobby.character)])
        cause = "This lobby does not offer that character."
        raise RefusedError(problem("unknown_character", cause, f"Choose from {choices}."), now)
    return f"{Kind.CHOOSE_CHARACTER}/{character}"


def next_decision(since: str, timeout: float) -> Script[State]:
    """Wait for a decision other than the state `since`.

    Return the current state if none comes in time, or if a player has been lost.
    """
    deadline = Deadline(timeout)
    now = yield from calls.state()
    while (now.state_id == since or not now.actions) and deadline.left():
        if now.state_id != since and now.observation.party and now.observation.party.troubles:
            break
        now = yield from scripts.change(now, deadline)
    return now
