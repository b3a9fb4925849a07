"""A game that one program has to itself, and plays run after run in."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints, ValidationError

from game_mod.client.errors import RefusedError
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import MOST_ASCENSION, Speed, State
from game_mod.protocol.model import MainMenu
from game_mod.protocol.scenarios import Scenario
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.launching.launch import LaunchedGame, launch
from game_mod.tools.launching.options import SIMULATION, checked
from game_mod.tools.launching.simulator import Campaign, Options, Profile
from game_mod.tools.learning.seat import Seat, lost, watched
from game_mod.tools.system.scratch import scratch_folder

# A crash rarely repeats. One that comes this often belongs to the run or to the machine.
TRIES = 3
# A run of real length has about 600 decisions.
MOST_DECISIONS = 5000
_UNFIT = (
    *("invalid_scenario", "invalid_checkpoint", "foreign_checkpoint", "checkpoint_version"),
    *("invalid_request", "member_missing"),
)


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


class UnfitStartError(ToolError):
    """The game refuses a checkpoint or a scenario."""


class OwnGame(Seat):
    """The first run starts the game. Each call that plays can raise `GameLostError`."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup
        self._stack = ExitStack()
        self._launched: LaunchedGame | None = None
        self.build = Build(None, None)
        """That of the latest run, since a game can be updated between two of its starts."""

    def start(self) -> Build:
        """Start the game, or leave whatever is under way in it."""
        with watched():
            self._reset()
            _check_character(self._game.decision(), self.setup)
            health = self._game.health()
        mods = sorted(f"{mod.id} {mod.version or ''}".rstrip() for mod in health.mods or ())
        mends = tuple(sorted(mend.line for mend in health.mends))
        if digest := health.versions.clone_digest:
            mends += (f"a clone's Python {digest}",)
        self.build = Build(health.versions.game, tuple(mods) or None, mends)
        return self.build

    def start_run(self, seed: str) -> State:
        """Leave whatever is under way, reset the profile, and start a run."""
        setup = self.setup
        self.start()
        self._passed_states = 0
        with watched():
            first = self._game.start_run(setup.character, seed=seed, ascension=setup.ascension)
            return self.sit(first)

    def start_at(self, start: Checkpoint | Scenario, reshuffle: int | None = None) -> State:
        """As `start_run` does, begin a run with a recording of its own.

        Raises `UnfitStartError` if no try in this game could succeed.
        """
        self.start()
        return self.go_to(start, reshuffle)

    def go_to(self, start: Checkpoint | Scenario, reshuffle: int | None = None) -> State:
        """As `start_at`, but straight from the present run, which is much quicker."""
        self._passed_states = 0
        with watched():
            try:
                if isinstance(start, Scenario):
                    return self.sit(self._game.start_scenario(**start.model_dump()))
                return self.sit(self._game.restore(start, reshuffle=reshuffle))
            except RefusedError as error:
                if error.code in _UNFIT:
                    raise UnfitStartError(error.code, error.cause, error.remedy) from None
                raise

    def recording(self) -> str:
        """Return the latest run with its states."""
        assert self._launched is not None
        with scratch_folder() as folder:
            try:
                with watched():
                    self._game.export(file := folder / "run.jsonl", states=True)
            except ToolError as error:
                # A journal that a full disk has stopped comes back only with the game.
                self._launched.restart()
                raise lost(f"{error.code}: {error.cause}") from error
            return file.read_text(encoding="utf-8")

    def interrupt(self) -> None:
        """End the game, and so any call that waits for it. Another thread may call this."""
        self._stack.pop_all().close()

    def close(self) -> None:
        self._drop_client()
        self._launched = None
        self._stack.close()

    def _reset(self) -> None:
        """The launcher restarts a game that has crashed, or that cannot get to its menu."""
        self._drop_client()
        if self._launched is None:
            options = self.setup.model_dump(exclude={"character", "ascension"})
            (self._launched,) = self._stack.enter_context(launch(**options))
        self._client = self._launched.reset()

    def _drop_client(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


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
