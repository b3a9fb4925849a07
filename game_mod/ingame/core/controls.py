"""Says who has the controls, and keeps the advice that a person can take with a key.

The game thread makes every decision here, in the frame of a key and before any action starts. Other
threads only put advice in, and take out the advice that is due.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from game_mod.ingame.core.operation import OperationKey, Submission
from game_mod.ingame.core.snapshots import Snapshots


class Key(Enum):
    STOP = auto()  # The person takes the controls.
    GO = auto()  # Programs may act again, and an adviser's advice is taken as it comes.
    TAKE = auto()  # The present advice is taken, whoever has the controls.
    HIDE = auto()  # The advice is hidden, or shown again.


@dataclass(frozen=True, eq=False)
class Advice:
    text: str
    submission: Submission
    """The state that the advice is for, and its action if it has one."""
    key: OperationKey
    handovers: int
    """The ledger's count when the advice came. It is not taken once the game has changed hands."""


class Notice(NamedTuple):
    """What the game is to show."""

    holder: Literal["person", "advised person", "programs", "adviser"] | None = None
    """This is None until a program has acted or advised, or a key has been pressed."""
    advice: str | None = None
    can_be_taken: bool = False


class Controls:
    """`wake` asks for a pump, and `notify` says that advice has become due."""

    def __init__(
        self, snapshots: Snapshots[Any], wake: Callable[[], None], notify: Callable[[], None]
    ) -> None:
        self.on_change: Callable[[Notice], None] = lambda _: None
        """This is called on the game thread with each new notice."""
        self._snapshots = snapshots
        self._wake = wake
        self._notify = notify
        self._notice = Notice()
        self._is_in_use = self._is_hidden = self._takes_all = False
        self._posted: Advice | None = None
        """The latest advice, even if it is spent. Without any, there is no adviser."""
        self._current: Advice | None = None
        self._spent: Advice | None = None
        self._due: deque[Advice] = deque(maxlen=1)
        self._asked_for: OperationKey | None = None

    @property
    def is_persons(self) -> bool:
        return self._snapshots.is_persons

    @property
    def is_shared(self) -> bool:
        """Whether a person is playing beside a program."""
        return self.is_persons or self._posted is not None

    def press(self, key: Key) -> None:
        if key is Key.HIDE:
            self._is_hidden = not self._is_hidden
        elif key is Key.TAKE:
            self._take(self._current)
        else:
            self._snapshots.hand_over(to_the_person=key is Key.STOP)
            self._takes_all = key is Key.GO and self._posted is not None
            self._is_in_use, self._asked_for = True, None
        self._wake()

    def allows(self, operation: OperationKey) -> bool:
        return not self.is_persons or operation == self._asked_for

    def note_action(self, operation: OperationKey) -> None:
        """An adviser can die without a word. A program that acts by itself takes its place."""
        if self._spent is None or operation != self._spent.key:
            self._posted, self._takes_all, self._is_in_use = None, False, True

    def advise(self, advice: Advice) -> None:
        """Replace the advice. Any thread may call this."""
        self._posted = advice
        self._wake()

    def withdraw_advice(self) -> None:
        """Note that the adviser has gone, if there was one. Any thread may call this."""
        if self._posted is not None:
            self._posted, self._takes_all, self._is_in_use = None, False, False
            self._wake()

    def take_due(self) -> Advice | None:
        """Return the advice that the person has asked for, once. Any thread may call this."""
        return self._due.pop() if self._due else None

    def follow(self) -> None:
        """Call this at the end of each pump."""
        posted = self._posted
        is_current = (
            posted is not None
            and posted is not self._spent
            and self._snapshots.is_due(posted.submission.generation, posted.submission.state_id)
        )
        self._current = posted if is_current else None
        if self._takes_all:
            self._take(self._current)
        if (notice := self._describe()) != self._notice:
            self._notice = notice
            self.on_change(notice)

    def _take(self, advice: Advice | None) -> None:
        if advice and advice.submission.action:
            self._current, self._spent, self._asked_for = None, advice, advice.key
            self._due.append(advice)
            self._notify()

    def _describe(self) -> Notice:
        advice = None if self._is_hidden else self._current
        shown = (advice.text, bool(advice.submission.action)) if advice else (None, False)
        if self._takes_all:
            return Notice("adviser", *shown)
        if self.is_shared:
            return Notice("person" if self.is_persons else "advised person", *shown)
        return Notice("programs" if self._is_in_use else None, *shown)
