"""Finds the part of a bot's file that can affect its play.

So a second bot can be added to the file, and the first one is still the same. In doubt, a
definition counts.
"""

import ast
import io
import re
from functools import lru_cache

# With these, code can get at a definition without naming it.
_INDIRECT = re.compile(
    r"(?<!\.)\b(eval|exec)\b|\b(globals|locals|vars|modules|inspect|\w*pickle|dill|import_module"
    r"|_getframe|evaluated_bot|__(globals|dict|import)__)\b|\b(torch|joblib)\.load\b"
)


@lru_cache(64)
def reached(source: str, function: str) -> str:
    """Leave out the functions and classes that nothing names, and the blank lines before them."""
    try:
        idle = [node for node in ast.parse(source).body if _only_defines(node)]
    except (SyntaxError, ValueError, RecursionError):  # Python reports these as it runs the source.
        return source
    lines = io.StringIO(source).readlines()
    while True:
        kept = _without(lines, idle)
        words = {function, *re.findall(r"\w+", kept)}
        still_idle = [node for node in idle if vars(node)["name"] not in words]
        if len(still_idle) == len(idle):
            return source if _INDIRECT.search(kept) else kept
        idle = still_idle


def _only_defines(node: ast.stmt) -> bool:
    """Return whether running the statement does nothing but bind its name."""
    match node:
        case ast.FunctionDef(decorator_list=[]) | ast.AsyncFunctionDef(decorator_list=[]):
            return _is_plain(node.args) and _is_plain(node.returns)
        case ast.ClassDef(decorator_list=[], bases=[], keywords=[]):
            return all(_only_defines(one) or _is_plain_value(one) for one in node.body)
    return False


def _is_plain_value(node: ast.stmt) -> bool:
    match node:
        case ast.Expr() | ast.Assign(targets=[ast.Name()]) | ast.AnnAssign(target=ast.Name()):
            return _is_plain(node)
    return False


def _is_plain(node: ast.AST | None) -> bool:
    return not (node and any(isinstance(x, ast.Call | ast.NamedExpr) for x in ast.walk(node)))


def _without(lines: list[str], nodes: list[ast.stmt]) -> str:
    kept = lines.copy()
    for node in nodes:
        first, last = node.lineno - 1, node.end_lineno or node.lineno
        # A line with a quote may be the end of a string, and no comment.
        while first and re.fullmatch(r"#[^\"']*", lines[first - 1]):
            first -= 1
        while first and not kept[first - 1].strip():
            first -= 1
        while not first and last < len(lines) and not lines[last].strip():
            last += 1
        kept[first:last] = [""] * (last - first)
    return "".join(kept)
