"""The Gymnasium environment."""

import inspect
import os
import re
import reprlib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, SupportsFloat, get_args

import gymnasium
import numpy as np
from numpy.typing import NDArray

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import SEED_PATTERN, Action, State
from game_mod.protocol.model import TitledKind
from game_mod.tools.learning import greedy
from game_mod.tools.learning.environment import actions, episodes, tables
from game_mod.tools.learning.environment.episodes import Episode, Reward
from game_mod.tools.learning.environment.rows import rows_of, words_of
from game_mod.tools.learning.environment.tables import Arrays
from game_mod.tools.learning.environment.vocabulary import Vocabulary
from game_mod.tools.learning.own_game import (
    MOST_DECISIONS,
    TRIES,
    GameLostError,
    MovedOnError,
    OwnGame,
    Setup,
)

Info = dict[str, Any]

# These keep a bot that goes round in circles between fights from holding `reset` for ever.
_MOST_RUNS_WITHOUT_A_FIGHT = 10
_MOST_DECISIONS_BETWEEN_FIGHTS = 200


class SpireEnv(gymnasium.Env[Arrays, np.int64]):
    """Plays fights, acts or runs in a game of its own, which the first `reset` starts."""

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        *,
        episode: Episode = "run",
        reward: Reward | None = None,
        between_fights: Callable[[State], Action | str] = greedy.choose,
        max_steps: int = MOST_DECISIONS,
        vocabulary: str | os.PathLike[str] | None = None,
        grow_vocabulary: bool = True,
        render_mode: str | None = None,
        sim: bool = True,
        **setup: Any,
    ) -> None:
        if episode not in get_args(Episode):
            cause = f"there is no episode {episode!r}"
            raise ToolError("invalid_option", cause, "Use fight, act or run.")
        if not isinstance(max_steps, int) or max_steps < 1:
            cause = f"`max_steps` cannot be {max_steps!r}"
            raise ToolError("invalid_option", cause, "Use a whole number from 1.")
        if not callable(between_fights) or not (reward is None or callable(reward)):
            cause = "`reward` and `between_fights` must be functions"
            raise ToolError("invalid_option", cause, "Pass the function, without calling it.")
        if unknown := sorted(setup.keys() - Setup.model_fields.keys()):
            own = [name for name in inspect.signature(SpireEnv).parameters if name != "setup"]
            remedy = f"The options are {', '.join(dict.fromkeys([*own, *Setup.model_fields]))}."
            raise ToolError("invalid_option", f"there is no option {unknown[0]!r}", remedy)
        self.action_space = gymnasium.spaces.Discrete(actions.COUNT)
        self.observation_space = tables.observation_space()
        self.render_mode = render_mode
        self._game = OwnGame(checked := Setup.checked(sim=sim, **setup))
        self._episode, self._max_steps, self._between_fights = episode, max_steps, between_fights
        default = episodes.fight_reward if episode == "fight" else episodes.climb_reward
        self._reward = reward or default
        file = Path(vocabulary).absolute() if vocabulary else None
        self._vocabulary = Vocabulary(file, grows=grow_vocabulary)
        # The shipped words are all those of these two campaigns.
        self._has_catalogue = checked.sim and checked.campaign in ("short", "full")
        self._steps: int | None = None
        """How many steps this episode has had. It is None between episodes.

        Gymnasium's wrappers cannot take its place. `TimeLimit` would count a stale step, and
        `OrderEnforcing` lets a step follow the end of an episode, where it would play on.
        """
        self._run_goes_on = False

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, with each word at the place of its number."""
        return self._vocabulary.words

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, Info]:
        """Begin an episode.

        After a fight or an act that was won, this is the next one of that run. With a `seed`, or
        the game's own seed as `options["seed"]`, it is always a new run.
        """
        super().reset(seed=seed)
        named = _run_seed(options or {})
        goes_on = self._run_goes_on and seed is None and named is None
        self._steps, self._run_goes_on = None, False
        # Every try takes the same seed, so that a crash does not change what a seed gives.
        run_seed, error = named or self._draw_seed(), None
        for tries_left in reversed(range(TRIES)):
            try:
                self._first = self._begin(self._state if goes_on else None, run_seed, bool(named))
                break
            except GameLostError as lost:
                if not tries_left:
                    raise
                if goes_on:
                    goes_on, error = False, str(lost)
        self._show(self._first)
        self._steps = 0
        self._rewarded = self._first
        self._taken: Action | None = None
        return self._observe(error=error)

    def step(self, action: np.int64 | int) -> tuple[Arrays, float, bool, bool, Info]:
        """Take the action of this index. A masked one changes nothing, but counts as a step."""
        if self._steps is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        if not self.action_space.contains(action):
            remedy = f"Use a whole number from 0 to {actions.COUNT - 1}."
            raise ToolError("invalid_action", f"there is no action {action!r}", remedy)
        masked = int(action) not in self._choices.legal()
        reward, won, error, stale = 0.0, None, None, False
        if chosen := self._choices.actions().get(int(action)):
            try:
                stale = not self._take(chosen)
            except GameLostError as lost:
                error = str(lost)
            else:
                won = episodes.outcome(self._episode, self._first, self._state)
                # What the game did by itself is rewarded with the next step, if there is one.
                if self._taken and (not stale or won is not None):
                    reward = _number(self._reward(self._rewarded, self._taken, self._state))
                    self._rewarded = self._state
        elif not masked:
            self._choices.turn_page()
        self._steps += not stale
        terminated = won is not None
        truncated = not terminated and (error is not None or self._steps >= self._max_steps)
        if terminated or truncated:
            self._steps, self._run_goes_on = None, terminated and self._state.screen != "ending"
        observation, info = self._observe(masked=masked, stale=stale, won=won, error=error)
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal. MaskablePPO looks for a method of this name."""
        if not hasattr(self, "_choices"):
            raise gymnasium.error.ResetNeeded("There is no state yet. Call reset() first.")
        mask = np.zeros(actions.COUNT, np.bool_)
        mask[self._choices.legal()] = True
        return mask

    def render(self) -> Any:
        return str(self._state) if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._steps, self._run_goes_on = None, False
        self._game.close()

    def _draw_seed(self) -> str:
        # The letter keeps these apart from the seeds of an evaluation, which are plain numbers.
        return f"T{self.np_random.integers(10**9):09}"

    def _take(self, action: Action) -> bool:
        """Go on to the next decision, and return whether the action ran."""
        try:
            self._show(self._game.act(action))
        except MovedOnError as moved:
            self._show(moved.state)
            return False
        self._taken = action
        return True

    def _begin(self, state: State | None, run_seed: str, is_named: bool) -> State:
        """Go on from `state`, or else start a run, and return where the episode begins."""
        for _ in range(_MOST_RUNS_WITHOUT_A_FIGHT):
            state = state or self._start_run(run_seed)
            for _ in range(_MOST_DECISIONS_BETWEEN_FIGHTS):
                if state.screen == "ending":
                    break
                if self._episode != "fight" or episodes.is_fighting(state):
                    return state
                try:
                    state = self._game.act(_listed(self._between_fights(state), state))
                except MovedOnError as moved:
                    state = moved.state
            if is_named:
                cause = f"the seed {run_seed} led to no fight"
                break
            state, run_seed = None, self._draw_seed()
        else:
            cause = f"{_MOST_RUNS_WITHOUT_A_FIGHT} runs led to no fight"
        raise ToolError("no_fight", cause, "See that `between_fights` moves on from each screen.")

    def _start_run(self, run_seed: str) -> State:
        state = self._game.start_run(run_seed)
        if self._vocabulary.grows and not self._has_catalogue:
            kinds = (None, *get_args(TitledKind))
            entries = [one for kind in kinds for one in self._game.catalogue(kind)]
            self._vocabulary.add(words_of(entries))
            self._has_catalogue = True
        return state

    def _show(self, state: State) -> None:
        self._state, self._choices = state, actions.Choices(state)

    def _observe(self, **news: object) -> tuple[Arrays, Info]:
        content, mask = rows_of(self._state, self._choices), self.action_masks().astype(np.int8)
        listed = self._choices.actions()
        overflow = tables.overflowing(content)
        for name in overflow:
            cause = f"`{name}` has room for {tables.TABLES[name].rows} rows, and lacks the rest"
            warnings.warn(f'table_overflow: {cause}. info["state"] has them.', stacklevel=2)
        info = {
            "state": self._state,
            "actions": tuple(map(listed.get, range(actions.COUNT))),
            "action_mask": mask.copy(),
            "overflow": overflow,
            **{key: value for key, value in news.items() if value is not None},
        }
        return tables.fill(content, self._vocabulary) | {"action_mask": mask}, info


def _listed(choice: object, state: State) -> Action:
    for action in state.actions:
        if action.id == (choice.id if isinstance(choice, Action) else choice):
            return action
    cause = f"`between_fights` returned {reprlib.repr(choice)}"
    raise ToolError("illegal_action", cause, "Return one of state.actions, or its id.")


def _number(reward: object) -> float:
    if not isinstance(reward, SupportsFloat):
        cause = f"`reward` returned {reprlib.repr(reward)}"
        raise ToolError("invalid_option", cause, "Return a number from every step.")
    return float(reward)


def _run_seed(options: dict[str, Any]) -> str | None:
    seed = options.get("seed")
    is_seed = seed is None or (isinstance(seed, str) and re.fullmatch(SEED_PATTERN, seed))
    if not is_seed or options.keys() - {"seed"}:
        remedy = (
            "The only option is `seed`: a text of 1-64 letters, digits, hyphens or underscores."
        )
        raise ToolError("invalid_option", f"reset cannot use the options {options!r}", remedy)
    return seed
