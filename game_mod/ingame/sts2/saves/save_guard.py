"""Keeps programs from destroying a person's run, and copies each save that an action puts at risk.

On user data that a launcher made, it does nothing.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from game_mod.ingame.core.host import (
    Action,
    DeclinedError,
    ForbiddenError,
    UncopiedError,
    Unmet,
    Verdict,
)
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess, maybe
from game_mod.ingame.sts2.reader.query import all_of
from game_mod.ingame.sts2.saves import save_files
from game_mod.ingame.sts2.saves.run_save import FILE, REPLACING
from game_mod.ingame.sts2.saves.save_files import Mode, Owner
from game_mod.ingame.sts2.saves.user_data import UserData
from game_mod.ingame.sts2.screens import menu
from game_mod.ingame.sts2.screens.base import ActionFailedError, Proof, QuickLook
from game_mod.ingame.sts2.state import coop_saves
from game_mod.protocol.model import HostSetup, Kind

_START_TIME = sts2.RunManager.Instance / sts2.RunManager._startTime
NEEDS = all_of(_START_TIME, FILE)

# Nobody knows what these do, and the game asks "give up?" in many places.
_BLIND = (Kind.ACCEPT, Kind.PRESS)
_NO = Action(Kind.CHOOSE, "no")


def _asks_to_abandon(now: QuickLook) -> bool:
    return now.is_on("modal", "unknown") and sts2.ABANDON_PART in now.seen.get("name", "")


def _hosts(action: Action) -> HostSetup | None:
    setup = action.kind == Kind.HOST and (action.options.get("setup") or HostSetup())
    return setup if isinstance(setup, HostSetup) else None


def _may_destroy(action: Action, now: QuickLook) -> tuple[Mode, ...]:
    """Name the saves that an action may remove or replace."""
    if action.kind in (Kind.ABANDON_RUN, *REPLACING):
        return ("solo",)
    # The game deletes a profile's co-op save when any co-op run ends, even a joined one.
    setup = _hosts(action)
    if action.kind == Kind.JOIN or (setup and setup.overwrite and not setup.saved):
        return ("coop",)
    is_an_answer = _asks_to_abandon(now) and action.kind not in (Kind.RESUME, Kind.LEAVE)
    if action.kind in _BLIND or (is_an_answer and action != _NO):
        return (_mode_of(now),) if now.run else ("solo", "coop")
    return ()


def _mode_of(now: QuickLook) -> Mode:
    return "coop" if now.party else "solo"


class SaveGuard:
    """Only the game thread may call the guard. What it cannot tell, it takes for a person's."""

    def __init__(self, game: GameAccess, user_data: UserData) -> None:
        self._game = game
        self._user_data = user_data
        self._started: dict[str | None, dict[Mode, int]] = {}
        """By the save of each profile, the runs that programs began. It spares a run the disk."""
        self._question: int | None = None
        """The question about tutorials that holds up a run which a program is starting."""
        self._lobby: int | None = None
        """The connection of the lobby that a program has opened for a new run."""
        self._restored: int | None = None
        self._played: int | None = None
        """The start time of the latest run that was copied because a program played in it."""

    def follow(self, now: QuickLook) -> None:
        """A co-op run begins when its last player is ready, which need not be our action."""
        if self._lobby and now.run and now.party and now.party.get("service") == self._lobby:
            self._claim("coop")

    def forbidden(self, actions: Iterable[Action], now: QuickLook) -> tuple[Action, ...]:
        """Pick the actions that would be refused. A join is judged only when it is asked for."""
        if self._user_data.may_change:
            return ()
        return tuple(one for one in actions if one.kind != Kind.JOIN and self._forbids(one, now))

    def begin(self, action: Action, now: QuickLook, move: Callable[[], Proof]) -> Proof:
        """Make the move if it is allowed, and once the saves that it may cost have their copies."""
        if self._user_data.is_ours:
            return move()
        if not self._user_data.may_change and self._forbids(action, now):
            raise ForbiddenError(action.id)
        if action.kind == Kind.JOIN and not action.options.get("overwrite"):
            self._require_no_coop_run_of_theirs(now)
        for mode in _may_destroy(action, now):
            self._secure(mode, now)
        # A save can arrive without any change in the menu, and a new run would overwrite it.
        if action.kind == Kind.START_RUN and (file := self._file()) and file.exists():
            self._secure("solo", now)
        self._copy_before_play(action, now)
        proof = move()
        is_an_answer = now.is_on_tutorial() and now.seen["handle"] == self._question
        if action.kind == Kind.START_RUN or is_an_answer:
            return partial(self._claim_the_run, proof)
        if (setup := _hosts(action)) and not setup.saved:
            return partial(self._claim_the_lobby, proof)
        if action.kind == Kind.RESTORE:
            proof = partial(self._note_the_restore, proof)
        if action.kind == Kind.START_SCENARIO:
            proof = partial(self._claim_once_proven, proof)
        if action.kind in (Kind.ABANDON_RUN, *REPLACING) and not now.is_on("menu"):
            return self._secured_at_the_menu(proof)
        return proof

    def _forbids(self, action: Action, now: QuickLook) -> bool:
        modes = _may_destroy(action, now)
        if not modes or action.kind in REPLACING:
            return bool(modes)
        if now.run and not now.is_on("game_over"):
            is_a_guest = now.party and now.party.get("role") == "Client"
            return not is_a_guest and not self._is_a_programs(_mode_of(now), self._start_time())
        # Outside a run, any other question may be about a whole profile.
        if action.kind in _BLIND and now.is_on("modal") and not (now.run or _asks_to_abandon(now)):
            return True
        return any(self._owner_of_the_save(mode, now) == "person" for mode in modes)

    def _require_no_coop_run_of_theirs(self, now: QuickLook) -> None:
        if self._owner_of_the_save("coop", now) == "person":
            raise DeclinedError(
                "A person's co-op run is saved in this profile, and the game deletes it when a"
                " joined run ends. Switch to another profile, or give it up with `overwrite`, which"
                " needs the setting `change_user_data`"
            )

    def _secure(self, mode: Mode, now: QuickLook) -> None:
        """Check the file itself, which need not be of the run that is under way, and copy it."""
        owner = self._owner_of_the_save(mode, now)
        if owner == "person" and not self._user_data.may_change:
            raise ForbiddenError(mode)
        if owner:
            if (save := self._save(mode)) is None:
                raise UncopiedError("its file was not found")
            save_files.keep_a_copy(save, mode, owner)

    def _secured_at_the_menu(self, proof: Proof) -> Proof:
        """The game can write a later save while it leaves the run."""
        is_secured = False

        def secured(now: QuickLook) -> Verdict:
            nonlocal is_secured
            if now.is_on("menu") and not is_secured:
                is_secured = True
                try:
                    self._secure("solo", now)
                except DeclinedError as error:
                    raise ActionFailedError(f"the save was left alone: {error!r}") from error
            return proof(now)

        return secured

    def _copy_before_play(self, action: Action, now: QuickLook) -> None:
        """The game deletes the save of a run that a program plays to its end."""
        setup = _hosts(action)
        mode: Mode = "coop" if setup else _mode_of(now)
        if now.run:
            start_time = self._start_time()
        elif action.kind == Kind.CONTINUE_RUN or (setup and setup.saved):
            start_time = self._start_time_of_the_save(mode)
        else:
            return
        if self._played != (start_time or 0) and not self._is_a_programs(mode, start_time):
            if save := self._save(mode):
                save_files.keep_a_copy(save, mode, "person")
            self._played = start_time or 0

    def _owner_of_the_save(self, mode: Mode, now: QuickLook) -> Owner | None:
        """Return None if no run is saved."""
        if self._save(mode) is None:
            is_elsewhere = mode == "solo" and now.is_on("menu") and menu.has_save(now)
            return "person" if is_elsewhere or self._file(mode) is None else None
        is_a_programs = self._is_a_programs(mode, self._start_time_of_the_save(mode))
        return "program" if is_a_programs else "person"

    def _is_a_programs(self, mode: Mode, start_time: int | None) -> bool:
        """A restored run counts only until the game ends, as its checkpoint may be a person's."""
        if mode == "solo" and self._restored == (start_time or 0):
            return True
        return bool(start_time) and self._started_here().get(mode) == start_time

    def _claim_the_run(self, proof: Proof, now: QuickLook) -> Verdict:
        if now.run:
            self._claim("solo")
        self._question = now.seen["handle"] if now.is_on_tutorial() and not now.run else None
        return proof(now) and (now.run is not None or Unmet("there is no run"))

    def _claim_once_proven(self, proof: Proof, now: QuickLook) -> Verdict:
        """Until then, the run that is up may be the person's which is being left."""
        if verdict := proof(now):
            self._claim("solo")
        return verdict

    def _claim_the_lobby(self, proof: Proof, now: QuickLook) -> Verdict:
        self._lobby = now.party.get("service") if now.party else None
        return proof(now)

    def _note_the_restore(self, proof: Proof, now: QuickLook) -> Verdict:
        if is_loaded := proof(now):
            self._restored = self._start_time() or 0
        return is_loaded

    def _claim(self, mode: Mode) -> None:
        start_time, file = self._start_time(), self._file()
        if start_time and file and self._started_here().get(mode) != start_time:
            self._started_here()[mode] = start_time
            save_files.note_started(file.parent, mode, start_time)

    def _started_here(self) -> dict[Mode, int]:
        if (name := maybe(self._game.reader(FILE).read)) not in self._started:
            file = self._file()
            self._started[name] = save_files.read_started(file.parent) if file else {}
        return self._started[name]

    def _start_time(self) -> int | None:
        return maybe(self._game.reader(_START_TIME).read)

    def _start_time_of_the_save(self, mode: Mode) -> int | None:
        save = self._save(mode)
        return save_files.start_time_of(save) if save else None

    def _save(self, mode: Mode) -> Path | None:
        file = self._file(mode)
        return coop_saves.find(file) if file else None

    def _file(self, mode: Mode = "solo") -> Path | None:
        reader = self._game.reader(FILE if mode == "solo" else coop_saves.FILE)
        path = Path(maybe(reader.read) or "")
        return path if path.is_absolute() else None
