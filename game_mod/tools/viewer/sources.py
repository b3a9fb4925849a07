"""What a viewer can show: the running games, or recordings. Each is asked for by its name."""

import threading
from collections.abc import Callable, Mapping

from game_mod.home.records import GameRecord
from game_mod.protocol.errors import refusal
from game_mod.tools.viewer.following import Follower
from game_mod.tools.viewer.messages import Source
from game_mod.tools.viewer.recordings import Shelf
from game_mod.tools.viewer.story import Story

FindGames = Callable[[], Mapping[str, GameRecord]]
"""Gives the games that run now, each under a name that it keeps through a restart."""

_PREVIOUS = "/previous"
# Games at ports that the system chose never come back under their names.
_MOST_GONE = 8


class Games:
    """A game is followed from when a page first asks for it, since being watched has a cost."""

    def __init__(self, find: FindGames) -> None:
        self._find = find
        self._followers: dict[str, Follower] = {}
        self._lock = threading.Lock()

    def sources(self) -> list[Source]:
        running = self._find()
        with self._lock:
            for name in [name for name in self._followers if name not in running][:-_MOST_GONE]:
                self._followers.pop(name).stop()
            names = [*(name for name in self._followers if name not in running), *running]
            names += [name + _PREVIOUS for name, one in self._followers.items() if one.previous]
        return [Source(kind="game", name=name, is_running=name in running) for name in names]

    def story(self, name: str) -> Story:
        game = name.removesuffix(_PREVIOUS)
        with self._lock:
            follower = self._followers.get(game)
            if follower is None and game in self._find():
                follower = self._followers[game] = Follower(lambda: self._find().get(game))
                follower.start()
        story = (follower.story if name == game else follower.previous) if follower else None
        if story is None:
            remedy = "It is shown as soon as it starts. For recordings, run `game-mod view FILE`."
            raise refusal(404, "no_game", "No game of that name is running.", remedy)
        return story

    def close(self) -> None:
        with self._lock:
            for follower in self._followers.values():
                follower.stop()


Stories = Games | Shelf
"""`story` raises `ProblemError` if there is none of that name, or it cannot be read."""
