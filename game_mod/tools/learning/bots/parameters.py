"""Fits the texts that a user gave, and the context, to the signature of a bot."""

import inspect
import json
import sys
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from inspect import Parameter
from pathlib import Path
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from game_mod.tools.learning.bots.context import Context
from game_mod.tools.learning.bots.loading import UnfitError
from game_mod.tools.learning.bots.secrecy import shown_parameter

_OPEN_ENDED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def parameters_of(call: Callable[..., object]) -> list[Parameter]:
    """A decorator's own signature counts if it has one, since it may supply some arguments."""
    found: list[Parameter] = []
    for follows in (False, True):
        with suppress(TypeError, ValueError):  # Native code may have no signature.
            found = list(inspect.signature(call, follow_wrapped=follows).parameters.values())
        if any(one.kind not in _OPEN_ENDED for one in found):
            break
    return found


def takes_a_state(call: Callable[..., object]) -> bool:
    try:
        found = inspect.signature(call, follow_wrapped=False).parameters.values()
    except (TypeError, ValueError):  # Native code may have no signature.
        return True
    return any(one.kind in (*_POSITIONAL, Parameter.VAR_POSITIONAL) for one in found)


def after_the_state(call: Callable[..., object]) -> list[Parameter]:
    found = parameters_of(call)
    return found[1:] if found and found[0].kind in _POSITIONAL else found


def is_context(call: Callable[..., object], parameter: Parameter) -> bool:
    """Any other second parameter is a setting, such as `depth=2` or `memory={}`."""
    if parameter.kind in _OPEN_ENDED:
        return False
    hint = _annotation(call, parameter)
    words = hint.replace("|", " ").replace(".", " ").split() if isinstance(hint, str) else ()
    if Context in (hint, *typing.get_args(hint)) or "Context" in words:
        return True
    if parameter.default is Parameter.empty:
        return parameter.name.strip("_") in ("context", "ctx", "")
    return parameter.name == "context" and parameter.default is None and hint is Parameter.empty


def arguments_for(
    call: Callable[..., object], wanted: list[Parameter], given: Mapping[str, str]
) -> dict[str, object]:
    """Raises `UnfitError` for a parameter that is unknown, missing or of another type."""
    named = {one.name: one for one in wanted if one.kind not in _OPEN_ENDED}
    rest = next((one for one in wanted if one.kind is Parameter.VAR_KEYWORD), None)
    arguments = {}
    for name, text in given.items():
        if (parameter := named.get(name, rest)) is None:
            raise UnfitError(f"it has no parameter {name}; it takes {', '.join(named) or 'none'}")
        try:
            arguments[name] = _value(text, _type_of(call, parameter))
        except Exception as error:  # noqa: BLE001 - the type may be any of the bot's own
            why = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            cause = f"its parameter {name} cannot be {shown_parameter(name, text)!r}: {why}"
            raise UnfitError(cause) from None
    for name, one in named.items():
        if name not in given and one.default is Parameter.empty:
            raise UnfitError(f"it needs the parameter {name}: add ,{name}=VALUE to its name")
    return arguments


def _annotation(call: Callable[..., object], parameter: Parameter) -> Any:
    """One that is written as text stays text if it names what only a type checker imports."""
    if isinstance(hint := parameter.annotation, str):
        module = sys.modules.get(getattr(call, "__module__", ""))
        with suppress(Exception):
            return eval(hint, dict(vars(module)) if module else {})
    return hint


def _type_of(call: Callable[..., object], parameter: Parameter) -> Any:
    hint, default = _annotation(call, parameter), parameter.default
    if hint is not Parameter.empty and not isinstance(hint, str):
        return hint
    if default is None or default is Parameter.empty:
        return Any
    # Whoever writes `weight=1` also means to allow 0.5.
    return int | float if type(default) is int else type(default)


def _value(text: str, kind: Any) -> object:
    """Without a type to go by, a value is JSON if it can be, and otherwise text."""
    kinds = (kind, *typing.get_args(kind))
    if text.lower() in ("none", "null") and (kind is Any or type(None) in kinds):
        return None
    if kind in (Any, object):
        with suppress(ValueError, RecursionError):
            return json.loads(text.lower() if text in ("True", "False") else text)
        return text
    try:
        adapter = TypeAdapter[object](kind)
    except PydanticUserError:
        return kind(text)
    try:
        value = adapter.validate_python(text)
    except ValidationError:
        # A list can be written as JSON, or as 1,2,3, or as a,b,c.
        for reading in (text, f"[{text}]", json.dumps(text.split(","))):
            with suppress(ValidationError):
                return adapter.validate_json(reading)
        raise
    # No shell expands a ~ in the middle of a word.
    return value.expanduser() if isinstance(value, Path) else value
