"""A game that one program has to itself, and plays run after run in."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from game_mod.client.blocking import Game
from game_mod.client.errors import GameError, StaleError
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import MOST_ASCENSION, Action, Speed, State
from game_mod.protocol.model import Entry, MainMenu, Selection
from game_mod.protocol.text_view import safe
from game_mod.tools.games.launch import LaunchedGame, launch
from game_mod.tools.games.simulator import Campaign
from game_mod.tools.games.variants import DEFAULT_API, Api

# A crash rarely repeats. One that comes this often belongs to the run or to the machine.
TRIES = 3
# A run of real length has about 600 decisions.
MOST_DECISIONS = 5000


class Setup(BaseModel):
    """Which game to start, and which run to play in it."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_to_lower=True)

    sim: bool
    character: str = "ironclad"
    ascension: int = Field(0, ge=0, le=MOST_ASCENSION)
    campaign: Campaign = "short"
    api: Api = DEFAULT_API
    speed: Speed = "instant"
    game_dir: Path | None = None

    @classmethod
    def checked(cls, **options: Any) -> Self:
        try:
            return cls(**options)
        except ValidationError as error:
            first = error.errors()[0]
        remedy = f"A game is set up with {', '.join(cls.model_fields)}."
        raise ToolError("invalid_option", safe(f"{first['loc'][0]}: {first['msg']}"), remedy)

    def deciding(self) -> dict[str, JsonValue]:
        """Return the settings that decide, with the seed, how a run goes."""
        return self.model_dump(include={"sim", "character", "ascension", "campaign", "api"})


class GameLostError(ToolError):
    """The game crashed, hung or left the run in doubt. Another run can be started."""


class OwnGame:
    """The first run starts the game. Each call that plays can raise `GameLostError`."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._stack = ExitStack()
        self._launched: LaunchedGame | None = None
        self._client: Game | None = None

    def start_run(self, seed: str) -> State:
        """Leave whatever is under way, reset the profile, and start a run."""
        setup = self._setup
        with _watched():
            self._reset()
            _check_character(self._game.decision(), setup)
            first = self._game.start_run(setup.character, seed=seed, ascension=setup.ascension)
            return self._keep(first)

    def act(self, action: Action) -> State:
        """Take an action of the latest state, and return the next decision of this run."""
        with _watched():
            try:
                return self._keep(self._game.act(self._state, action))
            except StaleError:
                return self._keep(self._game.decision())

    def recording(self) -> str:
        """Return the latest run with its states. Raises `ToolError` if the journal lacks it."""
        with tempfile.TemporaryDirectory(prefix="game-mod-") as folder:
            self._game.export(file := Path(folder, "run.jsonl"), states=True)
            return file.read_text(encoding="utf-8")

    def catalogue(self) -> Iterator[Entry]:
        offset: int | None = 0
        with _watched():
            while offset is not None:
                page = self._game.lookup(offset=offset, limit=100)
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
            options = self._setup.model_dump(
                include={"sim", "campaign", "api", "speed", "game_dir"}
            )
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
    return GameLostError("game_lost", safe(cause), "Start another run.")


def _check_character(state: State, setup: Setup) -> None:
    menu = state.observation.screen
    if not isinstance(menu, MainMenu):
        return
    characters = {one.lower(): one for one in menu.characters}
    if setup.character not in characters:
        cause = safe(f"the game has no character {setup.character}")
        raise ToolError("invalid_option", cause, safe(f"Use {', '.join(characters)}."))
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
