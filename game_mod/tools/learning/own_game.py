"""A game that one program has to itself, and plays run after run in."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints, ValidationError

from game_mod.client.blocking import Game
from game_mod.client.errors import GameError, StaleError
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import MOST_ASCENSION, Action, Speed, State
from game_mod.protocol.model import Ending, Entry, MainMenu, Selection
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.launching.launch import LaunchedGame, launch
from game_mod.tools.launching.options import SIMULATION, checked
from game_mod.tools.launching.simulator import Campaign, Options, Profile
from game_mod.tools.system.scratch import scratch_folder

# A crash rarely repeats. One that comes this often belongs to the run or to the machine.
TRIES = 3
# A run of real length has about 600 decisions.
MOST_DECISIONS = 5000
# The room after the last boss has a few lines of dialogue.
_MOST_STEPS_TO_THE_SUMMARY = 50
# A game whose states pass this often in a row gives no bot a turn.
_MOST_PASSED_STATES = 20


class Setup(BaseModel):
    """Which game to start, and which run to play in it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sim: bool
    character: Annotated[str, StringConstraints(to_lower=True)] = "ironclad"
    ascension: int = Field(0, ge=0, le=MOST_ASCENSION)
    game_dir: Path | None = None
    campaign: Campaign = "short"
    profile: Profile = "unlocked"
    api: Api = DEFAULT_API
    speed: Speed = "instant"
    fps: int = Options.fps
    time_scale: int = 1
    latency_ms: int = 0
    without: str = ""
    throwing: str = ""
    faults: str = ""

    @classmethod
    def checked(cls, **options: Any) -> Self:
        simulation = checked(**{name: options[name] for name in options if name in SIMULATION})
        if simulation.get("profile") == "played":
            cause = "the profile played has a person's run, which no program may give up"
            raise ToolError("invalid_option", cause, "Use the profile unlocked or fresh.")
        try:
            return cls(**options | simulation)
        except ValidationError as error:
            first = error.errors()[0]
        remedy = f"A game is set up with {', '.join(cls.model_fields)}."
        raise ToolError("invalid_option", f"{first['loc'][0]}: {first['msg']}", remedy)

    def deciding(self) -> dict[str, JsonValue]:
        """Return the settings that decide, with the seed, how a run goes.

        A seed's run is the same at every pace, and a run alone has no messages to hold back.
        """
        return self.model_dump(exclude={"game_dir", "speed", "fps", "time_scale", "latency_ms"})


class Build(NamedTuple):
    """Which game it is. Each mod is its id and its version. None is what the game does not say."""

    version: str | None
    mods: tuple[str, ...] | None
    mends: tuple[str, ...] = ()
    """The lines of members.toml and the clone in force, since they decide what a bot is shown."""


class GameLostError(ToolError):
    """The game crashed, hung or left the run in doubt. Another run can be started."""


class MovedOnError(Exception):
    """The game moved on by itself, so the action did not run. `state` is the decision now due."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.state = state


class OwnGame:
    """The first run starts the game. Each call that plays can raise `GameLostError`."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._stack = ExitStack()
        self._launched: LaunchedGame | None = None
        self._client: Game | None = None
        self._passed_states = 0
        self.build = Build(None, None)
        """That of the latest run, since a game can be updated between two of its starts."""

    def start(self) -> Build:
        """Start the game, or leave whatever is under way in it."""
        with _watched():
            self._reset()
            _check_character(self._game.decision(), self._setup)
            health = self._game.health()
        mods = sorted(f"{mod.id} {mod.version or ''}".rstrip() for mod in health.mods or ())
        mends = tuple(sorted(mend.line for mend in health.mends))
        if digest := health.versions.clone_digest:
            mends += (f"a clone's Python {digest}",)
        self.build = Build(health.versions.game, tuple(mods) or None, mends)
        return self.build

    def start_run(self, seed: str) -> State:
        """Leave whatever is under way, reset the profile, and start a run."""
        setup = self._setup
        self.start()
        self._passed_states = 0
        with _watched():
            first = self._game.start_run(setup.character, seed=seed, ascension=setup.ascension)
            return self._keep(first)

    def act(self, action: Action) -> State:
        """Take an action of the latest state, and return the next decision of this run.

        Raises `MovedOnError` if that state has passed.
        """
        with _watched():
            try:
                after = self._game.act(self._state, action)
            except StaleError:
                self._passed_states += 1
                if self._passed_states > _MOST_PASSED_STATES:
                    raise _lost("the game keeps moving on by itself") from None
                raise MovedOnError(self._keep(self._game.decision())) from None
        self._passed_states = 0
        return self._keep(after)

    def score(self) -> int | None:
        """Return the score of a run that has ended. A victory shows it only some screens later."""
        state = self._state
        with _watched():
            for _ in range(_MOST_STEPS_TO_THE_SUMMARY):
                onwards = [one for one in state.actions if one.kind == "confirm_victory"]
                if not onwards:
                    break
                state = self._game.act(state, onwards[0])
        screen = state.observation.screen
        return screen.score if isinstance(screen, Ending) else None

    def recording(self) -> str:
        """Return the latest run with its states."""
        assert self._launched is not None
        with scratch_folder() as folder:
            try:
                with _watched():
                    self._game.export(file := folder / "run.jsonl", states=True)
            except ToolError as error:
                # A journal that a full disk has stopped comes back only with the game.
                self._launched.restart()
                raise _lost(f"{error.code}: {error.cause}") from error
            return file.read_text(encoding="utf-8")

    def catalogue(self, kind: str | None) -> Iterator[Entry]:
        offset: int | None = 0
        with _watched():
            while offset is not None:
                page = self._game.lookup(kind=kind, offset=offset, limit=100)
                yield from page.entries
                offset = page.next_offset

    def interrupt(self) -> None:
        """End the game, and so any call that waits for it. Another thread may call this."""
        self._stack.pop_all().close()

    def close(self) -> None:
        self._drop_client()
        self._launched = None
        self._stack.close()

    @property
    def _game(self) -> Game:
        assert self._client is not None
        return self._client

    def _reset(self) -> None:
        """The launcher restarts a game that has crashed, or that cannot get to its menu."""
        self._drop_client()
        if self._launched is None:
            options = self._setup.model_dump(exclude={"character", "ascension"})
            (self._launched,) = self._stack.enter_context(launch(**options))
        self._client = self._launched.reset()

    def _drop_client(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def _keep(self, state: State) -> State:
        self._state = state
        shown = _for_a_bot(self._state)
        if shown.screen != "ending" and not (shown.observation.run and shown.actions):
            raise _lost(f"the run cannot go on from the screen {shown.screen}")
        return shown


@contextmanager
def _watched() -> Iterator[None]:
    try:
        yield
    except GameError as error:
        raise _lost(f"{error.code}: {error.cause}") from error


def _lost(cause: str) -> GameLostError:
    return GameLostError("game_lost", cause, "Start another run.")


def _check_character(state: State, setup: Setup) -> None:
    menu = state.observation.screen
    if not isinstance(menu, MainMenu):
        return
    characters = {one.lower(): one for one in menu.characters}
    if setup.character not in characters:
        cause = f"the game has no character {setup.character}"
        raise ToolError("invalid_option", cause, f"Use {', '.join(characters)}.")
    most = (menu.ascensions or {}).get(characters[setup.character], MOST_ASCENSION)
    if setup.ascension > most:
        cause = f"the game has no ascension {setup.ascension}"
        raise ToolError("invalid_option", cause, f"Use 0 to {most}.")


def _for_a_bot(state: State) -> State:
    """Take out `save_quit`, and the ids that count up through the life of a game's process.

    What is left depends only on the run, so a bot cannot play differently in another game.
    """
    seen = state.observation
    if isinstance(seen.screen, Selection):
        screen = seen.screen.model_copy(update={"id": "selection"})
        seen = seen.model_copy(update={"screen": screen})
    moves = tuple(action for action in state.actions if action.kind != "save_quit")
    return State(state_id="", generation=0, screen=state.screen, observation=seen, actions=moves)
