"""What a viewer can show: the running games, or recordings. Each is asked for by its name."""

import threading
from collections.abc import Callable, Iterable, Mapping

from game_mod.home.records import GameRecord
from game_mod.protocol.errors import refusal
from game_mod.tools.viewer.following import Follower
from game_mod.tools.viewer.messages import Source
from game_mod.tools.viewer.recordings import Shelf
from game_mod.tools.viewer.story import Story
from game_mod.tools.viewer.wording import in_order

FindGames = Callable[[], Mapping[str, GameRecord]]
"""Gives the games that run now, each under a name that it keeps through a restart."""

# A game that has no name, and a port that the system chose, never comes back as the same.
_MOST_GONE = 8


def by_name(records: Iterable[GameRecord]) -> dict[str, GameRecord]:
    """A game is named after its port, unless it has been given a name that no other has."""
    games: dict[str, GameRecord] = {}
    for record in records:
        given = record.given_name
        games[given if given and given not in games else record.name] = record
    return games


class Games:
    """A game is followed from when a page first asks for it, since being watched has a cost."""

    def __init__(self, find: FindGames) -> None:
        self._find = find
        self._followers: dict[str, Follower] = {}
        self._lock = threading.Lock()

    def sources(self) -> list[Source]:
        running = self._find()
        with self._lock:
            gone = [name for name in self._followers if not _named(running, name)]
            for name in gone[:-_MOST_GONE]:
                self._followers.pop(name).stop()
            earlier = {name: one.runs.previous for name, one in self._followers.items()}
        return [
            *(Source(kind="game", name=name, label=name) for name in in_order(running)),
            *(Source(kind="game", name=x, label=f"{x} (gone)") for x in gone[-_MOST_GONE:]),
            *(
                Source(kind="game", name=name, run=run, label=f"{name}, previous run")
                for name, run in earlier.items()
                if run
            ),
        ]

    def story(self, name: str, run: str | None = None) -> Story:
        with self._lock:
            follower = self._followers.get(name)
            if follower is None and _named(self._find(), name):
                follower = self._followers[name] = Follower(lambda: _named(self._find(), name))
                follower.start()
        if follower is None:
            remedy = "It is shown as soon as it starts. For recordings, run `game-mod view FILE`."
            raise refusal(404, "no_game", "No game of that name is running.", remedy)
        return follower.story_of(run)

    def rivals(self, name: str, run: str | None = None) -> list[Source]:
        """Only recordings can be seen side by side."""
        return []

    def close(self) -> None:
        with self._lock:
            for follower in self._followers.values():
                follower.stop()


def _named(games: Mapping[str, GameRecord], name: str) -> GameRecord | None:
    """Every game also answers to the name of its port."""
    return games.get(name) or next((one for one in games.values() if one.name == name), None)


Stories = Games | Shelf
"""`story` raises `ProblemError` if there is no such game or run, or if it cannot be read."""
