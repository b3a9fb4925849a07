"""Makes stories of recordings, and finds those of a file or a folder."""

import functools
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from game_mod.protocol.errors import Problem, ToolError, refusal
from game_mod.recording import file, states
from game_mod.tools.viewer.messages import Source
from game_mod.tools.viewer.story import Move, Story
from game_mod.tools.viewer.wording import TooLargeError, name_in

# The page lists them all in one menu. A link reaches the others too.
_MOST_LISTED = 2000
_KEPT_STORIES = 4
# A run of real length takes about 4 MB.
_MOST_MB = 100
_WITHOUT_STATES = "This recording has only summaries. `game-mod export --states` keeps the rest."


def tell(story: Story, transitions: Iterable[states.Transition]) -> None:
    """Add recorded decisions to a story."""
    for one, before, after, _ in transitions:
        if before and before is not story.state:
            story.see(before)
        story.take_and_see(Move(one.action, one.note, one.outcome == "settled"), after, one.summary)
        if story.size > _MOST_MB * 10**6:
            raise TooLargeError(f"it takes more than {_MOST_MB} MB to show")


class Shelf:
    """One recording, or those in a folder and in the folders directly below it."""

    def __init__(self, place: Path) -> None:
        """Raises `ToolError` if `place` is neither a folder nor a usable recording."""
        self._only = None if place.is_dir() else place.name
        self._folder = place if self._only is None else place.parent
        self._reading = threading.Lock()
        if self._only is not None:
            self._open(place)

    def sources(self) -> list[Source]:
        return [Source(kind="run", name=name) for name in sorted(self._find())[:_MOST_LISTED]]

    def story(self, name: str) -> Story:
        # A name is only ever compared with those that were found, so none can lead elsewhere.
        if name not in self._find():
            remedy = "Give `game-mod view` the folder that the link was made for."
            raise refusal(404, "no_such_run", "The viewer has no recording of that name.", remedy)
        return self._open(self._folder / name)

    def close(self) -> None:
        """Nothing is open."""

    def _find(self) -> Iterable[str]:
        if self._only is not None:
            return [self._only]
        return _recordings_in(self._folder, depth=1)

    def _open(self, path: Path) -> Story:
        try:
            status = path.stat()
        except OSError as error:
            remedy = "Name a file that `game-mod export` wrote, or a folder of such files."
            raise ToolError("invalid_recording", str(error), remedy) from None
        with self._reading:
            story = _story_or_fault(path, (status.st_mtime_ns, status.st_size))
        if isinstance(story, Problem):
            raise ToolError(story.code, story.message, story.remedy, 422)
        return story


def _recordings_in(folder: Path, depth: int) -> Iterator[str]:
    """Links are passed over, since they could lead out of the folder."""
    with suppress(OSError), os.scandir(folder) as entries:
        # A name that is not text could be put neither into JSON nor into a URL.
        for entry in (one for one in entries if one.name.isprintable()):
            if depth and entry.is_dir(follow_symlinks=False):
                below = _recordings_in(folder / entry.name, depth - 1)
                yield from (f"{entry.name}/{name}" for name in below)
            elif entry.name.endswith(".jsonl") and entry.is_file(follow_symlinks=False):
                yield entry.name


@functools.lru_cache(_KEPT_STORIES)
def _story_or_fault(path: Path, _written: tuple[int, int]) -> Story | Problem:
    """A page asks every second, so a file is read again only when its time or size has changed."""
    try:
        return _read(path)
    except TooLargeError as error:
        cause = f"the recording is too large for the viewer: {error}"
        return ToolError("invalid_recording", cause, "Export it without --states.").problem
    except ToolError as error:
        if error.code == "invalid_recording":
            return error.problem.model_copy(update={"remedy": "Mend it, or export it again."})
        return error.problem


def _read(path: Path) -> Story:
    recording = file.read(path)
    header = recording.header
    story = Story("recorded", f"{name_in(header.character)}, seed {header.seed}")
    tell(story, states.transitions(recording))
    story.set_status("recorded", "" if header.has_states else _WITHOUT_STATES)
    return story
