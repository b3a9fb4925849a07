"""The definitions that the game-information profiles serve, and the id that names them."""

from collections.abc import Iterable
from functools import cached_property

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.ascension.envelope import wait_for_state
from game_mod.ingame.profiles.ascension.game_information.languages import require_language
from game_mod.ingame.profiles.ascension.game_information.things import KINDS, Thing, of_entry
from game_mod.ingame.profiles.ascension.game_information.wire import digest
from game_mod.ingame.profiles.catalogue import Catalogue
from game_mod.ingame.profiles.outcomes import is_host_ready, unreadable
from game_mod.ingame.service import GameSnapshot
from game_mod.protocol.model import Entry

_WORDS = {"name", "text"}
# An enemy's health can follow the ascension of the run during which it was read.
_NOT_RULES = {*_WORDS, "upgrade", "min_hp", "max_hp"}


class Content:
    """One reading of the game's definitions."""

    def __init__(self, build: str, language: str | None, entries: Iterable[Entry]) -> None:
        self.build = build
        self.language = language
        self.kinds: dict[str, dict[str, Entry]] = {kind: {} for kind in KINDS}
        """Each kind's definitions by id, in the order of the ids."""
        for entry in sorted(entries, key=lambda one: one.id):
            if entry.kind in KINDS and entry.id:
                self.kinds[entry.kind].setdefault(entry.id, entry)
        self.id = digest([build, {kind: list(ids) for kind, ids in self.kinds.items()}])
        """The manifest id. An operator configures it, so no text or number goes into it."""

    @cached_property
    def things(self) -> dict[str, list[Thing]]:
        """Each kind's plain definitions. Every page of a list filters them all."""
        return {
            kind: [thing for entry in entries.values() if (thing := of_entry(entry))]
            for kind, entries in self.kinds.items()
        }

    @cached_property
    def revisions(self) -> dict[tuple[str, str], tuple[str, str]]:
        """The hashes of each definition's rules and of its words, by kind and id."""
        return {
            (kind, id): (_hash_rules(entry), _hash_words(entry))
            for kind, entries in self.kinds.items()
            for id, entry in entries.items()
        }

    @cached_property
    def rules_revision(self) -> str:
        return digest([rules for rules, _ in self.revisions.values()])

    @cached_property
    def words_revision(self) -> str:
        return digest([words for _, words in self.revisions.values()])


def _hash_rules(entry: Entry) -> str:
    upgrade = entry.upgrade and entry.upgrade.model_dump(exclude=_WORDS)
    return digest([entry.model_dump(exclude=_NOT_RULES), upgrade])


def _hash_words(entry: Entry) -> str:
    return digest(
        [entry.name, entry.text, entry.upgrade and entry.upgrade.model_dump(include=_WORDS)]
    )


class ContentSource:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._build: str | None = None
        self._latest: tuple[tuple[Entry, ...], Content] | None = None

    async def get(self, call: Call, locale: str | None) -> Content:
        """Raises `ProblemError` unless the definitions can be had in that locale, and in time."""
        if self._build is None:
            # A mod starts before the game has its definitions, and a part of them has another id.
            snapshot = await wait_for_state(call, is_host_ready)
            self._build = snapshot.observation.game_version or "unknown"
        entries = await self._catalogue.in_time(call)
        language = self._catalogue.language
        if locale:
            require_language(locale, language)
        if self._latest is None or self._latest[0] is not entries:
            self._latest = (entries, Content(self._build, language, entries))
        return self._latest[1]


async def current_state(call: Call) -> GameSnapshot:
    if snapshot := await call.service.read():
        return snapshot
    raise unreadable()
