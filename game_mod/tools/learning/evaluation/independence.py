"""Keeps a bot's run from depending on the runs that its process has played before.

Otherwise the results would change with the number of games, and with each interruption. A process
serves many runs, since a bot may take minutes to read its model. So the dice are seeded for each
run, and a process in which a run has left a trace is given up.
"""

import gc
import hashlib
import itertools
import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType

from game_mod.tools.learning.bots.loading import run_source
from game_mod.tools.learning.bots.naming import Bot

# These keep the look for traces within a second, however large a bot's tables are.
_MOST_THINGS = 200_000
_MOST_ITEMS = 10_000
_MOST_ARRAY_BYTES = 2**20
# `from random import choice` binds a method of these dice, which each run seeds anew.
_COMMON_DICE = random.choice.__self__  # type: ignore[attr-defined]


def seed_dice(seed: str) -> None:
    random.seed(seed)
    number = int.from_bytes(hashlib.sha256(seed.encode()).digest()[:4])
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(number)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(number)


class OwnModules:
    """The modules that this process imports from now on, other than those of libraries."""

    def __init__(
        self, on_import: Callable[[Path], None], is_own: Callable[[Path], bool], bot: Bot | None
    ) -> None:
        """If `bot` is named by its module, the source that was read runs in the place of that."""
        self._contents: dict[ModuleType, list[object]] = {}
        self._names: set[str] = set()
        execute = SourceFileLoader.exec_module

        def execute_apart(loader: SourceFileLoader, module: ModuleType) -> None:
            """Only one run imports a module, so the import must not use up that run's dice."""
            named = bot if bot and bot.module == module.__name__ else None
            if is_watched := is_own(file := Path(loader.path).absolute()):
                self._names.add(module.__name__)
            if is_watched and not named:
                on_import(file)
            dice = random.getstate()
            random.seed(module.__name__)
            try:
                run_source(named, module) if named else execute(loader, module)
            finally:
                random.setstate(dice)
            if is_watched:
                self._contents[module] = self._things_in(module)

        SourceFileLoader.exec_module = execute_apart  # type: ignore[method-assign,assignment]

    def remember(self) -> None:
        """Take what the modules hold now as the start of every run."""
        self._contents = {module: self._things_in(module) for module in self._contents}

    def have_changed(self) -> bool:
        return not all(
            _is_same(before, now)
            for module, things in list(self._contents.items())
            for before, now in itertools.zip_longest(things, self._things_in(module), fillvalue=...)
        )

    def _things_in(self, module: ModuleType) -> list[object]:
        things, seen = list(_attributes(module)), set()
        for thing in things:
            if id(thing) not in seen and len(things) < _MOST_THINGS:
                seen.add(id(thing))
                with suppress(Exception):  # A bot's objects, and its threads, can do anything.
                    things += self._inside(thing)
        return things

    def _inside(self, thing: object) -> Iterable[object]:
        """A library's objects count only as dice, because their caches and pools always change."""
        kind = type(thing)
        if isinstance(thing, dict | list | tuple | set | deque):
            items = (
                itertools.chain.from_iterable(thing.items()) if isinstance(thing, dict) else thing
            )
            return [len(thing), *itertools.islice(items, _MOST_ITEMS)]
        if isinstance(thing, MethodType | BuiltinMethodType):
            return [] if thing.__self__ is _COMMON_DICE else [thing.__self__]
        if hasattr(kind, "cache_info"):
            held = gc.get_referents(thing)
            held += (x for one in held[:] if isinstance(one, dict) for x in one.values())
            return [x for x in held if isinstance(x, random.Random) or hasattr(x, "bit_generator")]
        if kind is itertools.count:
            return [repr(thing)]
        if issubclass(kind, random.Random) or kind.__module__.startswith("numpy"):
            is_small = getattr(thing, "nbytes", 0) <= _MOST_ARRAY_BYTES
            return [pickle.dumps(thing)] if is_small else []
        if isinstance(thing, FunctionType) and thing.__module__ in self._names:
            cells = (cell.cell_contents for cell in thing.__closure__ or ())
            return [thing.__defaults__, thing.__kwdefaults__, *cells, *_attributes(thing)]
        if (thing if isinstance(thing, type) else kind).__module__ in self._names:
            return [kind, *_attributes(thing)]
        return []


def _attributes(thing: object) -> list[object]:
    """Python's own attributes, and the modules of a package, come and go without harm."""
    slots = {name: getattr(thing, name, None) for name in getattr(type(thing), "__slots__", ())}
    return [
        value
        for name, value in (slots | dict(getattr(thing, "__dict__", {}))).items()
        if not name.startswith("__") and not isinstance(value, ModuleType)
    ]


def _is_same(before: object, now: object) -> bool:
    return before is now or (
        type(before) is type(now) and type(now) in (int, float, str, bytes) and before == now
    )
