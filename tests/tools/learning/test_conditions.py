"""Runs that different bots or different games have made never share a folder."""

import json
import shutil

import pytest

from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import MOD_ID
from game_mod.tools.learning.bots.naming import Bot
from game_mod.tools.learning.evaluation.folder import open_folder
from game_mod.tools.learning.evaluation.parts import WRITTEN, value_now
from game_mod.tools.learning.evaluation.results import Makers, Played, Result, Rules
from game_mod.tools.learning.own_game import Build, Setup
from tests.support.evaluation import results_in
from tests.support.shared import RELEASED

GAME = Build("v0.111.1", (f"{MOD_ID} 0.1.0",))
PARTS = ("file policy.py", "variable DEPTH")


class Evaluation:
    """Stands for the command, with a bot of `PARTS` in the real game."""

    def __init__(self, folder):
        self.folder, self.output = folder, folder / "out"
        self.bot = Bot("bot", str(folder / "bot.py"), "source", "choose")
        (folder / "policy.py").write_text("first")

    def opened(self, **more):
        return open_folder(self.output, Rules(Setup(sim=False), [self.bot], 60, 5000, **more))

    def play(self, seed, *, game=GAME, loads=PARTS, later=None, **more):
        parts = {name: value_now(name, self.folder) for name in loads}
        made = {"game_version": game.version, "mods": game.mods}
        result = Result(bot=self.bot.name, seed=seed, outcome="defeat", won=False, **made)
        with self.opened(**more) as folder:
            folder.admit(Makers({self.bot.name: parts}, game))
            return folder.add(Played(result, makers=Makers({self.bot.name: later or {}}, game)))

    def refuses(self, complaint, **how):
        with pytest.raises(ToolError, match=complaint):
            self.play("9", **how)
        assert "9" not in [one["seed"] for one in results_in(self.output)]


@pytest.fixture
def evaluation(tmp_path):
    evaluation = Evaluation(tmp_path)
    evaluation.first = evaluation.play(
        "1", later={"package numpy": value_now("package numpy", tmp_path)}
    )
    return evaluation


def test_the_same_bot_and_game_go_on(evaluation):
    assert evaluation.play("2").bot_digest == evaluation.first.bot_digest


def test_a_mend_that_was_added_meanwhile_is_noticed(evaluation):
    mended = GAME._replace(mends=('"Player.Gold" = "Coins"',))
    evaluation.refuses('evaluation_differs: .*mends were none and are "Player.Gold"', game=mended)


def test_a_changed_module_is_noticed_even_if_no_run_is_left(evaluation):
    (evaluation.folder / "policy.py").write_text("second")
    with pytest.raises(ToolError, match=r"file policy\.py of bot has changed"), evaluation.opened():
        pass
    evaluation.refuses("evaluation_differs", is_on_ray=True)
    evaluation.refuses("evaluation_differs", assumes_same=True)
    evaluation.output = evaluation.folder / "other"
    assert evaluation.play("1").bot_digest != evaluation.first.bot_digest


@pytest.mark.parametrize("is_on_ray", [False, True])
def test_a_changed_parameter_is_noticed(evaluation, monkeypatch, is_on_ray):
    monkeypatch.setenv("DEPTH", "4")
    evaluation.refuses("evaluation_differs: .*variable DEPTH", is_on_ray=is_on_ray)


@pytest.mark.parametrize(
    ("how", "complaint"),
    [
        ({"loads": (*PARTS, "file config.json")}, "differs: .*file config.json of bot is new"),
        ({"later": {"package numpy": "0.1"}}, "differs: .*package numpy of bot has changed"),
        ({"game": GAME._replace(version="v0.114.0")}, "differs: .*was v0.111.1 and is v0.114.0"),
        ({"game": GAME._replace(mods=("Easy 1", *GAME.mods))}, "differs: .*and are Easy 1"),
        ({"game": GAME._replace(mods=None)}, "unchecked: .*which mods"),
        ({"game": GAME._replace(mods=(f"{MOD_ID} 0.2.0",))}, "unchecked: .*each version of"),
    ],
)
def test_what_differs_is_refused(evaluation, how, complaint):
    evaluation.refuses(complaint, **how)


def test_a_bot_that_joins_must_play_the_same_game(evaluation):
    evaluation.bot = evaluation.bot._replace(name="other")
    evaluation.refuses("game's version", game=GAME._replace(version="v0.114.0"))


def test_what_the_user_ignores_may_change_from_then_on(evaluation, monkeypatch):
    monkeypatch.setenv("DEPTH", "4")
    evaluation.refuses("name it with --ignore")
    evaluation.play("2", ignored=["DEPTH"])
    monkeypatch.setenv("DEPTH", "5")
    evaluation.play("3")
    assert '"DEPTH"' in (evaluation.output / "evaluation.json").read_text()


def test_a_file_that_the_bot_writes_may_change(evaluation):
    evaluation.play("2", later={"file cache.json": WRITTEN})
    (evaluation.folder / "cache.json").write_text("{}")
    third = evaluation.play("3", loads=(*PARTS, "file cache.json"))
    assert third.bot_digest == evaluation.first.bot_digest


@pytest.mark.parametrize(
    ("name", "key", "unknown"),
    [("evaluation.json", "parts", "file policy.py"), ("results.jsonl", "mods", "which mods")],
)
def test_what_was_not_recorded_is_asked_about_once(evaluation, name, key, unknown):
    stored = json.loads((evaluation.output / name).read_text())
    del stored[key]
    (evaluation.output / name).write_text(json.dumps(stored))
    evaluation.refuses(f"evaluation_unchecked: .*{unknown}")
    evaluation.play("2", assumes_same=True)
    evaluation.play("3")
    (evaluation.folder / "policy.py").write_text("second")
    evaluation.refuses("evaluation_differs")


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ({"profile": "fresh"}, "profile was unlocked and is fresh"),
        ({"faults": "hang"}, "faults was none and is hang@1"),
        ({"without": "Player.Relics"}, "without was none and is Player.Relics"),
        ({"throwing": "Player.Gold"}, "throwing was none and is Player.Gold"),
    ],
)
def test_a_released_folder_takes_another_pace_but_no_other_game(option, complaint, tmp_path):
    output = shutil.copytree(RELEASED / "evaluation-1", tmp_path / "out")
    was = json.loads((output / "evaluation.json").read_text())["settings"]
    limits = was.pop("bot_timeout"), was.pop("max_decisions")

    def opened(**options):
        return open_folder(output, Rules(Setup.checked(**was, **options), [], *limits))

    with pytest.raises(ToolError, match=complaint), opened(**option):
        pass
    with opened(speed="fast", fps=0, time_scale=4, latency_ms=5) as folder:
        assert folder.results
