"""The folder of an evaluation. Whenever it is interrupted, what it holds is enough to resume."""

import hashlib
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from game_mod.home.text_files import NotTextError, read_text
from game_mod.home.user_files import write_text
from game_mod.protocol.errors import ToolError
from game_mod.protocol.parsing import first_fault
from game_mod.protocol.printable import escape
from game_mod.recording import file as recordings
from game_mod.recording.fights import FightSummary, fights_in
from game_mod.tools.learning.bots.metrics import summed
from game_mod.tools.learning.evaluation.conditions import (
    FORMAT,
    LATEST_VERSION,
    VERSION,
    Agreement,
    Conditions,
)
from game_mod.tools.learning.evaluation.details import AllDetails, Details, Recorded
from game_mod.tools.learning.evaluation.fight_table import fight_table, is_our_table
from game_mod.tools.learning.evaluation.figures import counted
from game_mod.tools.learning.evaluation.results import Makers, Played, Result, Rules, Trial
from game_mod.tools.learning.evaluation.seeds import as_played

CONDITIONS, RESULTS, REPORT = "evaluation.json", "results.jsonl", "report.html"
FIGHTS = "fights.csv"
_DETAILS = ".fights"
_SUBFOLDERS = ("recordings", "logs", _DETAILS)
# This is about two million runs.
_MOST_BYTES = 2**30
_REPORT_TITLE, _HEAD_BYTES = b"<title>Evaluation of ", 4096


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
        for kind, names, known in (
            ("bot", {trial.bot for trial in self._results}, stored.bots),
            ("start", {trial.start for trial in self._results if trial.start}, stored.starts),
        ):
            if strangers := names - known.keys():
                cause = f"{RESULTS} has the {kind} {min(strangers)}, and {CONDITIONS} has not"
                raise _damaged(path, cause)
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
        return sorted(self._results.values(), key=lambda one: (bots.index(one.bot), one.deal.place))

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
        trial, is_played = played.result.trial, played.result.won is not None
        self._agreement.admit(played.makers, is_at_start=False)
        if played.result.clairvoyant:
            self.conditions.version = LATEST_VERSION
        self._store_conditions()
        earlier = self._results.get(trial)
        retries = self._results[trial].retries + 1 if self.has(trial) else 0
        stem, files = _stem(trial, retries) if is_played else self._spare_stem(trial), {}
        if played.recording:
            files["recording"] = self._replace(f"recordings/{stem}.jsonl", played.recording)
        if played.log:
            files["log"] = self._replace(f"logs/{stem}.txt", escape(played.log))
        if played.kept:
            files["kept"] = self._replace(f"logs/{stem}.jsonl", played.kept)
        if earlier and self.has(trial) and not is_played:
            # The bot's failure stands until a retry has been played.
            self._results[trial] = _with_costs_of(played.result, earlier)
            if self._results[trial] != earlier:
                self.tidy()
            return played.result
        facts = {"retries": retries, "bot_digest": self._agreement.digest_of(trial.bot)}
        result = played.result.model_copy(update=files | facts)
        result = _with_costs_of(earlier, result) if earlier else result
        if is_played:
            self.find_details(result, played.fights)
        with _writing(self.path), (self.path / RESULTS).open("ab") as file:
            file.write(result.line().encode())
        self._results[result.trial] = result
        return result

    def tidy(self) -> None:
        """Write the results in order, with one line for each run."""
        self._replace(RESULTS, "".join(one.line() for one in self.results))

    def write_report(self, html: str) -> None:
        self._replace(REPORT, html)

    def details(self) -> AllDetails:
        found = ((one.trial, _stored_details(self.path, one)) for one in counted(self.results))
        return {trial: details for trial, details in found if details}

    def lacking_details(self) -> list[Result]:
        """Return the results that count, and whose recordings have more than is stored of them."""
        stored = self.details()
        known = {trial for trial, one in stored.items() if one.recorded and one.fights is not None}
        return [x for x in counted(self.results) if x.recording and x.trial not in known]

    def find_details(self, result: Result, fights: Sequence[FightSummary] | None = None) -> bool:
        """Store what the run's recording shows. Return False if it lacks something."""
        if fights is None and (stored := _stored_details(self.path, result)):
            fights = stored.fights
        recorded = None
        with suppress(ToolError):
            recording = recordings.read(self.path / (result.recording or ""))
            recorded = Recorded.of(recording)
            if fights is None and recording.packed:
                fights = fights_in(recording)
        details = Details(digest=result.digest, fights=fights, recorded=recorded)
        self._replace(_details_of(result), details.model_dump_json())
        return fights is not None and recorded is not None

    def write_fights(self, details: AllDetails) -> None:
        runs = ((x, details[x.trial].fights or ()) for x in self.results if x.trial in details)
        self._replace(FIGHTS, fight_table(runs, has_starts=bool(self.conditions.starts)))

    def _spare_stem(self, trial: Trial) -> str:
        """What a bot has printed and kept in a run without a result outlasts the next try."""
        stems = (f"{_stem(trial)}-unplayed-{number}" for number in itertools.count(1))
        return next(stem for stem in stems if not any(self.path.glob(f"logs/{stem}.*")))

    def _store_conditions(self) -> None:
        if (text := self.conditions.model_dump_json(indent=2) + "\n") != self._stored_text:
            self._replace(CONDITIONS, text)
            self._stored_text = text

    def _replace(self, name: str, text: str) -> str:
        with _writing(self.path):
            (self.path / name).parent.mkdir(exist_ok=True)
        write_text(self.path / name, text, replace=True)
        return name


def result_of_recording(recording: Path, id: str) -> Result | None:
    """Return the result of the run with this id, if its file lies in an evaluation's folder."""
    path, name = recording.parent.parent, f"{recording.parent.name}/{recording.name}"
    with suppress(ToolError, ValidationError):
        for line in (one for one in _read(path, RESULTS).split("\n") if f'"{name}"' in one):
            details = _stored_details(path, result := Result.model_validate_json(line))
            if details and details.recorded and details.recorded.id == id:
                return result
    return None


def _stored_details(path: Path, result: Result) -> Details | None:
    with suppress(OSError, ValidationError):
        stored = Details.model_validate_json((path / _details_of(result)).read_bytes())
        return stored if stored.digest == result.digest else None
    return None


def _stored_conditions(path: Path) -> Conditions:
    """Refuse a folder in which we would replace the files of another program."""
    text = _read(path, CONDITIONS)
    if FORMAT not in text:
        _refuse_strangers(path, CONDITIONS, RESULTS, REPORT, FIGHTS, *_SUBFOLDERS)
        return Conditions(format=FORMAT, version=VERSION)
    if (head := _head_of(path / REPORT)) is not None and _REPORT_TITLE not in head:
        _refuse_strangers(path, REPORT)
    if (head := _head_of(path / FIGHTS)) is not None and not is_our_table(head):
        _refuse_strangers(path, FIGHTS)
    try:
        stored = Conditions.model_validate_json(text)
    except ValidationError:
        raise _damaged(path, f"{CONDITIONS} is not as an evaluation writes it") from None
    if not VERSION <= stored.version <= LATEST_VERSION:
        cause = f"{path} has format {stored.version}, and this command knows 1 to {LATEST_VERSION}"
        raise ToolError("evaluation_version", cause, "Update sts2-game-mod.")
    return stored


def _head_of(file: Path) -> bytes | None:
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(_HEAD_BYTES)
    return None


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
            is_json = error.errors()[0]["type"] != "json_invalid"
            # A last line without its end was cut off by a crash, and that run is played again.
            if not line.strip() or (number == len(lines) and not is_json):
                continue
            fault = first_fault(error)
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


def _with_costs_of(dropped: Result, result: Result) -> Result:
    """What a bot has counted in a try that is dropped may have cost money."""
    costs = summed(result.discarded_metrics, dropped.discarded_metrics, dropped.metrics)
    return result.model_copy(update={"discarded_metrics": costs})


def _details_of(result: Result) -> str:
    return f"{_DETAILS}/{_stem(result.trial, result.retries)}.json"


def _stem(trial: Trial, retries: int = 0) -> str:
    """Name a run's files. No two runs share a name, also on a drive that ignores case."""
    bot, seed, start, reshuffle = trial
    is_plain = seed == as_played(seed) and seed.isascii() and seed.isalnum()
    parts = [_words(bot, is_plain=bot == bot.lower()), *([_words(start)] if start else [])]
    parts += [seed if is_plain else _words(seed)]
    parts += [f"reshuffle-{reshuffle}"] * (reshuffle is not None)
    return "-".join(parts + [f"retry-{retries}"] * bool(retries))


def _words(name: str, *, is_plain: bool = False) -> str:
    """The digest tells apart names that have the same words, as files in two folders do."""
    words = "-".join(re.findall(r"[A-Za-z0-9_]+", name.rpartition("/")[2]))[:60]
    if is_plain and words == name and "-" not in name:
        return words
    return f"{words}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Make room and run the command again, or give --output another folder."
        raise ToolError("cannot_write", f"cannot write to {path}: {error}", remedy) from None
