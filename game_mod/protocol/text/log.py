"""Puts the log of what has happened into words, for the text view and for the viewer."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from game_mod.protocol import model
from game_mod.protocol.printable import one_to_a_line, quoted
from game_mod.protocol.text.phrases import aside, tally_of

Phrase = tuple[str, str]
"""An entry in two parts. Entries in a row whose first parts are equal share a line."""


def show_log(log: Iterable[model.LogEntry]) -> str:
    """Show what has happened. The text is empty if nothing has."""
    lines = [f"- {line}" for line in joined(phrase_of(entry, quoted) for entry in log)]
    return one_to_a_line(["Happened:", *lines]) if lines else ""


def new_entries(log: model.Log, told: model.Log) -> Iterator[model.LogEntry]:
    """Yield what `log` has beyond `told`. Net changes move to a log's end, so order is no guide."""
    left = Counter(told)
    for entry in log:
        left[entry] -= 1
        if left[entry] < 0:
            yield entry


def joined(phrases: Iterable[Phrase]) -> Iterator[str]:
    for start, group in groupby(phrases, key=itemgetter(0)):
        ends = (tally_of(end, len(list(same))) for (_, end), same in groupby(group))
        yield f"{start} {', '.join(ends)}"


def phrase_of(entry: model.LogEntry, name: Callable[[str], str]) -> Phrase:
    """Word an entry. `name` words the id of a creature, a thing, an intent or a number."""

    def who(creature: str | None) -> str:
        return name(creature) if creature else "someone"

    match entry:
        case model.CardEvent():
            target = f" on {who(entry.target)}" if entry.target else ""
            start = f"{who(entry.by)} {entry.kind}" if entry.by else entry.kind
            return start, f"{entry.name or entry.definition}{target}"
        case model.Damage():
            dealer, target = entry.card or (entry.source and name(entry.source)), who(entry.target)
            start = f"{dealer} hit {target} for" if dealer else f"{target} was hit for"
            amount = "an unknown amount" if entry.amount is None else str(entry.amount)
            return start, amount + aside(entry.blocked and f"{entry.blocked} blocked")
        case model.EnemyMove():
            return f"{who(entry.enemy)} moved:", " and ".join(
                map(name, entry.intents or ["unknown"])
            )
        case model.PowerChange():
            return who(entry.target), f"{entry.name or name(entry.id)} {_signed(entry.amount)}"
        case model.NumberChange():
            return who(entry.target), f"{name(entry.kind)} {_signed(entry.amount)}"
        case model.ThingChange():
            return f"{entry.kind} {entry.thing}", entry.name or name(entry.id)


def _signed(amount: int | None) -> str:
    return "changed" if amount is None else f"{amount:+}"
