"""The compiled reader, and the assumptions about pythonnet that it rests on."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import FieldError, GameAccess
from game_mod.ingame.sts2.reader.query import (
    ANY,
    HANDLE,
    TYPE_NAME,
    GameType,
    Member,
    Method,
    each,
    fields,
    let,
    only,
    shared,
    var,
)
from game_mod.ingame.sts2.screens.base import CURRENT_SCREEN
from game_mod.ingame.sts2.screens.controls import find
from game_mod.ingame.sts2.state.run import PLAYER, RUN
from game_mod.protocol import model


def test_a_getter_that_throws_fails_its_own_field_only(rig):
    answer = rig.game.reader(
        fields(
            before=sts2.RunManager.Instance / TYPE_NAME,
            characters=sts2.ModelDb.AllCharacters / each(TYPE_NAME),
            after=fields(run=RUN / sts2.RunState.TotalFloor),
        )
    ).read()
    assert (answer["before"], answer["after"]) == ("RunManager", {"run": None})
    assert answer.get("characters") is None
    with pytest.raises(FieldError, match=r"characters: InvalidOperationException in ModelDb.AllCh"):
        answer["characters"]


def test_an_unchanged_answer_is_not_decoded_again(rig):
    rig.play_until(model.Combat)
    reader = rig.game.reader(PLAYER / fields(gold=sts2.Player.Gold))
    first = reader.read()
    rig.frame()
    assert reader.read() is first
    rig.play_until(model.Selection)
    assert reader.read()["gold"] > first["gold"]


def test_types_variables_and_handles(rig):
    rig.play_until(model.Combat)
    answer = rig.game.reader(
        fields(
            wrong_type=CURRENT_SCREEN / only(sts2.NMapScreen) / TYPE_NAME,
            right_type=CURRENT_SCREEN / only(sts2.NCombatRoom) / TYPE_NAME,
            player=PLAYER / HANDLE,
            again=PLAYER / let("kept") / sts2.Player.Creature / var("kept") / HANDLE,
            other=RUN / HANDLE,
        )
    ).read()
    assert (answer["wrong_type"], answer["right_type"]) == (None, "NCombatRoom")
    assert answer["player"] == answer["again"] != answer["other"]


def test_a_freed_node_is_skipped_by_a_search_and_throws_when_read(rig):
    rig.play_until(model.Rewards)
    buttons = rig.game.reader(CURRENT_SCREEN / find(sts2.NRewardButton) / each(HANDLE))
    gold, *others = buttons.read()
    freed = buttons.ref(gold)
    rig.call(rig.get(freed, "Target"), "Free")

    assert buttons.read() == others
    with pytest.raises(FieldError, match="ObjectDisposedException"):
        rig.game.reader(fields(on=sts2.NClickableControl.IsEnabled)).read(freed)["on"]


def test_the_simulator_throws_when_touched_from_another_thread(rig):
    reader = rig.game.reader(fields(run=RUN / HANDLE))
    with ThreadPoolExecutor() as pool, pytest.raises(FieldError, match="another thread"):
        pool.submit(reader.read).result()["run"]


@pytest.mark.parametrize("text", ['"quoted" \\ \n\t\x00', "Crème 日本語 🃏", ""])
def test_text_arrives_intact(rig, text):
    label = rig.game.call(sts2.Label.new, None)
    rig.game.assign(sts2.Label.Text, label, text)
    assert rig.game.reader(sts2.Label.Text).read(label) == text


def test_members_resolve_loosely_and_a_missing_one_is_named(rig):
    class NGame(GameType, namespace="Since.Moved"):
        Instance = Member()
        Visible = Member()  # inherited
        GetChildren = Method()  # inherited, with an optional parameter
        GetNodeOrNull = Method(ANY, ANY)
        Gone = Member()

    class NGone(GameType, namespace="Nowhere"):
        Instance = Member()

    rig.decision()
    game = GameAccess([NGame, NGone])
    assert list(game.missing) == [
        "Since.Moved.NGame:GetNodeOrNull",
        "Since.Moved.NGame:Gone",
        "Nowhere.NGone",
        "Nowhere.NGone:Instance",
    ]
    query = fields(
        visible=NGame.Visible, nodes=NGame.GetChildren / each(TYPE_NAME), gone=NGame.Gone
    )
    answer = game.reader(NGame.Instance / query).read()
    assert answer["visible"] is True
    assert "NMainMenu" in answer["nodes"]
    with pytest.raises(FieldError, match=r"no Since\.Moved\.NGame:Gone"):
        answer["gone"]


def test_a_shared_part_is_decoded_once_and_is_still_right_when_its_number_goes_to_another(rig):
    label = rig.game.call(sts2.Label.new, None)
    reader = rig.game.reader(shared(fields(inner=shared(fields(text=sts2.Label.Text)))))

    def read(text):
        rig.game.assign(sts2.Label.Text, label, text)
        answer = reader.read(label)
        assert answer == {"inner": {"text": text}}
        return answer

    first = read("first")
    read("other")
    assert read("first") is first
    for number in range(4200):
        read(str(number))
    assert read("first") is not first


def test_cards_that_are_gone_are_not_kept_decoded(rig):
    for seed in range(3):
        list(rig.wander(seed))
    assert max(len(reader._shared) for reader in rig.game._readers.values()) < 250
