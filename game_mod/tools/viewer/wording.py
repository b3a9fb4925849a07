"""Puts actions and the game's log into words for a spectator, who wants names and no ids."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from game_mod.protocol import model
from game_mod.protocol.messages import State
from game_mod.protocol.projection import Summary
from game_mod.protocol.text import labels
from game_mod.tools.viewer.messages import Line, Tone

_WORD_BREAK = re.compile(r"[_:]|(?<=[a-z])(?=[A-Z])")
_NUMBERS = {"hp": "health", "max_hp": "maximum health", "gold": "gold", "block": "block"}
# A log can name a creature any number of times, so its words can be far longer than it is.
_MOST_CHARACTERS = 1_000_000


class TooLargeError(ValueError):
    """No game gives this much to show. The message names the limit."""


def name_in(id: str) -> str:
    """Make a name from an id alone, as "Dust Mite" from `enemy:DUST_MITE:3`."""
    words = [part for part in id.split(":")[1:] if not part.isdecimal()]
    return _WORD_BREAK.sub(" ", words[-1] if words else id).title()


def label_of(action: str, state: State | None) -> str:
    """Return the state's label for an action. One that it does not list is worded from its id."""
    if listed := next((one for one in state.actions if one.id == action), None) if state else None:
        return listed.label
    kind, subject, target, *_ = [*action.split("/"), "", ""]
    if kind not in list(model.Kind):
        return action
    names = {id: name_in(id) for id in (subject, target) if id}
    return labels.label("", kind, subject, target, names)


def lines_of(log: Iterable[model.LogEntry], *states: State | None) -> list[Line]:
    """Word a log. The states give the names of its creatures."""
    names = {model.PLAYER: "Player"}
    for state in filter(None, states):
        names |= labels.names_in(state.observation)
    lines = []
    for (tone, start), entries in groupby(_words(log, names), key=lambda words: words[:2]):
        lines.append(Line(tone=tone, text=f"{start} {', '.join(end for *_, end in entries)}"))
    return lines


def caused_by(action: str, log: model.Log, *states: State | None) -> list[Line]:
    """Word an action's log, without the play of the card that the action's label already tells."""
    plays = (one for one in log if one.kind == "played" and not one.by)
    own = next(plays, None) if action.startswith(model.Kind.PLAY_CARD) else None
    return lines_of((one for one in log if one is not own), *states)


def changes_between(before: Summary, after: Summary) -> list[Line]:
    """Tell what two summaries show, for a recording that has no log."""
    lines = []
    for name, words in (("hp", "health"), ("gold", "gold"), ("cards", "in the deck")):
        old, new = before.get(name), after.get(name)
        if isinstance(old, int) and isinstance(new, int) and old != new:
            lines.append(Line(tone=_tone_of(name, new - old), text=f"{new - old:+} {words}"))
    return lines


def _words(log: Iterable[model.LogEntry], names: dict[str, str]) -> Iterator[tuple[Tone, str, str]]:
    characters = 0
    for entry in log:
        tone, start, end = _word(entry, names)
        characters += len(start) + len(end)
        if characters > _MOST_CHARACTERS:
            raise TooLargeError(f"a decision's log has more than {_MOST_CHARACTERS:,} characters")
        yield tone, start, end


def _word(entry: model.LogEntry, names: dict[str, str]) -> tuple[Tone, str, str]:
    """Word an entry in two parts. Entries in a row whose first parts are equal share a line."""

    def who(id: str | None) -> str:
        return names.get(id, name_in(id)) if id else "Someone"

    match entry:
        case model.CardEvent():
            start = f"{who(entry.by)} {entry.kind}" if entry.by else entry.kind.capitalize()
            start = "Drew" if entry.kind == "drawn" else start
            target = f" on {who(entry.target)}" if entry.target else ""
            return "plain", start, f"{entry.name or entry.definition}{target}"
        case model.Damage():
            is_ours = entry.target == model.PLAYER
            dealer = entry.card or (entry.source and who(entry.source))
            start = (
                f"{dealer} hit {who(entry.target)}" if dealer else f"{who(entry.target)} was hit"
            )
            amount = "an unknown amount" if entry.amount is None else str(entry.amount)
            blocked = f" ({entry.blocked} blocked)" if entry.blocked else ""
            tone: Tone = "plain" if entry.amount == 0 else "harm" if is_ours else "hit"
            return tone, f"{start} for", amount + blocked
        case model.EnemyMove():
            moves = " and ".join(entry.intents or ["unknown"]).replace("_", " ")
            return "plain", f"{who(entry.enemy)} moved:", moves
        case model.PowerChange():
            return "plain", who(entry.target), f"{_signed(entry.amount)} {entry.name or entry.id}"
        case model.NumberChange():
            is_ours = entry.target == model.PLAYER
            tone = _tone_of(entry.kind, entry.amount or 0) if is_ours else "plain"
            return tone, who(entry.target), f"{_signed(entry.amount)} {_NUMBERS[entry.kind]}"
        case model.ThingChange():
            tone = "good" if entry.kind == "gained" else "plain"
            return tone, f"{entry.kind.capitalize()} {entry.thing}", entry.name or name_in(entry.id)


def _signed(amount: int | None) -> str:
    return "changed" if amount is None else f"{amount:+}"


def _tone_of(number: str, change: int) -> Tone:
    if number in ("hp", "max_hp"):
        return "good" if change > 0 else "harm"
    return "gold" if number == "gold" else "plain"
