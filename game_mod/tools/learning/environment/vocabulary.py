"""Numbers the names of cards, enemies and all else.

A new word's number comes from its hash, so it does not depend on when or where the word is met.
"""

import hashlib
import itertools
import os
import warnings
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from game_mod.home.text_files import NotTextError, read_text
from game_mod.home.user_files import write_text
from game_mod.protocol.errors import ToolError
from game_mod.protocol.parsing import first_fault

NOTHING, UNKNOWN = 0, 1
# This fixes the bounds of the observation. It is meant to hold the real game several times over.
CAPACITY = 8192
# Trained models depend on this file, and other words take the numbers that it leaves free.
SHIPPED = Path(__file__).with_name("vocabulary.json")

_VERSION = 1
_MOST_BYTES = 2**22
_LOCK_SECONDS = 60


class _File(BaseModel):
    format: Literal["sts2-game-mod/vocabulary"]
    version: int
    words: list[str]


class Vocabulary:
    """Begins with the shipped words, or with those of a `file`, which processes can share."""

    def __init__(self, file: str | os.PathLike[str] | None = None, *, grows: bool = True) -> None:
        self._file = Path(file).absolute() if file else None
        self.grows = grows
        self._listed: dict[int, str] = {}
        """The words whose numbers no other can take."""
        self._unlisted: dict[int, str] = {}
        """Words that were only met. To list them would make numbers depend on their order."""
        self._numbers: dict[str, int] = {}
        if grows and file:
            self.add(())
        else:
            self._adopt(self._file or SHIPPED)

    @property
    def words(self) -> tuple[str, ...]:
        """Each word, at the place of its number."""
        known = self._unlisted | self._listed
        return tuple(known.get(number, _free(number)) for number in range(max(known) + 1))

    @property
    def first_unlisted(self) -> str | None:
        """The first word that was met and is in no list, if there is one."""
        return next(iter(self._unlisted.values()), None)

    def number(self, word: str | None) -> int:
        if word is None:
            return NOTHING
        if word not in self._numbers:
            self._numbers[word] = self._meet(word)
        return self._numbers[word]

    def add(self, words: Iterable[str]) -> None:
        """Give each word a number of its own, beside those that other processes have given."""
        if self._file is None:
            self._list(words)
            return
        try:
            with FileLock(f"{self._file.resolve()}.lock", timeout=_LOCK_SECONDS):
                exists = self._file.exists()
                stored = self._adopt(self._file if exists else SHIPPED)
                self._list(words)
                if (grown := list(self.words)) != stored.words or not exists:
                    text = stored.model_copy(update={"words": grown}).model_dump_json(indent=0)
                    write_text(self._file, text + "\n", replace=True)
        except OSError as error:
            remedy = "Name a file that you can write, or pass grow_vocabulary=False."
            raise ToolError("cannot_write", str(error), remedy) from error

    def _adopt(self, file: Path) -> _File:
        stored = _read(file)
        listed = {number: word for number, word in enumerate(stored.words) if word != _free(number)}
        if not self._listed.items() <= listed.items():
            raise _invalid(self._file or file, "has lost or changed words that are in use")
        self._listed = listed
        self._numbers |= {word: number for number, word in listed.items()}
        return stored

    def _list(self, words: Iterable[str]) -> None:
        for word in sorted(set(words) - self._numbers.keys())[: CAPACITY - len(self._listed)]:
            self._numbers[word] = number = _first_free(word, self._listed)
            self._listed[number] = word

    def _meet(self, word: str) -> int:
        if self.grows and self._file:
            self.add([word])
        if word in self._numbers:
            return self._numbers[word]
        if not self.grows or len(self._listed) == CAPACITY:
            remedy = "It is full." if self.grows else "Leave out `grow_vocabulary=False`."
            cause = f"{word!r} is not in the vocabulary, so it shows as {UNKNOWN}, as all such do"
            if len(self._numbers) == len(self._listed):  # It is the first such word.
                warnings.warn(f"unknown_word: {cause}. {remedy}", stacklevel=2)
            return UNKNOWN
        number = _first_free(word, self._listed)
        if (other := self._unlisted.setdefault(number, word)) != word:
            cause = f"{other!r} and {word!r} both show as {number}"
            remedy = "Give `vocabulary` a file to tell them apart."
            warnings.warn(f"shared_number: {cause}. {remedy}", stacklevel=2)
        return number


def _first_free(word: str, taken: Container[int]) -> int:
    """Trained models depend on these numbers, so never change how they are made."""
    hashes = (hashlib.sha256(f"{turn}:{word}".encode()).digest() for turn in itertools.count())
    numbers = (int.from_bytes(one) % CAPACITY for one in hashes)
    return next(number for number in numbers if number not in taken)


def _free(number: int) -> str:
    return f"<free {number}>"


def _read(file: Path) -> _File:
    try:
        stored = _File.model_validate_json(read_text(file, _MOST_BYTES))
    except (OSError, NotTextError) as error:
        raise _invalid(file, f"cannot be read: {error}") from None
    except ValidationError as error:
        raise _invalid(file, f"is no vocabulary: {first_fault(error)}") from None
    if stored.version != _VERSION:
        cause = f"{file} has format {stored.version}, and this version knows {_VERSION}"
        raise ToolError("vocabulary_version", cause, "Update sts2-game-mod.")
    if stored.words[:2] != ["<nothing>", "<unknown>"]:
        raise _invalid(file, "does not begin with <nothing> and <unknown>")
    if not len(set(stored.words)) == len(stored.words) <= CAPACITY:
        raise _invalid(file, f"has a word twice, or more than {CAPACITY} words")
    return stored


def _invalid(file: Path, cause: str) -> ToolError:
    remedy = "Restore the file that your model was trained with, or name a new one."
    return ToolError("invalid_vocabulary", f"{file} {cause}", remedy)
