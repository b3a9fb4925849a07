"""Where an episode can begin or go on, and the options of `reset` that say so."""

import reprlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import ToolError
from game_mod.protocol.ids import MAX_INTEGER
from game_mod.protocol.messages import Action, State
from game_mod.protocol.scenarios import Scenario
from game_mod.tools.launching.options import RULES, checked_by, optional, whole
from game_mod.tools.learning.environment.episodes import Episode
from game_mod.tools.learning.evaluation.starts import read_starts
from game_mod.tools.learning.own_game import Setup

_RULES = {"seed": RULES["seed"], "reshuffle": optional(whole(0, MAX_INTEGER))}
_NAMES = {"seed", "scenario", "checkpoint", "reshuffle"}
_TOGETHER = (set[str](), {"seed"}, {"scenario"}, {"checkpoint"}, {"checkpoint", "reshuffle"})


@dataclass
class Progress:
    """How far an episode has come."""

    first: State
    rewarded: State
    """The state after the latest reward."""
    taken: Action | None = None
    """The latest action that ran."""
    steps: int = 0


@dataclass(frozen=True)
class EnvCheckpoint:
    """One moment of an episode. It can be pickled, and restored any number of times."""

    game: Checkpoint
    """The game's part, which any client can restore."""
    _episode: Episode = field(repr=False)
    _progress: Progress = field(repr=False)
    _page: int = field(repr=False)

    def _as_start(self, episode: Episode, reshuffle: int | None) -> "Start":
        if episode != self._episode:
            cause = f"the checkpoint is of the episode {self._episode}, and not {episode}"
            remedy = "To begin a new episode there, give the checkpoint's `game`."
            raise ToolError("invalid_checkpoint", cause, remedy)
        return Start(None, self.game, reshuffle, self._progress, self._page)


class Start(NamedTuple):
    """With neither a seed nor a place, the run goes on or a new one is drawn."""

    seed: str | None = None
    place: Checkpoint | Scenario | None = None
    reshuffle: int | None = None
    progress: Progress | None = None
    """The episode that goes on at the place. Without one, a new episode begins."""
    page: int = 0


def read_start(options: dict[str, Any], episode: Episode, setup: Setup) -> Start:
    """Check the options of `reset`, so that a mistake does not cost the episode under way."""
    given = {name: value for name, value in options.items() if value is not None}
    if options.keys() - _NAMES or given.keys() not in _TOGETHER:
        remedy = "Give one of `seed`, `scenario` and `checkpoint`. The last can have `reshuffle`."
        cause = f"reset cannot use the options {reprlib.repr(list(options))}"
        raise ToolError("invalid_option", cause, remedy)
    asked = checked_by(_RULES, seed=given.get("seed"), reshuffle=given.get("reshuffle"))
    if "scenario" in given:
        return Start(place=_scenario(given["scenario"], setup))
    if "checkpoint" in given:
        point, reshuffle = given["checkpoint"], asked["reshuffle"]
        if isinstance(point, EnvCheckpoint):
            return point._as_start(episode, reshuffle)
        (place,) = read_starts([point], None).values()
        return Start(place=place, reshuffle=reshuffle)
    return Start(asked["seed"])


def _scenario(given: Any, setup: Setup) -> Checkpoint | Scenario:
    """What a scenario leaves out of the character and the ascension is the environment's."""
    if isinstance(given, dict):
        given = {"character": setup.character} | given
    (scenario,) = read_starts(None, [given]).values()
    has_one = scenario.ascension is not None
    return scenario if has_one else scenario.model_copy(update={"ascension": setup.ascension})
