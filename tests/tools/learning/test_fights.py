"""The fights of a run are found in its states, and make a table that stays right."""

import csv

import pandas as pd
import pytest

from game_mod.protocol import model
from game_mod.protocol.errors import ToolError
from game_mod.recording.fights import FightSummary, fights_of
from game_mod.tools.learning.bots.naming import Bot
from game_mod.tools.learning.evaluation.folder import open_folder
from game_mod.tools.learning.evaluation.results import Played, Result, Rules, Trial, unplayed
from game_mod.tools.learning.own_game import Setup
from tests.tools.learning.states import make, state_of

RULES = Rules(Setup(sim=True), [Bot("bot", None, "source", "choose")], 60, 5000)
FIGHT = FightSummary(0, 1, "monster", ("Mite", "Mite"), 70, 64, 70, 3, 9, 2, 6, 1, "won")


def at(floor, hp, turn=None, enemies=("Newt",), screen=None):
    run = make(model.Run, act=0, floor=floor, room="elite", hp=hp, max_hp=70)
    foes = tuple(make(model.Creature, id=name, name=name) for name in enemies)
    fight = turn and make(model.Fight, turn=turn, enemies=foes)
    return state_of(
        screen or (model.Combat() if turn else model.Rewards(options=())), (), run, fight
    )


def test_a_fight_lasts_from_its_first_decision_to_the_one_after_it():
    won, lost = fights_of(
        [
            ("start_run/IRONCLAD", at(0, 70)),
            ("travel/node", at(1, 70, 1, ("Newt", "Mite", "Mite"))),
            ("play_card/card", None),
            ("use_potion/potion", at(1, 70, 1)),
            ("discard_potion/potion", at(1, 70, 1)),
            ("end_turn", at(1, 60, 2)),
            ("play_card/card", at(1, 64)),
            ("use_potion/potion", at(1, 69)),
            ("travel/node", at(2, 69, 1)),
            ("end_turn", at(2, 0, 1, screen=model.Ending(won=False))),
        ]
    )
    assert won == (0, 1, "elite", ("Mite", "Mite", "Newt"), 70, 64, 70, 3, 5, 2, 2, 1, "won")
    assert lost == (0, 2, "elite", ("Newt",), 69, 0, 70, 10, 1, 1, 0, 0, "lost")


def test_a_fight_that_is_left_is_neither_won_nor_lost():
    steps = [("restore", at(1, 70, 1)), ("end_turn", at(1, 60, 2)), ("restore", at(1, 70, 1))]
    fights = fights_of([*steps, ("end_turn", at(2, 50, 1)), ("abandon_run", None)])
    assert [(one.floor, one.hp_after, one.outcome) for one in fights] == [
        *((1, 60, "unfinished"), (1, 50, "won"), (2, 50, "unfinished"))
    ]


def played(seed, *fights, outcome="defeat"):
    result = Result(bot="bot", seed=seed, outcome=outcome, won=False, digest=str(fights))
    return Played(result, fights=fights)


def table_after(path, *runs):
    with open_folder(path, RULES) as folder:
        for one in runs:
            folder.add(one)
        folder.write_fights(folder.details())
    return pd.read_csv(path / "fights.csv")


def test_pandas_reads_the_table_with_its_types(tmp_path):
    table = table_after(tmp_path, played("1", FIGHT, FIGHT._replace(outcome="unfinished")))
    assert table.iloc[0].to_dict() == {
        **{"bot": "bot", "seed": 1, "fight": 1, "act": 0, "floor": 1, "kind": "monster"},
        **{"enemies": "Mite", "enemy_count": 2, "turns": 2, "hp_before": 70, "hp_after": 64},
        **{"max_hp": 70, "cards_played": 6, "potions_used": 1, "won": True, "outcome": "won"},
        "clairvoyant": False,
    }
    assert list(table.select_dtypes(bool)) == ["won", "clairvoyant"]
    assert len(table.select_dtypes("int64").columns) == 11
    assert list(table.won) == [True, False]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ('隕石, "the" Big', '隕石, "the" Big'),
        ("=cmd|' /C calc'!A0", "'=cmd|' /C calc'!A0"),
        ("\t\r@SUM(1)\n2\x1b", r"'@SUM(1) 2\x1b"),
    ],
)
def test_the_games_text_stays_text(tmp_path, name, cell):
    assert list(table_after(tmp_path, played("1", FIGHT._replace(enemies=(name,)))).enemies) == [
        cell
    ]
    with (tmp_path / "fights.csv").open(encoding="utf-8", newline="") as file:
        headings, _ = csv.reader(file)
    assert headings[0] == "\ufeffbot"


def test_the_table_has_the_fights_of_the_tries_that_count(tmp_path):
    failed = played("2", FIGHT._replace(turns=5), outcome="bot_failed")
    lost = unplayed(Trial("bot", "3"), "game_lost", 3)
    assert list(table_after(tmp_path, failed, played("1", FIGHT), lost).turns) == [2, 5]
    assert list(table_after(tmp_path, unplayed(Trial("bot", "2"), "game_lost", 3)).turns) == [2, 5]
    (tmp_path / "fights.csv").unlink()
    assert list(table_after(tmp_path, played("2", FIGHT._replace(turns=7))).turns) == [2, 7]


def test_a_table_that_a_user_has_added_to_is_not_overwritten(tmp_path):
    table_after(tmp_path, played("1", FIGHT)).assign(mine=1).to_csv(tmp_path / "fights.csv")
    with pytest.raises(ToolError, match=r"output_in_use.*fights\.csv"):
        table_after(tmp_path)
    assert "mine" in (tmp_path / "fights.csv").read_text()
