"""Tries an event and each of its options, each in a scenario of its own."""

from collections import deque
from functools import partial
from typing import NamedTuple

from game_mod.protocol.messages import State
from game_mod.protocol.model import Entry, Event, Kind, Option
from game_mod.tools.sweep.content import Content
from game_mod.tools.sweep.pilot import PLENTY, SEED, Pilot
from game_mod.tools.sweep.results import FailedError, NotPlayedError, Result, Thing
from game_mod.tools.sweep.sweeper import Sweeper

# An ancient offers three of its gifts at a time, and which ones depends on the seed.
MOST_SEEDS = 24
# These end an event that keeps making up new pages.
MOST_OPTIONS = 60
MOST_PAGES_DEEP = 12


class _Way(NamedTuple):
    """How to get to an option: the scenario, and the names of the options up to and with it."""

    character: str
    seed: str
    names: tuple[str, ...] = ()


class EventTrial:
    def __init__(self, entry: Entry, character: str, content: Content) -> None:
        self._id = entry.id
        first = content.characters.index(character)
        self._characters = content.characters[first:] + content.characters[:first]
        # Some events ask for a potion, and others give one.
        self._potions = [one.id for one in content.entries["potion"][:1]]
        self._results: dict[Thing, Result] = {}
        self._waiting = deque[_Way]()
        self._found: set[object] = set()

    def run(self, sweeper: Sweeper) -> list[Result]:
        """Open the event with one seed after another. The event's own result comes first.

        The more seeds have shown new options, the more in a row must show none to end that.
        """
        fruitful = barren = 0
        for number in range(MOST_SEEDS):
            character = self._characters[number % len(self._characters)]
            self._waiting.append(_Way(character, f"{SEED}{number or ''}"))
            known = len(self._found)
            while self._waiting:
                way = self._waiting.popleft()
                self._keep(sweeper.attempt(self._thing(way), partial(self._play, way=way)))
            is_new = len(self._found) > known
            fruitful, barren = fruitful + is_new, 0 if is_new else barren + 1
            if barren >= fruitful or self._results[Thing("event", self._id)].fault:
                break
        return sorted(self._results.values(), key=lambda one: one.thing.kind != "event")

    def _thing(self, way: _Way) -> Thing:
        return Thing("option" if way.names else "event", "/".join((self._id, *way.names)))

    def _keep(self, result: Result) -> None:
        """A thing that is tried again keeps a failure, and is not called locked once played."""
        earlier = self._results.get(result.thing, result)
        is_final = earlier.fault or (earlier.outcome == "played" and not result.faults)
        noted = dict.fromkeys((*earlier.noted, *result.noted))
        kept = earlier if is_final else result
        self._results[result.thing] = kept.model_copy(update={"noted": tuple(noted)})

    def _play(self, pilot: Pilot, way: _Way) -> None:
        setup = {"hp": PLENTY, "gold": PLENTY, "potions": self._potions}
        pilot.start(way.character, seed=way.seed, event=self._id, **setup)
        pilot.finish(_page)
        for name in way.names:
            option = _page(pilot.state).get(name)
            if option is None or option.locked:
                raise NotPlayedError("untried", "the same seed and choices did not offer it again")
            if not (own := [x for x in pilot.offered(Kind.CHOOSE) if x.subject == option.id]):
                raise FailedError("not_offered: an option that is not locked has no action")
            pilot.act(own[0])
            pilot.finish(_page)
        self._note(way, _page(pilot.state))

    def _note(self, way: _Way, page: dict[str, Option]) -> None:
        """A page with the options of an earlier one is a loop, and is not followed again."""
        for name, option in page.items():
            onward = way._replace(names=(*way.names, name))
            keys = {(frozenset(page), name, option.locked)}
            keys |= set() if way.names else {(frozenset(), name, option.locked)}
            if keys & self._found:
                continue
            self._found |= keys
            thing = self._thing(onward)
            if option.locked:
                self._keep(Result(thing=thing, outcome="locked"))
            elif (
                len(self._results) + len(self._waiting) >= MOST_OPTIONS
                or len(way.names) == MOST_PAGES_DEEP
            ):
                self._keep(Result(thing=thing, outcome="untried", remark="the event has no end"))
            else:
                self._waiting.append(onward)


def _page(state: State) -> dict[str, Option]:
    """The options of an event's page by their names, or none if the state is no such page."""
    screen = state.observation.screen
    is_a_page = isinstance(screen, Event) and screen.kind in ("event", "ancient")
    # An ancient's options cannot be chosen until its dialogue is over.
    if not (is_a_page and any(action.kind == "choose" for action in state.actions)):
        return {}
    assert isinstance(screen, Event)
    return {one.id.removeprefix("option:").removesuffix(":1"): one for one in screen.options}
