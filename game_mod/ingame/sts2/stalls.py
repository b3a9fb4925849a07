"""Describes each stall for health and the log: the condition that did not hold, and the screen."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

from game_mod.ingame.core.stalls import Stall
from game_mod.ingame.sts2.nodes import list_nodes
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, maybe
from game_mod.ingame.sts2.screens import event
from game_mod.ingame.sts2.screens.base import ScreenBinding
from game_mod.protocol import messages
from game_mod.protocol.printable import safe
from game_mod.protocol.text.stalls import show_stall

logger = logging.getLogger(__name__)

# Together these keep a reply of health below about 100 kB.
_MOST_STALLS = 8
_MOST_NODES = 80
_LONGEST_TEXT = 300


class Stalls:
    """Only the game thread notes stalls, but any thread may read `current` and `latest`."""

    def __init__(self, game: GameAccess) -> None:
        self._game = game
        self._count = 0
        self._is_of_the_start = False
        self.current: messages.Stall | None = None
        self.latest: tuple[messages.Stall, ...] = ()

    def note(
        self,
        stall: Stall,
        screen: ScreenBinding | None,
        change: tuple[Fields, Fields],
        *,
        has_started: bool,
    ) -> None:
        """`change` is the answer of a glance before the latest change, and the one after it."""
        game = self._game
        root = screen and maybe(partial(game.fetch, screen.node))
        nodes, left_out = (root and maybe(partial(list_nodes, game, root, _MOST_NODES))) or ((), 0)
        changed = ", ".join(_differences(*change)) if stall.kind == "never_quiet" else ""
        details = (stall.account, stall.unmet.detail, changed and f"{changed} changed last")
        where = f"on {screen.name}" if screen else "between two screens"
        self._count += 1
        noted = messages.Stall(
            number=self._count,
            kind=stall.kind,
            cause=_short(f"{stall.kind} {where}: {stall.unmet.condition}"),
            detail=_short("; ".join(filter(None, details))),
            action=stall.action.id if stall.action else None,
            event=maybe(game.reader(event.ID).read),
            screen=nodes[0].type if nodes else None,
            nodes=nodes,
            nodes_left_out=left_out,
        )
        others = [one for one in self.latest if _identity(one) != _identity(noted)]
        if len(others) == len(self.latest):
            logger.warning(
                "%s. Please report it with `game-mod doctor --report FILE`.",
                " | ".join(line.strip() for line in show_stall(noted)),
            )
        self.current, self.latest = noted, (*others, noted)[-_MOST_STALLS:]
        self._is_of_the_start = not has_started

    def end(self) -> None:
        """A game that was only slow to start has not failed, so that stall is forgotten."""
        self.current = None
        if self._is_of_the_start:
            self.latest = ()


def _identity(stall: messages.Stall) -> tuple[object, ...]:
    return stall.cause, stall.action, stall.event, stall.screen


def _short(text: str) -> str:
    return safe(text)[:_LONGEST_TEXT]


def _differences(before: Any, after: Any, path: str = "") -> Iterator[str]:
    """Yield the names of the fields that differ. Their values could give away what is hidden."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from _differences(before.get(name), after.get(name), f"{path}.{name}")
    elif before != after:
        yield path[1:]
