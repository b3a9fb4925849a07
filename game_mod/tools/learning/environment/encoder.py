"""Turns states and actions into the environment's arrays and indices, and back, with no game."""

import operator
import os
import warnings
from collections.abc import Callable
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Action, State
from game_mod.tools.learning.environment import actions, tables
from game_mod.tools.learning.environment.actions import Choices
from game_mod.tools.learning.environment.rows import rows_of
from game_mod.tools.learning.environment.tables import Arrays
from game_mod.tools.learning.environment.vocabulary import Vocabulary


class Encoder:
    """Gives what `Spire-v0` gives for a state. The options are the same as the environment's.

    A state with more than 32 options has several pages, and the environment begins at page 0.
    """

    def __init__(
        self, *, vocabulary: str | os.PathLike[str] | None = None, grow_vocabulary: bool = True
    ) -> None:
        self._vocabulary = Vocabulary(vocabulary, grows=grow_vocabulary)
        self._has_warned = False

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, with each word at the place of its number."""
        return self._vocabulary.words

    def observation(self, state: State, *, page: int = 0) -> Arrays:
        """Return the state's arrays, with the mask as `action_mask`."""
        observation, _ = encode(state, _choices(state, page), self._vocabulary)
        if not self._has_warned and (word := self._vocabulary.first_unlisted):
            self._has_warned = True
            # The environment settles which of two words gets a number from the game's whole list.
            cause = f"{word!r} is not shipped, and can have another number in the environment"
            remedy = "Give the encoder, and any environment, the same `vocabulary` file."
            warnings.warn(f"unlisted_word: {cause}. {remedy}", stacklevel=2)
        return observation

    def mask(self, state: State, *, page: int = 0) -> NDArray[np.bool_]:
        """Return which indices are legal."""
        return mask_of(_choices(state, page))

    def index(self, state: State, action: Action | str, *, page: int = 0) -> int:
        """Return the index of one of the state's actions, which can be given as its id."""
        if (index := _choices(state, page).index_of(_id_of(action))) is None:
            cause = f"{_id_of(action)!r} is not among the actions of this state, on page {page}"
            remedy = "Give one of state.actions. For a state with several pages, use `steps`."
            raise ToolError("invalid_action", cause, remedy)
        return index

    def action(self, state: State, index: SupportsIndex, *, page: int = 0) -> Action:
        """Return the action that has this index."""
        listed = _choices(state, page).actions()
        if (action := listed.get(_whole(index))) is None:
            remedy = f"Use one of {sorted(listed)}. To let a policy turn pages, use `choose`."
            raise ToolError("invalid_action", f"no legal action has the index {index}", remedy)
        return action

    def steps(self, state: State, action: Action | str) -> list[tuple[Arrays, int]]:
        """Return each observation and index by which the environment would take the action.

        There is one pair, unless pages have to be turned first.
        """
        pages = range(_choices(state, 0).pages)
        last = next((n for n in pages if Choices(state, n).index_of(_id_of(action)) is not None), 0)
        indices = [*[actions.NEXT_PAGE] * last, self.index(state, action, page=last)]
        return [(self.observation(state, page=n), index) for n, index in enumerate(indices)]

    def choose(self, state: State, policy: Callable[[Arrays], SupportsIndex]) -> Action:
        """Return the action of a policy, which gives an index for an observation.

        If the policy turns the page, it is asked again. One that passes over every page could do so
        for ever, so it is then shown the first page that has an action, with the turn masked.
        """
        pages = range(_choices(state, 0).pages)
        for page in pages:
            index = _whole(policy(self.observation(state, page=page)))
            if index != actions.NEXT_PAGE or len(pages) == 1:
                return self.action(state, index, page=page)
        page = next((n for n in pages if Choices(state, n).actions()), 0)
        observation = self.observation(state, page=page)
        observation["action_mask"][actions.NEXT_PAGE] = 0
        return self.action(state, policy(observation), page=page)


def encode(
    state: State, choices: Choices, vocabulary: Vocabulary
) -> tuple[Arrays, tuple[str, ...]]:
    """Return the observation, and the names of the tables that had more rows than fit."""
    content = rows_of(state, choices)
    overflow = tables.overflowing(content)
    for name in overflow:
        cause = f"`{name}` has room for {tables.TABLES[name].rows} rows, and lacks the rest"
        warnings.warn(f"table_overflow: {cause}. The state has them.", stacklevel=3)
    mask = mask_of(choices).astype(np.int8)
    return tables.fill(content, vocabulary) | {"action_mask": mask}, overflow


def mask_of(choices: Choices) -> NDArray[np.bool_]:
    mask = np.zeros(actions.COUNT, np.bool_)
    mask[choices.legal()] = True
    return mask


def _choices(state: State, page: int) -> Choices:
    if not isinstance(state, State):
        remedy = "Give a State. Of a recording's decisions, leave out those whose state is None."
        raise ToolError("invalid_option", f"the state is a {type(state).__name__}", remedy)
    choices = Choices(state, page)
    if page not in range(choices.pages):
        remedy = f"Use 0 to {choices.pages - 1}."
        raise ToolError("invalid_option", f"this state has no page {page!r}", remedy)
    return choices


def _id_of(action: Action | str) -> str:
    return action.id if isinstance(action, Action) else action


def _whole(index: SupportsIndex) -> int:
    try:
        return operator.index(index)
    except TypeError:
        remedy = f"Use a whole number from 0 to {actions.COUNT - 1}."
        raise ToolError("invalid_action", f"there is no action {index!r}", remedy) from None
