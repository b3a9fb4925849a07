"""The folder of an evaluation. Whenever it is interrupted, what it holds is enough to resume."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, JsonValue, ValidationError

from game_mod.home.text_files import NotTextError, read_text
from game_mod.protocol.errors import ToolError
from game_mod.protocol.text_view import escape, safe
from game_mod.tools.games.variants import DEFAULT_API
from game_mod.tools.learning.evaluation.player import Rules
from game_mod.tools.learning.evaluation.results import Played, Result, Trial

VERSION = 1
CONDITIONS, RESULTS, REPORT = "evaluation.json", "results.jsonl", "report.html"
# This is about two million runs.
_MOST_BYTES = 2**30


class Conditions(BaseModel):
    """What must be the same for a later command to add runs to the folder."""

    format: Literal["sts2-game-mod/evaluation"] = "sts2-game-mod/evaluation"
    version: int
    settings: dict[str, JsonValue] = {}
    bots: dict[str, str] = {}
    """The digest of each bot's source."""


@contextmanager
def open_folder(path: Path, rules: Rules) -> Iterator["Folder"]:
    """Lock the folder, and read the results that it already has."""
    lock = FileLock(path / ".lock", timeout=0)
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            cause = safe(f"another evaluation is using {path}")
            raise ToolError("output_in_use", cause, "Wait for it, or name another.") from None
    try:
        yield Folder(path, rules)
    finally:
        lock.release()


class Folder:
    def __init__(self, path: Path, rules: Rules) -> None:
        self.path = path
        self._results: dict[Trial, Result] = {}
        stored = self._stored_conditions()
        self._read_results()
        self.conditions = self._agree_on(rules, stored)
        self._replace(CONDITIONS, self.conditions.model_dump_json(indent=2) + "\n")
        self.tidy()

    @property
    def results(self) -> list[Result]:
        """Every result, by bot and then by seed, whatever the order in which the runs ended."""
        bots = list(self.conditions.bots)
        return sorted(
            self._results.values(), key=lambda one: (bots.index(one.bot), len(one.seed), one.seed)
        )

    def has(self, trial: Trial) -> bool:
        """Return whether the run has a result that counts."""
        return trial in self._results and self._results[trial].won is not None

    def add(self, played: Played) -> Result:
        """Store the files first, so that a result never names a file that is not there."""
        stem, files = _stem(played.result.trial), {}
        if played.recording:
            files["recording"] = self._replace(f"recordings/{stem}.jsonl", played.recording)
        if played.log:
            files["log"] = self._replace(f"logs/{stem}.txt", escape(played.log))
        result = played.result.model_copy(update=files)
        with _writing(self.path), (self.path / RESULTS).open("ab") as file:
            file.write(result.line().encode())
        self._results[result.trial] = result
        return result

    def tidy(self) -> None:
        """Write the results in order, with one line for each run."""
        self._replace(RESULTS, "".join(one.line() for one in self.results))

    def write_report(self, html: str) -> None:
        self._replace(REPORT, html)

    def _replace(self, name: str, text: str) -> str:
        file, draft = self.path / name, self.path / ".draft"
        with _writing(self.path):
            file.parent.mkdir(exist_ok=True)
            with draft.open("wb") as opened:
                opened.write(text.encode())
                opened.flush()
                os.fsync(opened.fileno())
            draft.replace(file)
        return name

    def _read(self, name: str) -> str:
        try:
            return read_text(self.path / name, _MOST_BYTES)
        except FileNotFoundError:
            return ""
        except (OSError, NotTextError) as error:
            raise self._damaged(f"{name} cannot be read: {error}") from None

    def _read_results(self) -> None:
        lines = self._read(RESULTS).split("\n")
        for number, line in enumerate(lines, 1):
            try:
                result = Result.model_validate_json(line)
            except ValidationError as error:
                first = error.errors()[0]
                # A last line without its end was cut off by a crash, and that run is played again.
                if not line.strip() or (number == len(lines) and first["type"] == "json_invalid"):
                    continue
                fault = ": ".join([*map(str, first["loc"]), first["msg"]])
                raise self._damaged(f"line {number} of {RESULTS} is no result: {fault}") from None
            if self.has(result.trial) and result != self._results[result.trial]:
                raise self._damaged(f"line {number} of {RESULTS} is a second result of its run")
            self._results[result.trial] = result

    def _agree_on(self, rules: Rules, stored: Conditions) -> Conditions:
        limits = {"bot_timeout": rules.bot_seconds, "max_decisions": rules.most_decisions}
        bots = {bot.name: bot.digest for bot in rules.bots}
        wanted = Conditions(version=VERSION, settings=rules.setup.deciding() | limits, bots=bots)
        played = {result.bot for result in self._results.values()}
        if strangers := played - stored.bots.keys():
            raise self._damaged(f"{RESULTS} has the bot {min(strangers)}, and {CONDITIONS} has not")
        # A bot without a counted run binds nobody, so a mistake in a command can be corrected.
        counted = {result.bot for result in self._results.values() if result.won is not None}
        # A folder that names no API was played on the default one.
        was = {"api": DEFAULT_API} | stored.settings
        changes = [
            f"{name} was {was.get(name)} and is {value}"
            for name, value in wanted.settings.items()
            if counted and was.get(name) != value
        ]
        changes += [f"{x} has changed" for x in bots if x in counted and bots[x] != stored.bots[x]]
        if changes:
            cause = safe(f"{self.path} holds another evaluation: {'; '.join(changes)}")
            raise ToolError("evaluation_differs", cause, "Give --output another folder.")
        kept = {name: x for name, x in stored.bots.items() if name in played or name in bots}
        return wanted.model_copy(update={"bots": kept | bots})

    def _stored_conditions(self) -> Conditions:
        if not (self.path / CONDITIONS).exists():
            for name in (RESULTS, REPORT, "recordings", "logs"):
                if (self.path / name).exists():
                    cause = safe(f"{self.path} has {name} and no {CONDITIONS}")
                    raise ToolError("output_in_use", cause, "Give --output another folder.")
            return Conditions(version=VERSION)
        try:
            stored = Conditions.model_validate_json(self._read(CONDITIONS))
        except ValidationError:
            raise self._damaged(f"{CONDITIONS} is not as an evaluation writes it") from None
        if stored.version != VERSION:
            cause = f"{self.path} has format {stored.version}, and this command knows {VERSION}"
            raise ToolError("evaluation_version", safe(cause), "Update sts2-game-mod.")
        return stored

    def _damaged(self, cause: str) -> ToolError:
        remedy = "Mend it, or give --output another folder."
        return ToolError("invalid_evaluation", safe(f"in {self.path}, {cause}"), remedy)


def _stem(trial: Trial) -> str:
    """Name a run's files. The digest tells apart bots whose files have the same name."""
    words = "-".join(re.findall(r"[A-Za-z0-9_]+", trial.bot.rpartition("/")[2]))[:60]
    if words != trial.bot:
        words += f"-{hashlib.sha256(trial.bot.encode()).hexdigest()[:8]}"
    return f"{words}-{trial.seed}"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Make room and run the command again, or give --output another folder."
        raise ToolError("cannot_write", safe(f"cannot write to {path}: {error}"), remedy) from None
