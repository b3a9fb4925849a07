"""Puts the log of what has happened into words."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from game_mod.protocol import model
from game_mod.protocol.printable import one_to_a_line, quoted
from game_mod.protocol.text.phrases import aside, tally_of


def show_log(log: Sequence[model.LogEntry]) -> str:
    """Show what has happened. The text is empty if nothing has."""
    lines = []
    for start, entries in groupby(map(_happening, log), key=itemgetter(0)):
        ends = (tally_of(end, len(list(same))) for (_, end), same in groupby(entries))
        lines.append(f"- {start} {', '.join(ends)}")
    return one_to_a_line(["Happened:", *lines]) if lines else ""


def _happening(entry: model.LogEntry) -> tuple[str, str]:
    """Word an entry in two parts. Entries in a row whose first parts are equal share a line."""
    match entry:
        case model.CardEvent():
            target = f" on {_who(entry.target)}" if entry.target else ""
            start = f"{_who(entry.by)} {entry.kind}" if entry.by else entry.kind
            return start, f"{entry.name or entry.definition}{target}"
        case model.Damage():
            dealer = entry.card or entry.source
            start = (
                f"{dealer} hit {_who(entry.target)}" if dealer else f"{_who(entry.target)} was hit"
            )
            return f"{start} for", f"{entry.amount}" + aside(
                entry.blocked and f"{entry.blocked} blocked"
            )
        case model.EnemyMove():
            return f"{_who(entry.enemy)} moved:", " and ".join(entry.intents or ["unknown"])
        case model.PowerChange():
            return _who(entry.target), f"{entry.name or entry.id} {_signed(entry.amount)}"
        case model.NumberChange():
            return _who(entry.target), f"{entry.kind} {_signed(entry.amount)}"
        case model.ThingChange():
            return f"{entry.kind} {entry.thing}", entry.name or entry.id


def _who(creature: str | None) -> str:
    return quoted(creature) if creature else "someone"


def _signed(amount: int | None) -> str:
    return "changed" if amount is None else f"{amount:+}"
