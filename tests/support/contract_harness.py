"""What AI-Ascension's harness demands of a decision. It ends an episode where one of these fails.

The checks are written from its source, and share no code with the mod.
"""

import json

from tests.support.schemas import V3_DIALECTS

ENDINGS = ("victory", "defeat")
# The catalog parser's kinds. A dialect's further ones are in `V3_DIALECTS`.
_KINDS = {
    *("start_run", "select_map_node", "play_card", "end_turn", "choose_reward", "skip_reward"),
    *("proceed", "confirm_selection", "cancel_selection", "shop_purchase", "shop_remove"),
    *("rest", "smith", "event_choice", "select_card", "confirm_victory", "save_quit"),
}
_MOST = {"enemies": 64, "items": 128}
_MOST_BYTES = 128 * 1024


def kinds_by_id(reply):
    return {one["action_id"]: one["action"]["kind"] for one in reply["legal_actions"]}


def check_observation(state):
    shown = state["observation"]["state"]
    assert shown["state"] != "recovery", shown
    allowed = _KINDS | (V3_DIALECTS[state["schema_digest"]] & {"continue_run", "use_potion"})
    assert set(kinds_by_id(state).values()) <= allowed
    assert all(len(shown.get(name, ())) <= most for name, most in _MOST.items())
    whole = state["observation"] | {"legal_actions": state["legal_actions"]}
    assert len(json.dumps(whole, separators=(",", ":"), ensure_ascii=False).encode()) <= _MOST_BYTES


def check_expert_beside(state, expert):
    """The expert profile merges the two catalogs, and has a route only for a potion."""
    assert (expert["state_id"], expert["state"]["state"]) == (state["state_id"], state.screen)
    ordinary, merged = kinds_by_id(state), kinds_by_id(expert)
    # The expert schema has no `continue_run`, so no reply could satisfy this rule for it.
    assert {id: x for id, x in ordinary.items() if x != "continue_run"}.items() <= merged.items()
    assert {merged[id] for id in merged.keys() - ordinary.keys()} <= {"use_potion"}


def check_map_beside(catalog, shown):
    """With the map as context, the bindings must be exactly the actions."""
    assert shown["state_id"] == catalog["state_id"]
    assert (shown["availability"], shown["completeness"]) == ("available", "complete")
    assert shown["game_build"].isascii()
    assert shown["position"]["kind"] == "current" or not shown["history"]
    bound = {one["host_action_id"]: "select_map_node" for one in shown["bindings"]}
    assert kinds_by_id(catalog) == bound
