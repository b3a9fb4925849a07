"""Tries one thing after another in one game, and starts the game anew after each failure."""

from collections.abc import Callable
from contextlib import suppress

from game_mod.client.blocking import Game
from game_mod.client.errors import GameError, RefusedError
from game_mod.home.records import GameRecord
from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import Health
from game_mod.tools.launching.launch import LaunchedGame, client_of
from game_mod.tools.launching.supervisor import ASKED_FOR, Supervisor
from game_mod.tools.sweep.diagnosis import explain, last_words, lasting_faults
from game_mod.tools.sweep.pilot import Pilot
from game_mod.tools.sweep.results import FailedError, Fault, NotPlayedError, Result, Status, Thing

Play = Callable[[Pilot], None]
Admit = Callable[[Supervisor, GameRecord, Health], None]


class Sweeper:
    """Only `interrupt` may come from another thread. `admit` is called for each start of the game.

    An attempt raises `ToolError` if the game has been stopped, or cannot be started.
    """

    def __init__(self, supervisor: Supervisor, admit: Admit) -> None:
        self._supervisor = supervisor
        self._admit = admit
        self._record: GameRecord | None = None
        self._client: Game | None = None
        self._stalls = 0
        self._noted: set[str] = set()

    def attempt(self, thing: Thing, play: Play, *, from_the_menu: bool = False) -> Result:
        if from_the_menu and (fault := self._go_to_the_menu()):
            return Result(thing=thing, outcome="failed", fault=fault)
        pilot, error = Pilot(self._connect()), None
        outcome: Status = "played"
        try:
            play(pilot)
        except NotPlayedError as raised:
            outcome, pilot.remarks[raised.why] = raised.status, None
        except (GameError, FailedError) as raised:
            error = raised
        health, fault = None, None
        try:
            health = pilot.game.health()
        except GameError as raised:
            error = error or raised
        if error:
            is_unharmed = isinstance(error, RefusedError) and error.code == "member_missing"
            fault = explain(error, health, self._stalls)
            fault = fault if is_unharmed else self._start_anew() or fault
        if health and health.stalls:
            self._stalls = health.stalls[-1].number
        noted = [
            x for x in (lasting_faults(health) if health else ()) if x.cause not in self._noted
        ]
        self._noted |= {one.cause for one in noted}
        return Result(
            thing=thing,
            outcome="failed" if fault else outcome,
            remark="; ".join(pilot.remarks),
            fault=fault,
            noted=tuple(noted),
            notes=health.notes if health else (),
            scenario=pilot.scenario,
            actions=tuple(pilot.actions),
        )

    def interrupt(self) -> None:
        self._supervisor.stop()

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _connect(self) -> Game:
        record = self._supervisor.wait_until_ready()
        if self._client is None or record is not self._record:
            self.close()
            self._record, self._stalls, self._noted = record, 0, set()
            self._client = client_of(record, all_actions=False)
            # If the game has gone again, the attempt finds that out.
            with suppress(GameError):
                self._admit(self._supervisor, record, self._client.health())
        return self._client

    def _go_to_the_menu(self) -> Fault | None:
        try:
            LaunchedGame(self._supervisor).reset().close()
        except ToolError as error:
            if error.code != "reset_failed":
                raise
            cause = f"{error.code}: the game does not get to its main menu"
            return Fault(cause=cause, explanation=(error.remedy,))
        return None

    def _start_anew(self) -> Fault | None:
        """Leave nothing of a failure for the next thing. Say so if the game had gone by itself."""
        assert self._record is not None
        self._supervisor.give_up(self._record)
        self._supervisor.wait_until_ready()
        if (cause := self._supervisor.restart_cause) == ASKED_FOR:
            return None
        lines = last_words(self._supervisor.folder, ".previous.log")
        return Fault(cause=f"game_lost: {cause}", explanation=tuple(lines))
