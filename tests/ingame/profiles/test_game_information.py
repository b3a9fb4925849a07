"""Game information in the simulated game. `Information` holds each reply to the contract."""

import json

import pytest

import game_mod
from game_mod.tools.cli import main
from tests.support.ascension import TOKEN
from tests.support.information import Information, changed
from tests.support.kept import borrow
from tests.support.simulated import play
from tests.support.waiting import eventually

KINDS = ("card", "enemy", "potion", "power", "relic")


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    with borrow(tmp_path_factory.mktemp("information")) as game:
        yield game


@pytest.fixture
def info(game):
    return Information(game.gateway)


@pytest.fixture
def client(game):
    with game_mod.connect(game.url, token=TOKEN) as client:
        yield client


def test_all_that_the_negotiated_composition_asks_at_start_up_is_answered(game, info):
    """This is the game's first request, so nothing has been read yet."""
    discovery = info.bind("discovery")
    assert discovery.http == 200
    assert info.capabilities()["entity_kinds"] == list(KINDS)
    assert game.gateway.send("GET", "/health/ready", headers={"x-sts2-locale": "en-US"}).http == 200
    probe = game.gateway.message("runtime-v3-gameplay", "state")
    path, body = "/api/v3/runtime/state", json.dumps(probe).encode()
    locale = {"x-sts2-locale": "en-US"}
    assert game.gateway.send("GET", path, body, probe["correlation_id"], locale).http == 200

    state = game.gateway.decision()
    first, second = info.bind("observe"), info.bind("observe")
    assert first["binding"] == second["binding"] == discovery["binding"]
    assert first["observation"]["observation_id"] != second["observation"]["observation_id"]
    seen = first["observation"]
    assert (seen["snapshot_id"], seen["state_generation"]) == (
        state["state_id"],
        state["generation"],
    )


def test_every_definition_of_the_lookup_is_served_and_in_the_manifest(info, client):
    entries, offset = [], 0
    while offset is not None:
        page = client.lookup("", offset=offset, limit=100)
        entries, offset = [*entries, *page.entries], page.next_offset
    assert {entry.kind for entry in entries} == {*KINDS, "keyword"}
    manifest = info.manifest()["manifest"]
    assert manifest["inventory_revision"] == info.manifest_id
    for kind in KINDS:
        expected = {entry.id: entry for entry in entries if entry.kind == kind}
        served = info.values(info.static(kind))
        listed = [x["namespaced_id"] for x in manifest["definitions"] if x["entity_kind"] == kind]
        assert list(served) == listed == sorted(expected)
        for id, entry in expected.items():
            assert served[id]["cost"] == (None if entry.cost == "X" else entry.cost)
            for name, text in (("display_name", entry.name), ("description", entry.text or "")):
                assert not text.isascii() or served[id][name] == (text.replace("\n", " ") or None)
            assert info.values(info.static(kind, "get", target=info.ref(kind, id))) == {
                id: served[id]
            }


def test_each_kind_is_found_live_until_the_game_moves_on(game, info, client):
    game.command("room Treasure")
    for _ in play(game.gateway):
        seen = client.state().observation
        if seen.screen.type == "combat" and seen.run.relics and seen.fight.enemies[0].powers:
            break
    belt = seen.run.potions
    game.command("potion")
    eventually(lambda: client.state().observation.run.potions != belt)
    state = game.gateway.decision()
    run, fight = (seen := client.state().observation).run, seen.fight
    enemy, card, potion = fight.enemies[0], fight.hand[0], run.potions[0]
    power = enemy.powers[0]

    def live(kind, definition):
        entities = info.bootstrap(kind, definition)["visible_entities"]
        return {
            x["instance_ref"]["entity_id"]: info.values(info.live(x))[definition] for x in entities
        }

    cards = live("card", card.definition)
    piles = (*fight.hand, *fight.draw, *fight.discard, *fight.exhaust, *run.deck)
    assert list(cards) == [one.id for one in piles if one.definition == card.definition]
    assert (cards[card.id]["cost"], cards[card.id]["position"]) == (card.cost, 0)
    assert "zone:hand" in cards[card.id]["tags"]
    assert live("enemy", enemy.id.split(":")[1])[enemy.id]["amount"] == enemy.hp
    assert live("relic", run.relics[0].definition)[run.relics[0].id]["owner"] == "player"
    assert live("potion", potion.definition)[potion.id]["position"] == potion.slot
    held = live("power", power.id.split(":")[1])[f"{enemy.id}/{power.id}:1"]
    assert (held["amount"], held["owner"]) == (power.amount, enemy.id)

    query = info.live(info.bootstrap("card", card.definition)["visible_entities"][0])
    game.gateway.act(state, state.legal("end_turn")[0])
    stale = info.ask(query)
    assert (stale.http, stale["error"]["code"]) == (409, "stale_snapshot")


@pytest.mark.own_process
def test_the_command_prints_an_id_that_outlasts_a_restart(info, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("GAME_MOD_TOKEN", TOKEN)
    query = info.static(limits={"page_items": 2})
    cursor = info.ask(query)["result"]["page"]["next_cursor"]
    with borrow(tmp_path, GAME_MOD_SEED="OTHER", GAME_MOD_ASCENSION="9") as other:
        assert main(["manifest", "--game", other.url]) == 0
        assert capsys.readouterr().out == f"{info.manifest_id}\n"
        assert main(["manifest", "--game", other.url, "--json"]) == 0
        assert json.loads(capsys.readouterr().out) == {"content_manifest_id": info.manifest_id}
        assert Information(other.gateway).ask(changed(query, cursor=cursor)).http == 200

        monkeypatch.setenv("GAME_MOD_TOKEN", "wrong")
        assert main(["manifest", "--game", other.url]) == 1
        assert "no_manifest" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/api/checkpoint/v1/reference"),
        *(
            ("POST", f"/v1/exact-restore/{x}")
            for x in ("begin", "chunk", "finish", "commit", "lookup")
        ),
        # poc-v1 has no path of its own, so these are the paths that its name suggests.
        ("GET", "/api/poc/v1/state"),
        ("POST", "/api/poc/v1/action"),
        ("POST", "/api/v1/game-information/query"),
    ],
)
def test_checkpoints_exact_restore_and_the_proof_of_concept_answer_404(game, method, path):
    body = b"{}" if method == "POST" else b""
    assert game.gateway.send(method, path, body).outcome == (404, None, "route_not_found")
