from collections import deque
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from game_mod.ingame.core.host import Action, DeclinedError, Evidence, Glance, View


@dataclass(frozen=True)
class Move:
    """What an action does: the game is busy for `frames`, and then shows the screen `to`.

    With `then`, the game rests on `to` for `gap` frames and moves on to the screen `then` by
    itself, as in a chained effect. A `fault` makes the action go wrong:

    - "declined": the host refuses, and the game gets no input.
    - "throws": the game gets the input, and the call raises.
    - "fails": the game moves, and the evidence raises.
    - "ignored": the game gets the input and stays at rest.
    - "hangs": the game stays busy.
    """

    to: str
    _: KW_ONLY
    frames: int = 1
    then: str | None = None
    gap: int = 3
    fault: Literal["declined", "throws", "fails", "ignored", "hangs"] | None = None


class ScriptedHost:
    """A host port whose game is a script: for each screen, its moves by action kind.

    It starts on the first screen, and its observation is the screen's name. `inputs` lists the
    kinds of action that reached the game. It is its own `Rig`.
    """

    def __init__(self, script: Mapping[str, Mapping[str, Move]]) -> None:
        self.inputs: list[str] = []
        self._script = script
        self._screen = next(iter(script))
        self._busy = False
        self._frames = 0
        self._coming: deque[tuple[str, bool]] = deque()

    @property
    def host(self) -> "ScriptedHost":
        return self

    def input_count(self) -> int:
        return len(self.inputs)

    def frame(self) -> None:
        """Run one frame of the game."""
        self._frames += 1
        if self._coming:
            self._screen, self._busy = self._coming.popleft()

    def show(self, screen: str) -> None:
        """Come to rest on a screen, as if a person had acted."""
        self._coming.clear()
        self._screen, self._busy = screen, False

    def glance(self) -> Glance:
        return Glance(mark=self._screen, at_rest=not self._busy)

    def observe(self) -> View[str]:
        kinds = () if self._busy else self._script[self._screen]
        return View(self._screen, tuple(Action(kind) for kind in kinds))

    def begin(self, action: Action) -> Evidence:
        if action not in self.observe().actions:
            raise DeclinedError(action.id)
        move = self._script[self._screen][action.kind]
        if move.fault == "declined":
            raise DeclinedError(action.id)
        self.inputs.append(action.kind)
        if move.fault == "throws":
            raise RuntimeError(f"{action.id} threw, as scripted")
        if move.fault in ("ignored", "hangs"):
            self._busy = move.fault == "hangs"
            return lambda: False
        self._schedule(move)
        done_at = self._frames + move.frames + 1

        def evidence() -> bool:
            if self._frames >= done_at and move.fault == "fails":
                raise RuntimeError(f"{action.id} failed, as scripted")
            return self._frames >= done_at

        return evidence

    def _schedule(self, move: Move) -> None:
        self._coming = deque([(self._screen, True)] * move.frames + [(move.to, False)])
        if move.then is not None:
            self._coming += [(move.to, False)] * (move.gap - 1) + [(move.then, False)]
