"""The sources of a gateway's games: running games that it finds, or games that it launches."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from game_mod.home.records import GameRecord, running_games
from game_mod.protocol.gateway_messages import Status
from game_mod.tools.launching import fleet
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.launching.supervisor import Supervisor

logger = logging.getLogger(__name__)


class Order(NamedTuple):
    """The games that a gateway is to start. Their instances are `name` with a number."""

    name: str
    games: int
    spec: GameSpec


class Absence(NamedTuple):
    status: Status
    reason: str


class Source(Protocol):
    def find(self) -> Mapping[str, GameRecord | Absence]:
        """Return each game's record, or the reason why it has none, by instance id."""

    def stop(self, instance: str) -> None:
        """Ask the game's process to end, if the gateway started it. Do not wait for the end."""

    def close(self) -> None: ...


class Discovered:
    def find(self) -> Mapping[str, GameRecord | Absence]:
        return {record.name: record for record in running_games()}

    def stop(self, instance: str) -> None:
        """Do nothing, because whoever started the game must close it."""

    def close(self) -> None:
        """Do nothing, because the gateway started none of these games."""


class Launched:
    """Runs games in the first folders that no other gateway is using, and keeps their journals."""

    def __init__(self, folder: Path, order: Order) -> None:
        self._games = {game.name: game for game in fleet.claim(folder, *order)}
        for game in self._games.values():
            logger.info("%s keeps its journal and logs in %s", game.name, game.folder)
            game.start()

    def find(self) -> Mapping[str, GameRecord | Absence]:
        return {name: game.record or _absence_of(game) for name, game in self._games.items()}

    def stop(self, instance: str) -> None:
        self._games[instance].stop()

    def close(self) -> None:
        fleet.stop_all(list(self._games.values()))


def _absence_of(game: Supervisor) -> Absence:
    if game.failure:
        return Absence("unavailable", str(game.failure).rstrip("."))
    return Absence("starting", "it is being built or started")
