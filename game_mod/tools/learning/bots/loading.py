"""Runs a bot's code in this process, as far as its function or its class."""

import importlib
import linecache
import sys
from types import ModuleType

from game_mod.tools.learning.bots.naming import MODULE, Bot


class UnfitError(Exception):
    """What was named is no bot, or takes other parameters. A traceback would show only our code."""


def extend_path(bot: Bot) -> None:
    """Let the bot import from its package, or from beside its file."""
    first = [str(bot.root)] if bot.file else []
    # A package's own `types.py` or `utils.py` must not hide the module of that name.
    last = [str(bot.folder)] if bot.package and not bot.module else []
    is_installed = bot.module and str(bot.root) in sys.path
    sys.path[:0] = [x for x in (*first, *bot.paths) if not (is_installed and x in sys.path)]
    sys.path += last


def run_source(bot: Bot, module: ModuleType) -> None:
    file = module.__file__ = bot.file or f"<{bot.name}>"
    # Tracebacks then quote the source that runs, also on a machine that lacks the file.
    linecache.cache[file] = (len(bot.source), None, bot.source.splitlines(keepends=True), file)
    exec(compile(bot.source, file, "exec"), vars(module))


def load(bot: Bot) -> object:
    """Each call runs a file afresh, whereas a module is imported only once."""
    if bot.module:
        module = importlib.import_module(bot.module)
    else:
        module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__package__ = bot.package or None
        run_source(bot, module)
    if not is_bot(thing := getattr(module, bot.function, None)):
        raise UnfitError(f"the file has no function {bot.function}, and no class of that name")
    return thing


def is_bot(thing: object) -> bool:
    return callable(thing) or callable(getattr(thing, "choose", None))
