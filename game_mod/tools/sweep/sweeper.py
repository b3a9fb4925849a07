"""Tries one thing after another in one game, and starts the game anew after each failure."""

from collections.abc import Callable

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
        self._is_admitted = False
        self._stalls = 0
        self._noted: set[str] = set()

    def attempt(self, thing: Thing, play: Play, *, from_the_menu: bool = False) -> Result:
        if from_the_menu and (fault := self._go_to_the_menu()):
            return Result(thing=thing, outcome="failed", fault=fault)
        pilot = Pilot(self._connect())
        error: GameError | FailedError | None = None
        outcome: Status = "played"
        try:
            self._have_admitted(pilot.game)
            play(pilot)
        except NotPlayedError as raised:
            outcome, pilot.remarks[raised.why] = raised.status, None
        except (GameError, FailedError) as raised:
            error = raised
        try:
            health = pilot.game.health()
        except GameError as raised:
            health, error = None, error or raised
        fault = self._recover(error, health) if error else None
        return Result(
            thing=thing,
            outcome="failed" if fault else outcome,
            remark="; ".join(pilot.remarks),
            fault=fault,
            noted=self._news(health) if health else (),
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
            self._is_admitted = False
        return self._client

    def _have_admitted(self, game: Game) -> None:
        if self._record and not self._is_admitted:
            self._admit(self._supervisor, self._record, game.health())
            self._is_admitted = True

    def _news(self, health: Health) -> tuple[Fault, ...]:
        """Health repeats each fault and each stall until the game ends."""
        self._stalls = max((one.number for one in health.stalls), default=0)
        news = {one.cause: one for one in lasting_faults(health) if one.cause not in self._noted}
        self._noted |= news.keys()
        return tuple(news.values())

    def _go_to_the_menu(self) -> Fault | None:
        try:
            LaunchedGame(self._supervisor).reset().close()
        except ToolError as error:
            if error.code != "reset_failed":
                raise
            cause = f"{error.code}: the game does not get to its main menu"
            return Fault(cause=cause, explanation=(error.remedy,))
        return None

    def _recover(self, error: GameError | FailedError, health: Health | None) -> Fault:
        """Explain the error, and leave nothing of it for the next thing."""
        fault = explain(error, health, self._stalls)
        if isinstance(error, RefusedError) and error.code == "member_missing":
            return fault
        assert self._record is not None
        self._supervisor.give_up(self._record)
        self._supervisor.wait_until_ready()
        if (cause := self._supervisor.restart_cause) == ASKED_FOR:
            return fault
        lines = last_words(self._supervisor.folder, ".previous.log")
        return Fault(cause=f"game_lost: {cause}", explanation=tuple(lines))
