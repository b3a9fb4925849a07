"""Lays two runs on one seed side by side."""

from collections.abc import Sequence

from game_mod.protocol.errors import refusal
from game_mod.tools.viewer.messages import Comparison
from game_mod.tools.viewer.story import Story, Stride


def compare(first: Story, second: Story) -> Comparison:
    """Raises `ProblemError` unless both are recordings of one seed."""
    if first.seed is None or first.seed != second.seed:
        cause = "Only two recordings of one seed can be seen side by side."
        raise refusal(422, "not_comparable", cause, "Choose the second one from the menu.")
    ours, theirs = first.course, second.course
    both = enumerate(zip(ours, theirs, strict=False))
    shared = min(len(ours), len(theirs))
    parting = next((index for index, (a, b) in both if a != b), shared)
    pairs = [(index, index) for index in range(parting + 1)]
    a = b = parting
    while a < len(ours) or b < len(theirs):
        # Each goes on within its floor. When neither can, the one that is further down goes on.
        a_goes, b_goes = _stays_on_its_floor(ours, a), _stays_on_its_floor(theirs, b)
        if not (a_goes or b_goes):
            next_a, next_b = _next_floor(ours, a), _next_floor(theirs, b)
            a_goes, b_goes = next_a <= next_b, next_b <= next_a
        a, b = a + a_goes, b + b_goes
        pairs.append((a, b))
    return Comparison(parting=None if parting == len(ours) == len(theirs) else parting, pairs=pairs)


def _stays_on_its_floor(run: Sequence[Stride], index: int) -> bool:
    """A run's end counts as on its last floor."""
    following = run[index + 1 : index + 2]
    return index < len(run) and all(one.floor in (None, run[index].floor) for one in following)


def _next_floor(run: Sequence[Stride], index: int) -> float:
    return run[index + 1].floor or 0 if index < len(run) else float("inf")
