"""Keeps a client's place in the stream of events, so that it can resume after a lost connection."""

from contextlib import suppress

import httpx2

from game_mod.client.scripts import (
    GAME_IS_AWAY,
    HttpReply,
    NoReplyError,
    Script,
    refusal,
    request,
    unreachable,
)
from game_mod.protocol import routes
from game_mod.protocol.messages import Gap, Outcome, State

StreamItem = State | Outcome | Gap

# The state of a fight with a very large deck exceeds httpx's default limit for an event.
MOST_EVENT_BYTES = 2**24

_MODELS: dict[str, type[StreamItem]] = {"state": State, "operation": Outcome, "gap": Gap}
_PAUSES = (0, 0.1, 0.2, 0.4, 0.8)
# A gateway starts its game again, so that game is given about a minute.
_PAUSES_AT_A_GATEWAY = (0, *[0.5] * 120)


class EventCursor:
    def __init__(self) -> None:
        self._last_id = ""

    def connect(self) -> Script[httpx2.Response]:
        """Open the stream where it was left. Raise after several failures in a row."""
        headers = {routes.LAST_EVENT.name: self._last_id} if self._last_id else {}
        tries = 0
        pauses: tuple[float, ...] = _PAUSES
        while tries < len(pauses):
            yield pauses[tries]
            tries += 1
            with suppress(NoReplyError):
                answer: HttpReply = yield request(routes.EVENTS, headers=headers)
                if answer.stream:
                    return answer.stream
                if (error := refusal(answer)).code != GAME_IS_AWAY:
                    raise error
                pauses = _PAUSES_AT_A_GATEWAY
        raise unreachable()

    def take(self, event: httpx2.ServerSentEvent) -> StreamItem | None:
        """Note the event's id and parse its data. Return None for a kind added by a newer mod."""
        self._last_id = event.id or self._last_id
        model = _MODELS.get(event.event)
        return model.model_validate_json(event.data) if model else None
