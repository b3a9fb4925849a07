"""Runs begin at listed seeds, at checkpoints or at scenarios, and their figures stay true."""

import json

import pandas as pd
import pytest

import game_mod
from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.greedy import choose
from game_mod.tools.learning.evaluation import figures, summary
from game_mod.tools.learning.evaluation.conditions import FORMAT, Conditions
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.seeds import listed, parse_seeds
from tests.support.evaluation import evaluate, results_in

BOSS = 'character = "IRONCLAD"\nhp = 200\nencounter = "BOILER_TOAD_BOSS"\n'
FAST = {"sim": True, "fps": 0, "quiet": True}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "boss.toml").write_text(BOSS)


@pytest.mark.parametrize(
    ("text", "seeds"),
    [
        ("3", "1 2 3"),
        ("42,", "42"),
        ("ABC", "ABC"),
        (" 3, 17,\r\nx-ray ", "3 17 x-ray"),
        ("9-11,007", "9 10 11 007"),
    ],
)
def test_seeds_are_a_count_or_a_list(text, seeds):
    assert listed(parse_seeds(text), None) == seeds.split()


@pytest.mark.parametrize(
    "text", ["", "0", "-5", "100001", "1,000", "1_000", "1e3", "10k", "5-3", "1-" + "9" * 18]
)
def test_a_count_that_is_mistyped_is_no_seed(text):
    with pytest.raises(ValueError, match="a count from 1"):
        parse_seeds(text)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"seeds": ["abo", "AB0"]}, "abo and AB0 are the same seed"),
        ({"seeds": [1.5]}, "1.5 is no seed"),
        ({"seeds": "ABC"}, "a list such as"),
        ({"seeds": range(10**12)}, "too many"),
        ({"seeds": [1], "first_seed": 5}, "first seed"),
        ({"until": "fight"}, "is for checkpoints and scenarios"),
        ({"scenarios": []}, "no scenarios"),
        ({"scenarios": [5]}, "5 is no scenario"),
        ({"scenarios": "absent.toml"}, "invalid_scenario: absent.toml cannot be read"),
        ({"scenarios": {"character": "x", "hp": 0}}, "invalid_scenario: hp"),
        ({"scenarios": ["boss.toml", "./boss.toml"]}, "boss.toml is given twice"),
        ({"scenarios": ["boss.toml", {"character": "x"}]}, "--until fight or --until run"),
        ({"scenarios": "boss.toml", "character": "silent"}, "its own character"),
        ({"checkpoints": "boss.toml"}, "invalid_checkpoint: .*boss.toml"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, options, complaint):
    with pytest.raises(ToolError, match=complaint):
        game_mod.evaluate("greedy", output="out", **FAST, **options)
    assert not (tmp_path / "out").exists()


def test_a_scenarios_fight_is_played_on_each_seed_and_a_change_is_noticed(tmp_path):
    output, work = tmp_path / "out", ("greedy", "random", "--scenarios", "boss.toml")
    printed = evaluate(output, *work, "--seeds", "7,abc")
    assert "greedy, boss.toml, seed abc: victory on floor 1" in printed
    assert "Health left" in printed
    results, fights = results_in(output), pd.read_csv(output / "fights.csv")
    assert [(one["start"], one["seed"]) for one in results] == [
        *(("boss.toml", "7"), ("boss.toml", "abc"))
    ] * 2
    assert len({one["digest"] for one in results}) == 4
    assert list(fights.hp_after) == [one["hp"] for one in results]
    assert (set(fights.kind), set(fights.hp_before), set(fights.start)) == (
        *({"boss"}, {200}, {"boss.toml"}),
    )
    assert json.loads((output / "evaluation.json").read_text())["version"] == 2
    report = (output / "report.html").read_text()
    assert ("Each checkpoint and scenario" in report, "Survival" in report) == (True, False)

    def again(**options):
        return game_mod.evaluate("greedy", output=output, seeds=[7], **FAST, **options)

    (tmp_path / "boss.toml").write_text(f"# The toad\n{BOSS}", "utf-16", newline="\r\n")
    assert len(again(scenarios=tmp_path / "boss.toml").results) == 4
    with pytest.raises(ToolError, match="until was fight and is run"):
        again(scenarios="boss.toml", until="run")
    with pytest.raises(ToolError, match="its runs begin at checkpoints or scenarios"):
        again()
    (tmp_path / "boss.toml").write_text(BOSS.replace("200", "201"))
    with pytest.raises(ToolError, match=r"evaluation_differs: .*boss\.toml has changed"):
        again(scenarios="boss.toml")
    (tmp_path / "typo.toml").write_text(BOSS.replace("TOAD", "TOD"))
    with pytest.raises(ToolError, match=r"invalid_scenario: typo\.toml: .*BOILER_TOAD_BOSS"):
        again(scenarios="typo.toml")
    assert results_in(output) == results


def test_a_checkpoint_is_played_as_it_is_or_reshuffled(tmp_path):
    with game_mod.simulate(speed="instant") as game:
        state = game.start_run("ironclad", seed="5")
        while not (state.observation.fight and state.observation.run.floor > 1):
            state = game.act(state, choose(state))
        floor, point = state.observation.run.floor, game.checkpoint("point.json")
        while state.screen != "ending":
            state = game.act(state, choose(state))
    rest = game_mod.evaluate("greedy", output="rest", checkpoints=point, until="run", **FAST)
    ((result,), end) = rest.results, state.observation.run
    assert (result.seed, result.floor, result.hp) == ("5", end.floor, end.hp)
    assert result.max_hp == end.max_hp
    assert pd.read_csv(rest.fights).floor[0] == floor

    class Seer:
        has_looked = False

        def choose(self, state, context):
            self.has_looked = self.has_looked or bool(context.sandbox(clairvoyant=True))
            return choose(state)

    fights = game_mod.evaluate(
        "greedy", Seer, output="out", checkpoints="point.json", seeds=[0, 1], **FAST
    )
    first, second, *seen = fights.results
    assert [(one.reshuffle, one.floor) for one in (first, second)] == [(0, floor), (1, floor)]
    assert first.digest != second.digest
    assert [one.digest for one in seen] == [first.digest, second.digest]
    assert {one.clairvoyant for one in fights.verdicts} == {("Seer",)}
    assert all(game_mod.read_recording(fights.folder / one.recording) for one in fights.results)
    with pytest.raises(ToolError, match="number of a reshuffle"):
        game_mod.evaluate("greedy", output="out", checkpoints=point, seeds=["ABC"], **FAST)


def run(bot, start, seed, floor, *, won):
    outcome = "victory" if won else "defeat"
    return Result(bot=bot, start=start, seed=str(seed), outcome=outcome, won=won, floor=floor, hp=9)


def runs_on(deals):
    return {bot: [run(bot, *deal, 3, won=bot == "a") for deal in deals] for bot in "ab"}


def test_starts_that_share_a_seed_are_one_sample():
    apart, alike = (runs_on([(f"s{n}", n * step) for n in range(20)]) for step in (1, 0))
    assert [one.better for one in figures.verdicts(apart, 12, "fight")] == ["a", "a"]
    assert [one.better for one in figures.verdicts(alike, 12, "fight")] == [None, None]
    once = figures.standing("a", alike["a"][:1], 12)
    assert figures.standing("a", alike["a"], 12).win_rate == once.win_rate
    assert "Samples: 1." in " ".join(summary.remarks(alike, Conditions(format=FORMAT, version=2)))


def test_no_interval_of_health_goes_past_the_maximum():
    runs = runs_on([("boss", 1), ("boss", 2)])
    for bot, number, hp in (("a", 0, 70), ("a", 1, 60), ("b", 0, 0), ("b", 1, 0)):
        runs[bot][number] = runs[bot][number].model_copy(update={"hp": hp, "max_hp": 70})
    assert figures.standing("a", runs["a"], 12).health.high == 70
    assert figures.verdicts(runs, 12, "fight")[1].difference == (65, -70, 70)


def test_bots_are_paired_on_the_same_start():
    runs = {"a": [run("a", "x", 1, 3, won=True)], "b": [run("b", "y", 1, 3, won=False)]}
    assert figures.verdicts(runs, 12) == []


def test_a_victory_in_a_short_scenario_is_one_floor_past_its_end():
    runs = runs_on([("boss", 1)])
    top = figures.last_floor([*runs["a"], *runs["b"]], {"sim": True, "campaign": "short"})
    assert (top, figures.verdicts(runs, top)[1].difference.value) == (12, 1)
