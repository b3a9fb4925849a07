"""Runs a sweep: launches the games, shares the trials out among them, and gathers the results."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from game_mod.home.records import GameRecord
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Health
from game_mod.tools.launching import fleet
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.launching.supervisor import Supervisor
from game_mod.tools.sweep import checks
from game_mod.tools.sweep.conditions import Conditions, conditions_of, differences
from game_mod.tools.sweep.content import Content
from game_mod.tools.sweep.diagnosis import last_words, lasting_faults
from game_mod.tools.sweep.findings import Findings
from game_mod.tools.sweep.plan import FIRST_START, Trial, plan
from game_mod.tools.sweep.results import Fault, Result, Thing
from game_mod.tools.sweep.store import Store
from game_mod.tools.sweep.sweeper import Sweeper
from game_mod.tools.system.crew import share_out

# If this many of a kind fail and none plays, the rest would each only cost a wait and a restart.
_MOST_FAILURES_OF_A_KIND = 5
# With these codes the launcher says that the game or the mod is at fault, and not the command.
_DOES_NOT_START = ("mod_off", "tuning_failed", "user_data_not_ours")

Progress = Callable[[int, int], AbstractContextManager[Callable[[str], None]]]


class _NoStartError(Exception):
    """Ends the sweep, once its findings say why a game does not start."""


class Sweep:
    """Whatever ends `run`, `findings` has all that was found until then."""

    def __init__(self, spec: GameSpec, games: int, only: Sequence[str], store: Store) -> None:
        self._spec, self._games, self._store = spec, games, store
        self.findings = Findings(only)
        self._conditions: Conditions | None = None
        self._lock = threading.Lock()
        self._failed = Counter[str]()
        self._playing: set[str] = set()

    def run(self, folder: Path | None, progress: Progress) -> None:
        with suppress(_NoStartError), ExitStack() as bar:
            with self._sweepers(self._spec, self._games, folder) as sweepers:
                trials, done = self._prepare(sweepers[0])
                checked = [one for one in self.findings.results if one.thing.kind == "check"]
                show = bar.enter_context(progress(done, done + len(checked) + len(trials)))
                for result in checked:
                    show(_news([result]))
                self._play([x for x in trials if x.thing != FIRST_START], sweepers, show)
            if first := [x for x in trials if x.thing == FIRST_START]:
                with self._sweepers(_with_a_new_profile(self._spec), 1, None) as sweepers:
                    self._play(first, sweepers, show)
            self.findings.finish()

    @contextmanager
    def _sweepers(self, spec: GameSpec, count: int, folder: Path | None) -> Iterator[list[Sweeper]]:
        with fleet.starting(spec, count, folder) as games, ExitStack() as stack:
            try:
                yield [stack.enter_context(closing(Sweeper(one, self._admit))) for one in games]
            except ToolError as error:
                if error.code not in _DOES_NOT_START:
                    raise
                self._note_no_start(next(one for one in games if one.failure is error), error)
                raise _NoStartError from error

    def _prepare(self, sweeper: Sweeper) -> tuple[list[Trial], int]:
        """Return the trials that are left to play, and the number of those that are done."""
        content, findings = Content(), self.findings
        findings.add(*checks.list_content(sweeper, content))
        trials = plan(content, findings.only) if content.characters else []
        findings.expect(one.thing for one in trials)
        if content.characters:
            findings.add(*checks.try_scenarios(sweeper, content))
        done = self._store.resume(self._conditions) if self._conditions else {}
        if why := self._store.why_anew:
            findings.notes[f"An unfinished sweep was not resumed, because {why}."] = None
        left = []
        for trial in trials:
            if earlier := done.get(str(trial.thing)):
                findings.add(*earlier)
                self._count(earlier)
                findings.resumed += len(earlier)
            elif failed := [one for one in trial.needs if not findings.has_played("check", one)]:
                findings.add(_untried(trial.thing, f"the check `{failed[0]}` did not pass"))
            else:
                left.append(trial)
        return left, len(trials) - len(left)

    def _play(
        self, trials: list[Trial], sweepers: list[Sweeper], show: Callable[[str], None]
    ) -> None:
        with closing(share_out(sweepers, self._try, trials)) as ended:
            for results in ended:
                kept = self.findings.add(*results)
                if kept[0].status != "untried" and not any(one.faults for one in kept):
                    self._store.add(str(kept[0].thing), kept)
                show(_news(kept))

    def _try(self, sweeper: Sweeper, trial: Trial) -> list[Result]:
        kind = trial.thing.kind
        # Tours have nothing in common, so one says nothing of the next.
        is_hopeless = kind != "tour" and kind not in self._playing
        if is_hopeless and self._failed[kind] >= _MOST_FAILURES_OF_A_KIND:
            why = f"the first {_MOST_FAILURES_OF_A_KIND} of its kind failed"
            return [_untried(trial.thing, why)]
        self._count(results := trial.run(sweeper))
        return results

    def _count(self, results: list[Result]) -> None:
        with self._lock:
            if any(one.fault for one in results):
                self._failed[results[0].thing.kind] += 1
            elif results[0].outcome == "played":
                self._playing.add(results[0].thing.kind)

    def _admit(self, supervisor: Supervisor, record: GameRecord, health: Health) -> None:
        """Steam, an editor or a mend can change what a game runs between two of its starts."""
        now = conditions_of(record, health, supervisor.installation.folder)
        with self._lock:
            self.findings.meet(health, record)
            self._conditions = self._conditions or now
            if changed := differences(self._conditions, now):
                cause = f"this has changed during the sweep: {changed}"
                raise ToolError("sweep_differs", cause, "Run the command again.")

    def _note_no_start(self, game: Supervisor, error: ToolError) -> None:
        """A mod that answered before the launcher gave up has often said why."""
        if health := game.health_at_start:
            self.findings.meet(health)
        # The launcher's remedy for `mod_off` is the raw end of the log.
        remedy = () if error.code == "mod_off" else (error.remedy,)
        lines = (*remedy, *last_words(game.folder))
        fault = Fault(cause=f"{error.code}: {error.cause}", explanation=lines)
        noted = tuple(lasting_faults(health)) if health else ()
        launch = Thing("check", "launch")
        self.findings.add(Result(thing=launch, outcome="failed", fault=fault, noted=noted))


def _with_a_new_profile(spec: GameSpec) -> GameSpec:
    """The real game makes one by itself, in user data that is empty."""
    simulator = spec.simulator and replace(spec.simulator, profile="fresh")
    return replace(spec, resets_profile=False, simulator=simulator)


def _news(results: list[Result]) -> str:
    shown = next((one for one in results if one.faults), results[0])
    return "; ".join([f"{shown.thing}: {shown.status}", *(one.cause for one in shown.faults)])


def _untried(thing: Thing, why: str) -> Result:
    return Result(thing=thing, outcome="untried", remark=why)
