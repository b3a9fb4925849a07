"""Takes a request through the guard to its route, and turns every failure into a reply."""

import logging
from collections.abc import Sequence

from game_mod.core.admission import Guard, RefusalError, Request, read_only
from game_mod.core.assembly import Core
from game_mod.core.lease import FencedError
from game_mod.core.queue import QueueClosedError, QueueFullError
from game_mod.errors import StorageError
from game_mod.profiles.route import Api, Call, Reply, Route
from game_mod.server.waits import Changes, RequestWaits
from game_mod.sts2.model import Observation

logger = logging.getLogger(__name__)


class Router:
    """The last of the `apis` takes what no other does."""

    def __init__(
        self, apis: Sequence[Api], guard: Guard, core: Core[Observation], changes: Changes
    ) -> None:
        self._apis = apis
        self._guard = guard
        self._core = core
        self._changes = changes

    def api_for(self, path: str) -> Api:
        return next((api for api in self._apis if path.startswith(api.prefix)), self._apis[-1])

    def admit(self, api: Api, request: Request) -> tuple[Route, bool]:
        """The route, and whether the caller may act. Raises `RefusalError`."""
        may_act = self._guard.admit(request)
        route = api.find(request)
        if not may_act and not route.only_reads:
            raise read_only()
        return route, may_act

    async def answer(self, api: Api, route: Route, request: Request) -> Reply:
        reply = await self._handle(api, route, request)
        self._core.ledger.save()
        return reply

    async def _handle(self, api: Api, route: Route, request: Request) -> Reply:
        try:
            waits = RequestWaits(self._core, self._changes)
            return await route.handle(Call(request, self._core, waits))
        except (RefusalError, FencedError, QueueFullError, QueueClosedError, StorageError) as error:
            return api.refuse(error)
        except Exception:
            # Never a 4xx, which AI-Ascension's gateway would record as certainly not executed.
            logger.exception("callback_failed: %s failed. Report it with this log.", route.path)
            remedy = "See the game's log."
            return api.refuse(
                RefusalError(500, "callback_failed", remedy, message="The mod failed.")
            )
