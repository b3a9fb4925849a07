"""The client and the commands at a gateway, where they look after the lease themselves."""

import os
import signal
import subprocess

import anyio
import pytest

import game_mod
from game_mod.client import gateway as keeping
from game_mod.home.records import running_games
from tests.support.servers import GAME_MOD, Caller, serve
from tests.support.waiting import eventually

pytestmark = pytest.mark.several_games


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("home"), "gateway", "--sim", "2") as gateway:
        Caller(gateway, "player").wait_for(2)
        yield gateway


@pytest.fixture
def holders(gateway):
    spectator = Caller(gateway, "spectator")
    yield lambda: [one["holder"] for one in spectator.instances().values()]
    assert [one["holder"] for one in spectator.instances().values()] == [None, None]


def token(gateway, name="player"):
    return gateway.token_file(name).read_text()


def test_every_call_works_while_the_lease_is_renewed_and_two_bots_get_a_game_each(
    gateway, holders, monkeypatch
):
    monkeypatch.setattr(keeping, "RENEW_SECONDS", 0.05)
    with (
        game_mod.connect(gateway.url, token=token(gateway), all_actions=True) as game,
        game_mod.connect(gateway.url, token=token(gateway)) as other,
        game_mod.connect(gateway.url, token=token(gateway, "spectator")) as spectator,
    ):
        state = game.start_run("silent", seed="A")
        events = spectator.events()
        assert next(events).state_id == state.state_id
        assert (other.decision().screen, holders()) == ("main_menu", ["player", "player"])
        with (
            game_mod.connect(gateway.url, token=token(gateway)) as third,
            pytest.raises(game_mod.RefusedError, match=r"^no_free_instance"),
        ):
            third.state()
        assert "abandon_run" in [one.id for one in state.actions]
        for number in range(8):
            state = game.act(state, state.actions[0], operation_id=f"op-{number}")
        assert next(x for x in events if isinstance(x, game_mod.Outcome)).operation_id == "op-0"
        events.close()
        assert (game.wait("op-7"), game.cancel("op-7")) == (state, False)
        assert (game.health().lease_bound, game.screenshot()[1:4]) == (True, b"PNG")
        assert game.map().nodes
        game.advise(state, state.actions[0], "Go on.")
        game.stop_advising()
        with pytest.raises(game_mod.RefusedError, match=r"^read_only_token"):
            spectator.advise(state, text="Stop.")
        assert game.lookup("jab").total
        with pytest.raises(game_mod.RefusedError, match=r"^read_only_token"):
            spectator.abandon_run()
        eventually(lambda: game._courier._keeper.lease.epoch > 3)
        assert game.abandon_run().screen == "main_menu"


def test_a_lease_that_has_ended_is_taken_anew_for_the_same_game(gateway, holders):
    async def play():
        options = {"token": token(gateway), "instance": "sim-2", "session": "mine"}
        async with game_mod.connect_async(gateway.url, **options) as game:
            async with anyio.create_task_group() as tasks:
                for _ in range(6):
                    tasks.start_soon(game.health)
            assert gateway.log().count("sim-2 is leased") == leases + 1
            before = await game.decision()
            caller = Caller(gateway, "player")
            caller.allocate("mine")
            caller.call("POST", "release")
            assert ((await game.state()).state_id, holders()) == (before.state_id, [None, "player"])

    leases = gateway.log().count("sim-2 is leased")
    anyio.run(play)


def test_the_commands_play_and_leave_no_lease_behind(gateway, holders):
    def run(*arguments, where=("--instance", "sim-2")):
        settings = {"GAME_MOD_URL": gateway.url, "GAME_MOD_TOKEN": token(gateway)}
        command = [GAME_MOD, *arguments, *where]
        return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)

    assert run("act", "abandon_run", where=()).stderr.startswith("several_games")
    assert run("act", "start_run/nobody").stderr.startswith("unknown_character")
    assert "- travel/" in run("act", "start_run/ironclad", "--seed", "A").stdout
    assert "- travel/" in run("state").stdout
    running = run("act", "save_quit", "--timeout", "0")
    id = running.stderr.split("operation ")[1].strip().rstrip(".")
    # Releasing the lease cancels the action, unless it has started by then.
    assert run("wait", id).returncode in (0, 3)
    assert run("act", "abandon_run").returncode == 0


def test_waiting_and_listening_outlast_the_restart_of_a_gateways_game(gateway):
    with game_mod.connect(gateway.url, token=token(gateway, "spectator"), instance="sim-1") as game:
        events = game.events()
        before = next(events)
        (record,) = running_games(gateway.home / "gateway/games/sim-1/home")
        os.kill(record.pid, signal.SIGKILL)
        assert next(one for one in events if isinstance(one, game_mod.Gap)).missed is None
        assert game.decision().generation > before.generation
