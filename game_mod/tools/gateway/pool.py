"""The instances that a gateway fronts: the games that it launched, or else those that run."""

import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from anyio.abc import TaskGroup, TaskStatus

from game_mod.home.folder import find_home, home_unusable, make_private_folder
from game_mod.home.records import GameRecord, running_games
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.gateway_messages import PREFIX, Allocation
from game_mod.protocol.lease import Lease
from game_mod.tools.gateway.epochs import Epochs
from game_mod.tools.gateway.instance import Absence, Instance
from game_mod.tools.launching import fleet
from game_mod.tools.launching.supervisor import Supervisor

logger = logging.getLogger(__name__)

# This interval sets how soon a fault is noticed, and how soon a mod is told that a lease expired.
# The fence does not depend on it, because the fence reads the clock.
_TEND_SECONDS = 0.5
_GONE = Absence("unavailable", "its process has ended")


class Pool:
    def __init__(self, launched: Sequence[Supervisor], epochs_folder: Path) -> None:
        self.instances: dict[str, Instance] = {}
        self.is_launched = bool(launched)
        self._launched = {game.name: game for game in launched}
        self._found: Mapping[str, GameRecord | Absence] = {}
        self._epochs_folder = epochs_folder

    def find(self, id: str) -> Instance:
        if instance := self.instances.get(id):
            return instance
        remedy = f"Start that game, or name one that {PREFIX}instances lists."
        raise refusal(404, "no_such_instance", "No running game has that id.", remedy)

    def records(self) -> dict[str, GameRecord]:
        """Return the records of the games that are up. Any thread may call this."""
        return {id: one for id, one in self._found.items() if isinstance(one, GameRecord)}

    async def allocate(self, caller: str, wish: Allocation) -> Lease:
        """Lease the named instance, or else the session's own, or else the first free one.

        Among several running games, the first free one could be a person's by mere chance.
        """
        if wish.instance:
            return await self.find(wish.instance).allocate(caller, wish.session, wish.seconds)
        for instance in self.instances.values():
            if (held := instance.lease) and (held.caller, held.session) == (caller, wish.session):
                return await instance.allocate(caller, wish.session, wish.seconds)
        causes = []
        for instance in list(self.instances.values()):
            try:
                if len(self.instances) > 1 and not self.is_launched:
                    await instance.require_no_persons()
                return await instance.allocate(caller, wish.session, wish.seconds)
            except ProblemError as error:
                causes.append(error.cause)
        message = " ".join(causes) or "No game is running."
        remedy = "Start a game with the mod installed, wait for a free one, or name an instance."
        raise refusal(503, "no_free_instance", message, remedy)

    async def shut_down(self, instance: Instance, claimed: Lease | None) -> None:
        await instance.release(claimed, stop=True)
        # A game that the gateway did not start is for its starter to close.
        if self.is_launched:
            self._launched[instance.id].stop()

    async def keep_tending(self, *, task_status: TaskStatus[None]) -> None:
        """Each instance has a task of its own, so a game that hangs delays no other."""
        async with anyio.create_task_group() as tasks:
            self._adopt(tasks)
            task_status.started()
            while True:
                await anyio.sleep(_TEND_SECONDS)
                self._adopt(tasks)

    def _adopt(self, tasks: TaskGroup) -> None:
        if self.is_launched:
            self._found = {id: game.record or _absence(game) for id, game in self._launched.items()}
        else:
            self._found = {record.name: record for record in running_games()}
        for id in self._found:
            if id not in self.instances:
                self.instances[id] = Instance(id, Epochs(self._epochs_folder, id))
                tasks.start_soon(self._tend, self.instances[id])

    async def _tend(self, instance: Instance) -> None:
        while found := self._found.get(instance.id):
            await instance.tend(found)
            await anyio.sleep(_TEND_SECONDS)
        await instance.tend(_GONE)
        del self.instances[instance.id]

    async def close(self) -> None:
        async with anyio.create_task_group() as tasks:
            for instance in self.instances.values():
                tasks.start_soon(instance.close)
        await anyio.to_thread.run_sync(fleet.stop_all, list(self._launched.values()))


def _absence(game: Supervisor) -> Absence:
    if game.failure:
        return Absence("unavailable", str(game.failure).rstrip("."))
    return Absence("starting", "it is being built or started")


@asynccontextmanager
async def open_pool(order: fleet.Order | None) -> AsyncIterator[Pool]:
    """Open a pool of the new games that `order` asks for, or else of the games that are running.

    Closing the pool releases every lease.
    """
    try:
        make_private_folder(find_home())
        make_private_folder(folder := find_home() / "gateway")
        launched = fleet.start_all(folder / "games", order) if order else []
    except OSError as error:
        raise home_unusable(error) from error
    for game in launched:
        logger.info("%s keeps its journal and logs in %s", game.name, game.folder)
    pool = Pool(launched, folder / "epochs")
    try:
        async with anyio.create_task_group() as tasks:
            await tasks.start(pool.keep_tending)
            yield pool
            tasks.cancel_scope.cancel()
    finally:
        with anyio.CancelScope(shield=True):
            await pool.close()
