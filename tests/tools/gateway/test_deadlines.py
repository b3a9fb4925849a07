"""What a stopped game, a killed gateway and a caller who hangs up leave behind."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from openapi_spec_validator import validate

from game_mod.protocol.messages import MOST_NOTE
from game_mod.tools.gateway.app import MOST_FORWARDED
from tests.support.ascension import Gateway
from tests.support.direct import Direct, problem
from tests.support.load import request
from tests.support.servers import Caller, serve
from tests.support.simulated import launch
from tests.support.still import ManualHost, running
from tests.support.waiting import eventually


@contextmanager
def player_of(home):
    with serve(home, "gateway") as gateway:
        player = Caller(gateway, "player")
        player.wait_for(1)
        player.gateway = gateway
        yield player


@contextmanager
def stopped(game):
    os.kill(game.process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(game.process.pid, signal.SIGCONT)


def most_unread_bytes(port):
    """Look at the connections that have reached this port, as Linux lists them."""
    rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
    queues = [row[4] for row in rows if row[1].endswith(f":{port:04X}")]
    return max(int(queue.partition(":")[2], 16) for queue in queues)


@pytest.mark.own_process
def test_a_command_that_lay_unread_never_starts_after_its_lease_was_released(tmp_path):
    with launch(tmp_path) as game, player_of(game.home) as player, ThreadPoolExecutor() as pool:
        player.allocate()
        state = eventually(lambda: (s := player.call("GET", "state").json())["actions"] and s)
        with stopped(game):
            body = {"state_id": state["state_id"], "action": "start_run/SILENT", "timeout": 0}
            # The note makes the command longer than the gateway's probes, which also lie unread.
            body |= {"operation_id": "late", "note": "n" * MOST_NOTE}
            late = pool.submit(player.call, "POST", "act", body)
            eventually(lambda: most_unread_bytes(game.gateway.port) > MOST_NOTE)
            assert player.call("POST", "release").status_code == 200
            assert problem(late.result())[1] == "reply_lost"
        eventually(lambda: player.allocate().status_code == 200)
        found = player.call("GET", "operations/late", timeout=5).json()
        assert found.get("status") == "cancelled" or found["error"]["code"] == "operation_not_found"
        assert game.inputs() == []


@pytest.mark.own_process
def test_a_release_is_not_called_done_while_a_command_may_still_start(tmp_path):
    with launch(tmp_path) as game, player_of(game.home) as player:
        player.allocate()
        with game.frozen():
            body = {"character": "silent", "operation_id": "waits", "timeout": 100}
            pool = ThreadPoolExecutor()
            waiting = pool.submit(player.call, "POST", "run", body)
            eventually(lambda: player.call("GET", "operations/waits").status_code == 202)
            with stopped(game):
                reply = player.call("POST", "release")
            assert problem(reply) == (503, "release_unconfirmed", "maybe")
            assert waiting.result().json()["status"] == "cancelled"


def test_the_mod_starts_nothing_after_the_time_in_a_request():
    with running(host := ManualHost()) as mod, Direct(mod.url) as direct:
        state = direct.decision()
        body = {"state_id": state["state_id"], "action": "end_turn"}
        late = direct.call("POST", "act", body, {"x-game-mod-start-by": f"{time.time() - 1:.3f}"})
        assert problem(late) == (503, "main_thread_timeout_before_dispatch", "no")
        ended = Gateway(0).identity_headers() | {"x-game-mod-lease-ends": "1"}
        assert problem(direct.call("POST", "act", body, ended))[1] == "lease_held"
        wrong = direct.call("POST", "act", body, {"x-game-mod-start-by": "nan"})
        assert (problem(wrong)[1], host.inputs) == ("invalid_request", [])


@pytest.mark.own_process
def test_the_lease_of_a_killed_gateway_ends_in_the_mod_but_not_before_its_time(tmp_path):
    with running(ManualHost(), home=tmp_path) as mod, player_of(tmp_path) as player:
        # On a busy machine a lease can end before it is renewed. Then a longer one is tried.
        for seconds in (0.5, 2, 8, 32):
            first = player.allocate(seconds=seconds).json()
            if "expires" in (renewed := player.renew(seconds=seconds + 1).json()):
                break
            assert time.time() >= first["expires"] - 0.01
        player.gateway.process.kill()
        eventually(lambda: not mod.core.ledger.is_leased, 0.02)
        assert time.time() >= renewed["expires"] - 0.01 > first["expires"]


def test_waiting_reads_keep_no_action_out_and_end_when_their_caller_hangs_up(tmp_path):
    with running(host := ManualHost(), home=tmp_path) as mod, player_of(tmp_path) as player:
        player.allocate()
        state = eventually(lambda: (s := player.call("GET", "state").json())["actions"] and s)
        port = int(player.gateway.url.rpartition(":")[2])
        path = f"/gateway/v1/instances/{player.lease.instance}/state"
        path += f"?after={state['generation']}&timeout=300"
        token = player.gateway.token_file("player").read_text()
        with ExitStack() as stack:
            for _ in range(MOST_FORWARDED):
                waiter = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
                waiter.sendall(request(port, "GET", path, token=token))
            eventually(lambda: mod.core.feed.followers == MOST_FORWARDED)
            assert problem(player.act(state, "fly", "wrong"))[1] == "action_not_current"
        eventually(lambda: mod.core.feed.followers == 0)
        host.done.set()
        eventually(lambda: player.call("GET", "state").status_code == 200)
        assert player.act(state, "end_turn", "right").json()["status"] == "settled"


def test_the_gateway_describes_every_route(tmp_path):
    with serve(tmp_path, "gateway") as gateway:
        document = Caller(gateway, "spectator").http.get("openapi.json").json()
    validate(document)
    act = document["paths"]["/gateway/v1/instances/{instance}/act"]["post"]
    assert "x-sts2-lease-id" in [one["name"] for one in act["parameters"] if one.get("required")]
    assert "operation_id" in document["components"]["schemas"]["Act"]["required"]
