"""Runs the examples that today's docs have beyond those of the latest release."""

import re
from pathlib import Path

import pytest

from tests.examples.reader import changed, python, shell
from tests.support import documented
from tests.support.party import unused_port
from tests.support.surface import command_parsers

EXAMPLES = documented.read_examples("\n".join(documented.examples()))


def test_each_command_is_understood():
    commands = [one for script in EXAMPLES.values() for one in documented.commands_in(script)]
    assert len(commands) > 30
    for name, *arguments in commands:
        command_parsers()[name].parse_args(arguments)


def test_the_first_bot_looks_at_a_fight_plays_a_run_and_is_evaluated():
    look, bot, play, evaluate = (EXAMPLES[f"first-bot.md {number}"] for number in (1, 2, 3, 4))
    assert f"```text\n{python(look)}```" in documented.pages()["first-bot.md"]
    Path("my_bot.py").write_text(bot)
    assert re.fullmatch(r"(Won|Lost) on floor \d+\n", python(play))
    assert "my_bot.py:choose" in shell(changed(evaluate, seeds=("--seeds 20", "--seeds 1")))


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("guarantees.md 1", ""),
        ("state.md 1", r"map 70 \['travel/.*"),
        ("scenarios.md 1", r"\['BOILER_TOAD_BOSS', 'ATTIC_KING_BOSS'\]\nstate .*HP 30/70.*"),
        ("client.md 1", r"state \S+ combat\n.*"),
    ],
)
def test_a_page_opens_with_an_example_that_runs(name, printed, request):
    if "connect()" in EXAMPLES[name]:
        request.getfixturevalue("running")
    assert re.fullmatch(printed, python(EXAMPLES[name]), re.DOTALL)


def test_two_launched_games_meet():
    port = unused_port()
    hosting = ("host.host(", f"host.host(port={port}, ")
    joining = ('"127.0.0.1"', f'"127.0.0.1", port={port}')
    assert "Run: SILENT" in python(changed(EXAMPLES["coop.md 1"], hosting=hosting, joining=joining))
