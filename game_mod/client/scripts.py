"""Client scripts decide what to send and how to read the reply, without doing any I/O.

A script is a generator that yields steps, and a driver sends it the result of each. For a request
that is the reply, or else the driver throws `NoReplyError` into the script.
"""

import json
import secrets
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from game_mod.client import errors
from game_mod.client.errors import GameError, UnknownOutcomeError, UnreachableError, problem
from game_mod.protocol import messages, routes
from game_mod.protocol.routes import Endpoint
from game_mod.protocol.unchanged import with_parts

Result = TypeVar("Result")
Parsed = TypeVar("Parsed", bound=BaseModel)

# The mod ends every action a little sooner than this, and a stalled action much sooner.
ACTION_TIMEOUT = 130.0
# A gateway refuses with this code while its game is starting or does not answer.
GAME_IS_AWAY = "instance_unavailable"
_UNREADABLE = "host_observation_unavailable"
_POLL_SECONDS = 0.2
# The mod waits out an unknown screen by the game's clock, which may run fast. This is real time.
_PASSING_SECONDS = 10.0
# A reply may take this much longer than the wait that the request asked for. Apart from such waits,
# the mod holds no reply for more than 4 s.
_GRACE_SECONDS = 6.0
# The mod sends three keep-alives in this time.
_STREAM_TIMEOUT = httpx2.Timeout(45.0, connect=5)
# These are the pauses between tries after a lost reply. They start at zero to get over a brief
# fault at once, and stay short so that the client soon gives up on a dead game.
_PAUSES = (0, 0, 0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


@dataclass(frozen=True)
class HttpRequest:
    method: str
    path: str
    query: dict[str, Any] = field(default_factory=dict)
    body: dict[str, Any] | None = None
    wait: float = 0.0
    """How long the reply may be held back on purpose."""
    headers: dict[str, str] = field(default_factory=dict)
    prefix: str = messages.PREFIX
    is_stream: bool = False
    """Whether the body of a successful reply is left unread."""
    is_shielded: bool = False
    """Whether a task that is cancelled still waits for the reply."""

    def options(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "url": self.prefix + self.path,
            "headers": self.headers,
            "params": _given(self.query),
            # httpx's own JSON encoding fails on a lone surrogate.
            "content": None if self.body is None else json.dumps(_given(self.body)).encode(),
            "timeout": _STREAM_TIMEOUT if self.is_stream else self.wait + _GRACE_SECONDS,
        }


def request(route: Endpoint, id: str = "", **fields: Any) -> HttpRequest:
    """`id` is for a route that names an operation, and `fields` are those of `HttpRequest`."""
    # Dots are escaped too, or the id ".." would be taken for a step up the path.
    path = route.path.format(id=quote(id, safe="", errors="replace").replace(".", "%2E"))
    return HttpRequest(route.method, path, is_stream=route.role == "events", **fields)


class HttpReply(NamedTuple):
    status: int
    body: bytes
    is_a_gateways: bool = False
    """Whether this is a gateway's own refusal, and so no mod was reached."""
    stream: httpx2.Response | None = None
    """The open reply to a request for a stream, which its reader must close."""


class NoReplyError(Exception):
    def __init__(self, cause: Exception) -> None:
        super().__init__(cause)
        self.maybe_sent = not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)


Step = HttpRequest | float | Callable[[], object]
"""A request, a pause in seconds, or work on a file, which must not block an event loop."""
Script = Generator[Step, Any, Result]


class Deadline:
    """One deadline covers a whole call, however many requests the call takes."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        return round(min(max(self._end - time.monotonic(), 0), messages.MOST_TIMEOUT), 3)

    def pauses(self) -> Iterator[float]:
        """Yield the pause before each try, until the tries or the time run out."""
        for pause in _PAUSES:
            yield pause
            if time.monotonic() > self._end + _GRACE_SECONDS / 2:
                return


def via(
    deliver: Callable[[HttpRequest], Script[HttpReply]], script: Script[Result]
) -> Script[Result]:
    """Follow `script`, and let `deliver` decide where each of its requests goes."""
    try:
        step = next(script)
        while True:
            try:
                answer = (
                    (yield from deliver(step)) if isinstance(step, HttpRequest) else (yield step)
                )
            except NoReplyError as lost:
                step = script.throw(lost)
            else:
                step = script.send(answer)
    except StopIteration as end:
        result: Result = end.value
        return result


def with_a_decision(script: Script[messages.Settled], timeout: float) -> Script[messages.Settled]:
    """Follow a command, and then wait out whatever keeps the state from having actions.

    A person may look at something for as long as the call may take. A screen that the mod does not
    know gets a short time in which to pass. In co-op a state without actions is ordinary.
    """
    deadline = Deadline(timeout)
    outcome = yield from script
    now, patience = outcome.state, Deadline(min(_PASSING_SECONDS, deadline.left()))
    while not (now.actions or now.observation.party or now.screen == "main_menu"):
        is_paused = now.screen == "paused"
        if not (deadline if is_paused else patience).left():
            raise errors.no_decision(now, (yield from reasons()), "yes", outcome)
        now = yield from change(now, deadline if is_paused else patience)
        patience = Deadline(min(_PASSING_SECONDS, deadline.left())) if is_paused else patience
    return outcome if now is outcome.state else outcome.model_copy(update={"state": now})


def command(
    route: Endpoint,
    body: dict[str, Any],
    timeout: float,
    operation_id: str | None = None,
    on: messages.State | str | None = None,
) -> Script[messages.Settled]:
    return with_a_decision(settle(route, body, timeout, operation_id, on), timeout)


def settle(
    route: Endpoint,
    body: dict[str, Any],
    timeout: float,
    operation_id: str | None = None,
    on: messages.State | str | None = None,
) -> Script[messages.Settled]:
    """Send a command, and return its outcome if it settles. What `on` has is not sent again.

    If the command may have arrived but no reply did, the script looks the operation up before it
    sends the command again. Every try uses the same operation id, and names the same state, by
    which the mod can tell that it may have lost the first try's receipt.
    """
    deadline = Deadline(timeout)
    known = on if isinstance(on, messages.State) else None
    if on is not None:
        body = body | {"state_id": known.state_id if known else on}
    else:
        body = body | {"since": (yield from once_readable(deadline, _UNREADABLE)).state_id}
    id = f"op-{secrets.token_hex(8)}" if operation_id is None else operation_id
    headers = {messages.KNOWN_HEADER: quote(known.state_id, ":")} if known else {}
    maybe_sent = False
    for pause in deadline.pauses():
        if pause:
            yield pause
        try:
            if maybe_sent:
                found = yield request(routes.OPERATION, id)
                if found.status < 300 and _is_ours(outcome := parse(messages.Outcome, found), body):
                    break
            wait = deadline.left()
            sent = body | {"operation_id": id, "timeout": wait}
            answer = yield request(route, body=sent, wait=wait, headers=headers)
            outcome = _outcome(answer, id, is_repeat=maybe_sent)
            outcome = _completed(outcome, known) if known else outcome
            if operation_id is None and not maybe_sent:
                outcome = _as_first_try(outcome)
            break
        except NoReplyError as lost:
            maybe_sent = maybe_sent or lost.maybe_sent
    else:
        raise _lost(id) if maybe_sent else unreachable()
    if outcome.status in ("queued", "running") and deadline.left():
        return (yield from follow(id, deadline.left()))
    return errors.settled(outcome)


def follow(operation_id: str, timeout: float) -> Script[messages.Settled]:
    deadline = Deadline(timeout)
    while True:
        try:
            answer = yield from read(routes.OPERATION, deadline, id=operation_id)
            outcome = parse(messages.Outcome, answer)
        except UnreachableError:
            raise _lost(operation_id) from None
        except GameError as error:
            raise _in_doubt(error, operation_id) from None
        if outcome.status not in ("queued", "running") or not deadline.left():
            return errors.settled(outcome)


def reasons() -> Script[tuple[str, ...]]:
    """Health only explains another error, so its own failure must not hide that one."""
    try:
        return parse(messages.Health, (yield from read(routes.HEALTH))).reasons
    except GameError:
        return ()


def refusal(answer: HttpReply) -> GameError:
    try:
        error = messages.Refusal.model_validate_json(answer.body).error
    except ValidationError:
        message = f"The reply, with status {answer.status}, is not one that this client knows."
        remedy = "Check the address, and that the mod and this package are of one version."
        return GameError(problem("unexpected_reply", message, remedy, "maybe"))
    if error.code == "stale_generation":
        return errors.StaleError(error)
    return errors.RefusedError(error) if error.touched == "no" else GameError(error)


def unreachable() -> UnreachableError:
    remedy = "See that it, or its gateway, is running. `game-mod list` shows games."
    return UnreachableError(problem("unreachable", "The game does not answer.", remedy))


def read(
    route: Endpoint,
    deadline: Deadline | None = None,
    *,
    id: str = "",
    body: dict[str, Any] | None = None,
    **query: object,
) -> Script[HttpReply]:
    """Send a request that is harmless to repeat. With a `deadline`, ask the mod to wait."""
    for pause in (deadline or Deadline(0)).pauses():
        if pause:
            yield pause
        wait = deadline.left() if deadline else None
        with suppress(NoReplyError):
            answer: HttpReply = yield request(
                route, id, query=query | {"timeout": wait}, body=body, wait=wait or 0
            )
            return answer
    raise unreachable()


def once_readable(deadline: Deadline, passing: str) -> Script[messages.State]:
    """Read the state, and wait while that is refused with the code `passing`."""
    answer = yield from read(routes.STATE)
    while answer.status == 503 and refusal(answer).code == passing and deadline.left():
        yield _POLL_SECONDS
        with suppress(NoReplyError):
            answer = yield request(routes.STATE)
    return parse(messages.State, answer)


def change(old: messages.State, deadline: Deadline) -> Script[messages.State]:
    while True:
        new = parse(messages.State, (yield from read(routes.STATE, deadline, after=old.generation)))
        if new.state_id != old.state_id or not deadline.left():
            return new


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def parse(model: type[Parsed], answer: HttpReply) -> Parsed:
    try:
        return model.model_validate_json(answer.body)
    except ValidationError:
        raise refusal(answer) from None


def _outcome(answer: HttpReply, id: str, *, is_repeat: bool) -> messages.Outcome:
    try:
        return parse(messages.Outcome, answer)
    except GameError as error:
        # A refused repeat says nothing about whether the first try ran. The exception is a
        # conflict, which shows that the id belongs to another command.
        if error.touched != "no" or (is_repeat and error.code != "operation_conflict"):
            raise _in_doubt(error, id) from None
        raise


def _completed(outcome: messages.Outcome, known: messages.State) -> messages.Outcome:
    if not (outcome.unchanged and outcome.state):
        return outcome
    seen = with_parts(outcome.state.observation, outcome.unchanged, known.observation)
    state = messages.State(**dict(outcome.state, observation=seen))
    return outcome.model_copy(update={"state": state, "unchanged": ()})


def _is_ours(outcome: messages.Outcome, body: dict[str, Any]) -> bool:
    """Return whether the outcome certainly belongs to the command in `body`.

    Otherwise the command is sent again, and the mod compares it with the operation of that id.
    """
    return (outcome.action, outcome.acted_on) == (body.get("action"), body.get("state_id"))


def _as_first_try(outcome: messages.Outcome) -> messages.Outcome:
    """Turn `receipt_forgotten` into a plain rejection, for an id that was never sent before.

    The mod cannot know that the id is new. Given a state from before a restart, it answers that the
    action may already have run.
    """
    if outcome.error is None or outcome.error.code != "receipt_forgotten":
        return outcome
    stale = problem("stale_generation", "The game has moved on from that state.", "Choose again.")
    return outcome.model_copy(update={"status": "rejected", "error": stale})


def _in_doubt(error: GameError, id: str) -> UnknownOutcomeError:
    return UnknownOutcomeError(error.problem.model_copy(update={"touched": "maybe"}), None, id)


def _lost(id: str) -> UnknownOutcomeError:
    remedy = f"When it is back, wait for operation {id}, or read the state."
    lost = problem("reply_lost", "The game stopped answering.", remedy, "maybe")
    return UnknownOutcomeError(lost, None, id)
