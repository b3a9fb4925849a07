"""Refusals, notes, maps and lookups, as the server gives them from a simulated game."""

from contextlib import asynccontextmanager

import pytest
from mcp import Client

import game_mod
from game_mod import text
from game_mod.protocol.messages import MOST_NOTE
from game_mod.tools.mcp.start import open_server
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.simulated import BRISK
from tests.tools.mcp.test_mcp import START, anyio_backend  # noqa: F401 - a fixture

pytestmark = pytest.mark.anyio


class Agent:
    def __init__(self, client, direct):
        self._client, self.direct, self.data = client, direct, {}

    async def call(self, tool, **arguments):
        result = await self._client.call_tool(tool, arguments)
        if "state_id" in result.structured_content:
            self.data = result.structured_content
        return result.content[0].text

    async def act(self, *actions, **more):
        one = {"action": actions[0]} if len(actions) == 1 else {"actions": actions}
        return await self.call("act", **{"state_id": self.data["state_id"]} | one | more)

    def first(self, start):
        return next(id for id in self.data["actions"] if id.startswith(start))


@pytest.fixture
def playing(tmp_path, monkeypatch):
    @asynccontextmanager
    async def in_the_first_fight(**options):
        with borrow(tmp_path, BRISK) as game, game_mod.connect(game.url, token=TOKEN) as direct:
            monkeypatch.setenv("GAME_MOD_HOME", str(game.home))
            async with (
                open_server(None, None, simulated=False, **options) as server,
                Client(server) as client,
            ):
                agent = Agent(client, direct)
                await agent.call("start_run", **START)
                await agent.act(agent.first("travel"))
                yield agent

    return in_the_first_fight


async def test_a_refusal_and_a_plan_that_stops_say_why(playing):
    async with playing() as agent:
        jab, whole = agent.first("play_card/card:JAB"), agent.data["state_id"]
        unaimed = jab.rpartition("/")[0]
        for rest in ([], ["end_turn"]):
            said = await agent.act(unaimed, *rest)
            assert f"It needs a target. Its actions: {jab}" in said.splitlines()[1]
            assert agent.data["error"]["code"] == "action_not_current"
        for slip in (whole.rpartition(":")[2], f"state {whole}", whole.removeprefix("boot-")):
            said = await agent.act(jab, state_id=slip)
            assert f"That is no state id. Give the whole of one, such as {whole}." in said
            assert agent.data["error"]["code"] == "stale_generation"

        fight = agent.direct.state().observation.fight
        cheap = [one.id for one in fight.hand if one.cost == 1 and "Draw" not in one.text]
        plays = [agent.first(f"play_card/{id}") for id in cheap[: fight.energy + 1]]
        # The cause is that of the state in which the plan stopped, and not of the next turn.
        said = await agent.act(*plays, forced=True)
        assert "costs 1 energy, and you have 0.\nAlso taken, as the only move: end_turn\n" in said
        assert "The game has moved on" in await agent.act("end_turn", state_id=whole)


async def test_a_long_note_is_cut_and_the_action_is_taken(playing):
    async with playing() as agent:
        events = agent.direct.events()
        next(events)
        assert (await agent.act("end_turn", note="é" * 520)).startswith("settled\n")
        outcome = next(one for one in events if isinstance(one, game_mod.Outcome))
        assert outcome.note == "é" * (MOST_NOTE - 1) + "…"
        events.close()


async def test_a_later_map_has_the_health_and_what_lies_ahead_and_the_next_fight_its_texts(playing):
    async with playing() as agent:
        while agent.data["screen"] == "combat":
            aimed = [id for id in agent.data["actions"] if "/enemy:" in id]
            said = await agent.act(*aimed[:1] or ["end_turn"])
        assert "Hand" not in said
        said = await agent.act("proceed")
        now = agent.direct.state()
        assert f"HP {now.observation.run.hp}/" in said
        assert "Options" not in said
        paths = [line.split()[1] for line in said.splitlines() if "1 boss (in " in line]
        assert paths == [one.id for one in now.actions if one.kind == "travel"]

        ahead, whole = await agent.call("map"), await agent.call("map", view="full")
        assert ahead == text.show_paths(agent.direct.map())
        assert ("\n0: " in ahead, "\n0: " in whole) == (False, True)
        monster = next(id for id in paths if id.endswith("monster"))
        assert "Jab [1]: Deal 6 damage." in await agent.act(monster)


async def test_with_the_full_view_each_result_is_the_public_text(playing):
    async with playing(full_view=True) as agent:
        said = await agent.act(agent.first("play_card/card:JAB"))
        assert said.endswith(text.show_decision(agent.direct.state()).partition("\n")[2])
        assert "\nRun: " in f"\n{agent.data['situation']}"
        found = await agent.call("lookup", words="jab")
        assert found == text.show_lookup(agent.direct.lookup("jab"))
        assert found.startswith("- card JAB Jab [1] (attack, ")
        assert "\nTools, with play scope: state, act, " in await agent.call("capabilities")
