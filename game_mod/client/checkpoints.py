"""The scripts that take and restore a checkpoint, and the checkpoint's file."""

import json
import os
import re
from functools import partial
from pathlib import Path
from typing import Any

from game_mod.client import scripts
from game_mod.client.errors import RefusedError
from game_mod.client.scripts import Script
from game_mod.home.text_files import NotTextError, read_text
from game_mod.home.user_files import write_text
from game_mod.protocol import routes
from game_mod.protocol.checkpoints import MOST_BYTES, Checkpoint, invalid, parse_checkpoint
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.messages import State

File = str | os.PathLike[str]
Given = Checkpoint | dict[str, Any] | File
"""A checkpoint, its decoded JSON, or its file."""

# A restore takes as long as its actions did, which in a long fight at normal speed is minutes.
RESTORE_TIMEOUT = 300.0
# This leaves room for the largest checkpoint, indented and in UTF-16.
_MOST_FILE_BYTES = 4 * MOST_BYTES


def checkpoint(file: File | None = None) -> Script[Checkpoint]:
    """Keep the present decision of a single-player run, in a new `file` too if one is given."""
    point = scripts.parse(Checkpoint, (yield from scripts.read(routes.CHECKPOINT)))
    if file is not None:
        yield partial(write, point, file)
    return point


def restore(
    point: Given,
    *,
    reshuffle: int | None = None,
    note: str | None = None,
    operation_id: str | None = None,
    timeout: float = RESTORE_TIMEOUT,
) -> Script[State]:
    """Go to the decision of a checkpoint, its decoded JSON or its file, from any game.

    The run that is under way or saved is lost. With `reshuffle`, all that the player sees is the
    same, but the draw pile's order and the dice are others. The same number gives the same future.
    """
    checked: Checkpoint = yield partial(read, point)
    body = {"checkpoint": checked.model_dump(), "reshuffle": reshuffle, "note": note}
    return (yield from scripts.settle(routes.RESTORE, body, timeout, operation_id)).state


def to_text(point: Checkpoint) -> str:
    return json.dumps(point.model_dump()) + "\n"


def write(point: Checkpoint, file: File) -> None:
    """Write a new file. An existing one is never overwritten."""
    write_text(file, to_text(point))


def read(given: Given) -> Checkpoint:
    """Raises `RefusedError` for what is unusable, as the mod would."""
    try:
        if not isinstance(given, str | os.PathLike):
            return parse_checkpoint(given)
        if re.match(r'\s*\{\s*"', str(given)):
            raise invalid("this is JSON text. Pass it through json.loads, or name its file")
        return parse_checkpoint(json.loads(read_text(Path(given), _MOST_FILE_BYTES)))
    except (OSError, NotTextError) as error:
        failure = invalid(f"{given} cannot be read: {error}")
    except (ValueError, RecursionError):
        failure = invalid(f"{given} is not one whole JSON object. A recording is for `replay`")
    except ProblemError as error:
        failure = error
    raise RefusedError(failure.problem)
