"""Collects what has happened in a co-op game and has not been told to the agent yet."""

from game_mod.protocol.messages import Outcome, State
from game_mod.protocol.model import Log, LogEntry
from game_mod.protocol.text.log import new_entries


class Untold:
    """A state's log starts again with each of our actions, but allies also act between those."""

    def __init__(self) -> None:
        self.is_coop = False
        """Whether the latest state that was noted has a party."""
        self._noted: Log = ()
        self._entries: list[LogEntry] = []

    def note(self, state: State) -> None:
        """Keep what is new in the log."""
        log, self.is_coop = state.observation.log, state.observation.party is not None
        if self.is_coop:
            self._entries += new_entries(log, self._noted)
        self._noted = log

    def take(self, outcome: Outcome | None, state: State | None) -> Log:
        """Return what happened before an outcome, its own log, and what followed until `state`."""
        if outcome:
            self._entries += outcome.log
            if outcome.status == "settled" and outcome.state:
                self._noted = outcome.state.observation.log
        if state:
            self.note(state)
        entries, self._entries = self._entries, []
        return tuple(entries)
