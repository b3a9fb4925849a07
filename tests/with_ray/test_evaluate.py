"""An evaluation gives the same results wherever it is played."""

import json

import pytest

import game_mod
from game_mod.tools.learning.evaluation.entrants import bots_of
from tests.stress import size
from tests.support.evaluation import (
    courses,
    descendants,
    evaluate,
    evaluating,
    kill,
    results_in,
    wait_for,
    write_project,
)

SEEDS = size(6, 200)
WORK = ("bot.py:choose", "--seeds", SEEDS)
# The bot shows that its process has been given a run.
BOT = """
import os, random
from pathlib import Path

def choose(state):
    Path(__file__).with_name(f"playing-{os.getpid()}").touch()
    return random.choice(state.actions)
"""


def processes_of(node):
    own = [info.process.pid for infos in node.all_processes.values() for info in infos]
    return own + [below for pid in own for below in descendants(pid)]


def test_one_game_two_games_and_a_cluster_that_loses_a_node_agree(tmp_path, add_node):
    cluster, _ = add_node(1)
    _, doomed = add_node(1)
    raylet = doomed.all_processes["raylet"][0].process.pid
    on_ray = tmp_path / "ray"
    (tmp_path / "bot.py").write_text(BOT)

    def is_playing():
        return any((tmp_path / f"playing-{pid}").exists() for pid in descendants(raylet))

    def done():
        file = on_ray / "results.jsonl"
        return file.read_text().count("\n") if file.exists() else 0

    with (
        evaluating(on_ray, *WORK, "--games", 2, "--ray", cluster.address) as spread,
        evaluating(tmp_path / "one", *WORK, "--games", 1) as one_game,
        evaluating(tmp_path / "two", *WORK, "--games", 2) as two_games,
    ):
        wait_for(spread, lambda: done() >= size(0, SEEDS // 2) and is_playing())
        kill(processes_of(doomed))
        before = done()
        for process in (spread, one_game, two_games):
            printed, _ = process.communicate()
            assert process.returncode == 0, printed
    retried = [one["seed"] for one in results_in(on_ray) if one["tries"] > 1]
    assert retried
    assert len(courses(on_ray)) == len(list(on_ray.glob("recordings/*"))) == SEEDS
    assert len({one["digest"] for one in courses(on_ray)}) == SEEDS
    assert courses(tmp_path / "one") == courses(tmp_path / "two") == courses(on_ray)
    decisions = sum(one["decisions"] for one in courses(on_ray))
    print(f"{SEEDS} seeds, {decisions} decisions. Killed after {before} runs. Retried: {retried}.")


def test_a_bots_files_travel_to_a_node_that_lacks_them(tmp_path, add_node):
    cluster, _ = add_node(0)
    write_project(project := tmp_path / "project")
    work = ("mybot.main:Bot,prompt=prompt.txt", "--seeds", 2)
    evaluate(project / "here", *work)
    with evaluating(project / "ray", *work, "--ray", cluster.address) as process:
        assert any("games that wait for a node: 1" in line for line in process.stdout)
        # The nodes share this machine's drive, so the files go before there is a node to play on.
        for name in ("mybot", "helpers.py", "prompt.txt"):
            (project / name).rename(tmp_path / name)
        add_node(1)
        printed, _ = process.communicate()
        assert process.returncode == 0, printed
    assert courses(project / "ray") == courses(project / "here")
    assert {one["error"] for one in courses(project / "ray")} == {None}
    here, on_ray = (
        json.loads((project / x / "evaluation.json").read_text()) for x in ("here", "ray")
    )
    assert on_ray == here


def test_a_program_that_has_joined_a_cluster_passes_an_object_and_stays_joined(
    tmp_path, add_node, monkeypatch, capsys
):
    import ray
    import torch

    monkeypatch.setattr("game_mod.tools.system.progress.QUIET_SECONDS", 0.1)
    cluster, _ = add_node(1)
    cluster.connect()

    def evaluated():
        torch.manual_seed(0)
        net = torch.nn.Linear(1, 1)
        bot = {"net": lambda state: state.actions[-int(net.bias.item() < 9)]}
        return game_mod.evaluate(bot, seeds=1, output=tmp_path / "out", sim=True, ray="auto")

    assert [one.outcome for one in evaluated().results] == ["defeat"]
    assert "Under way: net, seed 1: floor" in capsys.readouterr().err
    assert ray.is_initialized()
    evaluated()
    assert "1 of 1 runs are done" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_a_network_that_was_trained_in_its_module_is_refused(tmp_path, monkeypatch):
    """This needs no cluster, but only these tests have PyTorch."""
    (tmp_path / "trained.py").write_text(
        "import torch\n"
        "torch.manual_seed(0)\n"
        "NET = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.LayerNorm(2)).bfloat16()\n"
        "SCRIPTED = torch.jit.script(torch.nn.Linear(2, 2))\n"
        "@torch.no_grad()\n"
        "def choose(state): return NET(SCRIPTED(torch.ones(2)).bfloat16())\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    import trained

    trained.choose(None)
    assert [bot.name for bot in bots_of([trained.choose])] == ["trained:choose"]
    trained.NET[0].bias.data += 1
    trained.SCRIPTED.bias.data += 1
    with pytest.raises(game_mod.ToolError, match=r"differs in trained\.NET, trained\.SCRIPTED"):
        bots_of([trained.choose])


def test_a_bot_that_does_not_load_on_a_node_is_named(tmp_path, add_node):
    cluster, _ = add_node(1)
    (tmp_path / "bot.py").write_text("import not_installed")
    printed = evaluate(tmp_path / "out", "bot.py:choose", "--ray", cluster.address, status=1)
    assert "invalid_bot: bot.py:choose does not load" in printed
