"""What the AI-Ascension gateway, MCP server and harness demand of a reply.

These checks are written from the contract alone, and share no code with the mod.
"""

import json
import re

from tests.support.schemas import DIGESTS, V1, V2, V3, V3_ADDITIONS, V3_DIALECTS, check_schema

ECHOED = ("correlation_id", "instance_id", "session_id", "lease_id", "lease_epoch")

_FORBIDDEN_IN_KEYS = re.compile(
    "rng|random_state|future|unrevealed|secret|credential|password|access_token|raw_memory"
    "|host_object|executable|pck|dll|save_file|process_command|reflection|screen_coordinate"
    "|input_event|private_prompt",
    re.IGNORECASE,
)
_PILES = ("hand", "deck", "discard", "exhaust")
_V3_HTTP = {
    "accepted": {200},
    "settled": {200},
    "rejected": {409},
    "cancelled": {409, 504},
    "unknown": {503},
}


def parse(body):
    """Parse JSON as strictly as AI-Ascension does: no key repeats, and numbers are integers."""

    def unique(pairs):
        assert len(dict(pairs)) == len(pairs), f"a key is repeated in {pairs}"
        return dict(pairs)

    def refuse(number):
        raise AssertionError(f"{number} is not an integer")

    return json.loads(
        body.decode(), object_pairs_hook=unique, parse_float=refuse, parse_constant=refuse
    )


def _walk(value, key=""):
    yield key, value
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _walk(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _walk(inner, key)


def check_envelope(profile, request, reply, kind):
    check_message(profile, reply)
    expected = {name: request[name] for name in ECHOED} | {"kind": kind}
    assert {name: reply[name] for name in expected} == expected


def check_message(profile, reply):
    check_schema(profile, reply)
    for key, value in _walk(reply):
        assert not _FORBIDDEN_IN_KEYS.search(key)
        if isinstance(value, str):
            assert len(value.encode()) <= 512
            assert not re.search(r"[\x00-\x1f\x7f-\x9f]", value)


def check_v1(request, status, reply):
    check_envelope(V1, request, reply, request["kind"].replace("request", "response"))
    if reply["status"] == "accepted":
        assert status == 200
        assert reply["effect_witness"]["generation"] == reply["generation"]
        assert reply["generation"] == request["generation"] + 1


def check_v2(request, status, reply):
    kind = "state_response" if request["kind"] == "state_request" else "action_response"
    check_envelope(V2, request, reply, kind)
    assert reply["operation_id"] == request["operation_id"]
    assert status == {"rejected": 409, "unknown": 503}.get(reply["status"], 200)
    if reply["observation"]:
        assert reply["observation"]["generation"] == reply["generation"]
    if reply["status"] == "settled":
        assert reply["effect_witness"]["generation"] == reply["generation"] > request["generation"]


def _additions_in(reply):
    """Return what a reply has that the oldest dialect's closed schema would refuse."""
    found = {one["action"]["kind"] for one in reply["legal_actions"] or ()} & V3_ADDITIONS
    if observation := reply["observation"]:
        player, state = observation["player"], observation["state"]
        cards = [card for pile in _PILES for card in player[pile]]
        has_more = player.keys() - {"hp", "max_hp", "energy", "gold", *_PILES}
        if has_more or any("description" in card for card in cards):
            found.add("holdings")
        if any(isinstance(one, dict) for one in state.get("options", state.get("choices", ()))):
            found.add("described offers")
    return found


def check_v3(request, status, reply):
    kind = request["kind"].replace("request", "response")
    if kind == "legal_actions_response" and status != 200:
        code = {409: "stale_generation", 503: "host_observation_unavailable"}[status]
        refusal = {"correlation_id": request["correlation_id"], "recovery": "reobserve"}
        assert reply == refusal | {"error_code": code}
        return
    check_envelope(V3, request, reply, "state_response" if status == 400 else kind)
    digest = request["schema_digest"] if request["schema_digest"] in V3_DIALECTS else DIGESTS[V3]
    assert reply["schema_digest"] == digest
    assert _additions_in(reply) <= V3_DIALECTS[digest]
    if status == 400:
        return
    here = (reply["generation"], reply["state_id"])
    if observation := reply["observation"]:
        assert (observation["generation"], observation["state_id"]) == here
        for creature in (observation["player"], *observation["state"].get("enemies", ())):
            assert creature["hp"] <= creature["max_hp"]
    ids = [legal["action_id"] for legal in reply["legal_actions"] or ()]
    assert len(set(ids)) == len(ids)
    if transition := reply["transition"]:
        assert (transition["to_generation"], transition["state_id"]) == here
        assert transition["from_generation"] < transition["to_generation"]
        if kind == "dispatch_action_response":
            assert transition["from_generation"] == request["generation"]
    if reply["status"]:
        assert status in _V3_HTTP[reply["status"]]
    if reply["status"] == "unknown":
        assert reply["generation"] == request["generation"]
    if kind == "legal_actions_response":
        assert here == (request["generation"], request["state_id"])
    elif kind == "recover_response":
        target = request["recovery"]["operation_id"]
        assert reply["operation_id"] == (target or request["correlation_id"])
    else:
        assert reply["operation_id"] == request["operation_id"]
