"""What `Game.export` and `Game.replay` do."""

import warnings
from pathlib import Path

from game_mod.client.blocking import Game
from game_mod.home.records import GameRecord, running_games
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.tools.recording import file, replay
from game_mod.tools.recording.export import doubts_about, find_run


def export_run(
    url: str, record: GameRecord | None, path: Path, back: int, *, with_states: bool
) -> None:
    record = record or next((one for one in running_games() if one.url == url.rstrip("/")), None)
    if record is None or record.state_dir is None:
        remedy = "Run `game-mod export` on the game's machine."
        raise ToolError("no_such_run", "this game's journal is not known here", remedy)
    recording = find_run([Path(record.state_dir)], back, record.id, with_states=with_states)
    for warning in doubts_about(recording):
        warnings.warn(warning, stacklevel=3)
    file.save(recording, path)


def replay_file(game: Game, path: Path, until: int | None, *, allow_summaries: bool) -> State:
    recording = file.read(path)
    if until is not None and not 1 <= until <= (count := recording.header.decisions):
        raise ToolError("invalid_option", f"there is no decision {until}", f"Use 1 to {count}.")
    if not (allow_summaries or replay.is_exact(recording)):
        cause = "this version cannot check the file's digests, so only summaries can be compared"
        # A recording from before there were projections can never be compared more closely.
        if recording.header.projection is not None:
            remedy = "Update sts2-game-mod, or pass allow_summaries=True."
            raise ToolError("only_summaries", cause, remedy)
        warnings.warn(f"only_summaries: {cause}.", stacklevel=3)
    return replay.replay(game, recording, until)
