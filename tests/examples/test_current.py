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


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("guarantees.md 1", ""),
        ("state.md 1", r"map 70 \['travel/.*"),
        ("scenarios.md 1", r"\['BOILER_TOAD_BOSS', 'ATTIC_KING_BOSS'\]\nstate .*HP 30/70.*"),
        ("client.md 1", r"state \S+ combat\n.*"),
        ("client.md 2", r"state \S+ map\n.*\n- travel/.*\nNo fight is going on\..*"),
    ],
)
def test_a_page_opens_with_an_example_that_runs(name, printed, request):
    if "connect()" in EXAMPLES[name]:
        request.getfixturevalue("running")
    assert re.fullmatch(printed, python(EXAMPLES[name]), re.DOTALL)


def test_bots_are_evaluated_from_python_and_pandas_reads_their_fights():
    evaluate, read = (EXAMPLES[f"evaluate.md {number}"] for number in (3, 5))
    printed = python(changed(evaluate, seeds=("seeds=5", "seeds=1")))
    assert re.search(r"\n[01]\.0 None\n$", printed)
    assert "Name: hp_before" in python(changed(read, folder=("results/", "sweep/")))


def test_two_launched_games_meet():
    port = unused_port()
    hosting = ("host.host(", f"host.host(port={port}, ")
    joining = ('"127.0.0.1"', f'"127.0.0.1", port={port}')
    assert "Run: SILENT" in python(changed(EXAMPLES["coop.md 1"], hosting=hosting, joining=joining))


def test_a_bot_looks_ahead_and_a_number_gives_one_future():
    bot, play, _, numbered = (EXAMPLES[f"look-ahead.md {number}"] for number in (1, 2, 3, 4))
    Path("peek.py").write_text(bot)
    assert re.search(r"(Victory|Defeat) on floor \d+", shell(play))
    first, second, again = python(numbered).splitlines()
    assert first == again
    assert first[1:] != second[1:]
