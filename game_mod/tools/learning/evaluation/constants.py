"""Notices that a caller has changed a constant of a bot's module, as with `policy.DEPTH = 3`.

The bot's process imports its modules anew, so the value in the file would play without a word.
"""

import ast
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.naming import Bot
from game_mod.tools.learning.evaluation.own_code import OwnCode

_CHANGING_METHODS = {
    *("append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse"),
    *("update", "setdefault", "popitem", "add", "discard"),
}


def refuse_changed_modules(bot: Bot) -> None:
    loaded = (getattr(module, "__dict__", {}) for module in sys.modules.copy().values())
    by_file = {str(names.get("__file__")): names for names in loaded}
    trees = OwnCode(bot, by_file).modules
    # What the bot's own code sets, it sets in its process too.
    set_by_the_bot = {_changed_by(node) for tree in trees.values() for node in ast.walk(tree)}
    for file, tree in trees.items():
        for name, value in _constants(tree):
            now = by_file[str(file)].get(name, value)
            if name not in set_by_the_bot and not _is_equal(now, value):
                cause = f"{name} in {file.name} has another value here than in the file"
                remedy = (
                    "A bot imports its modules anew. Give the value to the bot, as in "
                    "functools.partial(choose, depth=3). To play with the file's value, reload the "
                    'module, or give the bot by its name, as in "bot.py:choose".'
                )
                raise ToolError("invalid_bot", cause, remedy)


def _is_equal(now: object, written: object) -> bool:
    with suppress(Exception):  # An array in the place of a number has no truth value.
        return bool(now == written)
    return False


def _changed_by(node: ast.AST) -> str | None:
    """Name the attribute that this code sets, or the list, dictionary or set that it changes."""
    match node:
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            return _holder(node)
        case ast.Call(func=ast.Attribute() as method) if method.attr in _CHANGING_METHODS:
            return _holder(method.value)
    return None


def _holder(node: ast.expr) -> str | None:
    match node:
        case ast.Subscript():
            return _holder(node.value)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return None


def _constants(tree: ast.Module) -> Iterator[tuple[str, object]]:
    """Yield each name that the module gives a literal value, and never another."""
    bound = Counter(map(_bound_by, ast.walk(tree)))
    for node in () if "*" in bound else tree.body:
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=ast.expr() as written)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as written)
            ) if bound[name] == 1:
                with suppress(ValueError, TypeError):
                    yield name, ast.literal_eval(written)


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(ctx=ast.Store()):
            return node.id
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.alias():
            return node.asname or node.name
    return None
