"""The guarantees hold over HTTP on every profile, whatever happens in whatever order."""

import pytest

from tests.stress import size
from tests.stress.machine import Machine
from tests.stress.tour import Tour
from tests.support.party import player
from tests.support.simulated import Game, shadow_package

# Each walk has a journal of its own, and stays within that journal's retention.
WALKS, STEPS, KILLS = size(1, 40), size(500, 2500), size(3, 25)

# Each of these puts back a fault that the mod once had.
FAULTS = {
    "a request without a state is matched against the latest boot only": (
        "gave input twice|after its outcome was told|another story|first told|a refusal gave input",
        """
from game_mod.ingame.journal.store import Journal
Journal.find_retried = lambda self, key, submission: None
""",
    ),
    "a request without a state waits before it is an operation": (
        "cannot be found",
        """
from game_mod.ingame.service.service import ServiceCall
act = ServiceCall.act
async def wait_first(self, lease, operation_id, what):
    if what.waits_for_decision:
        self._core.snapshots.withhold()
        await self.read_when(lambda now: bool(now.actions))
    return await act(self, lease, operation_id, what)
ServiceCall.act = wait_first
""",
    ),
    "an error in a potion's action is not looked for": (
        "though the game threw",
        """
from game_mod.ingame.sts2.screens import potions
potions.NEXT_ACTION = potions.NEXT_ACTION / potions.sts2.GameAction.Exception
""",
    ),
}


@pytest.mark.sized
@pytest.mark.parametrize("seed", range(WALKS))
def test_a_walk_meets_every_route_and_breaks_no_guarantee(tmp_path, tmp_path_factory, seed):
    game = Game(tmp_path)
    with game.installed(), player(tmp_path_factory.mktemp("partner")) as partner:
        (walk := Tour(game, seed, partner)).run(STEPS, KILLS)
    print(f"\nWalk {seed}: {dict(walk.seen)}")
    assert walk.unmet() == []
    assert not list(tmp_path.glob("*damaged*"))


@pytest.mark.sized
@pytest.mark.parametrize("fault", size(list(FAULTS)[1:2], list(FAULTS)))
def test_a_walk_finds_a_fault_that_is_put_back(tmp_path, fault):
    (complaint, code), game = FAULTS[fault], Game(tmp_path)
    with game.installed(), pytest.raises(AssertionError, match=complaint):  # noqa: PT012
        shadow_package(game, code)
        Machine(game, 0).run(2500, size(3, 25))
