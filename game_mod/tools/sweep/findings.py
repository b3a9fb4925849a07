"""Gathers a sweep's results, and blames each lasting fault on one thing only."""

from collections.abc import Iterable, Sequence

from game_mod.home.records import GameRecord
from game_mod.protocol.messages import Health
from game_mod.tools.sweep.content import KINDS
from game_mod.tools.sweep.results import Fault, Result, Thing


class Findings:
    def __init__(self, only: Sequence[str] = ()) -> None:
        self.only = only
        """The parts that were asked for, unless that is the whole game."""
        self._is_planned = False
        self._results: dict[Thing, Result] = {}
        self._causes: set[str] = set()
        self.health: Health | None = None
        """As the first game gave it."""
        self.secrets: set[str] = set()
        self.notes: dict[str, None] = {}
        self.resumed = 0
        """How many results are those of an earlier command."""
        self.is_finished = False

    @property
    def results(self) -> list[Result]:
        """In the order of the plan, with each option after its event."""
        places = {thing: number for number, thing in enumerate(self._results)}

        def place(result: Result) -> tuple[bool, int, str]:
            kind, name = result.thing
            owner = Thing("event", name.partition("/")[0]) if kind == "option" else result.thing
            return kind != "check", places[owner], name

        return sorted(self._results.values(), key=place)

    @property
    def is_worth_a_report(self) -> bool:
        """A command that is refused or stopped at once must not replace an earlier report."""
        return self._is_planned or bool(self.failures)

    @property
    def failures(self) -> list[Result]:
        return [one for one in self.results if one.faults]

    def meet(self, health: Health, record: GameRecord | None = None) -> None:
        self.health = self.health or health
        self.notes |= dict.fromkeys(health.notes)
        self.secrets |= {record.token, record.read_token} if record else set()

    def expect(self, things: Iterable[Thing]) -> None:
        self._is_planned = True
        for thing in things:
            remark = "the sweep ended first"
            self._results[thing] = Result(thing=thing, outcome="untried", remark=remark)

    def add(self, *results: Result) -> list[Result]:
        """Return the results as they are kept. Each game reports the same lasting faults."""
        for result in results:
            new = {one.cause: one for one in result.noted if one.cause not in self._causes}
            self._causes |= new.keys()
            steps = {} if new or result.fault else {"scenario": None, "actions": ()}
            notes = tuple(one for one in result.notes if one not in self.notes)
            self.notes |= dict.fromkeys(notes)
            update = {"noted": tuple(new.values()), "notes": notes, **steps}
            self._results[result.thing] = result.model_copy(update=update)
        return [self._results[result.thing] for result in results]

    def has_played(self, kind: str, name: str) -> bool:
        result = self._results.get(Thing(kind, name))
        return result is not None and result.outcome == "played"

    def finish(self) -> None:
        """No single thing fails if the mod takes every card or potion to be unplayable."""
        for kind in () if self.only or self.failures else KINDS:
            if not any(x.thing.kind == kind and x.status == "played" for x in self.results):
                fault = Fault(cause=f"none_played: the game let the mod play no {kind} at all")
                self.add(Result(thing=Thing("check", kind), outcome="failed", fault=fault))
        self.is_finished = True
