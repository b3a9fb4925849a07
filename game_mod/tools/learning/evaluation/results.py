"""What an evaluation plays, and what comes of each run."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import ANY_SEED_PATTERN
from game_mod.recording.fights import FightSummary
from game_mod.tools.learning.bots.budget import Budget
from game_mod.tools.learning.bots.naming import Bot
from game_mod.tools.learning.evaluation.parts import Parts
from game_mod.tools.learning.evaluation.starts import Deal, Start, Until
from game_mod.tools.learning.own_game import Build, Setup

Outcome = Literal["victory", "defeat", "bot_failed", "game_failed"]

_WON = {"victory": True, "defeat": False, "bot_failed": False, "game_failed": None}
# No run comes near this, and the report's plots have a step for each floor.
_MOST_FLOORS = 10_000


class Rules(NamedTuple):
    """What is the same for every run of an evaluation."""

    setup: Setup
    bots: Sequence[Bot]
    bot_seconds: int
    most_decisions: int
    is_on_ray: bool = False
    assumes_same: bool = False
    """Whether the user vouches for what an earlier command did not record."""
    ignored: Sequence[str] = ()
    starts: Mapping[str, Start] = {}
    until: Until = "run"
    budget: Budget = Budget()


class Makers(NamedTuple):
    """What a machine has found its bots and its game to be."""

    parts: Mapping[str, Parts] = {}
    build: Build | None = None


class Trial(NamedTuple):
    """One run to play: a bot, and the fields of a `Deal`."""

    bot: str
    seed: str
    start: str | None = None
    reshuffle: int | None = None

    def __str__(self) -> str:
        return f"{self.bot}, {self.deal}"

    @property
    def deal(self) -> Deal:
        return Deal(self.seed, self.start, self.reshuffle)


class Result(BaseModel):
    """A line of `results.jsonl`."""

    # Keys that a later version or a user has added are kept.
    model_config = ConfigDict(frozen=True, strict=True, extra="allow")

    bot: str
    seed: str = Field(pattern=ANY_SEED_PATTERN)
    start: str | None = None
    """The name of the checkpoint or the scenario at which the run began."""
    reshuffle: int | None = Field(None, ge=0)
    outcome: Outcome
    won: bool | None
    """None if the game or the machine failed. Such a run counts for nothing."""
    floor: int | None = Field(None, ge=0, le=_MOST_FLOORS)
    act: int | None = None
    hp: int | None = None
    max_hp: int | None = None
    score: int | None = None
    decisions: int | None = None
    killed_by: str | None = None
    error: str | None = None
    metrics: dict[str, FiniteFloat] = {}
    """What the bot has counted, summed over the try that this result tells of."""
    discarded_metrics: dict[str, FiniteFloat] = {}
    """What it has counted in tries that came to no result. Those may have cost money too."""
    clairvoyant: bool = False
    """Whether the bot has asked for the true future."""
    digest: str | None = None
    """Covers every action and the last state, so two equal digests mean the same run."""
    bot_digest: str | None = None
    game_version: str | None = None
    mods: tuple[str, ...] | None = None
    mends: tuple[str, ...] = ()
    retries: int = Field(0, ge=0)
    """How often the run was played anew, at the user's wish, after the bot had failed it."""
    tries: int = 1
    seconds: float = 0.0
    recording: str | None = Field(None, pattern=r"^recordings/[\w-]+\.jsonl$")
    log: str | None = Field(None, pattern=r"^logs/[\w-]+\.txt$")
    kept: str | None = Field(None, pattern=r"^logs/[\w-]+\.jsonl$")

    @model_validator(mode="after")
    def _check_won(self) -> Self:
        if self.won != _WON[self.outcome]:
            raise ValueError("won does not fit the outcome")
        return self

    def line(self) -> str:
        """In ASCII, a line that is cut off anywhere leaves the file readable as text."""
        return self.model_dump_json(ensure_ascii=True) + "\n"

    @property
    def trial(self) -> Trial:
        return Trial(self.bot, self.seed, self.start, self.reshuffle)

    @property
    def deal(self) -> Deal:
        return self.trial.deal

    @property
    def build(self) -> Build:
        return Build(self.game_version, self.mods, self.mends)


class Played(NamedTuple):
    """A result with the content of its files, since it may come from another machine."""

    result: Result
    recording: str = ""
    log: str = ""
    makers: Makers = Makers()
    kept: str = ""
    """The lines that the bot has given to `context.keep`, in all tries."""
    stop: ToolError | None = None
    """What the bot has raised to end the whole command. Store the result, and then raise this."""
    fights: Sequence[FightSummary] | None = None


def unplayed(trial: Trial, error: str, tries: int) -> Played:
    run = trial._asdict()
    return Played(Result(**run, outcome="game_failed", won=None, error=error, tries=tries))
