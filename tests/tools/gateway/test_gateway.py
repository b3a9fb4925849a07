"""The gateway in front of .NET processes."""

import itertools
import os
import random
import signal
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

from game_mod.home.records import running_games
from game_mod.protocol.gateway_messages import DENIALS
from game_mod.tools.launching.simulator import Options
from tests.support.ports import free_port
from tests.support.servers import Caller, serve
from tests.support.simulated import Game
from tests.support.waiting import eventually

NAMES = ("ann", "bob", "cy", "dee")
# A fight without end, in which each action is one line in the game's log of inputs.
ARENA = Options(fps=300, counted_fps=60, animation_ms=0, chain_gap_ms=0, arena=10)


class Rival:
    """Plays whichever game it gets, and tries every lease that it knows of on both."""

    def __init__(self, gateway, name, known_leases):
        self.caller, self.known_leases = Caller(gateway, name), known_leases
        self.dice, self.ids = random.Random(name), itertools.count()
        self.settled, self.in_doubt, self.seen = [], Counter(), Counter()
        self.is_stopping = False

    def run(self):
        while not self.is_stopping:
            try:
                if self.caller.allocate(seconds=5).status_code == 200:
                    self.play()
                self.intrude()
            except httpx2.TransportError:
                self.seen["no gateway"] += 1
            time.sleep(0.03)

    def play(self):
        caller = self.caller
        state = caller.call("GET", "state").json()
        for _ in range(3):
            self.known_leases.append(caller.lease)
            if not state.get("actions"):
                break
            self.in_doubt[boot_of(state)] += 1
            outcome = caller.act(state, "end_turn", f"op-{next(self.ids)}").json()
            if outcome.get("status") != "unknown":
                self.in_doubt[boot_of(state)] -= 1
            if outcome.get("status") != "settled":
                # Only another's move could make the state stale, as long as the game lives.
                if outcome["error"]["code"] == "stale_generation":
                    assert boot_of(outcome["state"]) != boot_of(state)
                break
            self.settled.append((boot_of(state), state["generation"], caller.lease))
            state = outcome["state"]
            self.seen["renewal"] += caller.renew(seconds=5).status_code == 200
        if self.dice.random() < 0.5:
            caller.call("POST", "release")
        elif caller.renew(seconds=0.1).status_code == 200:
            self.known_leases.append(caller.lease)
            time.sleep(0.11)
            self.try_lease(caller.lease, caller.lease.instance)

    def intrude(self):
        for instance in self.caller.instances():
            if self.known_leases:
                lease = self.dice.choice(self.known_leases[-8:])
                if lease != self.caller.lease:
                    self.try_lease(lease, instance)

    def try_lease(self, lease, instance):
        """On the current state, so that nothing but the fence is in the way."""
        state = self.caller.http.get(f"instances/{instance}/state").json()
        if "state_id" in state:
            reply = self.caller.act(state, "end_turn", "intruder", on=instance, lease=lease).json()
            assert reply["error"]["code"] in (*DENIALS, "no_such_instance"), reply
            self.seen[reply["error"]["code"]] += 1


def boot_of(state):
    return state["state_id"].partition(":")[0].removeprefix("boot-")


@pytest.mark.several_games
def test_four_callers_on_two_games_never_act_in_each_others(tmp_path):
    home, port, inputs = tmp_path / "home", free_port(), {}
    arguments = ("gateway", *(f"--caller={name}:play" for name in NAMES))
    first, second = Game(tmp_path / "first"), Game(tmp_path / "second")

    @contextmanager
    def started(game):
        settings = {"GAME_MOD_HOME": str(home), "STS2_RUNTIME_PORT": str(game.gateway.port)}
        # The callers name no instance, and so would not be lent a person's game.
        settings["GAME_MOD_CHANGE_USER_DATA"] = "true"
        with game.running(ARENA, settings, quiet=True):
            game.wait_for_mod()
            (boot,) = (one.id for one in running_games(home) if one.url == game.url)
            yield
        inputs[boot] = len(game.inputs())

    def wait_until_each_caller_and_each_game_has_played():
        marks = [len(rival.settled) for rival in rivals]

        def has_happened():
            for run in runs:
                assert not run.done(), run.result()
            new = [rival.settled[mark:] for rival, mark in zip(rivals, marks, strict=True)]
            games = {boot for settled in new for boot, _, _ in settled}
            return min(map(len, new)) > 3 and games >= {one.id for one in running_games(home)}

        eventually(has_happened, 0.05)

    with ExitStack() as stack, ExitStack() as first_life, ExitStack() as gateway_life:
        stack.enter_context(first.installed())
        stack.enter_context(second.installed())
        first_life.enter_context(started(first))
        stack.enter_context(started(second))
        gateway = gateway_life.enter_context(serve(home, *arguments, port=port))
        known_leases = []
        rivals = [Rival(gateway, name, known_leases) for name in NAMES]
        with ThreadPoolExecutor(len(rivals)) as pool:
            runs = [pool.submit(rival.run) for rival in rivals]
            try:
                wait_until_each_caller_and_each_game_has_played()
                first.process.kill()
                first_life.close()
                first_life.enter_context(started(first))
                wait_until_each_caller_and_each_game_has_played()
                gateway.process.kill()
                gateway_life.close()
                gateway_life.enter_context(serve(home, *arguments, port=port))
                wait_until_each_caller_and_each_game_has_played()
            finally:
                for rival in rivals:
                    rival.is_stopping = True
        for run in runs:
            run.result()

    seen = sum((rival.seen for rival in rivals), Counter())
    assert {"renewal", "lease_expired", "wrong_instance", "wrong_caller", "no gateway"} <= set(seen)
    # By the games' own logs, they had no input but from those who were told of it.
    settled = sorted((one for rival in rivals for one in rival.settled), key=lambda one: one[1])
    in_doubt = sum((rival.in_doubt for rival in rivals), Counter())
    assert len(inputs) == 3
    for boot, count in inputs.items():
        assert 0 <= count - sum(one[0] == boot for one in settled) <= in_doubt[boot]
    # A game's generations rise through its restart, and its epochs with them.
    epochs = defaultdict(list)
    for _, _, lease in settled:
        epochs[lease.instance].append(lease.epoch)
    assert len(epochs) == 2
    assert all(one == sorted(set(one)) for one in epochs.values())
    print(f"\n{len(settled)} actions, {in_doubt.total()} in doubt; {dict(seen)}")


@pytest.mark.own_process
def test_simulated_games_are_restarted_until_they_are_shut_down(tmp_path):
    def games(id):
        return running_games(tmp_path / "gateway/games" / id / "home")

    with serve(tmp_path, "gateway", "--sim", "2") as gateway:
        player = Caller(gateway, "player")
        assert player.wait_for(2) == ["sim-1", "sim-2"]
        assert running_games(tmp_path) == []
        player.allocate(instance="sim-2")
        started = player.call("POST", "run", {"character": "silent", "operation_id": "op"})
        assert started.json()["status"] == "settled"

        os.kill(games("sim-2")[0].pid, signal.SIGKILL)
        eventually(lambda: player.instances()["sim-2"]["holder"] is None, 0.02)
        player.wait_for(2)
        assert player.renew().json()["error"]["code"] == "lease_missing"
        assert player.allocate(instance="sim-2").json()["epoch"] == 2
        assert player.call("GET", "operations/op").json() == started.json()

        player.call("POST", "shutdown")
        eventually(lambda: not games("sim-2"), 0.02)
        assert player.allocate().json()["instance"] == "sim-1"
        assert player.wait_for(1, "stopped") == ["sim-2"]
    assert gateway.process.returncode == 128 + signal.SIGTERM
    assert games("sim-1") == []
