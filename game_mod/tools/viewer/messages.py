"""What the viewer's server sends to its page. The page's type check is generated from these.

An `index` counts a story's decisions from 0. The index after the last decision is the story's end.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from game_mod.protocol.messages import State
from game_mod.protocol.model import ActMap
from game_mod.protocol.projection import Summary

Tone = Literal["plain", "harm", "hit", "good", "gold", "notice"]
Status = Literal["connecting", "live", "stalled", "disconnected", "earlier", "recorded"]


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Line(_Message):
    """One thing that happened, in words."""

    tone: Tone
    text: str


class Taken(_Message):
    """A decision that was taken."""

    action: str
    label: str
    note: str | None
    floor: int | None
    """The floor on which it was taken."""
    generation: int
    """That of the state in which it was taken, or -1. It is the same in every telling."""
    earlier: list[Line]
    """What happened between the previous decision's result and this decision."""
    result: list[Line]
    """What came of it, in short."""
    happened: list[Line]
    """The game's log of that."""


class Battle(_Message):
    index: int
    decisions: int
    enemies: str
    turns: int | None
    lost: int
    """The health that its decisions cost."""
    healed: int
    outcome: Literal["won", "lost", "unfinished"]


class Choice(_Message):
    """A decision that shapes the run beyond one fight."""

    index: int
    kind: Literal["card", "relic", "path", "room"]
    label: str
    instead: str
    """What else was on offer. It is empty if that is not known."""


class Loss(_Message):
    index: int
    amount: int
    label: str
    circumstances: str


class Floor(_Message):
    model_config = ConfigDict(frozen=False)

    number: int
    index: int
    """The first decision that was taken on this floor."""
    room: str | None = None
    health: list[int]
    """The health with which the player came, and each value that it then had."""
    lost: int = 0
    """The sum of the falls in `health`."""
    max_hp: int | None = None
    gold: int | None = None
    battles: list[Battle] = []
    choices: list[Choice] = []


class Outline(_Message):
    """The run as it stands, without the decisions that a restore has undone."""

    ending: Line | None
    """How the run ended, if it has."""
    account: str
    """A few sentences on how it came to that."""
    floors: list[Floor]
    losses: list[Loss]
    """The decisions that cost the most health, the costliest first."""
    undone: list[tuple[int, int]]
    """The first and the last index of each stretch that a restore has undone."""


class View(_Message):
    """One moment. Of a recording without states, only the summary and the path are known."""

    summary: Summary = {}
    state: State | None = None
    map: ActMap | None = None


class Update(_Message):
    """How a story stands, with the decisions that the page does not have yet."""

    story: str
    """Differs each time that a run is told anew. `version` and `first` count within one telling."""
    run: str | None
    """The run's id, which outlasts the viewer. It is None until a game has begun a run."""
    version: int
    status: Status
    remark: str
    """What the spectator should know about the status, such as why the game is disconnected."""
    title: str
    first: int
    """The index of the first of `decisions`."""
    decisions: list[Taken]
    outline: Outline
    now: View
    since: list[Line]
    """What has happened since the latest decision's result."""
    error: str | None
    """The error with which a bot failed the run."""


class Comparison(_Message):
    """Two runs on one seed, laid side by side floor for floor."""

    parting: int | None
    """The index of the first decision that differs in its action or its result, if any does."""
    pairs: list[tuple[int, int]]
    """An index of each run for each step. The run that is done with a floor waits for the other."""


class Source(_Message):
    kind: Literal["game", "run"]
    name: str
    run: str | None = None
    """For an earlier run of a game, its id."""
    label: str


class Sources(_Message):
    sources: list[Source]
