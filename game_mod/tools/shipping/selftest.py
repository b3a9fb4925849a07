"""Checks the binding against a running game, screen by screen."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from game_mod.client.blocking import Game
from game_mod.client.errors import GameError, RefusedError, StaleError
from game_mod.client.notices import past_notices
from game_mod.protocol import model
from game_mod.protocol.messages import DEFAULT_TIMEOUT, Action, State
from game_mod.protocol.model import Kind
from game_mod.protocol.text.stalls import show_stall
from game_mod.tools.shipping.report_file import block

HEADING = "# Self-test of sts2-game-mod"
SCREENS = (
    "main_menu", "map", "combat", "rewards", "selection", "rest_site", "shop", "event", "ending",
)  # fmt: skip
# This many decisions take about ten minutes in the real game.
MOST_DECISIONS = 400

_SEED = "SELFTEST"
# An action on a settled state hides whether that state would have moved on by itself. So the test
# first waits for twice as long as the last action took, which follows the game's speed.
_LONGEST_WAIT_SECONDS = 1.0
AVOIDED = {*model.ON_REQUEST, Kind.SAVE_QUIT, Kind.DISCARD_POTION, Kind.CANCEL}
LEAVING = {Kind.END_TURN, Kind.PROCEED, Kind.SKIP}


@dataclass
class _Screen:
    looks: int = 0
    empty: set[str] = field(default_factory=set)
    filled: set[str] = field(default_factory=set)
    settled: Counter[str] = field(default_factory=Counter)


class SelfTest:
    """Collects the results of a self-test. Creating a `SelfTest` only reads from the game."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._screens: defaultdict[str, _Screen] = defaultdict(_Screen)
        # Health reports the game's version only after the state has been read once.
        state = game.state()
        self._health = game.health()
        self._reads: dict[str, str] = {}
        self.problems = dict.fromkeys(self._health.reasons)
        self._notes = dict.fromkeys(self._health.notes)
        self._note(state)

    def watch(self, seconds: float) -> None:
        """Check each new state while a person plays."""
        state, deadline = self._game.state(), time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._note(state := self._game.state(after=state, timeout=left))

    def play(self, character: str | None = None, decisions: int = MOST_DECISIONS) -> None:
        """Play a throwaway run. The mod refuses to start it if a run is under way or saved."""
        menu = self._game.follow(past_notices()).observation.screen
        if character is None:
            character = menu.characters[0] if isinstance(menu, model.MainMenu) else "IRONCLAD"
        try:
            state = self._game.start_run(character, seed=_SEED)
        except RefusedError as error:
            if error.code != "member_missing":
                raise
            # The rest of the game can still be tried, in a run whose seed the game chooses.
            self.problems[f"start_run with a seed: {error}"] = None
            state = self._game.start_run(character)
        self._screens["main_menu"].settled[Kind.START_RUN] += 1
        seed: str | None = None
        for _ in range(decisions):
            self._note(state)
            run = state.observation.run
            seed = seed or (run.seed if run else None)
            if state.screen == "main_menu" or (run and run.seed != seed):
                return  # The run is over, or a person has begun another run.
            if (action := self._choose(state)) is None:
                self.problems[f"no_decision: {state.screen} offered nothing"] = None
                break
            try:
                state = self._act(state, action)
            except GameError as error:
                self.problems[f"{action.id} on {state.screen}: {error}"] = None
                state = self._game.state()
                break
        self._abandon(state, seed)

    def add_failures(self) -> None:
        """Add the failures and early decisions that the mod reports, even from before this test."""
        with suppress(GameError):
            self._health = health = self._game.health()
            self.problems |= dict.fromkeys(health.failures)
            # The stall of an action is among the failures already.
            self.problems |= {f"stalled: {x.cause}": None for x in health.stalls if not x.action}
            for early in health.moved_on.latest:
                when = f"{early.seconds:.2f} s after {early.action} had settled"
                self.problems[f"moved_on: {early.screen} changed {when} in {early.state_id}"] = None

    def report(self) -> Iterator[str]:
        """Yield the lines of the report, in Markdown that is safe to publish."""
        versions = self._health.versions
        yield f"{HEADING}\n"
        lines = [f"mod {versions.mod}, game {versions.game}, Python {versions.python}", ""]
        if versions.editable:
            lines.insert(1, f"editable, from {versions.editable} ({versions.clone_digest})")
        for name in dict.fromkeys([*SCREENS, *self._screens]):
            seen = self._screens.get(name)
            lines.append(f"{name}: {f'seen {seen.looks} times' if seen else 'NOT SEEN'}")
            if seen and seen.settled:
                lines.append("- settled: " + ", ".join(f"{k} {n}" for k, n in seen.settled.items()))
            if seen and (never := seen.empty - seen.filled):
                lines.append(f"- always null: {', '.join(sorted(never))}")
        lines += ["", *(f"{name}: {result}" for name, result in self._reads.items())]
        lines.append(f"settled states that moved on by themselves: {self._health.moved_on.count}")
        lines += ["", "Notes:", *(f"- {x}" for x in self._notes)] if self._notes else []
        lines += [
            "",
            f"Problems: {len(self.problems) or 'none'}",
            *(f"- {x}" for x in self.problems),
        ]
        if any(one.startswith("read_failed") for one in self.problems):
            lines.append("To set a failed read up again: game-mod sim --throwing TYPE.MEMBER")
        for stall in self._health.stalls:
            lines += ["", *show_stall(stall)]
        yield block(lines, [self._game.token])

    def _note(self, state: State) -> None:
        seen, screen = state.observation, self._screens[state.screen]
        screen.looks += 1
        for path, value in _leaves("", seen.model_dump(exclude_none=False)):
            (screen.empty if value is None else screen.filled).add(path)
        if isinstance(seen.screen, model.Unsupported):
            is_blocked = state.actions and all(x.kind in model.ON_REQUEST for x in state.actions)
            found = self.problems if is_blocked else self._notes
            found[f"unsupported_screen: {seen.screen.name}"] = None
        self._read("lookup", lambda: f"{self._game.lookup().total} definitions")
        self._read("screenshot", lambda: f"{len(self._game.screenshot())} bytes")
        if state.screen == "map":
            self._read("whole map", lambda: f"{len(self._game.map().nodes)} rooms")

    def _read(self, name: str, read: Callable[[], str]) -> None:
        if name not in self._reads:
            try:
                self._reads[name] = read()
            except GameError as error:
                self._reads[name] = error.code
                if error.code != "headless":
                    self.problems[f"{name}: {error}"] = None

    def _choose(self, state: State) -> Action | None:
        """Prefer an untried kind of action, and leave the screen only as a last resort."""
        settled = self._screens[state.screen].settled
        allowed = [action for action in state.actions if action.kind not in AVOIDED]
        return min(allowed, key=lambda x: (x.kind in LEAVING, x.kind in settled), default=None)

    def _act(self, state: State, action: Action) -> State:
        began = time.monotonic()
        try:
            after = self._game.act(state, action)
        except StaleError:
            self.problems[f"stale_generation: {state.screen} changed while at rest"] = None
            return self._game.decision()
        self._screens[state.screen].settled[action.kind] += 1
        wait = min(2 * (time.monotonic() - began), _LONGEST_WAIT_SECONDS)
        has_moved_on = self._game.state(after=after, timeout=wait).state_id != after.state_id
        return self._game.decision() if has_moved_on else after

    def _abandon(self, state: State, seed: str | None) -> None:
        """Abandon the run, but only if the state shows that this test started it."""
        deadline = time.monotonic() + DEFAULT_TIMEOUT
        with suppress(GameError):
            while (left := deadline - time.monotonic()) > 0:
                run = state.observation.run
                if not seed or (run and run.seed != seed) or (state.actions and not run):
                    break
                # After an unknown outcome the way out comes a moment later, and is never listed.
                with suppress(RefusedError):
                    if run:
                        self._game.act(state, Kind.ABANDON_RUN)
                        return
                if state.actions:
                    break
                state = self._game.state(after=state, timeout=left)
        self.problems[f"The run with the seed {seed} is left. Abandon it in the game."] = None


def _leaves(path: str, value: object) -> Iterator[tuple[str, object]]:
    yield path.lstrip("."), value
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(f"{path}.{name}", inner)
    elif isinstance(value, tuple):
        for inner in value:
            yield from _leaves(path, inner)
