"""The steps that have led to where a run stands. A restore makes another step the latest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from game_mod.protocol.model import Kind
from game_mod.recording.glimpse import Glimpse
from game_mod.tools.viewer.messages import Choice

_NO_PLAY = (None, Kind.SAVE_QUIT)


@dataclass(eq=False, repr=False, slots=True)
class Step:
    """A decision and what it led to, or a change that came without one, as when a person plays."""

    index: int
    """The index of the decision, or else that of the next one."""
    kind: str | None
    """The kind of the action, or None if there was none."""
    glimpse: Glimpse | None
    generation: int
    label: str = ""
    cost: int = 0
    standing: str = ""
    """What the player had left when the decision was taken, such as energy."""
    choice: Choice | None = None
    is_aside: bool = False
    """Whether it only closed a tutorial or a pause, which had interrupted the step before it."""
    previous: "Step | None" = None

    @property
    def next_index(self) -> int:
        return self.index + (self.kind is not None)


class Trail:
    def __init__(self) -> None:
        self.last: Step | None = None
        self._by_digest: dict[str, Step] = {}

    def add(self, step: Step, digest: str | None = None) -> None:
        """`digest` tells the state that the step led to from all others of the run."""
        step.previous, self.last = self.last, step
        if digest:
            self._by_digest[digest] = step

    def forget_looks_after(self, generation: int) -> None:
        """A game shows what an action did before it tells of the action."""
        while self.last and self.last.kind is None and self.last.generation > generation:
            self.last = self.last.previous

    def go_back(self, digest: str, floor: int | None) -> Step | None:
        """Return the step that led to a restored state. If none did, go to the floor before it."""
        if known := self._by_digest.get(digest):
            self.last = known
            return known
        while (step := self.last) and not _is_below(step.glimpse, floor or 0):
            self.last = step.previous
        return None

    def reload(self, digest: str) -> Step | None:
        """Go back to a saved state, if it is known and anything was played after it."""
        if (known := self._by_digest.get(digest)) is None:
            return None
        played = (x for x in self._walk() if x.index > known.index and x.kind not in _NO_PLAY)
        self.last = known if any(played) else self.last
        return known

    def steps(self) -> list[Step]:
        """Return those that stand. No restore tells of the save to which a party has gone back."""
        standing: list[Step] = []
        lowest = math.inf
        for step in self._walk():
            floor = (
                step.glimpse.floor if step.glimpse and step.glimpse.screen != "loading" else None
            )
            if floor is None or floor <= lowest:
                standing.append(step)
                lowest = lowest if floor is None else floor
        return standing[::-1]

    def _walk(self) -> Iterator[Step]:
        step = self.last
        while step:
            yield step
            step = step.previous


def _is_below(glimpse: Glimpse | None, floor: int) -> bool:
    return glimpse is not None and glimpse.floor is not None and glimpse.floor < floor
