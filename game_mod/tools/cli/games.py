"""`list` and `env`: which games are running, and how to reach one."""

import argparse
import shlex
import time

from game_mod.client.address import choose_record
from game_mod.home.records import running_games
from game_mod.protocol.printable import safe
from game_mod.tools.cli.arguments import Commands, add_command, add_json, print_json


def add_commands(commands: Commands) -> None:
    add_json(add_command(commands, "list", _list, "list the running games", "--json"))
    env = add_command(
        commands, "env", _env, "print a game's URL and token, for a shell to eval", "--read-only"
    )
    env.add_argument("--read-only", action="store_true", help="give the token of a spectator")
    env.add_argument("--game", metavar="G", help="its id, pid or URL, if several are running")
    add_json(env)


def _list(options: argparse.Namespace) -> None:
    records = running_games()
    if options.json:
        print_json(
            [
                one.model_dump(
                    exclude={"version", "token", "read_token", "state_dir", "mod_folder"}
                )
                for one in records
            ]
        )
        return
    print(f"{'ID':<9} {'PID':>8}  {'STARTED':<16}  URL" if records else "No game is running.")
    for one in records:
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(one.started))
        print(f"{safe(one.id):<9} {one.pid:>8}  {started}  {safe(one.url)}")


def _env(options: argparse.Namespace) -> None:
    record = choose_record(running_games(), options.game)
    token = record.read_token if options.read_only else record.token
    if options.json:
        print_json({"url": record.url, "token": token})
    else:
        print(f"export GAME_MOD_URL={shlex.quote(record.url)} GAME_MOD_TOKEN={shlex.quote(token)}")
