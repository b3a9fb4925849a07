"""The checkpoints and scenarios from which an evaluation's runs can begin, in place of seeds."""

import hashlib
import itertools
import json
import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ValidationError

from game_mod.client import checkpoints, scenarios
from game_mod.client.errors import RefusedError
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.errors import ToolError
from game_mod.protocol.parsing import first_fault
from game_mod.protocol.printable import safe
from game_mod.protocol.scenarios import Scenario
from game_mod.tools.launching.options import path
from game_mod.tools.learning.evaluation.misuse import misuse

Start = Checkpoint | Scenario
Until = Literal["fight", "run"]
"""Whether play stops at the end of the first fight, or at the end of the run."""

_File = str | os.PathLike[str]
_One = _File | Start | dict[str, Any]
Given = _File | Start | Iterable[_One] | Mapping[str, _One]
"""Files or objects. The keys of a mapping are their names."""

# Each game holds all of them, and a checkpoint can take 192 kB.
_MOST_STARTS = 2000
_MOST_RESHUFFLE = 2**31 - 1


class Deal(NamedTuple):
    """How a run begins. Bots are compared on the same deals."""

    seed: str
    start: str | None = None
    """The name of a checkpoint or a scenario."""
    reshuffle: int | None = None
    """Which other future of the checkpoint is played. With None it is the checkpoint's own."""

    def __str__(self) -> str:
        chance = f"seed {self.seed}" if self.reshuffle is None else f"reshuffle {self.reshuffle}"
        return f"{self.start}, {chance}" if self.start else chance

    @property
    def dice(self) -> str:
        """What seeds the bot's own generators, so that those too differ between samples."""
        return self.seed if self.reshuffle is None else f"{self.seed}/{self.reshuffle}"

    @property
    def place(self) -> tuple[str, int, str, int]:
        """Sorts seeds that are numbers by their size."""
        return self.start or "", len(self.seed), self.seed, self.reshuffle or 0


class StartRecord(BaseModel):
    """What a folder keeps of a start."""

    digest: str
    about: str

    @classmethod
    def of(cls, start: Start) -> Self:
        """The digest is of what the file says, so a comment or a line ending makes no change."""
        text = json.dumps(start.model_dump(), sort_keys=True)
        who = f"{(start.character or 'unknown').title()} at ascension {start.ascension or 0}"
        about = f"A scenario: {who}"
        if isinstance(start, Checkpoint):
            about = f"A checkpoint on floor {start.floor}: {who}"
        return cls(digest=hashlib.sha256(text.encode()).hexdigest()[:32], about=about)


def read_starts(points: Given | None, set_ups: Given | None) -> dict[str, Start]:
    """Return the checkpoints and the scenarios by their names. Raises `ToolError`."""
    starts: dict[str, Start] = {}
    for kind, given in (("checkpoint", points), ("scenario", set_ups)):
        for label, one in _labelled(kind, given):
            start = _read(kind, one)
            name = safe(label or _name_of(one) or f"{kind}-{StartRecord.of(start).digest[:8]}")
            if name in starts:
                raise misuse(f"{name} is given twice", "Give it once. Seeds give more samples.")
            starts[name] = start
    return starts


def deals_of(starts: Mapping[str, Start], seeds: Sequence[str] | None) -> Iterator[Deal]:
    """Yield a deal for each start and seed. Without seeds, each start is played once as it is."""
    for seed, (name, start) in itertools.product(seeds or [""], starts.items()):
        if isinstance(start, Scenario):
            yield Deal(seed or start.seed or _own_seed(name), name)
        else:
            yield Deal(start.seed or "unknown", name, _reshuffle(seed) if seed else None)


def natural_end(starts: Mapping[str, Start]) -> Until:
    """Whoever evaluates particular fights wants those fights, and not the runs after them."""
    fights = {name for name, start in starts.items() if _is_a_fight(start)}
    if fights and (others := starts.keys() - fights):
        cause = f"{min(fights)} begins in a fight, and {min(others)} may not"
        raise misuse(cause, "Say where play ends, with --until fight or --until run.")
    return "fight" if fights else "run"


def _is_a_fight(start: Start) -> bool:
    return start.screen == "combat" if isinstance(start, Checkpoint) else bool(start.encounter)


def _own_seed(name: str) -> str:
    """With one seed for all scenarios that have none, their runs would be a single sample."""
    return hashlib.sha256(name.rpartition("/")[2].encode()).hexdigest()[:10].upper()


def _reshuffle(seed: str) -> int:
    if not (seed.isdigit() and seed == str(int(seed)) and int(seed) <= _MOST_RESHUFFLE):
        cause = f"with a checkpoint each seed is the number of a reshuffle, which {seed} cannot be"
        raise misuse(cause, f"Use numbers from 0 to {_MOST_RESHUFFLE}, without zeros in front.")
    return int(seed)


def _labelled(kind: str, given: Given | None) -> list[tuple[str, object]]:
    if given is None:
        return []
    # A mapping with this key is itself a checkpoint or a scenario.
    is_named = isinstance(given, Mapping) and "character" not in given
    is_one = isinstance(given, str | Start | Mapping) or not isinstance(given, Iterable)
    if is_named and isinstance(given, Mapping):
        pairs: Iterable[tuple[str, object]] = ((str(name), one) for name, one in given.items())
    else:
        pairs = (("", one) for one in ([given] if is_one else given))  # type: ignore[union-attr]
    some = list(itertools.islice(pairs, _MOST_STARTS + 1))
    if not 0 < len(some) <= _MOST_STARTS:
        raise misuse(f"there are no {kind}s, or too many", f"Give from 1 to {_MOST_STARTS}.")
    return some


def _read(kind: str, given: Any) -> Start:
    try:
        if kind == "checkpoint" and isinstance(given, Checkpoint | dict):
            return checkpoints.read(given)
        if kind == "scenario" and isinstance(given, Scenario | dict):
            return Scenario.model_validate(given)
        return (checkpoints.read if kind == "checkpoint" else scenarios.read)(path(given))
    except RefusedError as error:
        code, cause = error.code, error.cause
        is_unnamed = (name := _name_of(given)) and Path(name).name not in cause
        cause = f"{name}: {cause}" if is_unnamed else cause
        raise ToolError(code, cause, error.problem.remedy) from None
    except ValidationError as error:
        remedy = f"A scenario has the keys {', '.join(Scenario.model_fields)}."
        raise ToolError("invalid_scenario", first_fault(error), remedy) from None
    except ValueError:
        remedy = f"Give its file, or a game_mod.{kind.title()}."
        raise misuse(f"{reprlib.repr(given)} is no {kind}", remedy) from None


def _name_of(given: object) -> str:
    """A report gets published, so a file below the current folder is named from there."""
    if not isinstance(given, str | os.PathLike):
        return ""
    file = path(given)
    return (file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file).as_posix()
