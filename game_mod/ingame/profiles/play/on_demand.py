"""The routes that ask the game thread for something: the map, the lookup and the screenshot."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar, get_args

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.catalogue import Catalogue
from game_mod.ingame.profiles.outcomes import guarded
from game_mod.ingame.service import DeclinedError
from game_mod.protocol import messages
from game_mod.protocol.errors import refusal
from game_mod.protocol.http import PNG, Reply, json_reply, text_reply
from game_mod.protocol.model import ActMap, Entry, Observation, TitledKind
from game_mod.protocol.text.view import show_map

Result = TypeVar("Result")

# Encoding a picture costs the game whole frames, and cannot be cut short.
_SCREENSHOT_GAP_SECONDS = 0.5
_WAIT_SECONDS = 4.0


class OnDemandReads(Protocol):
    """The reads that a game offers on request. Call them on the game thread only.

    A method raises `DeclinedError` if this game lacks a member without which it has no answer.
    The bodies here are those of a game that offers none of the reads.
    """

    def act_map(self) -> ActMap | None:
        """Return the act's map, or None outside a run."""
        raise DeclinedError

    def live_cards(self) -> Callable[[Observation], Observation]:
        """Read the cards outside the hand as they stand. Any thread may put them into a state."""
        return lambda seen: seen

    def entries(self) -> Iterator[Entry]:
        """Yield the definitions one at a time, so that reading them can be spread over frames."""
        raise DeclinedError

    def titles(self) -> Iterator[Entry]:
        """Yield the entries that have only an id and a name, as far as this game lists them."""
        raise DeclinedError

    def language(self) -> str | None:
        """Return the game's code for the language of its text, or None if it does not say."""
        return None

    def screenshot(self) -> bytes | None:
        """Return a PNG, or None if the game draws nothing."""
        raise DeclinedError


class OnDemandRoutes:
    """Requests for the same thing share one game-thread call, so they cannot fill the queue."""

    def __init__(self, reads: OnDemandReads, catalogue: Catalogue) -> None:
        self._reads = reads
        self._catalogue = catalogue
        # These are apart, so that a game reads them only for a program that asks for them.
        self._titles = Catalogue(reads.titles, reads.language)
        self._pictured_at = -math.inf

    async def act_map(self, call: Call, query: messages.ViewQuery) -> Reply:
        act_map = await self._fetch(call, "map", self._reads.act_map)
        if act_map is None:
            raise refusal(409, "no_run", "There is no map outside a run.", "Start a run.")
        if query.view == "text":
            return text_reply(200, show_map(act_map))
        return json_reply(200, act_map)

    async def screenshot(self, call: Call) -> Reply:
        await call.service.pause(self._pictured_at + _SCREENSHOT_GAP_SECONDS - time.monotonic())
        picture = await self._fetch(call, "screenshot", self._take_picture)
        if picture is None:
            remedy = "Start the game with a window, or read the state instead."
            raise refusal(409, "headless", "The game is drawing nothing.", remedy)
        return Reply(200, picture, content_type=PNG)

    async def lookup(self, call: Call, query: messages.LookupQuery) -> Reply:
        catalogue = self._titles if query.kind in get_args(TitledKind) else self._catalogue
        searchable = await catalogue.searchable(call)
        phrase = query.q.casefold().strip()
        found = [
            entry
            for searched, entry in searchable
            if query.kind in (None, entry.kind) and all(word in searched for word in phrase.split())
        ]
        found.sort(key=lambda entry: _distance(entry, phrase))
        end = query.offset + query.limit
        page = messages.Page(
            entries=tuple(found[query.offset : end]),
            total=len(found),
            next_offset=end if end < len(found) else None,
        )
        return json_reply(200, page)

    def _take_picture(self) -> bytes | None:
        self._pictured_at = time.monotonic()
        return self._reads.screenshot()

    async def _fetch(self, call: Call, name: str, work: Callable[[], Result]) -> Result:
        call.service.allow(_WAIT_SECONDS)
        return await call.service.on_game_thread(lambda: guarded(name, work), shared_as=name)


def _distance(entry: Entry, phrase: str) -> int:
    """Rank exact names first, then partial names, then the other matches in the game's order."""
    upgraded = entry.upgrade.name if entry.upgrade else None
    names = [name.casefold() for name in (entry.id, entry.name, upgraded) if name]
    if not phrase or phrase in names:
        return 0
    return 1 if any(phrase in name for name in names) else 2
