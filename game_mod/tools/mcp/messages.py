"""The tools' arguments and results. Class docstrings and field descriptions are sent to models."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from game_mod.protocol.errors import Problem
from game_mod.protocol.gateway_messages import Name, Scope, Summary
from game_mod.protocol.ids import MAX_INTEGER
from game_mod.protocol.messages import (
    MOST_ASCENSION,
    MOST_NOTE,
    MOST_PLAYERS,
    MOST_STEPS,
    SEED_PATTERN,
    Id,
    Status,
    Step,
    cut_note,
)
from game_mod.protocol.model import ActMap, DefinedKind, Entry, Log
from game_mod.protocol.scenarios import Scenario
from game_mod.protocol.synchronization import RosterEntry, Synchronization

_Port = Annotated[int, Field(ge=1024, le=65535)]
_NOTE = f"Your reason, for spectators. It is cut at {MOST_NOTE} characters."
_Note = Annotated[str, AfterValidator(cut_note)]


class NoArguments(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class ViewChoice(NoArguments):
    view: Literal["text", "full", "json"] = Field(
        "text", description="`full` repeats what has not changed. `json` is many times longer."
    )


class Act(ViewChoice):
    state_id: Id = Field(description="Of the state that you chose from: the word after `state`.")
    action: Id | None = Field(None, description="One of that state's actions.")
    actions: tuple[Id, ...] = Field(
        (), max_length=MOST_STEPS, description="Instead of `action`: several, to take in order."
    )
    forced: bool = Field(False, description="Then take each decision that has only one real move.")
    note: _Note | None = Field(None, description=_NOTE)


class StartRun(ViewChoice):
    character: Id = Field(description="Such as IRONCLAD. The main menu's actions name them all.")
    seed: Annotated[str, Field(pattern=SEED_PATTERN)] | None = Field(
        None, description="The same seed gives the same run."
    )
    ascension: Annotated[int, Field(ge=0, le=MOST_ASCENSION)] | None = None
    note: _Note | None = Field(None, description=_NOTE)


class StartScenario(ViewChoice, Scenario):
    model_config = ConfigDict(strict=False)

    note: _Note | None = Field(None, description=_NOTE)


class OperationStatus(ViewChoice):
    operation_id: Name = Field(description="From the result that left you uncertain.")


class Lookup(NoArguments):
    words: str = Field("", max_length=200, description="All must be in its id, name or text.")
    kind: Literal[DefinedKind, "encounter", "event"] | None = None
    offset: int = Field(0, ge=0, description="The `next_offset` of the page before.")


class GoBack(ViewChoice):
    checkpoint: Id = Field(description="The name that the checkpoint tool returned.")
    reshuffle: Annotated[int, Field(ge=0, le=MAX_INTEGER)] | None = Field(
        None, description="Deals other draws and dice from here on. Each number is one future."
    )
    note: _Note | None = Field(None, description=_NOTE)


class Wait(ViewChoice):
    state_id: Id = Field(description="Of the latest state that you were given.")


class HostCoop(ViewChoice):
    players: int = Field(2, ge=2, le=MOST_PLAYERS, description="You included. By default 2.")
    seed: Annotated[str, Field(pattern=SEED_PATTERN)] | None = None
    ascension: Annotated[int, Field(ge=0, le=MOST_ASCENSION)] | None = None
    port: _Port | None = None
    saved: bool = Field(False, description="Continue the saved co-op run, so others can rejoin.")
    overwrite: bool = Field(False, description="Lose that saved run. Only if the user asks.")


class JoinCoop(ViewChoice):
    address: str | None = Field(None, description="The host's. By default, this machine.")
    port: _Port | None = None
    player_id: Annotated[int, Field(ge=2)] | None = Field(
        None, description="The N of player:N. Give it only if a join without it has failed."
    )
    rejoin: bool = Field(False, description="What is left out is as in the latest join.")
    overwrite: bool = Field(False, description="Lose the user's co-op save. Only if they ask.")


class Result(BaseModel):
    """Keys without a value are left out."""

    error: Problem | None = None


class Kept(Result):
    checkpoint: str | None = None


class Turn(Result):
    status: Status | None = Field(None, description="Of the action. Only `settled` means done.")
    operation_id: str | None = Field(None, description="If the outcome is uncertain.")
    steps: tuple[Step, ...] = ()
    stopped: Problem | None = None
    happened: str | None = None
    log: Log = ()
    waiting_for: tuple[str, ...] = ()
    controls: Literal["person"] | None = None
    state_id: str | None = None
    screen: str | None = None
    situation: str | None = Field(None, description="In the text view: what the player sees.")
    actions: tuple[str, ...] | None = Field(None, description="None while the game is busy.")
    state: dict[str, Any] | None = Field(None, description="In the JSON view: the state.")
    left_out: tuple[str, ...] = Field((), description="What the JSON view had no room for.")


class Restored(Turn):
    future: str | None = Field(None, description="Whether the draws and dice to come are new.")


class MapResult(Result):
    text: str | None = None
    map: ActMap | None = None


class Cards(Result):
    text: str | None = None


class Found(Result):
    entries: tuple[Entry, ...] | None = None
    total: int | None = None
    next_offset: int | None = None


class Reports(Result):
    players: tuple[RosterEntry, ...] | None = None
    synchronization: Synchronization | None = None


class Capabilities(Result):
    scope: Scope | None = None
    game: Summary | None = None
    tools: tuple[str, ...] | None = None
    missing: dict[str, str] | None = Field(None, description="The other tools, with the reasons.")
