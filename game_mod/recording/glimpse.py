"""The few facts of a moment from which a run's fights and floors are found."""

from typing import NamedTuple, Self

from game_mod.protocol.messages import State
from game_mod.protocol.model import Ending
from game_mod.protocol.projection import Summary
from game_mod.protocol.text.labels import name_of


class Glimpse(NamedTuple):
    """None is what the game did not show, or what was not recorded."""

    screen: str
    is_in_a_run: bool
    act: int | None = None
    floor: int | None = None
    room: str | None = None
    hp: int | None = None
    max_hp: int | None = None
    gold: int | None = None
    turn: int | None = None
    enemies: tuple[str, ...] | None = None
    """Their names, sorted. This is None outside a fight, and empty if they are not known."""
    has_won: bool | None = None
    """This is None until the run has ended."""

    @classmethod
    def of(cls, state: State) -> Self:
        seen = state.observation
        has_won = seen.screen.won if isinstance(seen.screen, Ending) else None
        if not (run := seen.run):
            return cls(state.screen, False, has_won=has_won)
        standing = run.act, run.floor, run.room, run.hp, run.max_hp, run.gold
        # The fight in which the player has died is still there beneath the ending.
        if not (fight := seen.fight) or has_won is not None:
            return cls(state.screen, True, *standing, has_won=has_won)
        enemies = tuple(sorted(map(name_of, fight.enemies or ())))
        return cls(state.screen, True, *standing, fight.turn, enemies)

    @classmethod
    def of_summary(cls, summary: Summary) -> Self | None:
        """A summary is empty if its state was not seen."""
        if not isinstance(screen := summary.get("screen"), str):
            return None
        floor, hp, gold, turn = (
            one if isinstance(one := summary.get(name), int) else None
            for name in ("floor", "hp", "gold", "turn")
        )
        has_won = bool(hp) if screen == "ending" else None
        enemies = () if "turn" in summary and has_won is None else None
        return cls(
            screen, "floor" in summary, None, floor, None, hp, None, gold, turn, enemies, has_won
        )
