"""Goes through a screen's moves without touching the game.

That tells which button each move clicks, and gives the proof that a program's action would have. So
a person's click is judged by the same evidence, and no screen describes its moves twice.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar, cast

from game_mod.ingame.core.host import Action
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import FieldError, Fields, GameAccess, Reader, Ref, maybe
from game_mod.ingame.sts2.reader.query import Member
from game_mod.ingame.sts2.screens.base import (
    CLICK,
    ActionFailedError,
    FullLook,
    Moves,
    NotBegunError,
    Proof,
    QuickLook,
)
from game_mod.ingame.sts2.screens.controls import or_interrupted
from game_mod.ingame.sts2.state.skips import SkippedRewards
from game_mod.protocol.model import Kind

Look = TypeVar("Look", bound=QuickLook)

# The proofs of the other kinds need what only a real input gives, such as the game's task.
_KINDS = frozenset(
    {Kind.CONTINUE_RUN, Kind.TRAVEL, Kind.CLAIM_REWARD, Kind.REST, Kind.CHOOSE, Kind.ACCEPT}
    | {Kind.PICK_CARD, Kind.PICK_BUNDLE, Kind.PICK_RELIC, Kind.SKIP, Kind.CONFIRM, Kind.CANCEL}
    | {Kind.PROCEED, Kind.CONFIRM_VICTORY, Kind.PRESS}
)


class _Mime:
    """Stands for a look's game and reader. It reads as they do, and only notes each input."""

    def __init__(self, look: QuickLook) -> None:
        self._game, self._reader = look.game, look.reader
        # The objects are kept, because the reader forgets them with its next answer.
        self.refs: dict[int, Ref] = {}
        self.clicked: list[int] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def ref(self, handle: int) -> Ref:
        if handle not in self.refs:
            self.refs[handle] = self._reader.ref(handle)
        return self.refs[handle]

    def call(self, member: Member, target: Ref | None, *_: object) -> None:
        if member in (CLICK, sts2.GodotObject.EmitSignal):
            self.clicked += (handle for handle, ref in self.refs.items() if ref is target)

    def stand_in(self, look: Look) -> Look:
        return replace(look, game=cast(GameAccess, self), reader=cast(Reader, self))


class Trial:
    """Asks a proof as if its action had been taken."""

    def __init__(self, proof: Proof) -> None:
        self._proof = proof
        self.clicked: set[int] = set()
        """The buttons that the action has come to so far. Some actions click several in turn."""

    def holds(self, now: QuickLook) -> bool:
        mime = _Mime(now)
        # A proof takes one step each time that it is asked.
        with suppress(FieldError, NotBegunError, ActionFailedError):
            if any(self._proof(mime.stand_in(now)) for _ in range(2)):
                return True
        self.clicked.update(mime.clicked)
        return False


class Rehearsal:
    """Make it in the frame of the look."""

    def __init__(self, look: FullLook, listed: Collection[Action]) -> None:
        assert look.screen is not None
        find, self._mime = look.screen.moves, _Mime(look)
        self._look = muted = self._mime.stand_in(look)

        def moves_of(look: FullLook) -> Moves:
            found = maybe(lambda: find(look)) or {}
            return {x: move for x, move in found.items() if x.kind in _KINDS and x in listed}

        self._moves = moves_of(muted)
        self.by_button: dict[int | None, list[Action]] = {}
        """The actions by the last button that they click at once, or None if they click none."""
        for action, move in moves_of(replace(muted, skipped=SkippedRewards())).items():
            clicked = self._mime.clicked = []
            with suppress(FieldError):
                move()
                self.by_button.setdefault(clicked[-1] if clicked else None, []).append(action)
        # A room's way on can come to life before the game is at rest, as at a chest that opens.
        way_on = maybe(lambda: look.seen.get("proceed"))
        if isinstance(way_on, Fields) and way_on["handle"] not in self.by_button:
            self._mime.ref(way_on["handle"])
            self.by_button[way_on["handle"]] = []

    @property
    def actions(self) -> list[Action]:
        return [action for actions in self.by_button.values() for action in actions]

    def button(self, handle: int) -> Ref:
        return self._mime.refs[handle]

    def try_out(self, action: Action, *, was_clicked: bool = False) -> Trial:
        """Only a move that was certainly begun can have been interrupted, as by a dialog."""
        proof = self._moves[action]()
        return Trial(or_interrupted(self._look, proof) if was_clicked else proof)
