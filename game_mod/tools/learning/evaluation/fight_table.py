"""Writes the table with a row for each fight.

The table is made anew from a small file for each run, so whatever a spreadsheet does to it, and
wherever an evaluation is interrupted, the next one is right again.
"""

import csv
import io
from collections.abc import Iterable, Sequence

from game_mod.protocol.printable import safe
from game_mod.recording.fights import FightSummary
from game_mod.tools.learning.evaluation.results import Result

_OF_THE_RUN = ("bot", "seed")
_OF_THE_START = ("start", "reshuffle")
_OF_THE_FIGHT = (
    *("fight", "act", "floor", "kind", "enemies", "enemy_count", "turns", "hp_before", "hp_after"),
    *("max_hp", "cards_played", "potions_used", "won", "outcome", "clairvoyant"),
)
# A spreadsheet would run a cell that begins with one of these as a formula.
_FORMULA_SIGNS = ("=", "+", "-", "@")
# Without this mark, Excel does not read the file as UTF-8.
_BYTE_ORDER_MARK = "\ufeff"


def is_our_table(head: bytes) -> bool:
    """Judge by the first line, which changes when a user adds a column."""
    headings = head.decode("utf-8-sig", "replace").partition("\n")[0].rstrip()
    return headings in (",".join(_columns(has_starts=x)) for x in (False, True))


def fight_table(runs: Iterable[tuple[Result, Sequence[FightSummary]]], *, has_starts: bool) -> str:
    text, columns = io.StringIO(), _columns(has_starts=has_starts)
    table = csv.writer(text)
    table.writerow(columns)
    for result, fights in runs:
        of_the_run = result.model_dump(include={*_OF_THE_RUN, *_OF_THE_START, "clairvoyant"})
        for number, fight in enumerate(fights, 1):
            row = of_the_run | fight._asdict() | {"fight": number, "won": fight.outcome == "won"}
            # The enemies are written as `killed_by` is, so that the two can be matched.
            row["enemies"] = " + ".join(dict.fromkeys(fight.enemies))
            row["enemy_count"] = len(fight.enemies)
            table.writerow(_cell(row[name]) for name in columns)
    return _BYTE_ORDER_MARK + text.getvalue()


def _columns(*, has_starts: bool) -> tuple[str, ...]:
    return (*_OF_THE_RUN, *(_OF_THE_START if has_starts else ()), *_OF_THE_FIGHT)


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = safe(value)
    return f"'{text}" if text.startswith(_FORMULA_SIGNS) else text
