"""The host port: all that the core asks of a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

Observed = TypeVar("Observed")


@dataclass(frozen=True)
class Action:
    """One legal action. `subject` and `target` are ids from the observation, never positions."""

    kind: str
    subject: str | None = None
    target: str | None = None
    options: Mapping[str, object] = field(default_factory=dict, compare=False)
    """Values that a caller adds to a listed action, such as a seed. The host interprets them."""

    @cached_property
    def id(self) -> str:
        return "/".join(filter(None, (self.kind, self.subject, self.target)))


@dataclass(slots=True)
class Unmet:
    """A condition that does not hold. It is false, so it stands wherever `False` would.

    Write `is_open or Unmet("the map is not open")`. Of several that are joined by `and`, the result
    is the first that fails. So the code that decides is also the code that explains.
    """

    condition: str
    """What is the case instead. It is the same each time, so that stalls can be grouped by it."""
    detail: str = ""

    def __bool__(self) -> Literal[False]:
        return False

    def __str__(self) -> str:
        return f"{self.condition} ({self.detail})" if self.detail else self.condition


Verdict = Literal[True] | Unmet
"""An answer that cannot be "no" without a reason."""


@dataclass(frozen=True)
class Glance:
    """A cheap look at the game.

    `mark` differs whenever play has moved on. `at_rest` says that the game seems to be waiting
    for the player; it may be wrong for a few frames between chained effects.
    """

    mark: Hashable
    at_rest: bool
    patience: float = 0.0
    """Seconds to add to the quiet window, for screens where `at_rest` is only a guess."""
    is_working: bool = False
    """The game reports that it is making progress, although nothing else in the glance changes."""
    frame_time: Callable[[], float] | None = field(default=None, compare=False)
    """Gives the seconds that this frame took by the game's clock.

    If this is None, the quiet window is counted in frames alone.
    """
    background: Hashable = field(default=None, compare=False)
    """Differs when other players have changed what is seen. That restarts no quiet window."""
    needs_every_frame: bool = field(default=False, compare=False)
    """The host follows more than a sentry would see, so it must be asked in each frame."""
    others_have_a_hand: bool = field(default=False, compare=False)
    """A person or another player may have caused what is seen, and not the game by itself."""
    rest: bool | Unmet = field(default=False, compare=False)
    """The verdict that `at_rest` comes from, if the host has one."""


@dataclass(frozen=True)
class View(Generic[Observed]):
    """A full look. The observation is immutable, and equal for states that look the same."""

    observation: Observed
    actions: tuple[Action, ...]
    exits: tuple[Action, ...] = ()
    """The ways out, which replace `actions` when the game has stalled without coming to rest."""
    obstacle: str = ""
    """What blocks play if this state lasts. It is empty if an ordinary action is listed."""
    unlisted: tuple[Action, ...] = ()
    """Further legal actions, which only a caller who asks for them by name can take."""
    basis: object = None
    """What the actions mean, in a game that other players change too.

    A decision stays current for as long as this is equal. If it is None, any change makes it stale.
    """
    lacking: Mapping[str, str] = field(default_factory=dict)
    """The kinds of action that are not listed because the game lacks members, each with those."""
    forbidden: tuple[Action, ...] = ()
    """The actions that are not listed because they would destroy a person's own data."""
    unmet: Unmet | None = None
    """Why a screen that is at rest offers nothing, unless a person or a setting is the reason."""


Evidence = Callable[[], bool | Unmet]
"""Says whether the game has carried out one particular action, and raises if that failed.

The function is called once a frame until it returns True. An action of several steps takes its
next step inside that call. It raises `DeclinedError` only if the action has left no effect.
"""


class Steps(ABC):
    """The evidence of an action that passes through several decisions, such as a restore.

    No caller is offered those decisions. Each step gets the deadline of a whole action.
    """

    @abstractmethod
    def __call__(self) -> bool | Unmet:
        """Act as the evidence of the latest step."""

    @abstractmethod
    def name_the_step(self) -> str:
        """Name the latest step, as the subject of a sentence."""

    @abstractmethod
    def has_more(self) -> bool:
        """Check the decision that the latest step has led to. Raises `AstrayError`."""

    @abstractmethod
    def take_next(self) -> None:
        """Give the next step's input, in the frame in which `has_more` said yes."""


class AstrayError(Exception):
    """A step has not led where it had to."""


class DeclinedError(Exception):
    """The host refused an action, and is certain that the game was not touched."""


class ForbiddenError(DeclinedError):
    """The action would overwrite a person's own data."""


class UncopiedError(DeclinedError):
    """The action could cost a save, of which no copy could be made. The message says why not."""


class LackingError(DeclinedError):
    """This version of the game lacks members that the action needs. The message names them."""


class OvertakenError(DeclinedError):
    """Another player moved first, and it is certain that the game has dropped our action."""


class Host(Protocol[Observed]):
    """The interface to a game. Its methods run on the game thread only, and must not block.

    In any frame, `glance` comes before the other calls and before any evidence is asked for.
    """

    def glance(self) -> Glance:
        """Look at what is cheap to read. Never changes the game."""

    def observe(self) -> View[Observed]:
        """Look at all that the player can see. Never changes the game."""

    def begin(self, action: Action) -> Evidence:
        """Give the game the input for an action that `observe` listed in this frame.

        Any exception but `DeclinedError` means that the game may have been touched.
        """


class Wait(NamedTuple):
    """A stretch of play, in frames and in seconds by the game's clock."""

    frames: float
    game_time: float


class Sentry(Protocol):
    """Takes the host's glance in frames that are not pumped. A host need not have a sentry."""

    def post(self, window: Wait, most_seconds: float) -> None:
        """Watch from the next frame on, and have a pump called in the frame that needs one.

        That is the first frame whose glance differs, that completes `window`, or that comes after
        `most_seconds`.
        """

    def relieve(self) -> Wait:
        """Stop watching, and return what passed unchanged before the present frame."""

    def has_looked_within(self, seconds: float) -> bool:
        """Whether it is watching, and saw no change that recently. Any thread may call this."""
