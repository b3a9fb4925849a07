"""The steps that have led to where a run stands. A restore makes another step the latest."""

from dataclasses import dataclass

from game_mod.recording.glimpse import Glimpse
from game_mod.tools.viewer.messages import Choice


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

    def go_back(self, digest: str | None, floor: int | None) -> Step | None:
        """Return the step that led to a restored state. If none did, go to the floor before it."""
        if known := self._by_digest.get(digest or ""):
            self.last = known
            return known
        while (step := self.last) and not _is_below(step.glimpse, floor or 0):
            self.last = step.previous
        return None

    def steps(self) -> list[Step]:
        found, step = [], self.last
        while step:
            found.append(step)
            step = step.previous
        return found[::-1]


def _is_below(glimpse: Glimpse | None, floor: int) -> bool:
    return glimpse is not None and glimpse.floor is not None and glimpse.floor < floor
