"""The file of the saved co-op run, which the game's own loader must never be asked about.

That loader renames a save of a newer version as corrupt. A game with Steam does the same to a run
that we hosted, because the host's id in it is not the Steam id. So we read the file ourselves, and
we put such a run back. The disk is touched only at the main menu.
"""

from pathlib import Path

from game_mod.ingame.core.host import DeclinedError
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import all_of, each, fields, optional

HOST_ID = 1
"""The host's id in every game that is not played through Steam."""

FILE = sts2.ProjectSettings.GlobalizePath(
    sts2.SaveManager.Instance / sts2.SaveManager.GetProfileScopedPath("saves/current_run_mp.save")
)
_SAVED = fields(
    players=sts2.SerializableRun.Players / each(sts2.SerializablePlayer.NetId),
    mode=sts2.SavedCoopRun.GameMode,
    custom=optional(sts2.SavedCoopRun.IsCustomGame),
    version=sts2.SavedCoopRun.SchemaVersion,
    our_version=sts2.SaveManager.Instance / sts2.SaveVersions.GetLatestSchemaVersion,
)
READING = all_of(
    sts2.SaveManager.FromJson, sts2.ParsedSave.Success, sts2.ParsedSave.SaveData, _SAVED
)

_NOTE = "game-mod-hosted.txt"
_NOTE_TEXT = "sts2-game-mod has hosted a co-op run here. Any files below were set aside before it."


def file_of(game: GameAccess) -> Path:
    return Path(game.reader(FILE).read())


def find(file: Path) -> Path | None:
    """Return where the run of `file` is now, or None if no run is saved."""
    places = (file, file.with_name(f"{file.name}.backup"))
    return next(filter(_is_there, places), None) or _find_set_aside(file)


def read(game: GameAccess, save: Path) -> tuple[Ref, Fields]:
    """Parse a save, and refuse it unless a game of this version hosted its run without Steam."""
    try:
        parsed = game.call(sts2.SaveManager.FromJson, None, save.read_text(encoding="utf-8-sig"))
        run = game.call(sts2.ParsedSave.SaveData, parsed)
        saved = game.reader(sts2.ParsedSave.Success).read(parsed) and game.reader(_SAVED).read(run)
        is_of_this_version, players = saved["version"] == saved["our_version"], saved["players"]
    except Exception as error:
        raise DeclinedError("The game cannot read the saved run") from error
    if not is_of_this_version:
        raise DeclinedError("The run was saved by another version of the game")
    if HOST_ID not in players:
        raise DeclinedError("The saved run was hosted through Steam")
    return run, saved


def begin_hosting(file: Path, continued: Path | None) -> None:
    """Put back the run that is continued. Whatever the game sets aside from now on is ours."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if continued and continued in _set_aside(file):
        continued.rename(file)
    lines = [_NOTE_TEXT, *(one.name for one in _set_aside(file))]
    file.with_name(_NOTE).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _set_aside(file: Path) -> list[Path]:
    return list(file.parent.glob(f"{file.stem}.*.corrupt"))


def _find_set_aside(file: Path) -> Path | None:
    try:
        earlier = file.with_name(_NOTE).read_text(encoding="utf-8", errors="replace").splitlines()
        ours = [one for one in _set_aside(file) if one.name not in earlier]
        # The game can set its backup aside too, which is the older of the two.
        return max(ours, key=lambda one: one.stat().st_mtime_ns, default=None)
    except OSError:
        return None


def _is_there(file: Path) -> bool:
    """A file that cannot be looked at may be there."""
    try:
        file.lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return True
