"""The `scenario` command."""

import argparse

from game_mod.client import scenarios
from game_mod.client.scripts import ACTION_TIMEOUT
from game_mod.tools.cli.arguments import (
    GAME,
    INSTANCE,
    JSON,
    connect_to,
    named_path,
    print_state,
    timeout,
)
from game_mod.tools.cli.declaring import command, flag


@command(
    flag("file FILE", "a TOML file with the character, and the deck or the fight", named_path),
    JSON,
    timeout(ACTION_TIMEOUT),
    GAME,
    INSTANCE,
    example="boss.toml",
)
def _scenario(options: argparse.Namespace) -> None:
    """Start a run in a given fight or event, giving up the run that is under way."""
    scenario = scenarios.read(options.file)
    with connect_to(options) as game:
        state = game.start_scenario(**scenario.model_dump(), timeout=options.timeout)
    print_state(options, state)
