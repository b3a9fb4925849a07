"""Builds the parts of the core and connects them."""

from collections.abc import Callable
from typing import Generic

from game_mod.ingame.core.chronicle import Witness
from game_mod.ingame.core.controls import Controls
from game_mod.ingame.core.dispatcher import Dispatcher
from game_mod.ingame.core.feed import Feed
from game_mod.ingame.core.host import Action, Host, Observed, Sentry
from game_mod.ingame.core.ledger import Ledger
from game_mod.ingame.core.limits import Clock, Limits
from game_mod.ingame.core.operation import Receipt
from game_mod.ingame.core.receipts import Receipts
from game_mod.ingame.core.snapshots import Snapshot, Snapshots


class Core(Generic[Observed]):
    """`snapshots`, `ledger`, `feed` and `controls` serve callers; frames pump `dispatcher`.

    `boot` names this start of the game in state ids. `wake` asks for a pump, and `notify` says
    that something a caller may be waiting for has happened. Any thread may call either.
    """

    def __init__(
        self,
        host: Host[Observed],
        receipts: Receipts[Observed],
        *,
        boot: str,
        clock: Clock,
        limits: Limits,
        wake: Callable[[], None],
        notify: Callable[[], None],
        on_unknown_outcome: Callable[[Action, str], None] = lambda *_: None,
        sentry: Sentry | None = None,
        witness: Witness[Observed] | None = None,
    ) -> None:
        self.boot, self.wake = boot, wake
        self.feed: Feed[Snapshot[Observed] | Receipt[Observed]] = Feed(notify)
        """The feed carries each new snapshot and each final receipt."""
        self.snapshots = Snapshots[Observed](
            boot, receipts.first_generation, self.feed, clock, limits, wake, notify, sentry
        )
        self.ledger = Ledger(receipts, self.snapshots, self.feed, clock, limits, wake, notify)
        self.controls = Controls(self.snapshots, wake, notify)
        self.ledger.on_hand_over = self.controls.withdraw_advice
        parts = (self.ledger, self.snapshots, self.controls)
        self.dispatcher = Dispatcher(
            host, *parts, clock, limits, on_unknown_outcome, sentry, witness
        )
