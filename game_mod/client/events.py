"""Reads the stream of events, and keeps the place to resume from."""

from collections.abc import Iterator
from typing import Any

import httpx2

from game_mod.client.plans import unreachable
from game_mod.profiles.play.messages import Gap, Outcome, State

Event = State | Outcome | Gap

_MODELS: dict[bytes, type[Event]] = {b"state": State, b"operation": Outcome, b"gap": Gap}
# Three keep-alives.
_SILENCE_SECONDS = 45.0
_PAUSES = (0, 0.1, 0.2, 0.4, 0.8)


class Follower:
    def __init__(self) -> None:
        self._last_id = b""
        self._unread = b""
        self._tries = 0

    def pause(self) -> float:
        """Before the next connection. Raises once several in a row have brought nothing."""
        if self._tries == len(_PAUSES):
            raise unreachable()
        self._tries += 1
        self._unread = b""
        return _PAUSES[self._tries - 1]

    def options(self) -> dict[str, Any]:
        return {
            "method": "GET",
            "url": "events",
            "headers": {b"last-event-id": self._last_id} if self._last_id else {},
            "timeout": httpx2.Timeout(_SILENCE_SECONDS, connect=5),
        }

    def take(self, data: bytes) -> Iterator[Event]:
        """From bytes, since text is also split at characters that JSON leaves unescaped."""
        self._tries = 0
        *blocks, self._unread = (self._unread + data).split(b"\n\n")
        for block in blocks:
            fields = dict(line.partition(b": ")[::2] for line in block.split(b"\n"))
            self._last_id = fields.get(b"id", self._last_id)
            if model := _MODELS.get(fields.get(b"event", b"")):
                yield model.model_validate_json(fields[b"data"])
