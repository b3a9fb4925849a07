"""The client whose calls block."""

import os
import time
import warnings
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx2

from game_mod.client import checkpoints, coop, scripts
from game_mod.client.address import Address, find_address
from game_mod.client.events import MOST_EVENT_BYTES, EventCursor, StreamItem
from game_mod.client.gateway import LeaseKeeper
from game_mod.client.replay import read_to_replay, replay
from game_mod.client.scripts import HttpReply, Result, Script
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.messages import DEFAULT_TIMEOUT, Action, Health, Page, Settled, State
from game_mod.protocol.model import ActMap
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


class Game:
    """A client that keeps one connection to a game.

    Every call raises `GameError` if it fails. Times are in seconds.
    """

    def __init__(self, address: Address, *, all_actions: bool = False) -> None:
        self.url, self.token = address.url, address.token
        self._record = address.record
        self._keeper = LeaseKeeper(address)
        # A program that forgets to close the client still releases its lease.
        weakref.finalize(self, self._keeper.close)
        self._http = httpx2.Client(
            auth=self._keeper,
            transport=httpx2.HTTPTransport(**address.transport_options()),
            **address.client_options(all_actions=all_actions),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._keeper.close()
        self._http.close()

    def state(self, *, after: State | None = None, timeout: float = DEFAULT_TIMEOUT) -> State:
        """Return the current state. With `after`, first wait up to `timeout` for a change."""
        return self.follow(scripts.state(after, timeout))

    def decision(self, *, timeout: float = DEFAULT_TIMEOUT) -> State:
        """Wait for a state that has actions."""
        return self.follow(scripts.decision(timeout))

    def act(
        self,
        state: State | str,
        action: Action | str,
        *,
        note: str | None = None,
        operation_id: str | None = None,
        timeout: float = scripts.ACTION_TIMEOUT,
    ) -> State:
        """Take one of the actions of `state` at most once, and return the next decision.

        A `note`, such as the reason for the choice, is shown to spectators and kept in recordings.
        Outside co-op the result has actions: if none come, the error `no_decision` says why.
        """
        return self.follow(scripts.act(state, action, operation_id, timeout, note))

    def plan(
        self,
        state: State | str,
        actions: Sequence[Action | str],
        *,
        forced: bool = False,
        note: str | None = None,
        operation_id: str | None = None,
        timeout: float = scripts.ACTION_TIMEOUT,
    ) -> Settled:
        """Take several actions, each at most once, for as long as nothing unforeseen comes up.

        With `forced`, each later decision that has only one real move is taken too.
        """
        script = scripts.plan(state, actions, forced, operation_id, timeout, note)
        return self.follow(scripts.with_a_decision(script, timeout))

    def start_run(
        self,
        character: str,
        *,
        seed: str | None = None,
        ascension: int | None = None,
        standard: bool | None = None,
        save: bool | None = None,
        acts: Sequence[str] | None = None,
        verbatim: bool | None = None,
        note: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> State:
        """Start a run. The mod refuses while another run is under way or saved."""
        body = {"character": character, "seed": seed, "ascension": ascension, "note": note}
        mode = {"standard": standard, "save": save, "acts": acts, "verbatim": verbatim}
        return self.follow(scripts.command("run", body | mode, None, timeout))

    def abandon_run(
        self, *, note: str | None = None, timeout: float = scripts.ACTION_TIMEOUT
    ) -> State:
        """Give up the run that is under way or saved, for good."""
        return self.follow(scripts.command("run/abandon", {"note": note}, None, timeout))

    def checkpoint(self, file: str | os.PathLike[str] | None = None) -> Checkpoint:
        """Keep the present decision of a single-player run, in a new `file` too if one is given."""
        point = self.follow(checkpoints.take())
        if file is not None:
            checkpoints.write(point, file)
        return point

    def restore(
        self,
        point: checkpoints.Given,
        *,
        note: str | None = None,
        operation_id: str | None = None,
        timeout: float = checkpoints.RESTORE_TIMEOUT,
    ) -> State:
        """Go to the decision of a checkpoint, its decoded JSON or its file, from any game.

        The run that is under way or saved is lost.
        """
        point = checkpoints.read(point)
        return self.follow(checkpoints.restore(point, operation_id, timeout, note)).state

    def host(
        self,
        *,
        port: int | None = None,
        players: int | None = None,
        seed: str | None = None,
        ascension: int | None = None,
        saved: bool = False,
        overwrite: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> State:
        """Open a co-op lobby for a new run or the `saved` one. It opens a port to the network."""
        fields = {
            "port": port,
            "players": players,
            "seed": seed,
            "ascension": ascension,
            "saved": saved,
            "overwrite": overwrite,
        }
        return self.follow(coop.state_after("host", fields, timeout))

    def join(
        self,
        address: str | None = None,
        *,
        port: int | None = None,
        player_id: int | None = None,
        overwrite: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> State:
        """Join a co-op lobby, by default on this machine."""
        fields = {"address": address, "port": port, "player_id": player_id, "overwrite": overwrite}
        return self.follow(coop.state_after("join", fields, timeout))

    def rejoin(
        self,
        address: str | None = None,
        *,
        port: int | None = None,
        player_id: int | None = None,
        overwrite: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> State:
        """Join the lobby of a saved run. What is left out is as in the latest join."""
        fields = {"address": address, "port": port, "player_id": player_id, "overwrite": overwrite}
        return self.follow(coop.state_after("rejoin", fields, timeout))

    def ready(self, character: str | None = None, *, timeout: float = DEFAULT_TIMEOUT) -> State:
        """Choose a character in the lobby, and get ready. A host first waits for all to join."""
        return self.follow(coop.ready(character, timeout))

    def leave(self, *, timeout: float = DEFAULT_TIMEOUT) -> State:
        """Leave the lobby or the co-op run. If the host leaves, everybody does."""
        return self.follow(coop.state_after("leave", {}, timeout))

    def wait(self, operation_id: str, *, timeout: float = DEFAULT_TIMEOUT) -> State:
        """Wait for an operation, then return or raise as the `act` that began it would have."""
        return self.follow(scripts.wait_for(operation_id, timeout))

    def cancel(self, operation_id: str) -> bool:
        """Cancel an operation unless it has started. Return True if it will never run."""
        return self.follow(scripts.cancel(operation_id))

    def map(self) -> ActMap:
        return self.follow(scripts.act_map())

    def lookup(
        self, words: str = "", *, kind: str | None = None, offset: int = 0, limit: int = 20
    ) -> Page:
        """Search the game's cards, relics, potions, powers, enemies and keywords.

        Events, their options and the other things that have only a name need their `kind`.
        """
        return self.follow(scripts.lookup(words, kind, offset, limit))

    def screenshot(self) -> bytes:
        """Return a picture of the game's window as a PNG."""
        return self.follow(scripts.screenshot())

    def health(self) -> Health:
        return self.follow(scripts.health())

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
            time.sleep(cursor.pause())
            with suppress(httpx2.RequestError), self._http.stream(**cursor.request()) as reply:
                if reply.status_code != 200:
                    cursor.note_refusal(HttpReply(reply.status_code, reply.read()))
                    continue
                cursor.note_connected()
                events = httpx2.EventSource(reply, MOST_EVENT_BYTES)
                yield from filter(None, map(cursor.take, events))

    def follow(self, script: Script[Result]) -> Result:
        """Carry out a script. This is for the package's own tools, and may change."""
        try:
            outgoing = next(script)
            while True:
                if outgoing.pause:
                    time.sleep(outgoing.pause)
                try:
                    reply = self._http.request(**outgoing.options())
                except httpx2.RequestError as error:
                    outgoing = script.throw(scripts.NoReplyError(error))
                else:
                    outgoing = script.send(HttpReply(reply.status_code, reply.content))
        except StopIteration as end:
            result: Result = end.value
            return result
