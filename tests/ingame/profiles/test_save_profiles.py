"""Save profiles in the simulated game, judged by its log of inputs and by its files."""

from dataclasses import replace

import pytest

from game_mod.ingame.sts2.reader.access import Fields
from game_mod.ingame.sts2.state import save_slots
from tests.stress.callers import HungUpError, Impatient
from tests.support.information import Saves, changed
from tests.support.simulated import BRISK, launch
from tests.support.waiting import eventually

STALE = {"identity": "profile:1", "digest": "0" * 64}
SETTLED = (200, "settled", None)


def switches(game):
    return [int(line[-1]) for line in game.inputs() if line.startswith("switch_profile")]


def folder(game, number):
    return game.home.parent / f"simulated-profiles/profile{number}/saves"


def free(saves):
    return [one["profile_id"] for one in saves.list()["profiles"] if one["free"]]


def rejected(code):
    return 409, "rejected", code


def test_a_profile_is_selected_once_outside_a_run_and_on_a_current_baseline(game):
    saves, gateway = Saves(game.gateway), replace(game.gateway, offer="all")
    gateway.decision()
    before = saves.current()
    assert (before["profile_id"], before["in_run"]) == ("profile:1", False)
    assert saves.list()["baseline"] == before["baseline"]
    assert saves.select("a", "profile:2", STALE).outcome == rejected("stale_baseline")
    assert saves.select("a2", "profile:1", STALE).outcome == rejected("stale_baseline")
    assert saves.select("a3", "profile:2", None).outcome == rejected("stale_baseline")
    assert saves.create("b", baseline=STALE).outcome == rejected("stale_baseline")
    assert saves.select("c", "profile:4", before["baseline"]).outcome == rejected("unknown_profile")
    assert saves.select("d", "profile:1", before["baseline"]).outcome == SETTLED

    game.enter_fight()
    during = saves.list()
    assert (during["profile_id"], during["in_run"], during["baseline"]) == ("profile:1", True, None)
    assert saves.select("e", "profile:2", before["baseline"]).outcome == rejected("run_in_progress")
    assert saves.select("e2", "profile:2", None).outcome == rejected("run_in_progress")
    assert saves.create("f").outcome == rejected("run_in_progress")
    fight = gateway.decision()
    gateway.act(fight, fight.ours("abandon_run")[0])
    assert saves.select("g", "profile:2", before["baseline"]).outcome == rejected("stale_baseline")
    assert saves.create("f").outcome == rejected("run_in_progress")
    assert (switches(game), free(saves)) == ([], ["profile:2", "profile:3"])

    baseline = saves.current()["baseline"]
    selected = saves.select("h", "profile:2", baseline)
    assert (selected.outcome, selected["baseline"]) == (SETTLED, saves.current()["baseline"])
    back = {"save_profile_id": "profile:1", "baseline": selected["baseline"]}
    assert saves.send("/select", "i", "i", back)["baseline"] == baseline
    assert saves.select("h", "profile:2", baseline) == saves.look_up("h") == selected
    assert saves.look_up("the-gateways-own-id", "h")["profile_id"] == "profile:2"
    assert saves.select("h", "profile:3", baseline).outcome == rejected("idempotency_conflict")
    assert saves.look_up("never").http == 404
    assert switches(game) == [2, 1]


def test_only_a_slot_without_a_file_is_taken_and_then_none_is_free(game):
    saves = Saves(game.gateway)
    game.gateway.decision()
    assert free(saves) == ["profile:2", "profile:3"]
    # This arrives after the menu was read, as a file from the cloud could.
    (theirs := folder(game, 2) / "history/1.run").parent.mkdir(parents=True)
    theirs.write_text("a person's run")

    made = saves.create("one", 5)
    assert (made.outcome, made["profile_id"]) == (SETTLED, "profile:3")
    assert saves.create("one", 5) == saves.look_up("one", "corr-one") == made
    assert saves.create("one", 6).outcome == rejected("idempotency_conflict")
    assert saves.select("the-new-one", "profile:3", made["baseline"]).outcome == SETTLED
    # The game has written nothing to the new profile, and it is still not given out again.
    assert saves.select("back", "profile:1", made["baseline"]).outcome == SETTLED
    assert saves.create("two", 6).outcome == rejected("no_free_slot")
    assert (free(saves), switches(game)) == ([], [3, 1])
    assert [one.name for one in folder(game, 2).rglob("*.*")] == ["1.run"]
    assert theirs.read_text() == "a person's run"


@pytest.mark.own_process
def test_a_restart_repeats_nothing_and_an_interrupted_change_stays_unknown(tmp_path):
    with launch(tmp_path) as game:
        saves, port = Saves(game.gateway), str(game.gateway.port)
        game.gateway.decision()
        first = saves.current()["baseline"]
        selected, made = saves.select("a", "profile:2", first), saves.create("b")
        assert selected.outcome == made.outcome == SETTLED
        game.command("ignore")
        with pytest.raises(HungUpError):
            Saves(Impatient(**vars(saves.gateway))).create("c")
        eventually(lambda: len(switches(game)) == 3)
        assert saves.look_up("c").outcome == (200, "accepted", None)
    with launch(tmp_path, STS2_RUNTIME_PORT=port) as game:
        saves.gateway.decision()
        assert saves.current()["baseline"] == first
        assert saves.select("a", "profile:2", first) == saves.look_up("a") == selected
        assert saves.create("b") == made
        assert (
            saves.create("c").outcome
            == saves.look_up("c").outcome
            == (503, "unknown", "shutting_down")
        )
        assert switches(game) == []


@pytest.mark.own_process
def test_refusals_repeat_the_sender_and_a_lost_member_costs_only_the_free_slots(tmp_path):
    options = replace(BRISK, without="UserDataPathProvider")
    with launch(tmp_path, options) as game:
        saves, rival = Saves(game.gateway), Saves(game.gateway.leased(lease_id="other"))
        game.gateway.decision()
        assert [one["free"] for one in saves.list()["profiles"]] == [None] * 3
        assert saves.create("a").outcome == rejected("member_missing")
        assert saves.select("b", "profile:2", saves.current()["baseline"]).outcome == SETTLED

        assert rival.list().outcome == (409, "rejected", "lease_held")
        assert rival.create("c").outcome == (409, "blocked", "lease_held")
        assert rival.look_up("b").outcome == (409, "unknown", "lease_held")
        invalid = (400, "rejected", "invalid_save_profile_request")
        assert saves.select("d", "profile:1", {}).outcome == invalid
        for changes in ({"launch_profile": {"user_data": 2}}, {"user_data": {"path": "/tmp"}}):
            body = changed(saves.creation("e"), **changes)
            assert saves.send("/create-disposable", "e", "corr", body).outcome == invalid
        assert switches(game) == [2]


def test_no_slot_counts_as_free_unless_the_folders_are_the_games(tmp_path):
    def find(has_played=False, **folders):
        detail = Fields({f"folder_{n}": str(tmp_path / str(n)) for n in (1, 2, 3)} | folders)
        found = save_slots.find_free(detail, 1, has_played)
        return None if found is None else list(found)

    assert find() == ["profile:2", "profile:3"]
    assert find(has_played=True) is None
    assert find(folder_2="user://profile2/saves") is None
    (tmp_path / "2").write_text("no folder")
    (tmp_path / "3").symlink_to(tmp_path / "unplugged")
    assert find() == []
