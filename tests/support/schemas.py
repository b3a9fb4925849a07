"""AI-Ascension's profiles: the name, the digest and the published schema of each."""

import json
from functools import cache

import jsonschema_rs

from tests.support.shared import find_shared, shared

V1, V2, V3 = "runtime-v1", "runtime-v2", "runtime-v3-gameplay"
SEEDED, MAP = "seeded-run-v1", "runtime-map-v1"
EXPERT, POTION, REST = (f"runtime-v4-expert{end}" for end in ("", "-action", "-rest-action"))
NATIVE, RECEIPT, SYNC = "coop-native-v1", "coop-receipt-query-v1", "coop-synchronization-v1"
QUERY, MANIFEST, BINDING, BOOTSTRAP = (
    f"game-information-{name}-v1"
    for name in ("query", "content-manifest", "lookup-binding", "live-observation-bootstrap")
)

DIGESTS = {
    V1: "a76086d7a68668fd4cff53999369d2b450b0d6623827393882f458f2aa1f93eb",
    V2: "f7963b19c8ed5bbdc02c08e83c7a2e16c4771ed5eb798b29a8208d7a917a86c2",
    V3: "0ae1d4d1525162da3059c028dcdb70df1d4d2dcf9620c5edd9b543e5f04aacc2",
    SEEDED: "5c659f344be78f84e8d783986925d462714f933cac95d18943358992f7d3e2b8",
    MAP: "ceab0d2dfc471d1ec36d12edaf4654b8c7fdced06548bf47265e11c63f98115b",
    EXPERT: "0ee034d5da83f34e9fa0ba23038738d56ef8cfccb1c6e752af3ab63d212c8e42",
    POTION: "393318bda8c3522c0ecbacc78b95471a9f4dc3f825169d2048f4c74a7b7f2929",
    REST: "bb3555fae28eb1f79d08a15e9884696a579e4c20836f5016509f17e0f4c36fbd",
    NATIVE: "2f3bc99e53080fa11b39592b64fb0ab964a16f568719a2622d0b2caf766ab629",
    RECEIPT: "3e3eaedb93926b26025abb09d8028491e2632896753688c1182c698fed7d3f7c",
    SYNC: "d410858cabbd38612345120c2196423130c7b21d788fd2b0d775cd82887087ec",
    QUERY: "376845b0c86b4afcd2c79ffba753eb7e7e416f5410da26b4dae970cfee2221d9",
    MANIFEST: "416a39769445e6e462c5d5b5504f29010c255e2116a73094e55c7268e47f2ba6",
    BINDING: "f10f9af01d6be1de104069ba842e7971971e88f27553e782e81174ee7aa1cd58",
    BOOTSTRAP: "6041a282ffda8757af4e3eb6ab551e082f136fe53138ab8ac17db9fab52765c2",
}
MCP_DIALECT = "8e99cea36b7ede97532348fd8efe302ca79260895265a7bf14ddf7e006d8ff63"
V3_ADDITIONS = {"continue_run", "described offers", "holdings", "use_potion", "discard_potion"}
V3_DIALECTS = {
    MCP_DIALECT: set(),
    "daa216902d3211b9537924105b27e7718dd93dec82969a3c550131a27147c06b": {"continue_run"},
    "843e2e546116c8011f378d271406ac2fb4ec0e4c2dedd32dee46cc1500315ad5": {
        "continue_run",
        "described offers",
    },
    DIGESTS[V3]: V3_ADDITIONS,
}
"""What each revision of runtime-v3 has of the newest's additions. Only its schema is here."""
DERIVED = (NATIVE, QUERY)
"""The shared folder has only a derived schema for these, which their digest does not cover."""


def schema_file(profile):
    return f"contract/{profile}/{'derived-' if profile in DERIVED else ''}schema.json"


@cache
def _validator(profile):
    schema = find_shared(schema_file(profile))
    return schema and jsonschema_rs.Draft202012Validator(json.loads(schema.read_bytes()))


def head(profile):
    version = f"{profile}-v1" if profile == REST else profile
    return {
        "protocol_version": version,
        "schema_digest": DIGESTS[profile],
        "provenance": {
            "artifact": f"sts2-protocol/{profile}",
            "source": f"schemas/{version}.schema.json",
            "generator": "hand-authored",
        },
    }


def fits_schema(profile, message):
    shared(schema_file(profile))
    return _validator(profile).is_valid(message)


def check_schema(profile, message):
    """Where the published schemas are absent, only the message's head is checked."""
    if validator := _validator(profile):
        validator.validate(dict(message))
    expected = head(profile)
    if profile == V3 and message["schema_digest"] in V3_DIALECTS:
        del expected["schema_digest"]
    assert expected.items() <= message.items()
