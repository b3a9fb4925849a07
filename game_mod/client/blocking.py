"""The client whose calls block. Each call is written once, as a script, for both clients."""

import os
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Concatenate, Self

import httpx2

from game_mod.client import calls, checkpoints, coop, drivers, scenarios, scripts
from game_mod.client.address import Address, find_address
from game_mod.client.events import MOST_EVENT_BYTES, EventCursor, StreamItem
from game_mod.client.gateway import Courier
from game_mod.client.methods import Arguments, present_as
from game_mod.client.replay import read_to_replay, replay
from game_mod.client.scripts import Result, Script
from game_mod.protocol.messages import State
from game_mod.recording.file import save as save_recording


def connect(
    game: str | None = None,
    *,
    token: str | None = None,
    all_actions: bool = False,
    instance: str | None = None,
    session: str | None = None,
) -> "Game":
    """Connect to the only running game, or to the game whose id, pid or URL is `game`.

    With `all_actions`, states also list the actions that abandon the run, switch profile and accept
    a dialog. The URL can be a gateway's, with a caller's token. The client then leases `instance`,
    or else the first free game, until it is closed. Clients with the same `session` share their
    operations.
    """
    return Game(find_address(game, token, instance, session), all_actions=all_actions)


def _method(
    call: Callable[Arguments, Script[Result]],
) -> Callable[Concatenate["Game", Arguments], Result]:
    def method(self: "Game", /, *given: Arguments.args, **named: Arguments.kwargs) -> Result:
        return self.follow(call(*given, **named))

    present_as(call, method, "Game")
    return method


class Game:
    """A client that keeps one connection to a game.

    Every call raises `GameError` if it fails. Times are in seconds.
    """

    def __init__(self, address: Address, *, all_actions: bool = False) -> None:
        self.url, self.token = address.url, address.token
        self._record = address.record
        self._courier = Courier(address)
        # A program that forgets to close the client still releases its lease.
        weakref.finalize(self, self._courier.close)
        self._http = address.client(all_actions=all_actions)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._courier.close()
        self._http.close()

    state = _method(calls.state)
    decision = _method(calls.decision)
    act = _method(calls.act)
    plan = _method(calls.plan)
    start_run = _method(calls.start_run)
    start_scenario = _method(scenarios.start_scenario)
    abandon_run = _method(calls.abandon_run)
    wait = _method(calls.wait)
    cancel = _method(calls.cancel)
    advise = _method(calls.advise)
    stop_advising = _method(calls.stop_advising)
    map = _method(calls.map)
    lookup = _method(calls.lookup)
    screenshot = _method(calls.screenshot)
    health = _method(calls.health)
    checkpoint = _method(checkpoints.checkpoint)
    restore = _method(checkpoints.restore)
    host = _method(coop.host)
    join = _method(coop.join)
    rejoin = _method(coop.rejoin)
    ready = _method(coop.ready)
    leave = _method(coop.leave)

    def export(self, file: str | os.PathLike[str], *, run: int = 1, states: bool = False) -> None:
        """Write the newest run, or the one that is `run` back, to a new file.

        With `states`, the file also holds what the player saw, for `game-mod view`.
        It reads the game's journal, so it does not work through a gateway. Raises `ToolError`.
        """
        # Reading a journal needs SQLite and the mod's core, which other calls need not load.
        from game_mod.recording.export import doubts_about, find_run_of

        recording = find_run_of(self.url, self._record, run, with_states=states)
        for doubt in doubts_about(recording):
            warnings.warn(doubt, stacklevel=2)
        save_recording(recording, Path(file))

    def replay(
        self,
        file: str | os.PathLike[str],
        *,
        until: int | None = None,
        allow_summaries: bool = False,
    ) -> State:
        """Play a recording from the main menu, to its end or until that decision is due.

        Raises `ToolError` if the file is not usable, and at the first difference. A file whose
        digests this version cannot check needs `allow_summaries`, which compares only a few values.
        """
        recording = read_to_replay(Path(file), until, allow_summaries=allow_summaries)
        return self.follow(replay(recording, until))

    def events(self) -> Iterator[StreamItem]:
        """Yield the current state, then each new state and outcome.

        The stream resumes after a lost connection.
        """
        cursor = EventCursor()
        while True:
            with closing(self.follow(cursor.connect())) as stream, suppress(httpx2.RequestError):
                events = httpx2.EventSource(stream, MOST_EVENT_BYTES)
                yield from filter(None, map(cursor.take, events))

    def follow(self, script: Script[Result]) -> Result:
        """Carry out a script. This is for the package's own tools, and may change."""
        return drivers.follow(self._http, scripts.via(self._courier.deliver, script))
