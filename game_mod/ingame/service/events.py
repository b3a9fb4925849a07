"""Follows the core's feed of states and outcomes, for one listener."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

import trio

from game_mod.ingame.core.assembly import Core
from game_mod.ingame.core.operation import Receipt
from game_mod.ingame.core.snapshots import UnreadableError
from game_mod.ingame.service.values import GameReceipt, GameSnapshot
from game_mod.ingame.service.wakeup import Wakeup
from game_mod.protocol.errors import refusal
from game_mod.protocol.messages import Gap
from game_mod.protocol.model import Observation

# This is under the minute after which proxies and clients tend to give up on a silent stream.
KEEP_ALIVE_SECONDS = 15.0
# Each event is written once for each listener, on the thread that also answers the player.
MOST_LISTENERS = 16

Deliver = Callable[[str, GameSnapshot | GameReceipt | Gap | None], Awaitable[None]]
"""Takes the id to resume from, and an event, which is None if nothing has happened for a while."""


class Listeners:
    """Limits the streams of events. The oldest spectator gives way to a player."""

    def __init__(self) -> None:
        self._is_player: dict[trio.CancelScope, bool] = {}

    def require_room(self, *, is_player: bool) -> None:
        if len(self._is_player) < MOST_LISTENERS:
            return
        spectator = next((one for one, plays in self._is_player.items() if not plays), None)
        if not is_player or spectator is None:
            cause = f"{MOST_LISTENERS} listeners are connected."
            raise refusal(503, "too_many_listeners", cause, "Close one, or poll the state.")
        del self._is_player[spectator]
        spectator.cancel()

    @contextmanager
    def place(self, *, is_player: bool) -> Iterator[None]:
        with trio.CancelScope() as scope:
            self._is_player[scope] = is_player
            try:
                yield
            finally:
                self._is_player.pop(scope, None)


async def follow_events(
    core: Core[Observation],
    wakeup: Wakeup,
    read: Callable[[], Awaitable[GameSnapshot | None]],
    last_id: str,
    deliver: Deliver,
) -> None:
    """Each listener reads the feed at its own pace, so a slow one delays only itself."""
    feed, position, generation = core.feed, 0, 0

    async def pass_on(item: GameSnapshot | GameReceipt) -> None:
        nonlocal generation
        if not isinstance(item, Receipt):
            if item.generation <= generation:
                return
            generation = item.generation
        core.ledger.save()
        await deliver(f"{core.boot}:{position}", item)

    async def start_afresh(gap: Gap | None) -> None:
        nonlocal position
        if gap:
            # A gap has no id, so that whoever resumes after it is given the state that follows.
            await deliver("", gap)
        position = feed.count
        if snapshot := await read():
            await pass_on(snapshot)

    with feed.following(listens=True):
        core.wake()  # A person is followed from the next pump on.
        boot, _, number = last_id.partition(":")
        if boot == core.boot and number.isdecimal() and len(number) < 16:
            position = int(number)
        else:
            await start_afresh(Gap(missed=None) if last_id else None)
        # Following makes the game count as watched, but only a read wakes its pump.
        with suppress(UnreadableError):
            core.snapshots.read()
        while True:
            deadline = trio.current_time() + KEEP_ALIVE_SECONDS
            if not await wakeup.until(lambda: feed.count != position or None, deadline):  # noqa: B023
                if wakeup.has_ended:
                    return
                await deliver("", None)
            elif (news := feed.after(position)) is None:
                missed = feed.count - position
                await start_afresh(Gap(missed=missed if missed > 0 else None))
            else:
                for item in news:
                    position += 1
                    await pass_on(item)
