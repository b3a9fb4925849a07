"""`make demo`: starts the simulated game, and has the bot play a seeded run over HTTP."""

import argparse
import http.client
import itertools
import json
import secrets
import sys
import tempfile
from pathlib import Path
from typing import Any

from game_mod.bundling.errors import ToolError
from game_mod.bundling.simulator import Options, SimulatedGame, free_port
from game_mod.cli.bot import Bot, Json
from game_mod.cli.sim import seed
from game_mod.core.admission import Identity
from game_mod.core.lease import Lease
from game_mod.profiles.runtime_v3.messages import PROFILE, ReadRequest

_LEASE = Lease(instance="instance-1", caller="demo", session="session-1", id="lease-1", epoch=1)


class _Client:
    """Just enough of runtime-v3 to play."""

    def __init__(self, port: int, token: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
        self._token = token
        self._numbers = itertools.count(1)

    def read(self) -> Json:
        return self._send("GET", "state", kind="state_request", generation=0)

    def act(self, state: Json, action: Json) -> Json:
        """Return the next state."""
        named = {"operation_id": f"op-{next(self._numbers)}", "generation": state["generation"]}
        asked = {"state_id": state["state_id"], "action": action}
        reply = self._send("POST", "action", kind="dispatch_action_request", **named, **asked)
        while reply.get("error_code") == "settlement_unproven":
            reply = self._send("POST", "wait", kind="wait_request", wait_for_millis=4000, **named)
        if reply.get("status") != "settled":
            cause = f"{action['action_id']} ended with {reply['error_code']}"
            raise ToolError("demo_failed", cause, "Report it, with the seed.")
        return reply

    def _send(self, method: str, route: str, **fields: Any) -> Json:
        correlation = f"request-{next(self._numbers)}"
        head = PROFILE.head(Identity(_LEASE, correlation))
        body = dict.fromkeys(ReadRequest.model_fields) | head | fields
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            "x-sts2-instance-id": _LEASE.instance,
            "x-sts2-caller-id": _LEASE.caller,
            "x-sts2-session-id": _LEASE.session,
            "x-sts2-lease-id": _LEASE.id,
            "x-sts2-lease-epoch": str(_LEASE.epoch),
            "x-sts2-correlation-id": correlation,
        }
        encoded = json.dumps(body, default=dict).encode()
        self._connection.request(method, f"/api/v3/runtime/{route}", encoded, headers)
        reply: Json = json.load(self._connection.getresponse())
        return reply


def _play(client: _Client) -> None:
    bot, state = Bot(), client.read()
    while not state["legal_actions"]:  # the game is still loading
        state = client.read()
    floor, decisions, what = 0, 0, ""
    while state["observation"]["state"]["state"] not in ("victory", "defeat"):
        action = bot.choose(state["observation"], state["legal_actions"])
        state = client.act(state, action)
        decisions += 1
        seen = state["observation"]
        if action["action"]["kind"] == "start_run":
            print(f"{action['action']['character_id'].title()}, seed {seen['visible_seed']}")
        elif action["action"]["kind"] == "select_map_node":
            floor += 1
            foes = ", ".join(enemy["name"] for enemy in seen["state"].get("enemies", ()))
            room = action["action"]["node_id"].rpartition(":")[2]
            what = foes or room.replace("unknown", "event").replace("_", " ").capitalize()
        elif seen["state"]["state"] in ("map", "victory", "defeat"):
            print(_floor_line(floor, what, seen["player"]), flush=True)
    result = state["observation"]["state"]["state"].title()
    print(f"{result} on floor {floor}, after {decisions} decisions.")


def _floor_line(floor: int, what: str, player: Json) -> str:
    return (
        f"Floor {floor:>2}  {what:<32} HP {player['hp']:>2}/{player['max_hp']}  "
        f"{player['gold']:>3} gold  {len(player['deck'])} cards"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=seed, default="DEMO")
    port, token = free_port(), secrets.token_urlsafe(24)
    settings = {
        "STS2_RUNTIME_BIND_ADDRESS": "127.0.0.1",
        "STS2_RUNTIME_PORT": str(port),
        "STS2_RUNTIME_TOKEN": token,
        "GAME_MOD_SEED": parser.parse_args().seed,
    }
    with tempfile.TemporaryDirectory(prefix="game-mod-") as state_dir:
        game = SimulatedGame(Path(state_dir))
        with game.installed(), game.running(Options(fps=0), settings, quiet=True):
            game.wait_for_mod()
            _play(_Client(port, token))


if __name__ == "__main__":
    try:
        main()
    except ToolError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
