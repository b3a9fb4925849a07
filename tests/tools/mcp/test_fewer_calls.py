"""A whole run on the text alone, with plans and forced moves, beside one call for each decision."""

import json

import pytest

from tests.stress import size
from tests.support.shared import ROOT
from tests.support.text_bot import TextBot
from tests.tools.mcp.test_mcp import anyio_backend, over_stdio  # noqa: F401 - a fixture

pytestmark = [pytest.mark.anyio, pytest.mark.sweep]
CAMPAIGN = size("short", "full")
SERVER = ("mcp", "--sim", "--campaign", CAMPAIGN)
START = {"character": "ironclad", "seed": "DEMO"}


class Counted:
    """Counts the calls, and the bytes of their arguments and of the text that comes back."""

    def __init__(self, client):
        self._client, self.calls, self.bytes = client, 0, 0

    async def call(self, tool, **arguments):
        result = await self._client.call_tool(tool, arguments)
        text = result.content[0].text
        assert not result.is_error, (arguments, text)
        self.calls += 1
        self.bytes += len(json.dumps(arguments)) + len(text.encode())
        return text, result.structured_content


@pytest.mark.sized
async def test_plans_take_at_most_half_the_calls_and_half_the_bytes(tmp_path):
    bot, taken = TextBot(), []
    async with over_stdio(tmp_path, *SERVER) as client:
        planned = Counted(client)
        text, _ = await planned.call("start_run", **START)
        bot.read(text)
        while bot.screen != "ending":
            asked = bot.plan()
            text, data = await planned.call(
                "act", state_id=bot.state_id, actions=asked, forced=True
            )
            taken += [step["action"] for step in data["steps"] if step["status"] == "settled"]
            bot.note_steps(text, asked)
            bot.read(text)
            assert planned.calls < 1000
        ending, _ = await planned.call("state")
    single = {}
    for view in size(["full"], ["text", "full"]):
        async with over_stdio(tmp_path, *SERVER) as client:
            single[view] = counted = Counted(client)
            _, data = await counted.call("start_run", **START)
            for action in taken:
                _, data = await counted.call(
                    "act", state_id=data["state_id"], action=action, view=view
                )
            assert (await counted.call("state"))[0].partition("\n")[2] == ending.partition("\n")[2]
    assert planned.calls <= single["full"].calls / 2
    assert planned.bytes <= single["full"].bytes / 2
    if CAMPAIGN == "full":
        assert "\nVictory\n" in ending
        rows = [f"| {one.calls} | {one.bytes / 1000:.0f} |" for one in (planned, *single.values())]
        assert all(row in (ROOT / "docs/results.md").read_text() for row in rows), rows
