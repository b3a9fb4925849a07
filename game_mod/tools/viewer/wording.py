"""Puts actions and the game's log into words for a spectator, who wants names and no ids."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from game_mod.protocol import model
from game_mod.protocol.messages import State
from game_mod.protocol.projection import Summary
from game_mod.protocol.text import labels
from game_mod.protocol.text.log import Phrase, joined, new_entries, phrase_of
from game_mod.tools.viewer.messages import Line, Tone
from game_mod.tools.viewer.moments import Moment, Move

_WORD_BREAK = re.compile(r"[_:]|(?<=[a-z])(?=[A-Z])")
_CELL = re.compile(r"choose/cell:(?P<x>[0-9]{1,3}):(?P<y>[0-9]{1,3}):(?P<tool>\w+)")
_VOTES: dict[object, tuple[str, ...]] = {
    "map": (model.Kind.TRAVEL,),
    "event": (model.Kind.CHOOSE,),
    "chest": (model.Kind.PICK_RELIC,),
}
# The page shortens an ally's id alike.
_ALLY = re.compile(r" \(player:[0-9]*?([0-9]{1,4})\)")
_Net = model.NumberChange | model.PowerChange
_NAMES = {"hp": "health", "max_hp": "maximum health", "gold": "gold", "block": "block"}
# A log can name a creature any number of times, so its words can be far longer than it is.
_MOST_CHARACTERS = 1_000_000


class TooLargeError(ValueError):
    """No game gives this much to show. The message names the limit."""


def name_in(id: str) -> str:
    """Make a name from an id alone, as "Dust Mite" from `enemy:DUST_MITE:3`."""
    words = [part for part in id.split(":")[1:] if not part.isdecimal()]
    return _WORD_BREAK.sub(" ", words[-1] if words else id).title()


def in_order(names: Iterable[str]) -> list[str]:
    """Sort names as a person would, with game-2 before game-10."""

    def by_numbers(name: str) -> list[tuple[int, str]]:
        parts = enumerate(re.split(r"([0-9]+)", name))
        return [(len(part.lstrip("0")) if n % 2 else 0, part) for n, part in parts]

    return sorted(names, key=by_numbers)


def is_a_vote(move: Move, before: Moment) -> bool:
    """Whether the party may decide otherwise than this player."""
    party = before.state.observation.party if before.state else None
    return move.kind in _VOTES.get(party and party.poll, ()) and "open_chest" not in move.action


def label_of(action: str, state: State | None) -> str:
    """Return the state's label for an action. One that it does not list is worded from its id."""
    if cell := _CELL.fullmatch(action):
        return f"Uncover column {cell['x']}, row {cell['y']} with the {cell['tool']} tool"
    if listed := next((one for one in state.actions if one.id == action), None) if state else None:
        return _ALLY.sub(r" #\1", listed.label)
    kind, subject, target, *_ = [*action.split("/"), "", ""]
    if kind not in list(model.Kind):
        return action
    names = {id: name_in(id) for id in (subject, target) if id}
    return labels.label("", kind, subject, target, names)


def lines_of(log: Sequence[model.LogEntry], *moments: Moment) -> list[Line]:
    """Word a log. The moments give the names of its creatures."""
    names = dict(_NAMES)
    for state in (one.state for one in moments if log and one.state):
        names |= {id: _ALLY.sub(r" #\1", x) for id, x in labels.names_in(state.observation).items()}
    return [
        Line(tone=tone, text=text[:1].upper() + text[1:])
        for tone, group in groupby(_phrases(log, names), key=itemgetter(0))
        for text in joined(phrase for _, phrase in group)
    ]


def caused_by(move: Move, before: Moment, after: Moment) -> list[Line]:
    """Word an action's log, without the play of the card that the action's label already tells."""
    # The log of a restore is that of the last action that it has played again.
    if move.kind == model.Kind.RESTORE:
        return []
    if after.state is None:
        return _changes_between(before.summary, after.summary)
    plays = (one for one in after.log if one.kind == "played" and not one.by)
    own = next(plays, None) if move.kind == model.Kind.PLAY_CARD else None
    lines = lines_of([one for one in after.log if one is not own], before, after)
    if len(after.log) >= model.MOST_LOG_ENTRIES:
        return [Line(tone="notice", text="The log is full, and may lack its start."), *lines]
    return lines


def beyond(log: model.Log, told: model.Log) -> list[model.LogEntry]:
    """Return what `log` has beyond `told`. Of a net change that has grown, that is the rest."""
    outgrown = {
        one.model_copy(update={"amount": 0}): one.amount or 0
        for one in new_entries(told, log)
        if isinstance(one, _Net)
    }
    entries = list(new_entries(log, told))
    for place, one in reversed(list(enumerate(entries))):
        if isinstance(one, _Net) and one.amount is not None:
            rest = one.amount - outgrown.pop(one.model_copy(update={"amount": 0}), 0)
            entries[place] = one.model_copy(update={"amount": rest})
    return entries


def begins_anew(log: model.Log, earlier: model.Log) -> bool:
    """Until an action begins, a log that is not full loses only the net changes that have grown."""
    gone = (one for one in new_entries(earlier, log) if not isinstance(one, _Net))
    return len(log) < model.MOST_LOG_ENTRIES and any(gone)


def standing_in(summary: Summary) -> str:
    """Say with what a decision in a fight was taken."""
    if "turn" not in summary:
        return ""
    return f"with {summary.get('block')} block and {summary.get('energy')} energy left"


def _changes_between(before: Summary, after: Summary) -> list[Line]:
    """Tell what two summaries show, for a recording that has no log."""
    lines = []
    for name, words in (("gold", "gold"), ("cards", "in the deck")):
        old, new = before.get(name), after.get(name)
        if isinstance(old, int) and isinstance(new, int) and old != new:
            lines.append(Line(tone=_tone_of(name, new - old), text=f"{new - old:+} {words}"))
    return lines


def _phrases(log: Iterable[model.LogEntry], names: dict[str, str]) -> Iterator[tuple[Tone, Phrase]]:
    characters = 0
    for entry in log:
        phrase = phrase_of(entry, lambda id: names.get(id) or name_in(id))
        characters += sum(map(len, phrase))
        if characters > _MOST_CHARACTERS:
            raise TooLargeError(f"a decision's log has more than {_MOST_CHARACTERS:,} characters")
        yield _tone_of_entry(entry), phrase


def _tone_of_entry(entry: model.LogEntry) -> Tone:
    match entry:
        case model.Damage() if entry.amount != 0:
            return "harm" if entry.target == model.PLAYER else "hit"
        case model.NumberChange(target=model.PLAYER):
            return _tone_of(entry.kind, entry.amount or 0)
        case model.ThingChange(kind="gained"):
            return "good"
    return "plain"


def _tone_of(number: str, change: int) -> Tone:
    if number in ("hp", "max_hp"):
        return "good" if change > 0 else "harm"
    return "gold" if number == "gold" else "plain"
