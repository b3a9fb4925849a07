"""What runtime-v3 and v4 show of a snapshot. They must agree, since the harness compares them.

AI-Ascension's harness ends an episode at a state or an action that it does not expect, and can send
no header of ours. So the ordinary view keeps to its rules, and a caller who sends
`X-Game-Mod-Offer: all` gets every action, and each screen as it is.
"""

from dataclasses import dataclass
from functools import cached_property

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.ascension import wire_values
from game_mod.ingame.service import Action, GameSnapshot, Statistics
from game_mod.protocol import model
from game_mod.protocol.lease import Lease, require_lease
from game_mod.protocol.messages import OFFER_HEADER
from game_mod.protocol.model import ON_REQUEST, Kind

# The harness has no kind for a discard, and the expert schema has no word for one.
_ON_REQUEST = ON_REQUEST | {Kind.DISCARD_POTION}
_LOADING = model.Observation(game_version=None, run=None, fight=None, screen=model.Loading())
_NO_MENU_YET = model.MainMenu(
    characters=(), acts=None, has_save=False, profile=None, profiles=(), runs_played=None
)


@dataclass(frozen=True)
class View:
    """One snapshot, as one kind of caller sees it. It is a cheap key for a cache."""

    snapshot: GameSnapshot
    wants_all: bool
    is_past_ending: bool
    """The screen is the ending of an earlier episode."""

    @cached_property
    def observation(self) -> model.Observation:
        seen = self._expressible
        return seen.model_copy(update={"screen": self._stand_in(seen) or seen.screen})

    @cached_property
    def actions(self) -> list[Action]:
        seen = self._expressible
        is_shown = seen is self.snapshot.observation
        actions = [one for one in self.snapshot.actions if is_shown or one.kind in ON_REQUEST]
        if isinstance(seen.screen, model.Shop):
            # On the wire only a selection can be cancelled, so the goods cannot be closed again.
            actions = [one for one in actions if one.kind != Kind.CANCEL]
        return actions if self.wants_all else _ordinary(seen.screen, actions)

    @cached_property
    def _expressible(self) -> model.Observation:
        return wire_values.expressible(self.snapshot.observation)

    def _stand_in(self, seen: model.Observation) -> model.Screen | None:
        """Replace a screen that would end the episode although play can go on.

        The harness gives up at `recovery`, and never acts on an ending. It waits on any other state
        that has no actions.
        """
        screen, is_busy = seen.screen, not self.snapshot.actions
        if isinstance(screen, model.Unsupported) and Action(Kind.PROCEED) in self.actions:
            return _notice(screen, screen.buttons)
        if self.wants_all:
            return None
        if isinstance(screen, model.Loading | model.Unsupported) and is_busy:
            return _notice(screen) if self.snapshot.observation.run else _NO_MENU_YET
        return _notice(screen) if isinstance(screen, model.Paused) or self.is_past_ending else None


def _notice(screen: model.Screen, options: tuple[model.Option, ...] = ()) -> model.Event:
    return model.Event(kind="notice", id=screen.type, options=options)


def _ordinary(screen: model.Screen, actions: list[Action]) -> list[Action]:
    actions = [one for one in actions if one.kind not in _ON_REQUEST]
    if isinstance(screen, model.Map):
        # The harness demands that the map's bindings are all of the actions.
        return [one for one in actions if one.kind == Kind.TRAVEL]
    if isinstance(screen, model.Rewards):
        # The wire cannot say that a reward was skipped, so a model would open it again and again.
        skipped = {one.id for one in screen.options if one.skipped}
        others = [one for one in actions if one.subject not in skipped]
        if any(one.kind in (Kind.PROCEED, Kind.CLAIM_REWARD) for one in others):
            return others
    return actions


class Views:
    """Makes the views of one game, and remembers which lease was first shown the present ending.

    An episode is one lease. The harness stops at an ending without leaving it, so the next lease is
    shown that ending as a notice to get past. Otherwise its episode would be over before it began.
    """

    def __init__(self) -> None:
        self._ended_for: Lease | None = None
        self._ended_at = 0

    async def read(self, call: Call) -> View | None:
        """Return the view of the current state, or None if the game cannot be read.

        A game that is starting can give no look for longer than a request may wait. That is no
        failure, so the ordinary view shows it as loading.
        """
        snapshot = await call.service.read()
        if snapshot is None and not _wants_all(call):
            snapshot = _still_starting(call.service.statistics())
        return self.of(call, snapshot) if snapshot else None

    def of(self, call: Call, snapshot: GameSnapshot, before: GameSnapshot | None = None) -> View:
        """`before` is given for a receipt. An action that ended a run always shows its ending."""
        is_past = self._is_past_ending(require_lease(call.request.headers), snapshot)
        has_ended_it = before is not None and not _is_ending(before)
        return View(snapshot, _wants_all(call), is_past and not has_ended_it)

    def _is_past_ending(self, lease: Lease, snapshot: GameSnapshot) -> bool:
        if _is_ending(snapshot):
            if self._ended_for is None:
                self._ended_for, self._ended_at = lease, snapshot.generation
            return lease != self._ended_for
        # An ending has several screens, and a pause or a moment of loading can come between them.
        is_decision = any(one.kind not in ON_REQUEST for one in snapshot.actions)
        if is_decision and snapshot.generation > self._ended_at:
            self._ended_for = None
        return False


def _wants_all(call: Call) -> bool:
    return call.request.headers.get(OFFER_HEADER) == "all"


def _still_starting(status: Statistics) -> GameSnapshot | None:
    """Stand in for the latest snapshot only if the next decision will have a higher generation.

    The harness waits for one, so it would wait in vain if the game had stopped at a decision.
    """
    latest = status.latest or GameSnapshot(0, "starting", _LOADING, ())
    if not status.is_readable or latest.actions or latest.observation.run:
        return None
    return GameSnapshot(latest.generation, latest.state_id, _LOADING, ())


def _is_ending(snapshot: GameSnapshot) -> bool:
    return isinstance(snapshot.observation.screen, model.Ending)
