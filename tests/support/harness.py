"""Plays an episode in the order in which AI-Ascension's harness does, and fails where it would.

It is our reading of that program's source, without its MCP server and gateway in between.
"""

import uuid
from collections import Counter

from tests.support import contract_harness
from tests.support.contract_harness import ENDINGS
from tests.support.schemas import POTION
from tests.support.waiting import eventually

# These are the harness's defaults.
_MOST_STEPS = 1024
_POLLS, _WAIT_MILLIS = 8, 1000


class Episode:
    """`choose` takes the place of the model. It is given the catalog, and returns an action."""

    def __init__(self, gateway, choose, *, expert=False):
        self._gateway, self._choose, self._is_expert = gateway, choose, expert
        self._generation = 0
        self.screens = []
        """The screen of each decision."""
        self.taken = Counter()

    def start_seeded(self, seed):
        request = self._gateway.seeded_request(self._observe()[0]["generation"], seed)
        reply = self._gateway.seeded_start(request)
        assert reply["status"] in ("accepted", "settled")
        eventually(lambda: self._gateway.seeded_reconcile(request)["status"] == "settled")

    def play(self):
        """Return the state at which the episode is complete."""
        for _ in range(_MOST_STEPS):
            state, catalog = self._observe()
            if state.screen in ENDINGS:
                return state
            if not catalog["legal_actions"]:
                self._idle(state)
            elif (after := self._decide(state, catalog)) and after.screen in ENDINGS:
                return after
        raise AssertionError("the episode ran out of steps")

    def _observe(self):
        """Return the state, and the reply that has the actions to choose from."""
        while True:
            state = self._gateway.v3("state", generation=self._generation)
            expert = self._gateway.expert_state() if self._is_expert else state
            if expert["generation"] == state["generation"]:
                return self._accept(state, expert), expert

    def _accept(self, state, expert):
        contract_harness.check_observation(state)
        if self._is_expert:
            contract_harness.check_expert_beside(state, expert)
        assert state["generation"] >= self._generation
        self._generation = state["generation"]
        return state

    def _idle(self, state):
        eventually(lambda: self._observe()[0]["generation"] > state["generation"])

    def _decide(self, state, catalog):
        named = {"state_id": state["state_id"], "generation": state["generation"]}
        assert self._gateway.v3("legal_actions", **named)["legal_actions"] == state["legal_actions"]
        if state.screen == "map":
            contract_harness.check_map_beside(catalog, self._gateway.map())
        self.screens.append(state.screen)
        action, operation_id = self._choose(catalog), str(uuid.uuid4())
        self.taken[action["action"]["kind"]] += 1
        if self._is_expert and action["action"]["kind"] == "use_potion":
            return self._use_potion(state, action, operation_id)
        # Where both catalogs have the id, runtime-v3's payload is the one that is sent.
        ordinary = {one["action_id"]: one for one in state["legal_actions"]}
        return self._dispatch(state, ordinary.get(action["action_id"], action), operation_id)

    def _use_potion(self, state, action, operation_id):
        reply = self._gateway.expert_act(POTION, state, action, operation_id)
        assert reply["status"] in ("accepted", "settled")
        lookup = (POTION, state, action, operation_id)
        eventually(lambda: self._gateway.expert_reconcile(*lookup)["status"] == "settled")

    def _dispatch(self, state, action, operation_id):
        """The harness waits even for an action that has settled, and checks that reply anew."""
        if self._gateway.dispatch(state, action, operation_id)["status"] == "unknown":
            assert self._gateway.reconcile(operation_id)["status"] in ("unknown", "settled")
        for _ in range(_POLLS):
            after = self._gateway.wait(operation_id, _WAIT_MILLIS)
            if after["wait_outcome"] != "timeout":
                break
        assert after["wait_outcome"] == "successor"
        assert after["transition"]["from_generation"] == state["generation"]
        return self._accept(after, self._gateway.expert_state() if self._is_expert else after)
