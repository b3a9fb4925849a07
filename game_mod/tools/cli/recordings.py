"""`export` and `replay`."""

import argparse
import os
import sys
from pathlib import Path

from game_mod.client.address import choose_record
from game_mod.client.replay import is_exact, replay
from game_mod.home.folder import find_home, find_homes
from game_mod.home.records import running_games
from game_mod.home.settings import read_settings
from game_mod.protocol.text.view import show_state
from game_mod.recording import file
from game_mod.recording.export import doubts_about, find_run
from game_mod.tools.cli.arguments import OUTPUT, named_path, number
from game_mod.tools.cli.declaring import command, flag, one_of, switch
from game_mod.tools.cli.launch import with_its_games
from game_mod.tools.cli.play import play_in_terminal
from game_mod.tools.cli.simulation import GAME_OR_SIM, open_game


def _state_folders() -> list[Path]:
    folders = find_homes()
    if state_dir := read_settings(os.environ, lambda token_file: token_file.name).state_dir:
        folders[0] = state_dir
    # A simulated game keeps its journal in a folder of its own.
    folders += [Path(game.state_dir) for game in running_games() if game.state_dir]
    return list(dict.fromkeys([*folders, *find_home().glob("gateway/games/*/")]))


@command(
    flag("--run N", "the Nth newest", number(1, 10**6), dest="back", default=1),
    one_of(
        flag("--game G", "only this running game's runs: id, pid or URL"),
        flag(
            "--state-dir D",
            "the journal's folder (default: the settings', a running game's or a gateway's)",
            named_path,
        ),
    ),
    OUTPUT,
    switch("--states", "also keep what the player saw, for `view`"),
    example="--output run.jsonl",
)
def _export(options: argparse.Namespace) -> None:
    """Write a run from the journal as JSON Lines."""
    folders = with_its_games(options.state_dir) if options.state_dir else _state_folders()
    boot = None
    if options.game:
        record = choose_record(running_games(), options.game)
        folders, boot = [Path(record.state_dir)] if record.state_dir else folders, record.id
    recording = find_run(folders, options.back, boot, with_states=options.states)
    for warning in doubts_about(recording):
        print(warning, file=sys.stderr)
    if options.output:
        file.save(recording, options.output)
    else:
        sys.stdout.write(file.write(recording))


@command(
    flag("file FILE", "a file that export wrote", named_path),
    flag("--until N", "stop where decision N is due, to choose anew", number(1, 10**6)),
    *GAME_OR_SIM,
    example="run.jsonl --until 40",
)
def _replay(options: argparse.Namespace) -> None:
    """Play an exported run again, from the main menu."""
    recording = file.read(options.file)
    count = recording.header.decisions
    if (options.until or 0) > count:
        options.complain(f"argument --until: the recording has {count} decisions")
    with open_game(options) as game:
        state = game.follow(replay(recording, options.until))
        # A private game ends with this command, so a person at a terminal chooses in it now.
        if options.until and options.sim and sys.stdin.isatty():
            greeting = f"Decision {options.until} of {count} is due."
            play_in_terminal(game, None, greeting, is_private=True)
            return
    if options.until:
        print(f"Decision {options.until} of {count} is due.\n{show_state(state)}", end="")
        if options.sim:
            advice = "To play on, run this in a terminal, or start `game-mod sim` and drop --sim."
            print(f"The simulated game has ended. {advice}", file=sys.stderr)
    else:
        print(f"All {count} decisions were the same.")
    played = recording.decisions[: options.until and options.until - 1]
    if unseen := sum(not (one.digest or one.summary) for one in played):
        print(f"For {unseen} of them the recording has no state to compare.")
    if not is_exact(recording):
        print("Only their summaries were compared: this version cannot compute the file's digests.")
