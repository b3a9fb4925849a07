"""`game-mod evaluate`: gives its flags to `game_mod.evaluate`."""

import argparse
from collections.abc import Callable
from typing import get_args

from game_mod.tools.cli.arguments import GAME_DIR, named_path, parser_of
from game_mod.tools.cli.budget import BUDGET
from game_mod.tools.cli.declaring import command, flag, one_of, switch
from game_mod.tools.cli.simulation import simulation, simulation_of
from game_mod.tools.learning.bots.built_in import BUILT_IN
from game_mod.tools.learning.evaluation.evaluate import (
    RULES,
    USUAL_BOT_SECONDS,
    USUAL_SEEDS,
    evaluate,
)
from game_mod.tools.learning.evaluation.misuse import MisuseError
from game_mod.tools.learning.evaluation.seeds import parse_seeds
from game_mod.tools.learning.evaluation.starts import Until
from game_mod.tools.learning.own_game import MOST_DECISIONS

_NUMBERS = (
    ("--first-seed", None, "a count of seeds begins with this number (default: 1)"),
    ("--games", 1, "how many games run at once"),
    ("--ascension", None, "the ascension of every run (default: 0)"),
    ("--bot-timeout", USUAL_BOT_SECONDS, "the seconds that a bot may take over one decision"),
    ("--max-decisions", MOST_DECISIONS, "a bot that needs more fails the run"),
)
_WORDS = "|".join(BUILT_IN)
_UNRULED = ("seeds", "checkpoints", "scenarios", "character", "budget_usd", "budget_tokens")


def _number_for(name: str) -> Callable[[str], int]:
    return parser_of(RULES[name.removeprefix("--").replace("-", "_")], is_number=True)


@command(
    flag(
        "bots BOT",
        f"[label=]NAME[,key=value]..., with file.py:name, package.module:name or {_WORDS}",
        nargs="+",
    ),
    flag(
        "--output DIR",
        "the folder for the results; the runs that it already has are not played again",
        named_path,
        required=True,
    ),
    flag(
        "--seeds SEEDS",
        f"how many each bot plays, or a list such as 3,17,ABC or 101-200 (default: {USUAL_SEEDS})",
        parser_of(parse_seeds),
    ),
    *(
        flag(
            f"--{kind}s FILE",
            f"begin at each {kind}: once, or with --seeds once for each {sample}",
            named_path,
            nargs="+",
            action="extend",
        )
        for kind, sample in (("checkpoint", "reshuffle"), ("scenario", "seed"))
    ),
    flag(
        "--until",
        "where such a run ends (default: with its fight if it begins in one)",
        choices=get_args(Until),
    ),
    *(
        flag(f"{name} N", meaning, _number_for(name), default=default)
        for name, default, meaning in _NUMBERS
    ),
    flag("--character C", "of every run (default: ironclad)"),
    *BUDGET,
    switch(
        "--retry-failed",
        "also play again the runs that a bot has failed; the report counts these retries",
    ),
    switch(
        "--assume-same",
        "add runs although the folder does not record all that made its earlier ones",
    ),
    flag(
        "--ignore NAME",
        "let this variable, package or data file of a bot change; the report says so",
        parser_of(RULES["ignore"]),
        action="extend",
        default=[],
    ),
    flag(
        "--ray ADDRESS",
        "play on the running Ray cluster at HOST:PORT, or `auto` for this machine's",
        parser_of(RULES["ray"]),
    ),
    one_of(GAME_DIR, switch("--sim", "play in simulated games")),
    simulation(),
    example="my_bot.py:choose greedy --seeds 100 --games 2 --output results --sim",
)
def _evaluate(options: argparse.Namespace) -> None:
    """Have bots play the same seeds, and compare them in a report."""
    given = {name: value for name, value in vars(options).items() if name in (*RULES, *_UNRULED)}
    try:
        evaluate(*options.bots, **given, **simulation_of(options, launches=True))
    except MisuseError as error:
        options.complain(f"{error.cause}. {error.remedy}")
