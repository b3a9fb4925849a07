"""The folder of an evaluation. Whenever it is interrupted, what it holds is enough to resume."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from game_mod.home.text_files import NotTextError, read_text
from game_mod.home.user_files import write_text
from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import escape
from game_mod.tools.learning.evaluation.conditions import FORMAT, VERSION, Agreement, Conditions
from game_mod.tools.learning.evaluation.results import Makers, Played, Result, Rules, Trial

CONDITIONS, RESULTS, REPORT = "evaluation.json", "results.jsonl", "report.html"
_SUBFOLDERS = ("recordings", "logs")
# This is about two million runs.
_MOST_BYTES = 2**30
_REPORT_TITLE, _REPORT_HEAD_BYTES = b"<title>Evaluation of ", 4096


@contextmanager
def open_folder(path: Path, rules: Rules) -> Iterator["Folder"]:
    """Lock the folder, and read the results that it already has."""
    lock = FileLock(path / ".game-mod.lock", timeout=0)
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)
        _stored_conditions(path)  # A folder that is refused must not even get the lock's file.
        try:
            lock.acquire()
        except Timeout:
            cause = f"another evaluation is using {path}"
            raise ToolError("output_in_use", cause, "Wait for it, or name another.") from None
    try:
        yield Folder(path, rules)
    finally:
        lock.release()


class Folder:
    def __init__(self, path: Path, rules: Rules) -> None:
        self.path = path
        stored, self._results = _stored_conditions(path), _stored_results(path)
        if strangers := {bot for bot, _ in self._results} - stored.bots.keys():
            raise _damaged(
                path, f"{RESULTS} has the bot {min(strangers)}, and {CONDITIONS} has not"
            )
        self._agreement = Agreement(stored, self._results.values(), rules)
        self.conditions, self._stored_text = self._agreement.conditions, ""
        with _writing(path):
            # A command that was killed while it wrote a file has left that file's draft.
            for name in _SUBFOLDERS:
                for draft in (path / name).glob(".draft-*"):
                    draft.unlink()
        self._store_conditions()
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

    def knows(self, bot: str) -> bool:
        """Return whether the folder records what the bot is made of."""
        return bot in self.conditions.parts

    def is_failed(self, trial: Trial) -> bool:
        return self.has(trial) and self._results[trial].outcome == "bot_failed"

    def admit(self, makers: Makers) -> None:
        """Raises `ToolError` if bots that have just loaded, or their game, do not belong here."""
        self._agreement.admit(makers, is_at_start=True)
        self._store_conditions()

    def add(self, played: Played) -> Result:
        """Store the files first, so that a result never names a file that is not there."""
        trial = played.result.trial
        self._agreement.admit(played.makers, is_at_start=False)
        self._store_conditions()
        if self.has(trial) and played.result.won is None:
            return played.result  # The bot's failure stands until a retry has been played.
        retries = self._results[trial].retries + 1 if self.has(trial) else 0
        stem, files = _stem(trial) + (f"-retry-{retries}" if retries else ""), {}
        if played.recording:
            files["recording"] = self._replace(f"recordings/{stem}.jsonl", played.recording)
        if played.log:
            files["log"] = self._replace(f"logs/{stem}.txt", escape(played.log))
        facts = {"retries": retries, "bot_digest": self._agreement.digest_of(trial.bot)}
        result = played.result.model_copy(update=files | facts)
        with _writing(self.path), (self.path / RESULTS).open("ab") as file:
            file.write(result.line().encode())
        self._results[result.trial] = result
        return result

    def tidy(self) -> None:
        """Write the results in order, with one line for each run."""
        self._replace(RESULTS, "".join(one.line() for one in self.results))

    def write_report(self, html: str) -> None:
        self._replace(REPORT, html)

    def _store_conditions(self) -> None:
        if (text := self.conditions.model_dump_json(indent=2) + "\n") != self._stored_text:
            self._replace(CONDITIONS, text)
            self._stored_text = text

    def _replace(self, name: str, text: str) -> str:
        with _writing(self.path):
            (self.path / name).parent.mkdir(exist_ok=True)
        write_text(self.path / name, text, replace=True)
        return name


def _stored_conditions(path: Path) -> Conditions:
    """Refuse a folder in which we would replace the files of another program."""
    text = _read(path, CONDITIONS)
    if FORMAT not in text:
        _refuse_strangers(path, CONDITIONS, RESULTS, REPORT, *_SUBFOLDERS)
        return Conditions(format="sts2-game-mod/evaluation", version=VERSION)
    if not _may_be_our_report(path / REPORT):
        _refuse_strangers(path, REPORT)
    try:
        stored = Conditions.model_validate_json(text)
    except ValidationError:
        raise _damaged(path, f"{CONDITIONS} is not as an evaluation writes it") from None
    if stored.version != VERSION:
        cause = f"{path} has format {stored.version}, and this command knows {VERSION}"
        raise ToolError("evaluation_version", cause, "Update sts2-game-mod.")
    return stored


def _may_be_our_report(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as report:
        return _REPORT_TITLE in report.read(_REPORT_HEAD_BYTES)
    return True


def _refuse_strangers(path: Path, *names: str) -> None:
    for name in names:
        if os.path.lexists(path / name):
            cause = f"{path / name} was not written by an evaluation"
            raise ToolError("output_in_use", cause, "Move it, or give --output another folder.")


def _stored_results(path: Path) -> dict[Trial, Result]:
    results: dict[Trial, Result] = {}
    lines = _read(path, RESULTS).split("\n")
    for number, line in enumerate(lines, 1):
        try:
            result = Result.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            # A last line without its end was cut off by a crash, and that run is played again.
            if not line.strip() or (number == len(lines) and first["type"] == "json_invalid"):
                continue
            fault = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise _damaged(path, f"line {number} of {RESULTS} is no result: {fault}") from None
        earlier = results.get(result.trial, result)
        is_retry = earlier.outcome == "bot_failed" and result.retries > earlier.retries
        if earlier != result and earlier.won is not None and not is_retry:
            raise _damaged(path, f"line {number} of {RESULTS} is a second result of its run")
        results[result.trial] = result
    return results


def _read(path: Path, name: str) -> str:
    try:
        return read_text(path / name, _MOST_BYTES)
    except FileNotFoundError:
        return ""
    except (OSError, NotTextError) as error:
        raise _damaged(path, f"{name} cannot be read: {error}") from None


def _damaged(path: Path, cause: str) -> ToolError:
    remedy = "Mend it, or give --output another folder."
    return ToolError("invalid_evaluation", f"in {path}, {cause}", remedy)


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
        raise ToolError("cannot_write", f"cannot write to {path}: {error}", remedy) from None
