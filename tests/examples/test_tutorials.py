"""Follows the tutorial, and the guide from recordings to a bot, as a reader would.

At their full size, these also check the figures that the docs give.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.examples.reader import changed, python, shell
from tests.examples.test_current import EXAMPLES
from tests.stress import size
from tests.support import documented
from tests.support.evaluation import results_in
from tests.support.servers import serve
from tests.support.shared import ROOT
from tests.support.viewer import Spectator, address_in

TUTORIAL = documented.pages()["first-bot.md"]
IS_FULL_SIZE = size(False, True)


def example(page, holding):
    (found,) = (x for name, x in EXAMPLES.items() if name.startswith(page) and holding in x)
    return found


def step(holding):
    return example("first-bot.md", holding)


def sized(script, seeds):
    """The sample has a few seeds of the short campaign."""
    if IS_FULL_SIZE:
        return script
    return re.sub(r"--seeds \d+", f"--seeds {seeds}", changed(script, short=("full", "short")))


def standings(folder):
    """Yield each bot's name, and its wins and mean floor as cells of a table."""
    results = results_in(Path(folder))
    assert [one["error"] for one in results if one["error"]] == []
    for bot in {one["bot"] for one in results}:
        runs = [one for one in results if one["bot"] == bot]
        wins, floors = (sum(one[key] for one in runs) for key in ("won", "floor"))
        yield bot, f"| `{bot}` | {wins} of {len(runs)} | {floors / len(runs):.2f} |"


@pytest.fixture
def _bots():
    for name in ("first.py", "my_bot.py", "better.py"):
        Path(name).write_text(step(f"# {name}"))


@pytest.mark.usefixtures("_bots")
def test_the_tutorial_looks_at_a_fight_and_plays_a_run():
    assert f"```text\n{python(step('simulate()'))}```" in TUTORIAL
    assert re.search(r"(?i)victory on floor 12", shell(step("play --bot my_bot.py")))


@pytest.mark.sized
@pytest.mark.timeout(size(240, 3600))
@pytest.mark.usefixtures("_bots")
def test_the_tutorial_measures_and_improves_its_bot(tmp_path):
    undecided = shell(sized(step("evaluate first.py"), 1))
    losses = python(step("pandas"))
    decided = shell(sized(step("--output improved"), 1))
    bots, rows = zip(*sorted(standings("results")), *sorted(standings("improved")), strict=True)
    assert bots == tuple(f"{x}.py:choose" for x in ("first", "my_bot", "better", "my_bot"))
    assert re.search(r"(?m)^boss +\d+ +\d+ +\d+$", losses)
    _, *arguments = shlex.split(step("game-mod view"))
    with serve(tmp_path, *arguments) as viewer, Spectator(viewer.url) as spectator:
        name = next(one for one in spectator.names() if one.startswith("better"))
        assert spectator.update(name).json()["decisions"][1]["note"].startswith("Best of")
    if IS_FULL_SIZE:
        assert [text for text in (*rows, losses) if text not in TUTORIAL] == []
        assert len(re.findall(r"(?m) undecided$", undecided)) == 2
        assert re.search(r"(?m)^(?=.*my_bot).* Floor .* better.py:choose$", decided)


@pytest.mark.usefixtures("_bots")
def test_the_tutorials_bot_is_watched_with_its_notes():
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(shlex.split(step("--watch")), text=True, **streams) as process:
        try:
            with Spectator(next(filter(None, map(address_in, process.stderr)))) as spectator:
                update = spectator.after(spectator.names()[0], 2)
        finally:
            process.terminate()
    assert update["decisions"][1]["note"].startswith("Best of")


@pytest.mark.sized
@pytest.mark.timeout(size(240, 3600))
def test_a_bot_imitates_recordings_and_is_evaluated():
    Path("examples").symlink_to(ROOT / "examples")
    teach, train, compare = example("training.md", "imitate.py").split("\n", 2)
    shell(sized(teach, 2))
    learned, unseen = map(float, re.findall(r"([\d.]+)%", printed := shell(train)))
    # A random choice agrees with about a quarter of the teacher's.
    assert min(learned, unseen) > 70, printed
    shell(size(changed(sized(compare, 1), alone=(" greedy random", "")), compare))
    rows = dict(standings("compared"))
    assert results_in(Path("compared"))[-1]["floor"] > 6
    if IS_FULL_SIZE:
        texts = (*rows.values(), f"{learned}%", f"{unseen}%")
        assert [x for x in texts if x not in (ROOT / "docs/results.md").read_text()] == []


def test_a_recording_is_read_and_encoded():
    Path("run.jsonl").symlink_to(ROOT / "tests/recording-2-with-states.jsonl")
    hurt = python(example("replay.md", "read_recording"))
    assert re.fullmatch(r"(\d+ .+ -\d+ None\n)+", hurt)
    check = "print(len(pairs), choose(decisions[1].state).id)"
    assert python(example("training.md", "Encoder()") + check) == "96 end_turn\n"


def test_the_environment_deals_three_futures():
    assert len(set(python(example("training.md", "env.restore")).splitlines())) == 3
