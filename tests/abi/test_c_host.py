"""The host port for C hosts: through real function pointers, and in a real engine."""

import json
import os
import shutil
import socket
import struct
import subprocess

import pytest

import game_mod
from game_mod.ingame.core.host import Action, DeclinedError
from game_mod.ingame.core.operation import Reason
from game_mod.ingame.core.snapshots import UnreadableError
from game_mod.ingame.embed import abi
from game_mod.ingame.embed.c_host import MOST_BYTES, CHost
from game_mod.testing import CONFORMANCE_CHECKS, Move, ScriptedHost
from game_mod.tools.building.layout import install_mod
from tests.support.bench import Bench
from tests.support.load import request
from tests.support.shared import ROOT


class Rig:
    """A scripted game behind a `game_mod_host`."""

    def __init__(self, **moves):
        self.game = ScriptedHost(
            {"a": {"go": Move("b", frames=3), **moves}, "b": {"back": Move("a")}}
        )
        self.frame, self.input_count = self.game.frame, self.game.input_count
        self._table = abi.ffi.new("game_mod_host *")
        self._callbacks = {
            name: abi.ffi.callback(
                abi.ffi.typeof(getattr(self._table, name)),
                getattr(self, name),
                onerror=lambda *_: None,
            )
            for name in ("observe", "submit", "poll")
        }
        for name, callback in self._callbacks.items():
            setattr(self._table, name, callback)
        self.host = CHost(self._table)

    def report(self):
        glance, view = self.game.glance(), self.game.observe()
        actions = {action.id: action.id.title() for action in view.actions}
        return json.dumps(
            {"screen": view.observation, "at_rest": glance.at_rest, "actions": actions}
        )

    def observe(self):
        self._text = abi.ffi.new("char[]", self.report().encode())
        return self._text

    def submit(self, id):
        try:
            self._evidence = self.game.begin(Action(abi.ffi.string(id).decode()))
        except DeclinedError:
            return abi.DECLINED
        return abi.OK

    def poll(self):
        return abi.OK if self._evidence() else abi.PENDING


@pytest.mark.parametrize("check", CONFORMANCE_CHECKS)
def test_it_conforms(check):
    check(Rig())


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("declined", Reason.DECLINED), ("throws", Reason.HOST_FAULT), ("fails", Reason.HOST_FAULT)],
)
def test_a_callback_that_fails_gives_zero_which_is_no_success(fault, reason):
    rig = Rig(bad=Move("b", fault=fault))
    bench = Bench(rig.host, run_frame=rig.frame)
    assert bench.finish(bench.submit("bad", bench.read())).reason is reason


@pytest.mark.parametrize(
    "report",
    [
        None,
        "{",
        '{"screen": "a"}',
        '{"screen": "a", "at_rest": true, "actions": {"a b": ""}}',
        pytest.param('{"screen": "a", "at_rest": true, "data": ' + "[" * 100_000, id="deep"),
        pytest.param('{"screen": "a", "at_rest": true}' + " " * MOST_BYTES, id="large"),
    ],
)
def test_a_report_that_is_not_as_documented_makes_the_game_unreadable(report):
    rig = Rig()
    rig.report = lambda: report
    with pytest.raises(UnreadableError):
        Bench(rig.host, run_frame=rig.frame).read()


def hang_up_mid_reply(game):
    port = int(game.url.rpartition(":")[2])
    for path, reset in (("openapi.json", 1), ("events", 0), ("events", 1), ("state?after=0", 0)):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
            connection.sendall(request(port, "GET", f"/play/v1/{path}", token=game.token))
            assert connection.recv(10) == b"HTTP/1.1 2"


@pytest.mark.skipif(
    not (shutil.which("love") or "CI" in os.environ), reason="LÖVE is not installed"
)
def test_the_client_plays_the_love_example_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path / "home"))
    command = ["love", ROOT / "examples/love", install_mod(tmp_path)]
    environment = os.environ | {"STS2_RUNTIME_PORT": "0", "XDG_DATA_HOME": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as love:
        try:
            assert " is listening on " in love.stdout.readline()
            with game_mod.connect() as game:
                state, taken = game.decision(), []
                assert (state.screen, state.actions[0].label) == ("table", "Take 1")
                while state.screen != "ending":
                    hang_up_mid_reply(game)
                    taken.append(f"take/{state.observation.screen.data['stones'] % 4}")
                    before, state = state, game.act(state, taken[-1])
                    with pytest.raises(game_mod.StaleError):
                        game.act(before, taken[-1])
                assert state.observation.screen.data == {"stones": 0, "winner": "you"}
                with pytest.raises(game_mod.UnknownOutcomeError, match=r"^shutting_down"):
                    game.act(state, "quit")
            assert love.wait(20) == 0
            assert love.stdout.read().splitlines() == [f"input {id}" for id in (*taken, "quit")]
        finally:
            love.kill()
