"""Gives a person's moves their snapshots and receipts, as a program's actions have them.

The core does not know how to tell what a person did. That is the work of the host's `Witness`.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol

from game_mod.ingame.core.host import Action, Observed, View
from game_mod.ingame.core.ledger import Ledger
from game_mod.ingame.core.observer import Observer
from game_mod.ingame.core.operation import PERSON, OperationKey, Reason, Receipt, Stage, Submission
from game_mod.ingame.core.settling import Phase
from game_mod.ingame.core.snapshots import Snapshot, Snapshots, UnreadableError

logger = logging.getLogger(__name__)


class Witness(Protocol[Observed]):
    """Tells a person's moves to a `Chronicle`. Its methods run on the game thread only."""

    def start(self, chronicle: "Chronicle[Observed]") -> None:
        """Begin to follow the person, from the next call of `follow`."""

    def follow(self, *, is_quiet: bool) -> None:
        """Go on from this frame's glance. No program's action is running."""

    def make_way(self, action: Action) -> None:
        """Tell all that is known, since this action of a program is about to begin."""

    def stop(self) -> None:
        """Forget what has not been told, and cost the game nothing until the next `start`."""


class Chronicle(Generic[Observed]):
    """Only the game thread may call it. `on_input` is called when a person has touched the game."""

    def __init__(
        self,
        witness: Witness[Observed] | None,
        observer: Observer[Observed],
        snapshots: Snapshots[Observed],
        ledger: Ledger[Observed],
        on_input: Callable[[], None],
    ) -> None:
        self._witness = witness
        self._observer = observer
        self._snapshots = snapshots
        self._ledger = ledger
        self._on_input = on_input
        self._told = 0
        self._logged_failure = ""
        self.is_on = False

    def switch(self, *, on: bool) -> None:
        if self._witness and on != self.is_on:
            self.is_on = on
            if on:
                self._witness.start(self)
            else:
                self._witness.stop()

    def follow(self) -> None:
        if self._witness and self.is_on:
            with self.guarded():
                self._witness.follow(is_quiet=self._observer.glance() is Phase.QUIET)

    def make_way(self, action: Action) -> None:
        if self._witness and self.is_on:
            with self.guarded():
                self._witness.make_way(action)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A failure costs the moves that have not been told, which an export shows as a gap."""
        try:
            yield
        except UnreadableError:
            pass  # The observer has logged it, and the next frame may be readable.
        except Exception as error:
            self.switch(on=False)
            if repr(error) != self._logged_failure:
                self._logged_failure = repr(error)
                logger.exception("callback_failed: a person's move was not followed. Report this.")

    # These are for the witness.

    def keep(self, view: View[Observed]) -> Snapshot[Observed]:
        """Make a snapshot of a decision, which is not taken for the current one."""
        return self._snapshots.add(view)

    def note_input(self) -> None:
        self._snapshots.outdate()
        self._observer.forget_the_view()
        self._on_input()

    def tell(
        self, before: Snapshot[Observed] | None, action: Action | None, after: Snapshot[Observed]
    ) -> None:
        """Note a move. Without an `action`, the game has moved in a way that cannot be told.

        Without `before`, that was in the middle of the move or the action that was told last.
        """
        self._told += 1
        # No lease has an empty instance, and no caller without a lease has a session.
        key = OperationKey("", PERSON, f"{PERSON}-{after.generation}-{self._told}")
        generation, state_id = (before or after).generation, before.state_id if before else None
        submission = Submission(generation, state_id, action, action.id if action else "", PERSON)
        stage, reason = (Stage.SETTLED, None) if action else (Stage.UNKNOWN, Reason.UNTOLD)
        self._ledger.add_finished(Receipt(key, submission, stage, reason, after, before))
