"""The Python client, against the .NET process."""

import random
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import replace

import anyio
import pytest

import game_mod
from game_mod.tools.learning.bots import greedy as bot
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.relay import relay
from tests.support.simulated import BRISK


def play_a_run(game):
    state = game.start_run("ironclad")
    history = [(state.observation, state.actions)]
    while state.screen != "ending":
        state = game.act(state, bot.choose(state))
        history.append((state.observation, state.actions))
    return history


def enter_fight(game):
    state = game.start_run("ironclad")
    return game.act(state, state.actions[0])


@pytest.mark.sweep
def test_a_run_through_a_relay_that_loses_things_equals_a_clean_one(tmp_path):
    with borrow(tmp_path / "clean") as clean, game_mod.connect(clean.url, token=TOKEN) as game:
        expected = play_a_run(game)
    dice, fates = random.Random(4), ["pass"] * 7 + ["lose request", "lose reply", "cut reply"]
    with (
        borrow(tmp_path / "lossy") as lossy,
        relay(lossy.gateway.port, lambda _: dice.choice(fates)) as (url, counts),
        game_mod.connect(url, token=TOKEN) as game,
    ):
        assert play_a_run(game) == expected
    assert lossy.inputs() == clean.inputs()
    assert min(counts[fate] for fate in fates) >= 10


def test_when_no_reply_ever_comes_the_error_says_maybe_and_names_the_operation(game):
    with game_mod.connect(game.url, token=TOKEN) as client:
        state, inputs = enter_fight(client), game.inputs()
        with (
            relay(game.gateway.port, lambda _: "lose reply") as (url, _),
            game_mod.connect(url, token=TOKEN) as deaf,
            pytest.raises(game_mod.UnknownOutcomeError, match=r"^reply_lost") as lost,
        ):
            deaf.act(state, "end_turn")
        assert client.wait(lost.value.operation_id).observation.fight.turn == 2
        assert len(game.inputs()) == len(inputs) + 1

        # The receipt of another request is not taken for that of a lost one with the same id.
        fates = iter(["lose request", "pass", "pass"])
        with (
            relay(game.gateway.port, lambda _: next(fates)) as (url, _),
            game_mod.connect(url, token=TOKEN) as careless,
            pytest.raises(game_mod.RefusedError, match=r"^operation_conflict"),
        ):
            careless.act(client.state(), "end_turn", operation_id=lost.value.operation_id)

        game.quit()
        with pytest.raises(game_mod.UnreachableError):
            client.state()
        with pytest.raises(game_mod.UnreachableError):
            client.act(state, "end_turn")


def test_proxies_are_ignored_and_calls_share_one_connection(game, monkeypatch):
    with (
        socket.create_server(("127.0.0.1", 0)) as proxy,
        relay(game.gateway.port, lambda _: "pass") as (url, counts),
    ):
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        with game_mod.connect(url, token=TOKEN) as client:
            for _ in range(100):
                client.state()
        assert counts == {"connections": 1, "pass": 100}
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_each_way_to_fail_has_its_error(tmp_path):
    hanging = replace(BRISK, faults="hang@4")
    with (
        borrow(tmp_path, hanging, GAME_MOD_ACTION_TIMEOUT_MS="3000") as process,
        game_mod.connect(process.url, token=TOKEN) as game,
    ):
        old = enter_fight(game)
        state = game.act(old, "end_turn")
        for stale in (old, "boot-earlier:1"):
            with pytest.raises(game_mod.StaleError) as raised:
                game.act(stale, "end_turn")
            assert (raised.value.state, raised.value.touched) == (state, "no")
        with pytest.raises(game_mod.RefusedError, match=r"^action_not_current"):
            game.act(state, "fly")
        with pytest.raises(game_mod.StillRunningError) as running:
            game.act(state, "end_turn", timeout=0.5)
        assert not game.cancel(running.value.operation_id)
        with pytest.raises(game_mod.UnknownOutcomeError, match=r"^settlement_deadline_exceeded"):
            game.wait(running.value.operation_id)


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_the_async_client_does_the_same(sts2_game, backend):
    async def main():
        async with game_mod.connect_async(sts2_game.url, token=sts2_game.token) as game:
            async with aclosing(game.events()) as events:
                assert await anext(events) == await game.decision()
                state = await game.start_run("regent")
                async for event in events:
                    if isinstance(event, game_mod.Outcome):
                        break
            assert await game.wait(event.operation_id) == state
            fight = await game.act(state, state.actions[0])
            assert await game.state(after=state) == fight == sts2_game.state()
            assert fight.observation.run.seed == "TEST"
            assert await game.map() == sts2_game.map()
            assert await game.lookup("jab") == sts2_game.lookup("jab")
            assert (await game.screenshot())[:4] == b"\x89PNG"
            assert (await game.health()).status == "ready"
            assert not await game.cancel(event.operation_id)
            assert (await game.abandon_run()).screen == "main_menu"

    anyio.run(main, backend=backend)


def test_the_client_loads_no_clr_and_the_game_loads_no_client():
    def loaded(code):
        command = [sys.executable, "-c", f"import sys, game_mod; {code}; print(*sys.modules)"]
        return set(subprocess.check_output(command, text=True).split())

    assert not loaded("game_mod.connect") & {"clr", "pythonnet", "cffi", "game_mod.ingame.embed"}
    assert not loaded("import game_mod.ingame.embed.mod") & {"httpx2", "rich", "game_mod.client"}
    assert all(getattr(game_mod, name) for name in game_mod.__all__)


def test_what_a_reply_leaves_out_as_unchanged_is_put_back(game, direct):
    state = direct.enter_fight()
    body = {"state_id": state["state_id"], "action": state["actions"][0]["id"], "operation_id": "a"}
    brief = direct.call("POST", "act", body, {"X-Game-Mod-Known": state["state_id"]}).json()
    assert {"run.deck", "fight.draw"} <= {*brief["unchanged"]}
    assert brief["state"]["observation"]["run"]["deck"] is None
    whole = direct.call("POST", "act", body, {"X-Game-Mod-Known": "another"}).json()
    assert (whole["unchanged"], whole["state"]) == ([], direct.decision())
    with game_mod.connect(game.url, token=TOKEN) as client:
        state = client.decision()
        for _ in range(12):
            state = client.act(state, state.actions[0])
            assert state == client.state()


def test_titles_are_found_only_by_their_kind_even_beside_another_lookup(sts2_game):
    asked = (None, "event", "option", None, "event")
    with ThreadPoolExecutor(len(asked)) as pool:
        pages = list(pool.map(lambda kind: sts2_game.lookup("library", kind=kind), asked))
    found = [[(one.kind, one.id, one.name) for one in page.entries] for page in pages]
    library = [("event", "DUSTY_LIBRARY", "Dusty Library")]
    assert found == [[], library, [], [], library]
