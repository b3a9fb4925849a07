"""`list` and `env`: which games are running, and how to reach one."""

import argparse
import shlex
import time

from game_mod.client.address import choose_record
from game_mod.home.records import running_games
from game_mod.protocol.printable import safe
from game_mod.tools.cli.arguments import GAME_HERE, JSON, print_json
from game_mod.tools.cli.declaring import command, switch


@command(JSON, example="--json")
def _list(options: argparse.Namespace) -> None:
    """List the running games."""
    records = running_games()
    if options.json:
        print_json(
            [
                one.model_dump(include={"id", "pid", "started", "mod_version", "url"})
                for one in records
            ]
        )
        return
    print(f"{'ID':<9} {'PID':>8}  {'STARTED':<16}  URL" if records else "No game is running.")
    for one in records:
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(one.started))
        print(f"{safe(one.id):<9} {one.pid:>8}  {started}  {safe(one.url)}")


@command(
    switch("--read-only", "give the token of a spectator"), GAME_HERE, JSON, example="--read-only"
)
def _env(options: argparse.Namespace) -> None:
    """Print a game's URL and token, for a shell to eval."""
    record = choose_record(running_games(), options.game)
    token = record.read_token if options.read_only else record.token
    if options.json:
        print_json({"url": record.url, "token": token})
    else:
        print(f"export GAME_MOD_URL={shlex.quote(record.url)} GAME_MOD_TOKEN={shlex.quote(token)}")
