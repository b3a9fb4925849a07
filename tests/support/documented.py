"""What the user docs show: their examples, and the names that they set as code."""

import ast
import re
import shlex

from tests.support.shared import ROOT

_BLOCK = re.compile(r"(?ms)^```(python|sh|toml|json)\n(.*?)^```\n")
_WORD = re.compile(r"[A-Za-z][\w-]*\w")
# These pages are for contributors, and promise nothing to programs.
_INTERNAL = ("architecture.md", "contributing.md", "performance.md", "results.md")


def pages():
    found = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    return {one.name: one.read_text() for one in found if one.name not in _INTERNAL}


def examples():
    """Give each block of code as Markdown, under a heading with its page and its number there."""
    for page, text in pages().items():
        for number, block in enumerate(_BLOCK.finditer(text), 1):
            yield f"## {page} {number}\n\n{block[0]}"


def read_examples(markdown):
    headings = re.findall(r"(?m)^## (\S+ \d+)$", markdown)
    return dict(zip(headings, (block[2] for block in _BLOCK.finditer(markdown)), strict=True))


def commands_in(script):
    """Give the arguments of each `game-mod` command in a script."""
    calls = re.findall(r"(?m)(?:^|[(/])game-mod ([^)&|>\n]*)", script.replace("\\\n", ""))
    return [shlex.split(call, comments=True) for call in calls]


def names_in_code():
    """Give the words of the product's names and strings. Comments and docstrings do not count.

    A command's docstring does, because it is the help that users read.
    """
    parts = []
    for file in ROOT.glob("game_mod/**/*.py"):
        tree = ast.parse(file.read_bytes())
        parts += (ast.get_docstring(node) for node in tree.body if _is_a_command(node))
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ""
        parts.append(ast.unparse(tree))
    for pattern in ("abi/*.[ch]", "host_shim/**/*.cs", "game_mod/**/*.js"):
        parts += (re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", x.read_text()) for x in ROOT.glob(pattern))
    return {word.lower() for word in _WORD.findall("\n".join(parts))}


def _is_a_command(node):
    decorators = map(ast.unparse, getattr(node, "decorator_list", ()))
    return any(one.startswith("command(") for one in decorators)


def names():
    """Give the error codes, variables, headers, keys, faults and so on that the docs name."""
    spans = re.findall(r"`([^`\n]+)`", "\n".join(pages().values()))
    return sorted({word.lower() for word in _WORD.findall(" ".join(spans))} & names_in_code())
