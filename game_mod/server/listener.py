"""The I/O thread, and the connections that it serves."""

import logging
import socket
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from game_mod.server.connection import Connection, Standing
from game_mod.server.router import Router
from game_mod.server.sockets import is_from_this_user
from game_mod.server.waits import Changes

logger = logging.getLogger(__name__)

# Well above a full queue of waiting callers, and well below the usual 1024 descriptors, which
# we share with the game.
MAX_CONNECTIONS = 128
# How long the game's exit may be held up for the last replies.
_FLUSH_SECONDS = 0.5
_ACCEPT_PAUSE_SECONDS = 0.1


class Listener:
    """Serves a socket that is already listening, and closes it."""

    def __init__(self, listening: socket.socket, router: Router, changes: Changes) -> None:
        self._socket = listening
        self._router = router
        self._changes = changes
        self._connections: list[Connection] = []
        self._stopping = False
        self._thread: threading.Thread | None = None

    def start(self, chore: Callable[[], Awaitable[None]]) -> None:
        """`chore` runs on the I/O thread, beside the requests."""
        self._thread = threading.Thread(
            target=self._run, args=(chore,), name="game-mod I/O", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        """Stop accepting, and give the requests in hand a moment to be answered."""
        self._stopping = True
        if self._thread:
            self._changes.notify()
            self._thread.join(_FLUSH_SECONDS)

    def _run(self, chore: Callable[[], Awaitable[None]]) -> None:
        try:
            trio.run(self._serve, chore)
        except Exception:
            logger.exception("listener_failed: the mod no longer listens. Restart the game.")

    async def _serve(self, chore: Callable[[], Awaitable[None]]) -> None:
        changes = self._changes
        changes.attach()
        async with trio.open_nursery() as connections:
            async with trio.open_nursery() as accepting:
                accepting.start_soon(self._accept, connections)
                accepting.start_soon(chore)
                await changes.until(lambda: self._stopping or None, float("inf"))
                accepting.cancel_scope.cancel()
            changes.end()
            while any(connection.is_answering for connection in self._connections):
                await trio.sleep(0.001)
            connections.cancel_scope.cancel()

    async def _accept(self, nursery: trio.Nursery) -> None:
        async with trio.SocketListener(trio.socket.from_stdlib_socket(self._socket)) as listener:
            while True:
                try:
                    stream = await listener.accept()
                except OSError as error:
                    logger.warning("accept_failed: %s. Close some programs or files.", error)
                    await trio.sleep(_ACCEPT_PAUSE_SECONDS)
                    continue
                if is_from_this_user(stream.socket) and self._make_room():
                    connection = Connection(stream, self._router)
                    self._connections.append(connection)
                    nursery.start_soon(self._serve_one, connection, stream)
                else:
                    await stream.aclose()

    def _make_room(self) -> bool:
        """Drop the oldest connection of the lowest standing."""
        if len(self._connections) < MAX_CONNECTIONS:
            return True
        dropped = min(self._connections, key=lambda connection: connection.standing)
        if dropped.standing is Standing.ACTING_PLAYER:
            return False
        self._connections.remove(dropped)
        dropped.scope.cancel()
        return True

    async def _serve_one(self, connection: Connection, stream: trio.SocketStream) -> None:
        try:
            async with stream:
                await connection.serve()
        except Exception:
            logger.exception("connection_failed: one connection ended. Report it with this log.")
        finally:
            with suppress(ValueError):
                self._connections.remove(connection)
