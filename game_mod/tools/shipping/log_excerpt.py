"""Picks from a game's log the lines that a bug report needs.

The log can name other players, and no rule tells a name from another word. So only lines of known
kinds are taken, and an error loses its message wherever that could hold a name.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# The start says which game and mods ran. The end holds hundreds of stack traces.
_START_BYTES = 2**18
_END_BYTES = 2**21
_FIRST_LINES, _LAST_LINES = 30, 90

_OURS = re.compile(r"\[(game-mod|launcher)\] ")
_OF_THE_START = re.compile(
    r"MegaDot v|Godot Engine v|\[\w+\] (Found mod manifest|Loading assembly|Finished mod init"
    r"|Skipping (loading mod|the mods)|.{0,8}RUNNING MODDED|Exception thrown while loading mod)"
)
_FRAME = re.compile(r'\s+(at:? \S+ ?\(|File ".*", line )')
_TROUBLE = re.compile(r"\[(ERROR|WARN)\]|[A-Z ]*(ERROR|WARNING):|Unhandled exception")
_EXCEPTION = re.compile(r"\b(?:\w{1,80}\.){0,12}[A-Z]\w{0,80}(?:Exception|Error)\b")
_OF_A_PLAYER = re.compile(r"(?i)\b(player|persona|user|name|chat|(dis)?connect|host|client)")
_OF_OTHERS = re.compile(r"(?i)\b(lobby|peer|friend|leaderboard|invite|handshake|enet|joined)")


class Excerpt(NamedTuple):
    of_the_mod: list[str]
    of_the_game: list[str]


def read_excerpt(file: Path) -> Excerpt:
    """Raises `OSError`. The lines have yet to be redacted."""
    lines, is_whole = _read_both_ends(file)
    ours = [line for line in lines if _OURS.match(line)]
    theirs = [line for line in lines if not _OURS.match(line)]
    is_alone = is_whole and not any(map(_OF_OTHERS.search, theirs))
    return Excerpt(_both_ends(ours), _both_ends([*_relevant(theirs, is_alone=is_alone)]))


def _read_both_ends(file: Path) -> tuple[list[str], bool]:
    with file.open("rb") as opened:
        is_whole = opened.seek(0, os.SEEK_END) <= _START_BYTES + _END_BYTES
        opened.seek(0)
        data = opened.read(_START_BYTES + _END_BYTES if is_whole else _START_BYTES)
        if not is_whole:
            opened.seek(-_END_BYTES, os.SEEK_END)
            # Half a line could end in half a secret, which redaction would not know.
            data = data[: data.rfind(b"\n") + 1] + opened.read(_END_BYTES).partition(b"\n")[2]
    return data.decode("utf-8-sig", errors="replace").split("\n"), is_whole


def _relevant(lines: list[str], *, is_alone: bool) -> Iterator[str]:
    for line in lines:
        if _OF_THE_START.match(line) or _FRAME.match(line):
            yield line
        elif found := _TROUBLE.match(line) or _EXCEPTION.match(line):
            if is_alone and not _OF_A_PLAYER.search(line):
                yield line
            else:
                kinds = dict.fromkeys([found[0], *_EXCEPTION.findall(line)])
                yield f"{' '.join(kinds)} <left out, as it could name a player>"


def _both_ends(lines: list[str]) -> list[str]:
    if (left_out := len(lines) - _FIRST_LINES - _LAST_LINES) <= 0:
        return lines
    return [*lines[:_FIRST_LINES], f"<{left_out} lines are left out>", *lines[-_LAST_LINES:]]
