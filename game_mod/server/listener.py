"""The listening socket, and the I/O thread that serves it."""

import logging
import socket
import threading
from contextlib import suppress

import trio

from game_mod.server.connection import Connection
from game_mod.server.router import Router
from game_mod.server.waits import Changes

logger = logging.getLogger(__name__)

# Well above a full queue of waiting callers, and well below the usual 1024 descriptors, which
# we share with the game.
MAX_CONNECTIONS = 128
# How long the game's exit may be held up for the last replies.
_FLUSH_SECONDS = 0.5
_ACCEPT_PAUSE_SECONDS = 0.1


class Listener:
    """Binds at once, so that a port that is taken raises `OSError` here."""

    def __init__(self, host: str, port: int) -> None:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        self._socket = socket.create_server(address[:2], family=family)
        ip, bound_port = self._socket.getsockname()[:2]
        self.address = f"[{ip}]:{bound_port}" if ":" in ip else f"{ip}:{bound_port}"
        self._connections: list[Connection] = []
        self._stopping = False
        self._changes: Changes | None = None
        self._thread: threading.Thread | None = None

    def start(self, router: Router, changes: Changes) -> None:
        self._changes = changes
        self._thread = threading.Thread(
            target=self._run, args=(router, changes), name="game-mod I/O", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        """Stop accepting, and give the requests in hand a moment to be answered."""
        self._stopping = True
        if self._changes and self._thread:
            self._changes.notify()
            self._thread.join(_FLUSH_SECONDS)

    def _run(self, router: Router, changes: Changes) -> None:
        try:
            trio.run(self._serve, router, changes)
        except Exception:
            logger.exception("listener_failed: the mod no longer listens. Restart the game.")

    async def _serve(self, router: Router, changes: Changes) -> None:
        changes.attach()
        async with trio.open_nursery() as connections:
            async with trio.open_nursery() as accepting:
                accepting.start_soon(self._accept, connections, router)
                await changes.until(lambda: self._stopping or None, float("inf"))
                accepting.cancel_scope.cancel()
            changes.end()
            while any(connection.is_answering for connection in self._connections):
                await trio.sleep(0.001)
            connections.cancel_scope.cancel()

    async def _accept(self, nursery: trio.Nursery, router: Router) -> None:
        async with trio.SocketListener(trio.socket.from_stdlib_socket(self._socket)) as listener:
            while True:
                try:
                    stream = await listener.accept()
                except OSError as error:
                    logger.warning("accept_failed: %s. Close some programs or files.", error)
                    await trio.sleep(_ACCEPT_PAUSE_SECONDS)
                    continue
                if self._make_room():
                    connection = Connection(stream, router)
                    self._connections.append(connection)
                    nursery.start_soon(self._serve_one, connection, stream)
                else:
                    await stream.aclose()

    def _make_room(self) -> bool:
        """Drop the oldest connection that has not shown the token, or else the oldest idle one."""
        if len(self._connections) < MAX_CONNECTIONS:
            return True
        idle = [connection for connection in self._connections if not connection.is_answering]
        if not idle:
            return False
        dropped = min(idle, key=lambda connection: connection.is_trusted)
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
