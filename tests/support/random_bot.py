"""Plays at random over every profile and dialect, and checks each decision and each action."""

import itertools
import random
from collections import Counter
from dataclasses import replace

from game_mod.protocol.model import ON_REQUEST
from tests.support import contract_harness
from tests.support.schemas import POTION, REST, V3_DIALECTS

# The bot can choose any listed action. The low weights make some rare, so that runs make progress.
_WEIGHTS = {
    "abandon_run": 0.0003,
    "discard_potion": 0.02,
    "end_turn": 0.05,
    "save_quit": 0.05,
    "use_potion": 0.2,
    "switch_profile": 0.3,
    "new_profile": 0.1,
    "proceed": 0.3,
    "cancel": 2,
}
_V3_ALONE = {*ON_REQUEST, "discard_potion", "continue_run"}


def kind_of(action):
    return action["action_id"].split("/")[0]


def _ids(things, key="card_id"):
    return {thing[key] for thing in things}


def _entry(id):
    return id.split(":")[1]


def expected_inputs(action, before):
    """Return the first lines that the game's input log must gain from this action."""
    kind, subject, target = (*action["action_id"].split("/"), "", "")[:3]
    number = f" {target.rpartition(':')[2]}" if target else ""
    parts = subject.split(":")
    match kind, parts[0]:
        case ("play_card" | "use_potion" | "discard_potion" | "buy", _):
            return [f"{kind} {_entry(subject)}{number}"]
        case "travel", _:
            return [f"travel {parts[1]} {parts[2]}"]
        case "end_turn", _:
            return [f"end_turn {before['state']['turn_index']}"]
        case "pick_card", _:
            return [f"press {_entry(subject)}"]
        case "pick_bundle", _:
            return [f"click {_entry(subject)}", "click Confirm"]
        case ("claim_reward" | "pick_relic", _) | ("choose", "option"):
            return [f"click {_entry(subject)}"]
        case "choose", "cell":
            return [
                f"click {parts[3].title()}DivinationButton",
                f"release cell {parts[1]} {parts[2]}",
            ]
        case "rest", _:
            return [f"click {subject.upper()}"]
        case "switch_profile", _:
            return [f"switch_profile {parts[1]}"]
    return []


def _check_effect(action, before, after):
    """Check the action's effect on the next state by ids, which tell two equal things apart."""
    was, now = before["player"], after["player"]
    kind, subject = (*action["action_id"].split("/"), None)[:2]
    if kind in ("use_potion", "discard_potion"):
        assert _ids(now["potions"], "potion_id") == _ids(was["potions"], "potion_id") - {subject}
    elif kind == "play_card" and after["state"]["state"] == "combat":
        assert _ids(was["hand"]) - {subject} <= _ids(now["hand"])
        assert subject in _ids(now["discard"] + now["exhaust"])
    elif kind == "pick_card" and before["state"]["state"] == "reward":
        assert list(map(_entry, _ids(now["deck"]) - _ids(was["deck"]))) == [_entry(subject)]
    elif kind in ("skip", "cancel"):
        assert (now["deck"], now["relics"], now["gold"]) == (
            was["deck"],
            was["relics"],
            was["gold"],
        )
    elif kind == "buy" and after["state"]["state"] == "shop":
        (item,) = (one for one in before["state"]["items"] if one["item_id"] == subject)
        assert now["gold"] == was["gold"] - item["price"]
        assert item not in after["state"]["items"]
    elif kind == "start_run":
        assert after["state"]["state"] != "setup"


class RandomBot:
    def __init__(self, game, seed):
        self._game = game
        self._gateway = replace(game.gateway, offer="all")
        self._chance = random.Random(seed)
        self._dialects = itertools.cycle(V3_DIALECTS)
        self._last_two = ("", "")
        self._inputs = game.inputs_file.open()
        self.kinds = Counter()
        self.seen = Counter()
        """Counts the states, the endings, the dialects, and what the other profiles reported."""

    def play(self, runs):
        """Play until this many runs have ended in victory or defeat."""
        state = self._gateway.decision()
        with self._inputs:
            while self.seen["victory"] + self.seen["defeat"] < runs:
                was_over = state.screen in ("victory", "defeat")
                state = self._step(state)
                if not (was_over and state.screen in ("victory", "defeat")):
                    self.seen[state.screen] += 1
        assert "Refused input" not in self._game.read_log()

    def _step(self, state):
        actions = state["legal_actions"]
        assert actions, f"stalled at {state['observation']['state']}"
        ordinary = self._check_for_the_harness(state)
        action = self._chance.choices(actions, [_WEIGHTS.get(kind_of(x), 1) for x in actions])[0]
        self.kinds[kind_of(action)] += 1
        after = self._take(state, action, ordinary)

        received, expected = (
            self._inputs.read().splitlines(),
            expected_inputs(action, state["observation"]),
        )
        assert received
        assert received[: len(expected)] == expected
        _check_effect(action, state["observation"], after["observation"])
        self._last_two = (self._last_two[1], action["action_id"])
        return after

    def _check_for_the_harness(self, state):
        """Check the decision as the harness would meet it. Return its state in each dialect."""
        gateway = self._game.gateway
        expert, shown_map = gateway.expert_state(), state.screen == "map" and gateway.map()
        ordinary = {one: replace(gateway, dialect=one).state() for one in V3_DIALECTS}
        for seen in ordinary.values():
            assert (seen["state_id"], seen.screen) == (state["state_id"], state.screen)
            assert seen["legal_actions"]
            contract_harness.check_observation(seen)
            contract_harness.check_expert_beside(seen, expert)
            if shown_map:
                contract_harness.check_map_beside(seen, shown_map)
                contract_harness.check_map_beside(expert, shown_map)
            opened, then = self._last_two
            if opened.startswith("claim_reward/") and then == "skip" and seen.ours("proceed"):
                assert opened not in contract_harness.kinds_by_id(seen)
                self.seen["skipped reward"] += 1
        return ordinary

    def _take(self, state, action, ordinary):
        """Take the action over one of the profiles and dialects that list it."""
        id = action["action_id"]
        if kind_of(action) not in _V3_ALONE and self._chance.random() < 0.6:
            if kind_of(action) == "start_run":
                return self._start_seeded(state)
            for one in self._gateway.expert_state()["legal_actions"]:
                has_a_route = one["action"]["kind"] in ("use_potion", "rest_option")
                if has_a_route and one["action_id"] in (id, id.replace("rest/", "rest_option/")):
                    return self._act_as_expert(state, one)
        dialect = next(self._dialects)
        for one in ordinary[dialect]["legal_actions"]:
            if one["action_id"] == id:
                replace(self._game.gateway, dialect=dialect).act(state, one)
                self.seen[dialect] += 1
                return self._gateway.state()
        return self._gateway.act(state, action)

    def _start_seeded(self, state):
        seed, ascension = f"SEED{self.kinds['start_run']}", self._chance.choice([0, 0, 3])
        request = self._gateway.seeded_request(state["generation"], seed, ascension=ascension)
        reply = self._gateway.seeded_start(request)
        while reply["status"] == "accepted":
            reply = self._gateway.seeded_reconcile(request)
        assert (reply["status"], reply["canonical_seed"]) == ("settled", seed)
        self.seen["seeded start"] += 1
        return self._gateway.state()

    def _act_as_expert(self, state, action):
        profile = POTION if action["action"]["kind"] == "use_potion" else REST
        while True:
            reply = self._gateway.expert_act(profile, state, action)
            if action["action"]["kind"] == "cancel_selection":
                assert reply.outcome == (200, "cancelled", "sts2.game-mod/selection_cancelled")
                return self._gateway.state()
            assert reply.outcome == (200, "settled", None)
            self.seen[(reply.get("effect_witness") or reply["transition"])["kind"]] += 1
            if "selector" not in reply["transition"]:
                return self._gateway.state()
            state, action = (
                reply,
                self._chance.choice(reply["transition"]["selector"]["legal_actions"]),
            )
