"""Keeps the log of what has happened since the latest action began.

The log depends only on the game's history and on the two ends, so it is the same however often the
game was looked at in between.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.log import changes, history
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref, maybe
from game_mod.ingame.sts2.reader.query import each, fields
from game_mod.ingame.sts2.screens.base import QuickLook
from game_mod.ingame.sts2.state.fight import CREATURE_ID, ENEMIES
from game_mod.ingame.sts2.state.ids import enemy_id
from game_mod.protocol.model import MOST_LOG_ENTRIES, PLAYER, LogEntry, Observation

_ENEMIES = fields(enemies=ENEMIES / each(fields(**CREATURE_ID)))


@dataclass
class _Start:
    seen: Observation
    run: int | None
    fight: int | None
    enemies: dict[str, Ref]
    """The enemies are held, so that their last health can be read when the fight is gone."""
    recorded: deque[LogEntry] = field(default_factory=lambda: deque(maxlen=MOST_LOG_ENTRIES))


def _handle(owner: Fields | None) -> int | None:
    return owner.get("handle") if owner else None


class ActionLog:
    def __init__(self, game: GameAccess) -> None:
        self._game = game
        self._tap = game.tap(
            sts2.CombatHistory.Entries,
            sts2.CombatHistory.Changed,
            history.ENTRY_FIELDS,
            MOST_LOG_ENTRIES,
        )
        self._enemy_reader = game.reader(_ENEMIES)
        self._hp_reader = game.reader(sts2.Creature.CurrentHp)
        self._find_history = partial(game.fetch, history.HISTORY)
        self._start: _Start | None = None
        self.changes = 0
        """A number that rises when the log begins anew, or when the game has recorded more."""

    def restart(self, seen: Observation, now: QuickLook) -> Callable[[], None]:
        """Begin a new log at an input. Return a function that brings the old log back."""
        earlier = self._start
        self._start = _Start(seen, _handle(now.run), _handle(now.fight), maybe(self._enemies) or {})
        self.changes += 1
        if self._game.has(history.NEEDS) and (owner := maybe(self._find_history)):
            self._tap.start(owner)

        def undo() -> None:
            self._start = earlier
            self.changes += 1

        return undo

    def catch_up(self) -> None:
        if self._start and (records := self._tap.take()):
            self._start.recorded.extend(filter(None, map(history.to_entry, records)))
            self.changes += 1

    def entries(self, seen: Observation, now: QuickLook) -> tuple[LogEntry, ...]:
        start = self._start
        # Unless the players can be told apart, the history has what only the others can see.
        if start is None or (seen.run and seen.run.multiplayer and not seen.party):
            return ()
        before, log = start.seen, list(start.recorded)
        if not (before.run and seen.run and start.run == _handle(now.run)):
            return tuple(log)
        is_same_fight = start.fight == _handle(now.fight)
        then = {id: one.hp for id, one in changes.creatures_in(before.fight).items()}
        shown = changes.creatures_in(seen.fight if is_same_fight else None)
        health = {id: shown[id].hp if id in shown else self._last_hp(start, id) for id in then}
        found = list(
            changes.of_health(then | {PLAYER: before.run.hp}, health | {PLAYER: seen.run.hp}, log)
        )
        if before.fight and seen.fight and is_same_fight:
            found += changes.of_powers(before.fight, seen.fight, log)
        return (*log, *found, *changes.of_run(before.run, seen.run))

    def _enemies(self) -> dict[str, Ref]:
        reader = self._enemy_reader
        return {enemy_id(x): reader.ref(x["handle"]) for x in reader.read()["enemies"] or ()}

    def _last_hp(self, start: _Start, id: str) -> int | None:
        enemy = start.enemies.get(id)
        return None if enemy is None else maybe(partial(self._hp_reader.read, enemy))
