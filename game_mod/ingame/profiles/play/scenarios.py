"""The route that starts a scenario."""

import secrets

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.play import acting
from game_mod.ingame.service import Action
from game_mod.protocol.http import Reply
from game_mod.protocol.messages import ViewQuery
from game_mod.protocol.model import Kind, RunSetup
from game_mod.protocol.scenarios import Scenario, StartScenario


async def start(default: RunSetup, call: Call, query: ViewQuery, body: StartScenario) -> Reply:
    given = body.model_dump(include=set(Scenario.model_fields))
    # The receipt keeps the seed and the ascension, so that a recording can set the same run up.
    seed = default.seed or secrets.token_hex(5).upper()
    scenario = Scenario.model_validate({"seed": seed, "ascension": default.ascension} | given)
    action = Action(Kind.START_SCENARIO, options={"scenario": scenario})
    submission = acting.on_state(body.state_id, action, Kind.START_SCENARIO, given)
    return await acting.submit(call, query, body, submission)
