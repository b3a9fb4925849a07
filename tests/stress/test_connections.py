"""Connections that misbehave, and what the game pays for them: counted, never timed."""

import re
import resource
import socket
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from game_mod.ingame.http.listener import MAX_CONNECTIONS
from tests.stress import size
from tests.support.load import Line, hammer, request
from tests.support.simulated import BRISK, launch
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    with launch(tmp_path_factory.mktemp("game"), replace(BRISK, fps=5000, arena=10)) as game:
        yield game


def frames_in_python(port):
    with Line(port) as line:
        metrics = line.exchange(request(port, "GET", "/play/v1/metrics"))[1]
    return int(re.search(rb"frame_cost_seconds_count (\d+)", metrics)[1])


def wait_until_idle(game):
    def is_idle():
        with game.metered() as frames:
            time.sleep(0.1)
        return frames and not any(frame.reads for frame in frames)

    eventually(is_idle)


def misbehave(stack, port):
    act = request(port, "POST", "/play/v1/act", b"{}" * 100)
    for number in range(size(2, 6) * MAX_CONNECTIONS):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        with suppress(ConnectionError):
            # Silent, slow in the head, slow in the body, and each of those half closed.
            connection.sendall((b"", act[:30], act[:-50])[number % 3])
            if number % 2:
                connection.shutdown(socket.SHUT_WR)


@pytest.mark.sized
def test_more_bad_connections_than_the_limit_cost_no_frame_and_starve_no_player(game):
    port = game.gateway.port
    with ExitStack() as stack, Line(port) as kept:
        state = kept.decision()
        wait_until_idle(game)
        before = frames_in_python(port)
        misbehave(stack, port)
        assert frames_in_python(port) == before
        for _ in range(10):
            state = kept.act(state)["state"]
            with Line(port) as fresh:
                state = fresh.act(state)["state"]


def test_callers_with_the_token_who_only_wait_cannot_take_every_place(game):
    port = game.gateway.port
    with ExitStack() as stack:
        generation = stack.enter_context(Line(port)).decision()["generation"]
        for _ in range(2 * MAX_CONNECTIONS):
            waiter = stack.enter_context(Line(port))
            waiter.socket.sendall(request(port, "GET", f"/play/v1/state?after={generation}"))
        with Line(port) as line:
            assert line.act(line.decision())["status"] == "settled"


def test_after_a_flood_ten_thousand_frames_read_nothing_and_do_not_enter_python(game):
    port, inputs = game.gateway.port, game.inputs()
    stale = request(port, "POST", "/play/v1/act", b'{"action": "end_turn", "state_id": "old"}')
    with game.frozen():
        statuses = hammer(port, [stale], 64, 30, most=200)
    assert set(statuses) == {503}, "what the queue has no room for is refused"
    mixed = [stale, request(port, "GET", "/play/v1/state")]
    assert set(hammer(port, mixed, 64, 30, most=1000)) >= {200, 409}
    wait_until_idle(game)
    before, count = frames_in_python(port), 0
    while count < 10_000:
        with game.metered() as frames:
            time.sleep(1)
        assert not any(frame.reads for frame in frames)
        count += len(frames)
    assert (frames_in_python(port), game.inputs()) == (before, inputs)


def test_oversized_and_deeply_nested_input_is_refused_under_a_memory_cap(game):
    port, pid, inputs = game.gateway.port, game.process.pid, game.inputs()
    used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
    resource.prlimit(pid, resource.RLIMIT_DATA, (used + 64 * 2**20, resource.RLIM_INFINITY))
    head = request(port, "POST", "/play/v1/act")
    for start in (head[:-2] + b"X-Pad: ", head.replace(b"Length: 0", b"Length: %d" % 2**30)):
        with Line(port) as line:
            line.socket.sendall(start + b"x" * 10_000)
            assert eventually(line.receive)[0].startswith(b"HTTP/1.1 413")
            with pytest.raises(ConnectionError):  # long before the gigabyte
                list(map(line.socket.sendall, [bytes(2**20)] * 1024))
    for body in (b"[" * 16384, b'{"a":' * 3000, b'{"timeout":1' + b"0" * 16000 + b"}"):
        with Line(port) as line:
            assert line.exchange(request(port, "POST", "/play/v1/act", body))[0] == 400
        assert game.gateway.send("POST", "/api/v3/runtime/action", body).http == 400
    assert game.inputs() == inputs
