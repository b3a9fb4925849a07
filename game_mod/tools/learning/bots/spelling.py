"""Takes apart how a user names a bot: `[label=]place[,key=value]...`.

A path may have any of these marks in it, so a reading in which the file exists comes first.
"""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.built_in import BUILT_IN
from game_mod.tools.learning.bots.secrecy import hide, shown_parameter

_KEY = r"\s*([^\W\d][\w-]*)\s*="
_FUNCTION = re.compile(r":([^\W\d]\w*)(?=\s*(?:,|$))")
_LABEL = re.compile(r"([^=:,/\\]{1,64})=(.+)", re.DOTALL)
# A comma ends a value only if another key follows, and never within quotes around the whole value.
_PARAMETER = re.compile(rf""",{_KEY}(?:"([^"]*)"|'([^']*)'|(.*?))(?=,{_KEY}|\Z)""", re.DOTALL)


class Spelling(NamedTuple):
    label: str
    where: str
    """A file, a module, or the word of a built-in bot, which has no `function`."""
    function: str
    parameters: dict[str, str]


def take_apart(text: str) -> Spelling:
    readings = [
        (label, where, found[1], text[found.end() :])
        for found in _FUNCTION.finditer(text)
        for label, where in _labellings(text[: found.start()])
    ]
    first, comma, rest = text.partition(",")
    likely = [one for one in readings if is_file(one[1])]
    likely += [(x, word, "", comma + rest) for x, word in _labellings(first) if word in BUILT_IN]
    likely += [one for one in readings if one[1] and not re.search(f",{_KEY}", one[1])]
    if not likely:
        remedy = f"Write it as file.py:name or package.module:name, or use {', '.join(BUILT_IN)}."
        raise ToolError("invalid_bot", f"{hide(first, ())} names no bot", remedy)
    label, where, function, parameters = likely[0]
    return Spelling(label, where, function, _parameters(parameters.lstrip()))


def spelled(parameters: Mapping[str, str]) -> str:
    """Write parameters in one order, and without their secrets."""
    shown = ((key, shown_parameter(key, value)) for key, value in sorted(parameters.items()))
    return "".join(
        f',{key}="{value}"' if re.search(f",{_KEY}", value) else f",{key}={value}"
        for key, value in shown
    )


def is_file(path: str) -> bool:
    """Unlike pathlib's, these functions raise nothing, whatever the text."""
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113


def _labellings(text: str) -> Iterator[tuple[str, str]]:
    found = _LABEL.fullmatch(text)
    if found and not is_file(text):
        yield found[1].strip(), found[2].strip()
    else:
        yield "", text


def _parameters(text: str) -> dict[str, str]:
    parameters: dict[str, str] = {}
    while text:
        remedy = "Write each parameter once, as in bot.py:choose,depth=2,style=bold."
        if not (found := _PARAMETER.match(text)):
            cause = "a comma after the bot's name is not followed by key=value"
            raise ToolError("invalid_bot", cause, remedy)
        if (key := found[1].replace("-", "_")) in parameters:
            raise ToolError("invalid_bot", f"the parameter {key} is given twice", remedy)
        parameters[key], text = found[2] or found[3] or found[4] or "", text[found.end() :]
    return parameters
