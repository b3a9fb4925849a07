"""Gathers all that a bug report needs. A part that cannot be read says so, and costs no other."""

import json
import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import metadata
from pathlib import Path

from game_mod import __version__
from game_mod.client.address import Address
from game_mod.home.folder import find_homes
from game_mod.home.mends_file import MOST_BYTES, find_mends_file
from game_mod.home.records import GameRecord, running_games
from game_mod.home.settings import Settings, read_settings
from game_mod.home.text_files import NotTextError, read_text
from game_mod.protocol import routes
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.messages import PREFIX, Stall
from game_mod.protocol.text.stalls import show_stall
from game_mod.recording.operations import latest_operations
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.launching.mods import other_mods_in, unwanted_mods
from game_mod.tools.shipping.log_excerpt import read_excerpt
from game_mod.tools.shipping.report_file import block

HEADING = "# Bug report of sts2-game-mod"

# Of a fleet, the newest few games stand for the rest.
_MOST_GAMES = 4
_MOST_OPERATIONS = 30
# This holds eight stalls with all their nodes.
_MOST_LINES = 800
# The mod answers these routes within half a second, even if the game gives no frame.
_ANSWER_SECONDS = 5.0
_LIBRARIES = ("httpx2", "pydantic")
_TOKEN_IN_A_FILE = re.compile(r"""(?i)token\W*=\s*["']?([^\s"']+)""")

_Section = tuple[str, Callable[[], Iterable[str]]]


def make_report(game: GameFolder | None, findings: Sequence[str]) -> str:
    """`findings` are the lines that `doctor` has printed. Nothing is changed."""
    homes = list(dict.fromkeys([*([game.home()] if game else []), *find_homes()]))
    records = running_games(*homes)
    newest = records[-_MOST_GAMES:]
    sections: list[_Section] = [
        ("Versions", partial(_versions, game, len(records))),
        ("Checks", lambda: findings),
        ("Other mods", lambda: _other_mods(game) if game else ["no game was found"]),
        ("Settings that differ from the defaults", partial(_settings, homes[0])),
        ("members.toml", partial(_mends, homes[0])),
    ]
    for number, record in enumerate(newest, 1):
        sections += [
            (f"Running game {number}: health", partial(_health, record)),
            (f"Running game {number}: report", partial(_answer, record, "/health/report")),
        ]
    # A launched game keeps its journal and its log in its own folder.
    own_folders = [Path(one.state_dir) for one in reversed(newest) if one.state_dir]
    sections.append(("Latest operations", partial(_operations, own_folders, homes)))
    logs = [folder / "logs/godot.log" for folder in own_folders]
    logs = [*([game.user_data() / "logs/godot.log"] if game else []), *filter(os.path.isfile, logs)]
    for number, log in enumerate(dict.fromkeys(logs), 1):
        sections.append((f"Log {number}", partial(_log, log)))
    secrets = [*_secrets(homes), *(x for one in records for x in (one.token, one.read_token))]
    parts = (f"## {title}\n\n{block(_lines_of(read), secrets)}" for title, read in sections)
    return "\n\n".join([HEADING, *parts]) + "\n"


def _lines_of(read: Callable[[], Iterable[str]]) -> list[str]:
    lines: list[str] = []
    try:
        lines.extend(read())
    except Exception as error:  # noqa: BLE001 - the report is needed most when things are broken
        lines.append(f"This could not be read: {type(error).__name__}: {error}")
    more = [f"<{len(lines) - _MOST_LINES} lines are left out>"] if lines[_MOST_LINES:] else []
    return lines[:_MOST_LINES] + more or ["none"]


def _secrets(homes: Sequence[Path]) -> Iterator[str]:
    """The files are searched as text, since a token must be hidden even if the settings are bad."""
    for name, value in os.environ.items():
        if re.fullmatch("(GAME_MOD|STS2)_.*TOKEN", name):
            yield value.strip()
    for home in homes:
        for file in (*home.glob("*token"), *home.glob("gateway/callers/*"), home / "settings.toml"):
            with suppress(OSError, NotTextError):
                text = read_text(file, MOST_BYTES)
                yield from (
                    _TOKEN_IN_A_FILE.findall(text) if file.suffix == ".toml" else text.split()
                )


def _versions(game: GameFolder | None, running: int) -> Iterator[str]:
    yield f"game-mod {__version__}, Python {platform.python_version()}, {platform.platform()}"
    if game:
        proton = ", under Proton" if game.is_under_proton else ""
        yield f"game {game.version()} for {game.platform.name}{proton}"
    yield f"games that are running: {running}"
    yield ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)


def _other_mods(game: GameFolder) -> Iterator[str]:
    """These are installed. The log and health say which of them were loaded."""
    yield from unwanted_mods(game.path, ())
    yield from (f"{id}, from the Workshop" for id in sorted(other_mods_in(game.workshop_folders())))


def _read_settings(home: Path) -> Settings:
    return read_settings({**os.environ, "GAME_MOD_HOME": str(home)}, lambda _: "")


def _settings(home: Path) -> Iterator[str]:
    chosen = _read_settings(home).model_dump(exclude={"home"}, exclude_defaults=True)
    return (f"{key} = {'<token>' if 'token' in key else value}" for key, value in chosen.items())


def _mends(home: Path) -> list[str]:
    file = find_mends_file(os.environ, home)
    return read_text(file, MOST_BYTES, errors="replace").splitlines() if file.exists() else []


def _health(record: GameRecord) -> Iterator[str]:
    yield f"boot {record.id}, mod {record.mod_version} in {record.mod_folder}, at {record.url}"
    # The report has the same stalls.
    yield from _answer(record, PREFIX + routes.HEALTH.path, without=("stall", "stalls"))


def _answer(record: GameRecord, path: str, without: Sequence[str] = ()) -> Iterator[str]:
    """The JSON is shown as it comes, because the mod can be of another version than this tool."""
    with Address(record.url, record.token).client() as http:
        answer = http.get(path, timeout=_ANSWER_SECONDS).json()
    for key, value in answer.items():
        if key in without:
            continue
        if key == "stall" and value:
            yield f"stall: number {value['number']}, which is the last below"
        elif key == "stalls" and value:
            yield from (line for one in value for line in show_stall(Stall.model_validate(one)))
        elif isinstance(value, list) and value:
            yield f"{key}:"
            yield from (f"- {_as_text(one)}" for one in value)
        else:
            yield f"{key}: {_as_text(value)}"


def _as_text(value: object) -> str:
    """Escapes would hide a name from redaction."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _operations(own_folders: Sequence[Path], homes: Sequence[Path]) -> Iterator[str]:
    folders = [*own_folders, *homes]
    with suppress(ProblemError):
        folders.insert(len(own_folders), _read_settings(homes[0]).state_dir or homes[0])
    found = (one for x in dict.fromkeys(folders) for one in sorted(x.glob("journal-*.sqlite3")))
    for journal in [one for one in found if "damaged" not in one.name][: _MOST_GAMES + 1]:
        yield f"In {journal}:"
        yield from (
            f"  {x}" for x in _lines_of(partial(latest_operations, journal, _MOST_OPERATIONS))
        )


def _log(file: Path) -> list[str]:
    of_the_mod, of_the_game = read_excerpt(file)
    theirs = ["", "The game's lines on mods, and its errors:", *(of_the_game or ["none"])]
    return [f"The mod's lines in {file}:", *(of_the_mod or ["none"]), *theirs]
