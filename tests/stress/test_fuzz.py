"""Any input gives a defined reply, and the game is untouched unless the input was admitted."""

import json
import os
import re
import socket
import subprocess
import sysconfig
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game_mod.ingame.core.host import Action
from game_mod.protocol.admission import Guard
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Request
from game_mod.tools.building.game_python import find_python
from tests.stress import size
from tests.support.ascension import TOKEN, Gateway
from tests.support.sanitized import SANITIZERS, compile_sanitized
from tests.support.schemas import POTION, REST, V1, V2, V3
from tests.support.shared import ROOT
from tests.support.still import FIGHT, RUN, StillHost, running
from tests.support.waiting import eventually

EXAMPLES = size(300, 30_000)
# RFC 9110 allows the scheme in any case, and several spaces after it.
CREDENTIALS = f"(?i:Bearer) +{TOKEN}"
ACTIONS = (Action("end_turn"), Action("use_potion", "potion:A:1"))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=5,
)


class Obliging(StillHost):
    inputs = 0

    def begin(self, action):
        self.inputs += 1
        return lambda: True


@pytest.fixture(scope="module")
def served():
    host = Obliging(FIGHT, RUN, ACTIONS)
    with running(host, quiet_frames=0) as mod:
        yield mod, host, Gateway(int(mod.url.rpartition(":")[2]))


def sound_requests(mod, gateway):
    """For each route that acts, a request that is right for the current state."""
    mod.core.ledger.release()
    state = eventually(lambda: (seen := mod.core.snapshots.read()) and seen.actions and seen)
    id, generation = f"op-{state.generation}-{mod.core.feed.count}", state.generation
    named = {"generation": generation, "state_id": state.state_id}
    end_turn = {"action_id": "end_turn", "action": {"kind": "end_turn"}}
    use = {"kind": "use_potion", "potion_id": "potion:A:1", "target_id": None}
    rest = {"action_id": "rest/heal", "action": {"kind": "rest_option", "rest_option_id": "heal"}}
    return {
        "/play/v1/act": {"action": "end_turn", "state_id": state.state_id, "operation_id": id},
        "/play/v1/run": {"character": "C", "seed": "A", "ascension": 1},
        "/api/v1/runtime/action": gateway.message(
            V1, "action", action={"action_id": "show_runtime_probe"}
        ),
        "/api/v2/runtime/action": gateway.message(
            V2, "action", generation=generation, operation_id=id, action={"action_id": "end_turn"}
        ),
        "/api/v3/runtime/action": gateway.message(
            V3, "dispatch_action", **named, operation_id=id, action=end_turn
        ),
        "/api/v4/runtime/expert-action": gateway.expert_request(
            POTION, named, {"action_id": ACTIONS[1].id, "action": use}, id
        ),
        "/api/v4/runtime/expert-rest-action": gateway.expert_request(REST, named, rest, id),
        "/v2/seeded-run": gateway.seeded_request(generation, "ABC", id),
    }


def to_bytes(gateway, path, message, correlation=None):
    body = json.dumps(message).encode()
    return (
        gateway.head("POST", path, body, correlation or message.get("correlation_id", "c")) + body
    )


def check(served, data):
    """Return whether the game was touched."""
    _, host, gateway = served
    before = host.inputs
    with socket.create_connection(("127.0.0.1", gateway.port), timeout=30) as connection:
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    status, reply = int(head[9:12]), json.loads(body)
    assert status in (200, 202, 400, 401, 404, 405, 409, 413, 503)
    assert status < 400 or re.search(rb'"(error_)?code":"[a-z]', body)
    if status == 202:
        eventually(lambda: not served[0].core.ledger._unfinished)
    else:
        assert host.inputs - before == (reply.get("status") == "settled")
    assert host.inputs == before or re.search(CREDENTIALS.encode(), data)
    return host.inputs > before


def test_the_sound_requests_do_act_so_the_fuzzing_starts_from_the_edge(served):
    mod, _, gateway = served
    acted = [
        path
        for path in sound_requests(mod, gateway)
        if check(served, to_bytes(gateway, path, sound_requests(mod, gateway)[path]))
    ]
    assert len(acted) == 4


@pytest.mark.sized
@pytest.mark.parametrize("route", range(8))
@settings(max_examples=EXAMPLES // 8)
@given(st.data())
def test_an_envelope_with_any_value_anywhere(served, route, data):
    mod, _, gateway = served
    path, message = list(sound_requests(mod, gateway).items())[route]
    place = message
    while isinstance(place.get(key := data.draw(st.sampled_from([*place, "more"]))), dict):
        if data.draw(st.booleans()):
            break
        place = place[key]
    correlation = message.get("correlation_id", "c")
    if data.draw(st.integers(0, 4)):
        place[key] = data.draw(JSON)
    else:
        place.pop(key, None)
    check(served, to_bytes(gateway, path, message, correlation))


PIECES = st.binary(max_size=4) | st.sampled_from(
    [b"\r\n", b"\n", b" ", b":", b"\0", b"9" * 30, b"%", b"?"]
)
EDITS = st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 3), PIECES), min_size=1, max_size=3)


@pytest.mark.sized
@settings(max_examples=EXAMPLES)
@given(st.integers(0, 7), EDITS)
def test_a_request_with_any_bytes_changed(served, route, edits):
    mod, _, gateway = served
    data = bytearray(to_bytes(gateway, *list(sound_requests(mod, gateway).items())[route]))
    for place, length, piece in edits:
        data[place % len(data) : place % len(data) + length] = piece
    check(served, bytes(data))


NEAR = st.sampled_from(["localhost", "127.0.0.1:1", "[::1]", "Bearer ", f"Bearer {TOKEN}", ""])


@pytest.mark.sized
@settings(max_examples=EXAMPLES)
@given(
    st.dictionaries(
        st.sampled_from(["host", "origin", "authorization"]),
        NEAR | st.builds(str.__add__, NEAR, st.text()),
    )
)
def test_the_guard_admits_nothing_but_the_token(headers):
    try:
        Guard(TOKEN, "127.0.0.1").admit(Request("GET", "/", headers, b"", "127.0.0.1"))
    except ProblemError:
        return
    assert re.fullmatch(CREDENTIALS, headers["authorization"])
    assert "origin" not in headers


@pytest.mark.sized
def test_the_c_library_under_any_order_of_calls_with_any_tables(tmp_path):
    compile_sanitized(tmp_path / "fuzz", Path(__file__).with_name("fuzz_abi.c"))
    python, path = find_python(), f"{tmp_path}\n{sysconfig.get_path('platlib')}"
    (tmp_path / "game_mod").mkdir()
    (tmp_path / "game_mod/__init__.py").write_text((ROOT / "tests/abi/stand_in.py").read_text())
    stand_in = {"REAL_PACKAGE": str(ROOT / "game_mod"), "FAULT": ""}
    for seed in range(size(3, 200)):
        command = [tmp_path / "fuzz", python.library, python.home, path, str(seed)]
        result = subprocess.run(
            command, env=os.environ | SANITIZERS | stand_in, capture_output=True
        )
        assert result.returncode == 0, (seed, result.stderr.decode(errors="replace"))
