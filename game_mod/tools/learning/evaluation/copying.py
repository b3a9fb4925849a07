"""Copies an object of a script or a notebook into a bot's process, without running the script.

cloudpickle takes a function or a class with the globals that it uses. Each run gets a new copy.
"""

import base64
import dis
import functools
import hashlib
import io
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.secrecy import secrets_in

# The copy is compiled for each run. A larger model belongs in a module, which is loaded once.
_MOST_BYTES = 32 * 2**20
_MOST_TEXTS, _MOST_TEXT_CHARACTERS = 2000, 260
# These tell where an object was written, or what else the program had done by then.
_INCIDENTAL = {
    *("__file__", "__firstlineno__", "__slotnames__", "_cloudpickle_submodules"),
    *(f"__pydantic_{x}__" for x in ("core_schema", "validator", "serializer", "parent_namespace")),
}
_CACHED: type[Any] = type(functools.cache(len))
_OF_CODE = (
    *("co_code", "co_consts", "co_names", "co_varnames", "co_freevars", "co_cellvars"),
    *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_flags", "co_exceptiontable"),
)
_REMEDY = (
    "Make connections and large models in the __init__ of a class, or put the bot in a module."
)


def copy_of(thing: object, name: str) -> tuple[str, str]:
    """Return a source whose `bot` is a copy of the thing, and a digest of all that it holds."""
    try:
        if len(copy := _Copier().dumps(thing)) > _MOST_BYTES:
            raise ValueError(f"it takes more than {_MOST_BYTES} bytes")
        describer = _Describer()
        description = describer.dumps(thing)
    except Exception as error:  # noqa: BLE001 - an object can run any code as it is pickled
        cause = f"{name}, with what it uses, cannot be copied to its process: {error}"
        raise ToolError("invalid_bot", cause, _REMEDY) from None
    names = sorted(x for x in describer.modules - {"__main__"} if x.replace(".", "").isidentifier())
    lines = (
        "import base64, pickle",
        f"bot = pickle.loads(base64.b64decode({base64.b64encode(copy)!r}))",
        # This is never called. A bot's packages and files are found by what its source mentions.
        "def mentioned():",
        *(f"    import {module}" for module in names),
        f"    return {sorted(describer.texts)!a}",
    )
    return "\n".join(lines), hashlib.sha256(description).hexdigest()[:32]


def _cached(function: Callable[..., object], options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


class _Copier(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file)

    def dumps(self, thing: object) -> bytes:
        self.dump(thing)
        return self._file.getvalue()

    def reducer_override(self, thing: Any) -> Any:
        # Pickle would look for the first in the script, and fail on the lock of the second.
        if type(thing) is _CACHED and thing.__module__ == "__main__":
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if type(thing) is functools.cached_property:
            return functools.cached_property, (thing.func,), {"attrname": thing.attrname}
        reduced = super().reducer_override(thing)
        if isinstance(thing, type) and isinstance(reduced, tuple) and len(reduced) > 2:
            # cloudpickle gives a class a random id, by which a process would make it only once.
            maker, (*arguments, _, last), *rest = reduced
            return maker, (*arguments, None, last), *rest
        return reduced


class _Describer(_Copier):
    """Writes a pickle that is never loaded, and that is the same in every process.

    So an evaluation resumes after its script has been run again, or has gained a line elsewhere.
    """

    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self.texts: set[str] = set()
        self._secrets = secrets_in(os.environ)

    def persistent_id(self, thing: Any) -> object:
        """Return what stands in for the thing, or None."""
        self._note(thing)
        if type(thing) is str:
            # A new key makes no new bot. And a pickle would show if equal texts are one object.
            return bytearray(
                b"" if thing in self._secrets else thing.encode(errors="surrogatepass")
            )
        if type(thing) is CodeType:
            fields = (getattr(thing, name) for name in _OF_CODE)
            return [list(x) if isinstance(x, tuple) else repr(x) for x in fields]
        if type(thing) is dict and not _INCIDENTAL.isdisjoint(thing):
            return {key: value for key, value in thing.items() if key not in _INCIDENTAL}
        if type(thing) in (set, frozenset):
            return sorted(thing, key=repr)
        if (torch := sys.modules.get("torch")) and isinstance(thing, torch.Tensor):
            # A tensor's own pickle has its address in it.
            return pickle.dumps((str(thing.dtype), thing.tolist()))
        return None

    def _note(self, thing: object) -> None:
        if isinstance(thing, ModuleType):
            self.modules.add(thing.__name__)
        elif isinstance(thing, type | FunctionType):
            self.modules.add(thing.__module__ or "")
        elif isinstance(thing, CodeType):
            steps = dis.get_instructions(thing)
            self.modules.update(step.argval for step in steps if step.opname == "IMPORT_NAME")
        elif isinstance(thing, str | PurePath) and len(self.texts) < _MOST_TEXTS:
            self.texts.add(str(thing)[:_MOST_TEXT_CHARACTERS])
