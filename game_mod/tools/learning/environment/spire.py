"""The Gymnasium environment."""

import inspect
import os
import reprlib
from contextlib import suppress
from dataclasses import replace
from typing import Any, SupportsFloat, cast, get_args

import gymnasium
import numpy as np
from numpy.typing import NDArray

from game_mod.client.errors import RefusedError
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import TitledKind
from game_mod.protocol.scenarios import Scenario
from game_mod.tools.learning.bots import greedy
from game_mod.tools.learning.bots.budget import Budget
from game_mod.tools.learning.environment import actions, episodes, tables
from game_mod.tools.learning.environment.encoder import encode, mask_of
from game_mod.tools.learning.environment.episodes import Episode, Reward
from game_mod.tools.learning.environment.guide import Guide
from game_mod.tools.learning.environment.rows import words_of
from game_mod.tools.learning.environment.starts import EnvCheckpoint, Progress, Start, read_start
from game_mod.tools.learning.environment.tables import Arrays
from game_mod.tools.learning.environment.vocabulary import Vocabulary
from game_mod.tools.learning.own_game import MOST_DECISIONS, TRIES, OwnGame, Setup
from game_mod.tools.learning.seat import GameLostError, MovedOnError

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
        between_fights: object = greedy.choose,
        max_steps: int = MOST_DECISIONS,
        vocabulary: str | os.PathLike[str] | None = None,
        grow_vocabulary: bool = True,
        render_mode: str | None = None,
        budget_usd: float | None = None,
        budget_tokens: float | None = None,
        sim: bool = True,
        **setup: Any,
    ) -> None:
        if episode not in get_args(Episode):
            cause = f"there is no episode {episode!r}"
            raise ToolError("invalid_option", cause, "Use fight, act or run.")
        if not isinstance(max_steps, int) or max_steps < 1:
            cause = f"`max_steps` cannot be {max_steps!r}"
            raise ToolError("invalid_option", cause, "Use a whole number from 1.")
        if not (reward is None or callable(reward)):
            cause = "`reward` must be a function"
            raise ToolError("invalid_option", cause, "Pass the function, without calling it.")
        if unknown := sorted(setup.keys() - Setup.model_fields.keys()):
            own = [name for name in inspect.signature(SpireEnv).parameters if name != "setup"]
            remedy = f"The options are {', '.join(dict.fromkeys([*own, *Setup.model_fields]))}."
            raise ToolError("invalid_option", f"there is no option {unknown[0]!r}", remedy)
        self.action_space = gymnasium.spaces.Discrete(actions.COUNT)
        self.observation_space = tables.observation_space()
        self.render_mode = render_mode
        self._game = OwnGame(checked := Setup.checked(sim=sim, **setup))
        self._episode, self._max_steps = episode, max_steps
        self._guide = Guide(between_fights, self._game, Budget.checked(budget_usd, budget_tokens))
        default = episodes.fight_reward if episode == "fight" else episodes.climb_reward
        self._reward = reward or default
        self._vocabulary = Vocabulary(vocabulary, grows=grow_vocabulary)
        # The shipped words are all those of these two campaigns.
        self._has_catalogue = checked.sim and checked.campaign in ("short", "full")
        self._progress: Progress | None = None
        """It is None between episodes.

        Gymnasium's wrappers cannot take its place. `TimeLimit` would count a stale step, and
        `OrderEnforcing` lets a step follow the end of an episode, where it would play on.
        """
        self._run_goes_on = False
        self._has_a_game = False
        """Whether a game has been started, and has not been lost since."""

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, with each word at the place of its number."""
        return self._vocabulary.words

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, Info]:
        """Begin an episode.

        After a fight or an act that was won, this is the next one of that run. With a `seed`, or
        the game's own seed as `options["seed"]`, it is always a new run. So it is with
        `options["scenario"]`. `options["checkpoint"]` and `options["reshuffle"]` do what `restore`
        does, in a way that every wrapper sees.
        """
        start = read_start(options or {}, self._episode, self._game.setup)
        super().reset(seed=seed)
        goes_on = self._run_goes_on and seed is None and start == Start()
        self._progress, self._run_goes_on = None, False
        # Every try takes the same seed, so that a crash does not change what a seed gives. Going
        # back draws none, so that it does not change which runs follow.
        is_named, error = start != Start(), None
        if not (start.seed or (start.place and start.place.seed)):
            start = start._replace(seed=self._draw_seed())
        for tries_left in reversed(range(TRIES)):
            try:
                state = self._begin(self._state if goes_on else None, start, is_named)
                break
            except GameLostError as lost:
                self._has_a_game = False
                if not tries_left:
                    raise
                if goes_on:
                    goes_on, error = False, str(lost)
        self._has_a_game = True
        self._show(state, start.page)
        self._progress = replace(start.progress) if start.progress else Progress(state, state)
        return self._observe(error=error, metrics=self._guide.metrics or None)

    def checkpoint(self) -> EnvCheckpoint:
        """Keep the present moment of the episode, for `restore`."""
        progress = replace(self._under_way())
        try:
            point = self._game.checkpoint()
        except GameLostError as lost:
            # A refusal leaves the game as it was, so the episode can go on.
            if isinstance(refusal := lost.__cause__, RefusedError):
                raise ToolError(refusal.code, refusal.cause, refusal.remedy) from None
            raise
        return EnvCheckpoint(point, self._episode, progress, self._choices.page)

    def restore(self, point: EnvCheckpoint, *, reshuffle: int | None = None) -> tuple[Arrays, Info]:
        """Go on from a checkpoint of this or another environment, and return as `reset` does.

        With `reshuffle`, all that is hidden is dealt anew, in the same way for the same number.
        """
        if point is None:
            raise ToolError("invalid_option", "None is no checkpoint", "Give one of checkpoint().")
        return self.reset(options={"checkpoint": point, "reshuffle": reshuffle})

    def step(self, action: np.int64 | int) -> tuple[Arrays, float, bool, bool, Info]:
        """Take the action of this index. A masked one changes nothing, but counts as a step."""
        progress = self._under_way()
        if not self.action_space.contains(action):
            remedy = f"Use a whole number from 0 to {actions.COUNT - 1}."
            raise ToolError("invalid_action", f"there is no action {action!r}", remedy)
        masked = int(action) not in self._choices.legal()
        reward, won, error, stale = 0.0, None, None, False
        if chosen := self._choices.actions().get(int(action)):
            try:
                stale = not self._take(chosen)
            except GameLostError as lost:
                error, self._has_a_game = str(lost), False
            else:
                progress.taken = progress.taken if stale else chosen
                won = episodes.outcome(self._episode, progress.first, self._state)
                # What the game did by itself is rewarded with the next step, if there is one.
                if progress.taken and (not stale or won is not None):
                    reward = _number(self._reward(progress.rewarded, progress.taken, self._state))
                    progress.rewarded = self._state
        elif not masked:
            self._choices.turn_page()
        progress.steps += not stale
        terminated = won is not None
        truncated = not terminated and (error is not None or progress.steps >= self._max_steps)
        if terminated or truncated:
            self._progress, self._run_goes_on = None, terminated and self._state.screen != "ending"
        if terminated and self._state.screen == "ending":
            self._finish(self._state)
        observation, info = self._observe(masked=masked, stale=stale, won=won, error=error)
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal. MaskablePPO looks for a method of this name."""
        self._require_a_state()
        return mask_of(self._choices)

    def render(self) -> Any:
        self._require_a_state()
        return str(self._state) if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._progress, self._run_goes_on, self._has_a_game = None, False, False
        self._guide.close()
        self._game.close()

    def __getstate__(self) -> object:
        if self._has_a_game:
            remedy = "Take a checkpoint(), and restore() it in this environment or in another."
            raise ToolError("cannot_copy", "the environment's game is a process of its own", remedy)
        return super().__getstate__()

    def _under_way(self) -> Progress:
        if self._progress is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        return self._progress

    def _require_a_state(self) -> None:
        if not hasattr(self, "_state"):
            raise gymnasium.error.ResetNeeded("There is no state yet. Call reset() first.")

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
        return True

    def _begin(self, state: State | None, start: Start, is_named: bool) -> State:
        """Go on from `state`, or else start a run, and return where the episode begins."""
        for _ in range(_MOST_RUNS_WITHOUT_A_FIGHT):
            state = state or self._start_run(start)
            for _ in range(_MOST_DECISIONS_BETWEEN_FIGHTS):
                if state.screen == "ending":
                    self._finish(state)
                    break
                if start.progress or self._episode != "fight" or episodes.is_fighting(state):
                    return state
                state = self._guide.move(state)
            if is_named:
                origin = type(start.place).__name__.lower() if start.place else f"seed {start.seed}"
                cause = f"the {origin} led to no fight"
                break
            state, start = None, Start(self._draw_seed())
        else:
            cause = f"{_MOST_RUNS_WITHOUT_A_FIGHT} runs led to no fight"
        raise ToolError("no_fight", cause, "See that `between_fights` moves on from each screen.")

    def _finish(self, ending: State) -> None:
        with suppress(GameLostError):  # The episode has its outcome, and `reset` mends the game.
            self._guide.finish(ending)

    def _start_run(self, start: Start) -> State:
        self._guide.forget()
        place = start.place
        if isinstance(place, Scenario):
            place = place.model_copy(update={"seed": place.seed or start.seed})
        # A search goes back often, and can do without a reset until an ending changes the profile.
        if place and start.progress and self._has_a_game and self._state.screen != "ending":
            state = self._game.go_to(place, start.reshuffle)
        elif place:
            state = self._game.start_at(place, start.reshuffle)
        else:
            state = self._game.start_run(cast(str, start.seed))
        if self._vocabulary.grows and not self._has_catalogue:
            kinds = (None, *get_args(TitledKind))
            entries = [one for kind in kinds for one in self._game.catalogue(kind)]
            self._vocabulary.add(words_of(entries))
            self._has_catalogue = True
        return state

    def _show(self, state: State, page: int = 0) -> None:
        self._state, self._choices = state, actions.Choices(state, page)

    def _observe(self, **news: object) -> tuple[Arrays, Info]:
        observation, overflow = encode(self._state, self._choices, self._vocabulary)
        listed = self._choices.actions()
        info = {
            "state": self._state,
            "actions": tuple(map(listed.get, range(actions.COUNT))),
            "action_mask": observation["action_mask"].copy(),
            "overflow": overflow,
            **{key: value for key, value in news.items() if value is not None},
        }
        return observation, info


def _number(reward: object) -> float:
    if not isinstance(reward, SupportsFloat):
        cause = f"`reward` returned {reprlib.repr(reward)}"
        raise ToolError("invalid_option", cause, "Return a number from every step.")
    return float(reward)
