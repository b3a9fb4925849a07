"""Keeps what an unfinished sweep has played, so that the same command can go on from there."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from game_mod.home.folder import find_home, home_unusable, make_private_folder
from game_mod.home.user_files import write_text
from game_mod.protocol.errors import ToolError
from game_mod.tools.sweep.conditions import Conditions, differences
from game_mod.tools.sweep.results import Result

VERSION = 1


class _Heading(BaseModel):
    version: int
    conditions: Conditions = {}


class _Line(BaseModel):
    trial: str
    results: list[Result]


class Store:
    """A heading, and then a line of JSON for each trial that has ended without a failure."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.why_anew: str | None = None
        """Why the results of an earlier sweep were not taken up."""

    def resume(self, conditions: Conditions) -> dict[str, list[Result]]:
        """Return the results that these conditions have made, by trial, and drop any others."""
        lines = list(self._read(conditions))
        heading = _Heading(version=VERSION, conditions=conditions)
        write_text(self._file, _as_lines([heading, *lines]), replace=True)
        return {line.trial: line.results for line in lines}

    def add(self, trial: str, results: list[Result]) -> None:
        with _in_the_home(), self._file.open("ab") as file:
            file.write(_as_lines([_Line(trial=trial, results=results)]).encode())

    def clear(self) -> None:
        with _in_the_home():
            self._file.unlink(missing_ok=True)

    def _read(self, conditions: Conditions) -> Iterator[_Line]:
        with _in_the_home():
            if not self._file.exists():
                return
            first, *rest = self._file.read_bytes().split(b"\n")
        try:
            heading = _Heading.model_validate_json(first)
        except ValidationError:
            self.why_anew = "its file is damaged"
            return
        if heading.version != VERSION:
            self.why_anew = f"its file has format {heading.version}, and not {VERSION}"
        elif changed := differences(heading.conditions, conditions):
            self.why_anew = f"this has changed since: {changed}"
        else:
            for line in rest:
                # A kill can cut a line off. Its trial is then played again.
                with suppress(ValidationError):
                    yield _Line.model_validate_json(line)


@contextmanager
def open_store(options: object) -> Iterator[Store]:
    """Each set of options has a file of its own, so a sweep of one part spoils no other."""
    name = hashlib.sha256(ascii(options).encode()).hexdigest()[:16]
    file = find_home() / "sweeps" / f"{name}.jsonl"
    with ExitStack() as stack:
        with _in_the_home():
            make_private_folder(find_home())
            make_private_folder(file.parent)
            try:
                stack.enter_context(FileLock(file.with_suffix(".lock"), timeout=0))
            except Timeout:
                cause = "another sweep with the same options is running"
                raise ToolError("output_in_use", cause, "Wait for it, or stop it.") from None
        yield Store(file)


def _as_lines(models: Iterable[BaseModel]) -> str:
    return "".join(f"{one.model_dump_json(exclude_defaults=True)}\n" for one in models)


@contextmanager
def _in_the_home() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise home_unusable(error) from error
