"""A decision that a person was offered, and a move that they may have made on it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.snapshots import Snapshot
from game_mod.ingame.sts2.checkpoints.trail import digest_of
from game_mod.ingame.sts2.host import Sighting
from game_mod.ingame.sts2.person.rehearsal import Rehearsal, Trial
from game_mod.ingame.sts2.person.traces import Purchases
from game_mod.ingame.sts2.reader.access import Ref, maybe
from game_mod.ingame.sts2.screens.base import QuickLook
from game_mod.protocol.model import Event, Kind, Observation, Selection


class Offer:
    """A look at a game that takes input. Make it in the frame of that look."""

    def __init__(self, sighting: Sighting, save: int | None) -> None:
        self.sighting = sighting
        self.save = save
        """The number of the game's latest save."""
        self.view, look = sighting.view, sighting.look
        self.seen = self.view.observation
        self.screen = look.seen.get("handle") if look else None
        self.snapshot: Snapshot[Observation] | None = None
        # Outside a run, nothing but the way into one is worth a person's privacy.
        look = look if look and (look.run or look.is_on("menu")) else None
        # What is forbidden to a program, a person may do.
        every = (*self.view.actions, *self.view.forbidden)
        listed = [x for x in every if self.seen.run or x.kind == Kind.CONTINUE_RUN]
        self.rehearsal = Rehearsal(look, listed) if look else None
        self.purchases = maybe(lambda: Purchases(look)) if look and look.is_on("shop") else None
        self.traces = self._find_traces()
        """The proofs of the moves that click no button. No other move makes one of them hold."""

    def shows(self, other: "Offer") -> bool:
        """One screen can close over another that looks the same, as two without rewards do."""
        mine, theirs = ((x.screen, x.seen, x.view.actions) for x in (self, other))
        return self is other or mine == theirs

    def means(self, other: "Offer") -> bool:
        """Whether the two are the same decision, although what a replay ignores may differ."""
        is_same_screen = self.screen == other.screen
        return self.shows(other) or (
            is_same_screen and digest_of(self.view) == digest_of(other.view)
        )

    def clicking(self, button: int) -> dict[Action, Trial]:
        """Return the moves that a click on this button can begin."""
        actions = self.rehearsal.by_button.get(button, ()) if self.rehearsal else ()
        if isinstance(screen := self.seen.screen, Event) and screen.tool:
            actions = [x for x in actions if (x.subject or screen.tool).endswith(screen.tool)]
        # An only button is listed both as the way on and as a press.
        actions = [x for x in actions if x.kind != Kind.PRESS] or actions
        return {x: self.rehearsal.try_out(x, was_clicked=True) for x in actions if self.rehearsal}

    def lacks_a_move_for(self, button: int) -> bool:
        """Whether this is a way on that was not open yet. A click on it is a move all the same."""
        return self.rehearsal is not None and self.rehearsal.by_button.get(button) == []

    def anything(self) -> dict[Action, Trial]:
        """Return the moves of which one may have been made without a click, as by its key.

        On a selection they are too alike: nearly each of them is proven by the screen's going.
        """
        actions = self.rehearsal.actions if self.rehearsal else []
        if isinstance(self.seen.screen, Selection) and len(actions) > 1:
            return {}
        return {x: self.rehearsal.try_out(x) for x in actions if self.rehearsal}

    def _find_traces(self) -> dict[Action, Trial]:
        if self.purchases:
            proofs = self.purchases.proofs.items()
            return {x: Trial(proof) for x, proof in proofs if x in self.view.actions}
        unclicked = self.rehearsal.by_button.get(None, ()) if self.rehearsal else ()
        wanted = (x for x in unclicked if x.kind in (Kind.TRAVEL, Kind.CHOOSE))
        return {x: self.rehearsal.try_out(x) for x in wanted if self.rehearsal}


@dataclass(eq=False)
class Step:
    """An input, which is a move if exactly one of the actions that it may stand for is proven."""

    offer: Offer
    trials: dict[Action, Trial] = field(default_factory=dict)
    proven: set[Action] = field(default_factory=set)
    is_doubted: bool = False
    """Something else has happened too, so no proof says what this input was."""
    has_moved: bool = False
    """The game has shown something else since."""
    queued: Ref | None = None
    """The game's action, if the move has gone through the game's queue."""
    milliseconds: int = 0
    """When that action began."""
    is_overlapped: bool = False
    """An effect of the move before it may have come only after this move had begun."""
    is_disturbed: bool = False
    """The person has made another move before the game took input again."""
    undo: Callable[[], None] = lambda: None

    @property
    def action(self) -> Action | None:
        return next(iter(self.proven)) if len(self.proven) == 1 and not self.is_doubted else None

    @property
    def is_over(self) -> bool:
        return bool(self.proven) or self.is_doubted

    @property
    def picked(self) -> str | None:
        """The card that this input has picked, if the selection lets a person put it back."""
        picks = (x.subject for x in self.trials if x.kind == Kind.PICK_CARD)
        screen = self.offer.seen.screen
        is_open = isinstance(screen, Selection) and screen.needs_confirmation is not None
        return next(picks, None) if is_open else None

    def ask(self, now: QuickLook) -> None:
        # Most proofs hold once their screen is gone, as it is when a person has left the run.
        look = self.offer.sighting.look
        if look and look.run and not now.run and not look.is_on("game_over"):
            self.is_doubted |= not self.proven
            return
        trials = self.trials.items()
        self.proven |= {x for x, trial in trials if x not in self.proven and trial.holds(now)}

    def goes_on_with(self, button: int) -> bool:
        """Whether this button is a further part of the move, such as its confirmation."""
        return not self.is_over and any(button in one.clicked for one in self.trials.values())

    def is_taken_back_by(self, offer: Offer) -> bool:
        """Follow the game to a later look, and return whether the input has left no effect."""
        if not self.offer.shows(offer):
            self.has_moved = True
            screen = offer.seen.screen
            if self.is_in_the_selection_of(offer) and isinstance(screen, Selection):
                self.is_doubted |= bool(screen.picked) and self.picked not in screen.picked
            return False
        return self.has_moved and (not self.action or self.picked is not None)

    def is_in_the_selection_of(self, offer: Offer) -> bool:
        then, now = self.offer.seen.screen, offer.seen.screen
        is_same = isinstance(then, Selection) and isinstance(now, Selection) and then.id == now.id
        return is_same and self.picked is not None
