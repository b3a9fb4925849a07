"""Follows a running game with its read-only token, and through its restarts."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from game_mod.client.address import Address
from game_mod.client.blocking import Game
from game_mod.client.errors import GameError
from game_mod.home.records import GameRecord
from game_mod.protocol.errors import refusal
from game_mod.protocol.messages import Gap, Outcome, State
from game_mod.protocol.model import ActMap
from game_mod.tools.launching.supervisor import probe
from game_mod.tools.viewer.journal import Journal
from game_mod.tools.viewer.messages import Status
from game_mod.tools.viewer.runs import Runs
from game_mod.tools.viewer.story import Story

_RETRY_SECONDS = 0.5
_PULSE_SECONDS = 1.0
# A busy machine can make a game miss one probe.
_MOST_MISSED = 2
_GONE = "The game is not running. It is followed again when a game of this name is back."
_STALLED = "The game does not answer, or runs no frames. This is the last that it showed."
_UNKNOWN = "The game sends what this version cannot read. Update sts2-game-mod."


class Follower(threading.Thread):
    """Feeds the events of whichever game `find` gives into its `runs`, and says if it is live."""

    def __init__(self, find: Callable[[], GameRecord | None]) -> None:
        super().__init__(daemon=True)
        self.runs = Runs()
        self._find = find
        self._stopping = threading.Event()
        self._journal: Journal | None = None
        """That of the latest start of the game. It is set once the run so far has been read."""

    def story_of(self, run: str | None) -> Story:
        """Return the run of this id, or else the current one. Any thread may call this."""
        if run is None:
            return self.runs.story
        if self._journal is None:
            raise refusal(503, "connecting", "The viewer is reading the game's runs.", "Wait.")
        if story := self.runs.find(run, self._journal):
            return story
        cause = "Neither the viewer nor this game's journal has the run that this address names."
        raise refusal(404, "no_such_run", cause, "Choose the game from the menu.")

    def stop(self) -> None:
        """The thread ends at the game's next event, or when the game is gone."""
        self._stopping.set()

    def run(self) -> None:
        while not self._stopping.is_set():
            why = _GONE
            if record := self._find():
                has_ended = threading.Event()
                pulse = threading.Thread(target=self._feel, args=(record, has_ended), daemon=True)
                pulse.start()
                try:
                    self._follow(record)
                    continue
                except GameError as error:
                    why = error.problem.message if self._find() == record else _GONE
                except ValueError:
                    why = _UNKNOWN
                finally:
                    has_ended.set()
                    pulse.join()
            self.runs.story.set_status("disconnected", why)
            self._stopping.wait(_RETRY_SECONDS)

    def _follow(self, record: GameRecord) -> None:
        """Return if events were lost, so that the journal fills the gap."""
        journal, is_first = Journal(record), True
        # In co-op, a player who has voted has only actions that are listed on request.
        with Game(Address(record.url, record.read_token), all_actions=True) as game:
            read_map = partial(_map_of, game)
            for event in game.events():
                if self._stopping.is_set() or isinstance(event, Gap):
                    self.runs.has_missed_events = isinstance(event, Gap) and bool(event.missed)
                    return
                if isinstance(event, Outcome):
                    self.runs.take(event, journal, read_map)
                elif isinstance(event, State):
                    if is_first:
                        self.runs.catch_up(journal, event)
                    self.runs.see(event, read_map)
                    self._journal, is_first = journal, False
                self.runs.story.set_status("live")

    def _feel(self, record: GameRecord, has_ended: threading.Event) -> None:
        """A game that is stopped or hangs keeps its connection, and only falls silent."""
        missed = 0
        with Address(record.url, record.read_token).client() as http:
            while not has_ended.wait(_PULSE_SECONDS):
                health = probe(http)
                was_missed, missed = missed, 0 if health else missed + 1
                if health and health.status == "no_frame":
                    missed = _MOST_MISSED
                if missed and self._find() != record:
                    self._say("disconnected", _GONE)
                elif missed >= _MOST_MISSED:
                    self._say("stalled", _STALLED)
                elif was_missed and not missed and self._journal:
                    self._say("live")

    def _say(self, status: Status, remark: str = "") -> None:
        self.runs.story.set_status(status, remark)


def _map_of(game: Game) -> ActMap | None:
    with suppress(GameError):
        return game.map()
    return None
