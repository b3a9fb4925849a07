"""Finds out why the mod does not work. If the mod did not load, the checks use files alone."""

import os
import re
import socket
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from game_mod import __version__
from game_mod.client.blocking import connect
from game_mod.client.errors import GameError
from game_mod.home.mends_file import find_mends_file, read_lines
from game_mod.home.records import GameRecord, running_games
from game_mod.home.settings import DEFAULT_ADDRESS, DEFAULT_PORT, Settings, read_settings
from game_mod.home.tokens import read_token
from game_mod.protocol import mends
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.text.stalls import name_stall
from game_mod.tools.building.layout import OLDEST_GAME
from game_mod.tools.building.platforms import MOD_ID
from game_mod.tools.launching.game_folder import GameFolder
from game_mod.tools.shipping.copies import CONSENT, check_copies
from game_mod.tools.shipping.finding import INSTALL, Finding
from game_mod.tools.shipping.redaction import redact

# This is the newest version of the game that open-source mods have reported on.
_NEWEST_GAME = "0.114.0"
# The game's log grows as it runs, and what we look for is near its start.
_MOST_LOG_BYTES = 8 * 2**20
_LISTENING = " is listening on "
_LOADED = "[game-mod] Loaded from "
_BLOCKED = re.compile(r"0x800711C7|Application Control policy", re.IGNORECASE)
_OF_A_PATCH = re.compile(r"\b(member_missing|coop_lacks|path_missing|mended|mend_[a-z_]+): (.*)")
_MEND = "Update the mod, or give the new name in %s."
_EDIT = "Update the mod, or edit the call in a clone, with `game-mod install --editable`."
_REPORT = "`game-mod doctor --report FILE` writes the details, for a bug report."
_UPDATE = "Update the mod. `game-mod selftest` shows what still works."


def examine(game: GameFolder) -> list[Finding]:
    """Run every check without changing anything. The findings are safe to publish."""
    home, log = game.home(), _read_log(game.user_data() / "logs/godot.log")
    all_records = running_games(home)
    records = [one for one in all_records if _is_of(game, one)]
    # All copies of the game write one log, so it can be another copy's.
    loaded_from = next((x.partition(_LOADED)[2] for x in log if _LOADED in x), None)
    is_foreign_log = loaded_from is not None and not game.has_mod_at(loaded_from)
    findings = [
        Finding("ok", "game", f"{game.platform.name} in {game.path}"),
        _check_version(game.version()),
        *check_copies(game),
        log_finding := _judge_start(log, is_foreign_log=is_foreign_log, is_running=bool(records)),
    ]
    secrets = [token for one in all_records for token in (one.token, one.read_token)]
    try:
        settings = read_settings({**os.environ, "GAME_MOD_HOME": str(home)}, _token_if_made)
    except ProblemError as error:
        findings.append(Finding("FAIL", "settings", f"{error.code}: {error.cause}", error.remedy))
    else:
        secrets += [settings.token, settings.read_token]
        findings.append(Finding("ok", "settings", f"those in {home} are sound"))
        if not records:
            findings += [_check_port(settings), _check_token(settings)]
    findings += _check_privacy(home)
    mends_file = find_mends_file(os.environ, home)
    for record in records:
        findings += _check_running(record, mends_file)
    if not records and log_finding.verdict == "ok":
        # The file may have been edited since the game last started.
        mistakes = (str(x) for x in read_lines(mends_file) if isinstance(x, ProblemError))
        findings += _check_members([*(x for x in log if "[game-mod] " in x), *mistakes], mends_file)
    return [
        one._replace(detail=redact(one.detail, secrets), remedy=redact(one.remedy, secrets))
        for one in findings
    ]


def examine_mends() -> list[Finding]:
    """Check the user's mends as far as that needs no game. A simulated game reads them too."""
    file = find_mends_file(os.environ)
    mistakes = [str(one) for one in read_lines(file) if isinstance(one, ProblemError)]
    return [Finding("note", "mends", redact(one)) for one in (f"they belong in {file}", *mistakes)]


def _is_of(game: GameFolder, record: GameRecord) -> bool:
    return game.has_mod_at(record.mod_folder) if record.mod_folder else game.is_running()


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)[:3]]


def _check_version(version: str | None) -> Finding:
    if not version or not _numbers(version):
        remedy = "Have Steam verify the game's files."
        return Finding("FAIL", "version", "release_info.json cannot be read", remedy)
    if _numbers(version) < _numbers(OLDEST_GAME):
        return Finding(
            "FAIL", "version", f"{version} is older than {OLDEST_GAME}", "Update the game."
        )
    if _numbers(version) > _numbers(_NEWEST_GAME):
        return Finding("note", "version", f"{version} is newer than any that we know", _UPDATE)
    return Finding("ok", "version", version)


def _read_log(file: Path) -> list[str]:
    try:
        with file.open("rb") as opened:
            return opened.read(_MOST_LOG_BYTES).decode(errors="replace").splitlines()
    except OSError:
        return []


def _judge_start(log: list[str], *, is_foreign_log: bool, is_running: bool) -> Finding:
    if is_foreign_log:
        found = Finding("FAIL", "log", "it is that of another copy of the game", "Start this one.")
    else:
        found = _check_log(log)
    # The mod can write to the log only during a frame, so it can be running before the log says so.
    if is_running and found.verdict == "FAIL":
        return Finding("note", "log", "it does not show the mod's start, but the mod is running")
    return found


def _check_log(log: list[str]) -> Finding:
    if not log:
        return Finding("FAIL", "log", "the game has written none", "Start the game once.")
    if any(_BLOCKED.search(line) for line in log) and not any(_LISTENING in x for x in log):
        detail = "Windows' Smart App Control, or a policy like it, has blocked a mod's file"
        remedy = (
            "Reinstalling does not help, because the files are unsigned. See Windows Security, "
            "App & browser control, Smart App Control, or ask your administrator."
        )
        return Finding("FAIL", "log", detail, remedy)
    for line in log:
        if "[game-mod] The mod is off. " in line:
            cause, _, remedy = line.partition("The mod is off. ")[2].partition(". ")
            return Finding("FAIL", "log", f"the mod did not start: {cause}", remedy or INSTALL)
        if "Exception thrown while loading mod" in line and MOD_ID in line:
            return Finding("FAIL", "log", line[:300], INSTALL)
        if "user has not yet seen the mods warning" in line:
            return Finding("FAIL", "log", "the game asked for consent and loaded no mod", CONSENT)
        if "[game-mod] " in line and _LISTENING in line:
            return Finding("ok", "log", line.partition("[game-mod] ")[2])
    if any(_LOADED in line for line in log):
        detail = "the mod was loaded, but the game ran no frame after the mod's start"
        return Finding("FAIL", "log", detail, "Start the game, and wait for its main menu.")
    return Finding("FAIL", "log", "the game's last start did not load the mod", "Restart the game.")


def _token_if_made(file: Path) -> str:
    return read_token(file) if file.exists() else ""


def _check_token(settings: Settings) -> Finding:
    detail = "there is one" if settings.token else "the mod will make one"
    return Finding("note", "token", f"{detail}, but this game is not running to try it")


def _check_privacy(home: Path) -> Iterator[Finding]:
    """Report a token that other users can read. A game under Proton cannot set file modes."""
    with suppress(OSError):
        # The right to enter the folder is two bits below the right to read the file.
        readers = (home.stat().st_mode << 2) & (home / "token").stat().st_mode
        if readers & (stat.S_IRGRP | stat.S_IROTH) and os.name == "posix":
            yield Finding("FAIL", "token", "other users can read it", f"Run chmod 700 on {home}")


def _check_port(settings: Settings) -> Finding:
    if settings.socket or settings.port == 0:
        return Finding("ok", "port", "none is fixed")
    port = settings.port or DEFAULT_PORT
    try:
        family, *_, address = socket.getaddrinfo(settings.bind_address, port)[0]
        socket.create_server(address[:2], family=family).close()
    except (OSError, UnicodeError) as error:
        if settings.port is None and settings.bind_address == DEFAULT_ADDRESS:
            return Finding("note", "port", f"{port} is taken, so the mod will use another")
        remedy = "Close the program that has it, or change port or bind_address in the settings."
        return Finding("FAIL", "port", f"cannot listen on {port}: {error}", remedy)
    return Finding("ok", "port", f"{port} is free")


def _check_running(record: GameRecord, mends_file: Path) -> Iterator[Finding]:
    try:
        with connect(record.url, token=os.environ.get("GAME_MOD_TOKEN") or record.token) as game:
            health = game.health()
    except GameError as error:
        if error.code == "unauthorized":
            yield Finding(
                "FAIL", "token", "the game refuses it", "Unset or correct GAME_MOD_TOKEN."
            )
        else:
            remedy = "Restart the game, and see that no firewall blocks it."
            yield Finding("FAIL", "port", f"{record.url} does not answer", remedy)
        return
    yield Finding("ok", "port", f"{record.url} answers")
    yield Finding("ok", "token", "the game takes it")
    if health.versions.mod != __version__:
        detail = f"the mod is {health.versions.mod}, and this command {__version__}"
        yield Finding("note", "version", detail, INSTALL)
    if health.status == "no_frame":
        yield Finding(
            "FAIL", "health", "the game gives no frames", "Bring its window to the front."
        )
    mended = (f"mended: {mend.line}" for mend in health.mends)
    told = [*health.reasons, *health.notes, *health.failures, *mended]
    yield from _check_members((line for line in told if _OF_A_PATCH.match(line)), mends_file)
    for reason in health.reasons:
        if not reason.startswith("member_missing"):
            yield Finding("FAIL", "health", reason, _REPORT)
    for stall in health.stalls:
        yield Finding("note", "stall", name_stall(stall), _REPORT)


def _check_members(lines: Iterable[str], file: Path = Path(mends.FILE)) -> list[Finding]:
    """`lines` are those of the game's log, or the same messages from its health."""
    findings = []
    for code, text in dict.fromkeys(x.groups() for x in map(_OF_A_PATCH.search, lines) if x):
        cause, _, line = text.partition(mends.ADD)
        remedy = _EDIT if mends.RESHAPED in cause else _MEND % file
        remedy = f"{mends.ADD}{line}".replace(mends.FILE, str(file), 1) if line else remedy
        if code == "mended":
            findings.append(Finding("ok", "mends", text))
        elif code.startswith("mend_"):
            findings.append(Finding("note", "mends", f"{code}: {text}"))
        elif code == "coop_lacks":
            detail = f"for co-op only: {cause.strip()}"
            findings.append(Finding("note", "members", detail, remedy))
        elif code == "member_missing":
            findings.append(Finding("FAIL", "members", cause.strip(), remedy))
        else:
            findings.append(Finding("FAIL", "paths", cause.strip(), remedy))
    if not any(one.check == "members" for one in findings):
        findings.insert(0, Finding("ok", "members", "none is reported missing"))
    return findings
