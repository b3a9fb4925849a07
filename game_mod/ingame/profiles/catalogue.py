"""The game's definitions, which are read a slice in each frame and kept for all profiles."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.outcomes import guarded
from game_mod.protocol.model import Entry

# A slice takes half of the default frame budget. The game has some thousand definitions to read.
_SLICE_SECONDS = 0.001
# A caller with a deadline gets longer slices once it has waited a second. They still fit a frame.
_PATIENT_SECONDS = 1.0
_HURRIED_SLICE_SECONDS = 0.01
# Definitions change only with the language, which a game may not name.
_KEPT_SECONDS = 60.0
_FRAME_WAIT_SECONDS = 4.0


class Catalogue:
    """`entries` yields the definitions one at a time, and `language` gives that of their text.

    Both are called on the game thread only.
    """

    def __init__(
        self, entries: Callable[[], Iterator[Entry]], language: Callable[[], str | None]
    ) -> None:
        self._entries = entries
        self._read_language = language
        self.language: str | None = None
        self._all: tuple[Entry, ...] = ()
        self._searchable: list[tuple[str, Entry]] = []
        self._read_at = self._confirmed_at = -math.inf
        self._unread: Iterator[Entry] | None = None
        self._read: list[Entry] = []

    async def searchable(self, call: Call) -> list[tuple[str, Entry]]:
        """Return each definition with the words that find it, however many frames that takes."""
        await self._in_a_frame(call, "language", self._follow_language)
        while _is_old(self._read_at):
            call.service.allow(_FRAME_WAIT_SECONDS)
            await self._in_a_frame(call, "lookup", partial(self._read_some, _SLICE_SECONDS))
        return self._searchable

    async def in_time(self, call: Call) -> tuple[Entry, ...]:
        """Return the definitions within the call's deadline, or raise `ProblemError`.

        Reading them all can take seconds, so old ones are kept if the first is unchanged. What was
        read before the deadline is not lost, so a later call gets further.
        """
        await self._in_a_frame(call, "language", self._follow_language)
        if self._all and _is_old(self._confirmed_at):
            await self._in_a_frame(call, "first definition", self._confirm)
        began = time.monotonic()
        while _is_old(self._confirmed_at):
            is_late = time.monotonic() - began > _PATIENT_SECONDS
            seconds = _HURRIED_SLICE_SECONDS if is_late else _SLICE_SECONDS
            await self._in_a_frame(call, "definitions", partial(self._read_some, seconds))
        return self._all

    async def _in_a_frame(self, call: Call, name: str, work: Callable[[], None]) -> None:
        """Callers of the same catalogue share one call of each name."""
        await call.service.on_game_thread(partial(guarded, "lookup", work), f"{name} {id(self)}")

    def _follow_language(self) -> None:
        if (language := self._read_language()) != self.language:
            self._read_at = self._confirmed_at = -math.inf
            self._all, self._unread, self.language = (), None, language

    def _confirm(self) -> None:
        if self._all and next(self._entries(), None) == self._all[0]:
            self._confirmed_at = time.monotonic()

    def _read_some(self, seconds: float) -> None:
        if not _is_old(self._read_at):
            return  # Another caller's slice has just finished the reading.
        deadline = time.perf_counter() + seconds
        if self._unread is None:
            self._unread, self._read = self._entries(), []
        # `_unread` stays None during the loop. After a failure the reading then starts again, and
        # the dead iterator is not mistaken for a finished one.
        unread, self._unread = self._unread, None
        for entry in unread:
            self._read.append(entry)
            if time.perf_counter() >= deadline:
                self._unread = unread
                return
        self._all = tuple(self._read)
        self._searchable = [(_searched(entry), entry) for entry in self._read]
        self._read_at = self._confirmed_at = time.monotonic()


def _is_old(moment: float) -> bool:
    return time.monotonic() - moment > _KEPT_SECONDS


def _searched(entry: Entry) -> str:
    upgraded = (entry.upgrade.name, entry.upgrade.text) if entry.upgrade else ()
    return " ".join(filter(None, (entry.id, entry.name, entry.text, *upgraded))).casefold()
