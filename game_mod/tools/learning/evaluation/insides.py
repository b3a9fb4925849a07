"""Goes through all that a value holds, and digests it so that another process can compare.

A pickle would not do. It fails at the first lock or lambda, and a tensor's has its address in it.
"""

import gc
import hashlib
import itertools
import marshal
import os
import pickle
import random
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

Inside = Callable[[Any], Iterable[object]]

_PLAIN = (str, int, float, complex, bool, type(None))
_BUFFERS = (bytes, bytearray, pickle.PickleBuffer)
# An object can make new objects without end when it is asked what it holds.
_MOST_LEVELS = 200
# Later versions of marshal's format also tell whether a value is shared.
_WITHOUT_REFERENCES = 2


def everything_in(value: object, inside: Inside) -> Iterator[object]:
    level, seen = [value], {}
    for _ in range(_MOST_LEVELS):
        below: list[object] = []
        for thing in level:
            if type(thing) in _PLAIN or type(thing) in _BUFFERS:
                yield thing
            elif id(thing) not in seen:
                seen[id(thing)] = thing
                yield thing
                with suppress(Exception):  # A lock or a connection counts only by its type.
                    below += inside(thing)
        level = below


def digest_of(things: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for thing in things:
        if type(thing) in _BUFFERS:
            digest.update(pickle.PickleBuffer(thing).raw())
        else:
            plain = thing if type(thing) in _PLAIN else type(thing).__qualname__
            digest.update(marshal.dumps(plain, _WITHOUT_REFERENCES))
    return digest.hexdigest()


def inside_of(thing: Any, is_own: Callable[[str], bool]) -> Iterable[object]:
    """A library's functions and classes count by their names alone, and so does any module."""
    kind = type(thing)
    if kind in (list, tuple):
        return [len(thing), *thing]
    if kind in (dict, MappingProxyType):
        return [len(thing), *itertools.chain.from_iterable(thing.items())]
    if kind in (set, frozenset):
        return sorted(thing, key=repr)
    if issubclass(kind, ModuleType):
        return [thing.__name__]
    if issubclass(kind, type):
        held = [thing.__bases__, _attributes(thing)] if is_own(thing.__module__) else []
        return [thing.__module__, thing.__qualname__, *held]
    if kind is FunctionType:
        return _inside_of_function(thing, is_own)
    return [] if _differs_anyway(thing) else _state_of(thing)


def _inside_of_function(function: FunctionType, is_own: Callable[[str], bool]) -> Iterator[object]:
    yield from (function.__module__, function.__qualname__)
    if is_own(function.__globals__.get("__name__", "")):
        yield from (function.__defaults__, function.__kwdefaults__, _attributes(function))
        yield from (cell.cell_contents for cell in function.__closure__ or ())
    # A library's decorator keeps the bot's functions here. The second is that of `singledispatch`.
    yield from map(vars(function).get, ("__wrapped__", "registry"))


def _attributes(thing: object) -> dict[str, object]:
    """Python's own attributes come and go, as when a class is pickled."""
    held = vars(thing).items()
    return {name: x for name, x in held if not name.startswith("__") or type(x) is FunctionType}


def _differs_anyway(thing: object) -> bool:
    is_dice = isinstance(thing, random.Random) or type(thing).__module__.startswith("numpy.random")
    return is_dice or thing is os.environ


def _state_of(thing: Any) -> Iterable[object]:
    """Return what a pickle would hold, or the like for the types that have no usable pickle."""
    kind, torch = type(thing), sys.modules.get("torch")
    if kind in (property, staticmethod, classmethod) or hasattr(kind, "cache_info"):
        return gc.get_referents(thing)
    if kind is ContextVar:
        return [thing.get()]
    if issubclass(kind, threading.local):
        return [kind, vars(thing)]
    if torch and issubclass(kind, torch.jit.ScriptModule):
        return [thing.training, dict(thing.state_dict())]
    if torch and issubclass(kind, torch.Tensor):
        with suppress(RuntimeError):
            flat = thing.detach().cpu().to_dense().contiguous().view(-1)
            return [str(thing.dtype), *thing.shape, flat.view(torch.uint8).numpy()]
    state = thing.__reduce_ex__(5)
    if isinstance(state, str):
        return [state]
    return [list(part) if isinstance(part, Iterator) else part for part in state]
