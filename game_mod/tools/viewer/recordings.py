"""Makes stories of recordings, and finds those of a file or a folder."""

import functools
import os
import threading
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from game_mod.protocol.errors import Problem, ToolError, refusal
from game_mod.recording import file, states
from game_mod.tools.learning.evaluation.folder import RESULTS, result_of_recording
from game_mod.tools.learning.evaluation.results import Result
from game_mod.tools.learning.evaluation.seeds import as_played
from game_mod.tools.viewer.messages import Line, Source
from game_mod.tools.viewer.moments import Moment, Move, place_of
from game_mod.tools.viewer.story import Evaluated, Story
from game_mod.tools.viewer.wording import TooLargeError, in_order, name_in

# The page lists them all in one menu. A link reaches the others too.
_MOST_LISTED = 2000
_KEPT_STORIES = 4
_KEPT_FACTS = 4096
_WITHOUT_STATES = "This recording has only summaries. `game-mod export --states` keeps the rest."
GAP = "Here the game moved in a way that the mod could not follow."

_Written = tuple[int, int]
"""A file's time and size. A page asks every second, so a file is read again only if they change."""


def tell(story: Story, transitions: Iterable[states.Transition], gaps: Container[int]) -> None:
    """Add those of the recorded decisions that the story does not have yet."""
    told_until, after = story.told_until, Moment()
    for one, taken_on, led_to, _ in transitions:
        before = after if taken_on is after.state else Moment.of(taken_on)
        is_elsewhere, after = before is not after, Moment.of(led_to, one.summary)
        if told_until < 0 or place_of(before, after) > told_until:
            if is_elsewhere:
                story.see(before)
            if one.decision in gaps:
                story.add_notice(GAP)
            move = Move(one.action, one.note, one.outcome == "settled", one.by)
            story.take(move, before, after, one.digest)
        story.require_room()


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
        return _listed(self._find())

    def story(self, name: str, run: str | None = None) -> Story:
        return self._open(self._folder / self._name_of(name, run))

    def rivals(self, name: str, run: str | None = None) -> list[Source]:
        """List the other recordings of the same seed."""
        name = self._name_of(name, run)
        seed = self._seed_of(name)
        return _listed(x for x in self._find() if seed and x != name and self._seed_of(x) == seed)

    def close(self) -> None:
        """Nothing is open."""

    def _find(self) -> Iterable[str]:
        if self._only is not None:
            return [self._only]
        return _recordings_in(self._folder, depth=1)

    def _name_of(self, name: str, run: str | None) -> str:
        """A report names only the file, so a run's id also finds it in a folder below ours."""
        # A name is only ever compared with those that were found, so none can lead elsewhere.
        alike = [one for one in self._find() if one == name or (run and one.endswith(f"/{name}"))]
        for one in sorted(alike, key=len):
            path = self._folder / one
            # A file that has no id is opened, so that the page says what is wrong with it.
            if run is None or (found := _id_of(path, _written(path))) == run:
                return one
            if found is None and alike == [one]:
                return one
        remedy = "Give `game-mod view` the folder that the link was made for."
        if alike:
            cause = f"The viewer's {name} holds another run than the one that this address names."
            raise refusal(404, "another_run", cause, remedy)
        raise refusal(
            404, "no_such_run", "This viewer shows recordings, and has none of that name.", remedy
        )

    def _seed_of(self, name: str) -> str | None:
        seed = file.seed_of(self._folder / name)
        return seed and as_played(seed)

    def _open(self, path: Path) -> Story:
        with self._reading:
            story = _story_or_fault(path, _written(path))
        if isinstance(story, Problem):
            raise ToolError(story.code, story.message, story.remedy, 422)
        path = path.resolve()
        if result := _result_of(path, story.run or "", _written(path.parent.parent / RESULTS)):
            story.set_evaluated(_evaluated(result))
        return story


def _evaluated(result: Result) -> Evaluated:
    names = [result.bot, *filter(None, [result.start])]
    names += [f"reshuffle {result.reshuffle}"] * (result.reshuffle is not None)
    if result.outcome == "bot_failed":
        failure = Line(tone="notice", text=f"The bot failed on floor {result.floor}")
        return Evaluated(" · ".join(names), failure, result.error)
    # Only a run that was to end with its fight has no ending of its own.
    won = Line(tone="good", text=f"Won the fight, with {result.hp} health")
    return Evaluated(" · ".join(names), won if result.won else None)


def _listed(names: Iterable[str]) -> list[Source]:
    return [Source(kind="run", name=name, label=name) for name in in_order(names)[:_MOST_LISTED]]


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


def _written(path: Path) -> _Written | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


@functools.lru_cache(_KEPT_FACTS)
def _id_of(path: Path, _: _Written | None) -> str | None:
    with suppress(ToolError):
        return file.read(path, with_states=False).id
    return None


@functools.lru_cache(_KEPT_STORIES)
def _result_of(recording: Path, id: str, written: _Written | None) -> Result | None:
    return result_of_recording(recording, id) if written else None


@functools.lru_cache(_KEPT_STORIES)
def _story_or_fault(path: Path, _: _Written | None) -> Story | Problem:
    try:
        return _read(path)
    except TooLargeError as error:
        cause = f"the recording is too large for the viewer: {error}"
        return ToolError("invalid_recording", cause, "Export it without --states.").problem
    except ToolError as error:
        if error.code == "invalid_recording" and path.is_file():
            return error.problem.model_copy(update={"remedy": "Mend it, or export it again."})
        return error.problem


def _read(path: Path) -> Story:
    try:
        recording = file.read(path)
        return _story_of(recording, "" if recording.packed else _WITHOUT_STATES)
    except ToolError as error:
        # This raises too, unless the fault is in the states.
        recording = file.read(path, with_states=False)
        cause = error.cause.removeprefix(f"{path} ")
        return _story_of(recording, f"Only summaries are shown. The file has a fault: {cause}.")


def _story_of(recording: file.Recording, remark: str) -> Story:
    header = recording.header
    story = Story("recorded", f"{name_in(header.character)}, seed {header.seed}", recording.id)
    story.seed = as_played(header.seed)
    tell(story, states.transitions(recording), header.gaps)
    if header.decisions + 1 in header.gaps:
        story.add_notice(GAP)
    story.set_status("recorded", remark)
    return story
