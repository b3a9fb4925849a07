"""Calls a bot in this process, whether it is a function or a class, blocking or async."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Kind
from game_mod.tools.learning.bots import metrics
from game_mod.tools.learning.bots.choice import Choice
from game_mod.tools.learning.bots.context import Context
from game_mod.tools.learning.bots.loading import UnfitError
from game_mod.tools.learning.bots.parameters import (
    after_the_state,
    arguments_for,
    is_context,
    parameters_of,
    takes_a_state,
)

_KINDS = frozenset(Kind)
_NOTE_IN_A_TUPLE = (
    "it returned a tuple with a text that is no action's id. "
    "To give a note, return game_mod.Choice(action, note=...)"
)


class Decided(NamedTuple):
    """A bot's answer as plain data. Nothing has checked yet that the ids are those of actions."""

    ids: Sequence[str]
    note: str | None = None
    fault: str | None = None
    """Why the answer is neither an action nor a plan."""


class Loop:
    """One event loop for all of a bot's runs, since an async client belongs to its first loop."""

    def __init__(self) -> None:
        self._runner = asyncio.Runner()

    def wait(self, work: Awaitable[Any]) -> Any:
        async def awaiting() -> Any:
            return await work

        if asyncio._get_running_loop() is None:
            return self._runner.run(awaiting())
        # A notebook's thread runs a loop of its own, and a thread can run only one.
        with ThreadPoolExecutor(1) as other:
            return other.submit(self._runner.run, awaiting()).result()

    def close(self) -> None:
        with ThreadPoolExecutor(1) as other:
            other.submit(self._runner.close).result()
        self._runner = asyncio.Runner()


def _by_type(value: object) -> str:
    """The value itself may show an address, and a result must be the same each time."""
    return f"a value of type {type(value).__name__}"


class Mind:
    """A bot for the length of one run. Raises `UnfitError`, and whatever the bot raises."""

    def __init__(self, bot: Any, given: Mapping[str, str], context: Context, loop: Loop) -> None:
        self._context, self._loop = context, loop
        is_function = callable(bot) and not isinstance(bot, type)
        if isinstance(bot, type):
            bot, given = self._made(bot, arguments_for(bot, parameters_of(bot), given)), {}
        choose = bot if is_function else getattr(bot, "choose", bot)
        if not callable(choose):
            raise UnfitError(f"the class {type(bot).__name__} has no method choose(self, state)")
        finish = None if is_function else getattr(bot, "finish", None)
        self._choose = self._caller(choose, given)
        self._finish = self._caller(finish, {}) if callable(finish) else None

    def choose(self, state: State, describe: Callable[[object], str] = _by_type) -> Decided:
        """`describe` names a value that is no action."""
        answer = self._choose(state)
        choice = answer if isinstance(answer, Choice) else Choice(answer)
        if choice.metrics is not None and (counted := metrics.checked(choice.metrics)):
            self._context.count(**counted)
        steps = choice.action if isinstance(choice.action, list | tuple) else [choice.action]
        # One value that is no action spoils a plan, wherever it stands.
        if wrong := [describe(x) for x in steps if not isinstance(x, Action | str)]:
            return Decided((), fault=f"it returned {wrong[0]}, which is not among state.actions")
        ids = [x.id if isinstance(x, Action) else str(x) for x in steps]
        # `return action, "why"` would pass for a plan that stops at its second step.
        if isinstance(answer, tuple) and any(x.partition("/")[0] not in _KINDS for x in ids[1:]):
            return Decided((), fault=_NOTE_IN_A_TUPLE)
        return Decided(ids, None if choice.note is None else str(choice.note))

    def finish(self, state: State) -> None:
        if self._finish:
            self._finish(state)

    def _made(self, kind: type, arguments: dict[str, object]) -> object:
        """Some async clients can be made only while their loop runs."""

        async def make() -> object:
            return kind(**arguments)

        is_async = inspect.iscoroutinefunction(getattr(kind, "choose", kind.__call__))
        return self._loop.wait(make()) if is_async else kind(**arguments)

    def _caller(self, call: Callable[..., Any], given: Mapping[str, str]) -> Callable[[State], Any]:
        if not takes_a_state(call):
            name = getattr(call, "__qualname__", type(call).__name__)
            raise UnfitError(f"{name} has no parameter for the state")
        wanted = after_the_state(call)
        taker = next((x for x in wanted if x.name not in given and is_context(call, x)), None)
        named = arguments_for(call, [one for one in wanted if one is not taker], given)
        is_second = taker is not None and taker is wanted[0] and taker.kind != taker.KEYWORD_ONLY
        second = [self._context] if is_second else []
        named |= {taker.name: self._context} if taker and not is_second else {}

        def ask(state: State) -> Any:
            answer = call(state, *second, **named)
            return self._loop.wait(answer) if inspect.isawaitable(answer) else answer

        return ask
