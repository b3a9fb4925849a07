"""Says which trials make up a sweep. A trial tries one thing, or an event with its options."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from game_mod.protocol.errors import ToolError
from game_mod.tools.sweep import content as listed
from game_mod.tools.sweep import things, tours
from game_mod.tools.sweep.content import Content
from game_mod.tools.sweep.events import EventTrial
from game_mod.tools.sweep.results import Result, Thing
from game_mod.tools.sweep.sweeper import Play, Sweeper

KINDS = ("check", "run", "tour", *listed.KINDS)
FIRST_START = Thing("tour", "first_start")
"""This one needs a game of its own, whose profile is new."""

# A long run ends with about this many.
_RELICS_AT_ONCE = 25
_PLAYS = {
    "encounter": things.encounter,
    "relic": things.relic,
    "card": things.card,
    "potion": things.potion,
}


class Trial(NamedTuple):
    thing: Thing
    run: Callable[[Sweeper], list[Result]]
    needs: tuple[str, ...] = ()
    """The checks at the start that must have passed for it."""
    title: str | None = None
    """The name that the game shows."""


def plan(content: Content, only: Sequence[str]) -> list[Trial]:
    """Raises `ToolError` if a name in `only` is not one of a game that has listed all it has."""
    trials = list(_all_trials(content))
    # An option is tried with its event.
    only = ["event" if one.casefold() == "option" else one for one in only]
    for wanted in only:
        is_known = wanted.casefold() in KINDS or any(_fits(one, wanted) for one in trials)
        if not is_known and content.is_whole:
            names = [*KINDS, *(f"{one.thing.kind}:{one.thing.name}" for one in trials)]
            by_key = {name.rpartition(":")[2].casefold(): name for name in names}
            near = difflib.get_close_matches(wanted.rpartition(":")[2].casefold(), by_key)
            remedy = f"Use a kind ({', '.join(KINDS)}), a name, or both as in card:NAME."
            remedy += f" The nearest: {', '.join(by_key[one] for one in near)}." if near else ""
            raise ToolError("invalid_option", f"the sweep has no {wanted}", remedy)
    return [one for one in trials if not only or any(_fits(one, wanted) for wanted in only)]


def _fits(trial: Trial, wanted: str) -> bool:
    kind, name = trial.thing
    forms = (kind, name, f"{kind}:{name}", *filter(None, [trial.title]), f"{kind}:{trial.title}")
    return wanted.casefold() in (form.casefold() for form in forms)


def _all_trials(content: Content) -> Iterator[Trial]:
    """The longest come first, so that no game is left alone with one of them at the end."""
    for tour in (tours.climb, tours.defeat, tours.reads):
        yield _single("tour", tour.__name__, partial(tour, content=content), ("scenario", "fight"))
    relics = [one.id for one in content.entries["relic"]]
    for place in ("shop", "treasure", "rest_site", "fight"):
        needs = ("scenario", "fight") if place == "fight" else ("scenario",)
        visit = partial(tours.explore, content=content, where=place)
        yield _single("tour", place, partial(visit, relics=None), needs)
        for number, start in enumerate(range(0, len(relics), _RELICS_AT_ONCE), 1):
            held = partial(visit, relics=relics[start : start + _RELICS_AT_ONCE])
            yield _single("tour", f"{place}_with_relics_{number}", held, needs)
    for tour in (tours.ways_out, tours.checkpoint):
        yield _single("tour", tour.__name__, partial(tour, content=content), from_the_menu=True)
    for character in content.characters:
        play = partial(tours.short_run, character=character)
        yield _single("run", character, play, from_the_menu=True)
    for kind in listed.KINDS:
        needs = ("scenario", "fight") if kind in ("card", "potion") else ("scenario",)
        for entry, character in content.with_characters(kind):
            if kind == "event":
                event = EventTrial(entry, character, content)
                trial = Trial(Thing(kind, entry.id), event.run, needs)
            else:
                play = partial(_PLAYS[kind], entry=entry, character=character, content=content)
                trial = _single(kind, entry.id, play, needs)
            yield trial._replace(title=entry.name)
    yield _single(*FIRST_START, tours.first_start)


def _single(
    kind: str, name: str, play: Play, needs: tuple[str, ...] = (), *, from_the_menu: bool = False
) -> Trial:
    thing = Thing(kind, name)
    return Trial(thing, lambda by: [by.attempt(thing, play, from_the_menu=from_the_menu)], needs)
