"""What a folder keeps of each run beside its result, so that no report reads every recording."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from pydantic import BaseModel

from game_mod.recording.fights import FightSummary
from game_mod.recording.file import Recording
from game_mod.recording.glimpse import Glimpse
from game_mod.tools.learning.evaluation.results import Result, Trial


class Recorded(BaseModel):
    """What the report needs of a run's recording."""

    id: str
    lowest_health: dict[int, int]
    """The least health that the player had on each floor."""

    @classmethod
    def of(cls, recording: Recording) -> Self:
        lowest: dict[int, int] = {}
        for decision in recording.decisions:
            now = Glimpse.of_summary(decision.summary)
            if now and now.floor and now.hp is not None:
                lowest[now.floor] = min(now.hp, lowest.get(now.floor, now.hp))
        return cls(id=recording.id, lowest_health=lowest)


class Details(BaseModel):
    """The content of a file in `.fights/`."""

    version: Literal[1] = 1
    digest: str | None
    """That of the run, which tells it from an earlier try that was never given a result."""
    fights: Sequence[FightSummary] | None
    """None if neither the run nor its recording has shown them."""
    recorded: Recorded | None = None


AllDetails = Mapping[Trial, Details]


def fights_of(result: Result, details: AllDetails) -> Sequence[FightSummary] | None:
    return details[result.trial].fights if result.trial in details else None


def recorded_of(result: Result, details: AllDetails) -> Recorded | None:
    return details[result.trial].recorded if result.trial in details else None
