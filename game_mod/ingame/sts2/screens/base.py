"""What a screen module provides, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import InitVar, dataclass, field
from typing import Literal

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Reader, Ref, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, IT, GameType, Query, fields, once, only
from game_mod.ingame.sts2.state.ids import IdAssigner
from game_mod.ingame.sts2.state.own_actions import OwnActions
from game_mod.ingame.sts2.state.run import is_queue_idle
from game_mod.ingame.sts2.state.skips import SkippedRewards
from game_mod.protocol import model

CURRENT_SCREEN = once(sts2.ActiveScreenContext.Instance / sts2.ActiveScreenContext.GetCurrentScreen)
CLICK = sts2.NClickableControl.ForceClick


@dataclass(frozen=True)
class QuickLook:
    """One frame's cheap look. If no known screen is up, `screen` is None and `seen` is empty."""

    game: GameAccess
    reader: Reader
    screen: "ScreenBinding | None"
    seen: Fields
    run: Fields | None
    fight: Fields | None
    is_fading: bool
    """The game's own flags say that it is between two rooms or scenes."""
    is_paused: bool
    """A person has opened the pause menu, the deck or the like over the run."""
    idle_for: float = field(default=0.0, kw_only=True)
    """The longest that the game has stood still and at rest since the action's latest input.

    It is in seconds of game time. A change after a long rest was not caused by that input.
    """
    party: Fields | None = field(default=None, kw_only=True)
    """The players of a co-op run or lobby."""
    own_actions: OwnActions | None = field(default=None, kw_only=True)
    """This is None for a player who is alone."""
    is_between_actions: bool = field(default=False, kw_only=True)
    """A person's queued action is about to begin. The look shows what that action is taken on."""

    def is_queue_idle(self) -> bool:
        """Whether the game has none of the local player's actions left to carry out."""
        if self.is_between_actions:
            return True
        return not self.own_actions.is_busy if self.own_actions else is_queue_idle(self.run)

    def is_past_the_fade(self) -> Verdict:
        return not self.is_fading or Unmet("the game is still between two rooms or scenes")

    def is_past_its_actions(self) -> Verdict:
        return self.is_queue_idle() or Unmet("the game's action queue is not idle")

    def is_on(self, *names: str) -> bool:
        return self.screen is not None and self.screen.name in names

    def is_choosing(self) -> bool:
        return self.screen is not None and self.screen.role == "selection"

    def is_on_tutorial(self) -> bool:
        """The game's tutorials are modals with Ftue in the names of their types."""
        return self.is_on("modal") and sts2.TUTORIAL_PART in self.seen["name"]

    def is_asking(self, since: "QuickLook") -> bool:
        """Whether a selection or a rewards screen has opened after the look `since`.

        Such a screen holds up the action that opened it.
        """
        is_prompt = self.is_choosing() or self.is_on("rewards")
        return is_prompt and self.seen["handle"] != since.seen.get("handle")

    def ref(self, handle: int) -> Ref:
        return self.reader.ref(handle)

    def click(self, button: Fields) -> None:
        self.game.call(sts2.NClickableControl.ForceClick, self.ref(button["handle"]))

    def emit(self, signal: Query, node: Fields) -> None:
        """Emit a signal on a node, with that node as its one argument."""
        game, target = self.game, self.ref(node["handle"])
        argument = game.call(sts2.Variant.CreateFrom, None, target)
        game.call(sts2.GodotObject.EmitSignal, target, game.fetch(signal), [argument])


@dataclass(frozen=True)
class FullLook(QuickLook):
    """One full look. Here `run` and `fight` hold their details as well as their glances."""

    detail: Fields
    assigner: IdAssigner
    ids: Mapping[int, str]
    """The ids, by handle, of the cards, relics and potions of the run and the fight."""
    skipped: SkippedRewards
    unfinished: list[Ref]
    """The tasks of purchases that have opened a choice, and may still be running."""
    setup: model.RunSetup
    """The default for a run that is started without a setup."""
    players: list[Fields] | None
    """The details of each player of a co-op run."""


Proof = Callable[[QuickLook], Verdict]
"""Says from a later glance whether an action has been carried out. Raises if the action failed."""

Moves = dict[Action, Callable[..., Proof]]
"""Maps each legal action to a function that takes its options and gives the game the input."""


def gather(*parts: Callable[[], Moves]) -> Moves:
    """Merge the moves of several parts. A part that cannot be read loses only its own moves."""
    moves: Moves = {}
    for part in parts:
        moves |= maybe(part) or {}
    return moves


class NotBegunError(Exception):
    """A proof raises this while its action has certainly not begun, and so has opened no screen.

    The message is the condition that does not hold.
    """


class ActionFailedError(Exception):
    """The game took an action and failed while carrying it out."""


@dataclass(eq=False, kw_only=True)
class ScreenBinding:
    name: str
    root: InitVar[type[GameType] | Query]
    """The type of the game's current screen, or else a query that gives null unless this is up."""
    watched: InitVar[Mapping[str, Query]]
    """What is read from the node on every watched frame, with `handle`. Use cheap members only."""
    detail: Query = field(default_factory=fields)
    """What is read from the node for a full look: text, rules, and anything slow to find."""
    is_at_rest: Callable[[QuickLook], Verdict]
    is_a_guess: Callable[[QuickLook], bool] = lambda _: False
    """Whether a screen that seems at rest might still be being built. If so, we wait longer."""
    may_pass: Callable[[QuickLook], bool] = lambda _: False
    """Whether a screen that seems at rest may be a long animation. If so, we wait much longer."""
    is_working: Callable[[QuickLook], bool] = lambda _: False
    """Whether the game says that a long animation is running."""
    describe: Callable[[FullLook], model.Screen]
    moves: Callable[[FullLook], Moves] = lambda _: {}
    """Called only while the screen is at rest."""
    clicks: InitVar[tuple[model.Kind, ...]] = ()
    """The kinds of action that click a button."""
    needs: dict[model.Kind, Query] = field(default_factory=dict)
    """The other members that each kind calls. If any is missing, that kind is not offered."""
    role: Literal["room", "rewards", "selection", "other"] = "other"
    """The player can use potions in a room and on the rewards screen.

    A room is busy while the game's action queue runs or the picture fades. Screens with the other
    roles are not, because the queue may be waiting for them.
    """

    def __post_init__(
        self,
        root: type[GameType] | Query,
        watched: Mapping[str, Query],
        clicks: tuple[model.Kind, ...],
    ) -> None:
        self.node = root if isinstance(root, Query) else CURRENT_SCREEN / only(root)
        self.glance = fields(**{"handle": HANDLE, **watched})
        self.needs |= {kind: CLICK / self.needs.get(kind, IT) for kind in clicks}
