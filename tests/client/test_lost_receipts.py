"""A command is repeated to a game that has lost the receipt of its first try."""

from pathlib import Path

import anyio
import pytest

import game_mod
from game_mod.client.scripts import HttpRequest
from game_mod.protocol.messages import PREFIX
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.relay import relay

CALLS = {
    "start_run": ["ironclad"],
    "restore": [Path(__file__).parents[1] / "checkpoint-1.json"],
    "abandon_run": [],
    "leave": [],
    "rejoin": [],
    "join": [],
    "host": [],
}


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """The second stands for the first, started again without its journal."""
    with borrow(tmp_path_factory.mktemp("a")) as one, borrow(tmp_path_factory.mktemp("b")) as other:
        yield one, other


def call_blocking(url, name):
    with game_mod.connect(url, token=TOKEN) as game:
        getattr(game, name)(*CALLS[name])


def call_async(url, name):
    async def call():
        async with game_mod.connect_async(url, token=TOKEN) as game:
            await getattr(game, name)(*CALLS[name])

    anyio.run(call)


@pytest.mark.parametrize("call", [call_blocking, call_async])
@pytest.mark.parametrize("name", CALLS)
def test_the_repeat_does_not_act_and_is_not_called_refused(games, monkeypatch, name, call):
    first, restarted = games
    inputs, options = restarted.inputs(), HttpRequest.options

    def fate(request):
        return "lose request" if request.startswith(b"POST") else "pass"

    with relay(first.gateway.port, fate) as (url, counts):

        def to_the_running_game(request):
            moved = {"url": restarted.url + PREFIX + request.path} if counts["lose request"] else {}
            return options(request) | moved

        monkeypatch.setattr(HttpRequest, "options", to_the_running_game)
        with pytest.raises(game_mod.UnknownOutcomeError, match=r"^receipt_forgotten"):
            call(url, name)
    assert restarted.inputs() == inputs
