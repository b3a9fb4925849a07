"""What the gateway derives from the table of routes."""

import json

import pytest

from game_mod.protocol import routes
from game_mod.tools.gateway.forwarding import _unknown, body_of


@pytest.mark.parametrize(
    ("route", "body", "action"),
    [
        (routes.ACT, {"state_id": "s", "action": "end_turn"}, "end_turn"),
        (routes.PLAN, {"state_id": "s", "actions": ["skip", "proceed"]}, "skip"),
        (routes.START_RUN, {"character": "silent"}, "start_run/SILENT"),
        (routes.ABANDON_RUN, {}, "abandon_run"),
        (routes.HOST, {}, "host"),
        (routes.REJOIN, {}, "join"),
        (routes.LEAVE, {}, "leave"),
    ],
)
def test_a_command_whose_reply_is_lost_is_named_as_the_mod_would_name_it(route, body, action):
    command = body_of(route)(operation_id="op", **body).model_dump()
    assert json.loads(_unknown(route, command, as_text=False).body)["action"] == action
