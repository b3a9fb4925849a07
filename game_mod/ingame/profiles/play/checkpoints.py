"""The routes that take a checkpoint and restore one."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from pydantic import ValidationError

from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.outcomes import guarded
from game_mod.ingame.profiles.play import acting
from game_mod.ingame.service import Action, GameSnapshot
from game_mod.protocol.checkpoints import Checkpoint, CheckpointAction, Restore
from game_mod.protocol.errors import ProblemError, refusal
from game_mod.protocol.http import Reply, json_reply
from game_mod.protocol.messages import ViewQuery
from game_mod.protocol.model import Kind, Observation
from game_mod.protocol.parsing import first_fault
from game_mod.protocol.printable import safe
from game_mod.protocol.scenarios import Scenario

# The game's own write of a save gets about four seconds.
_TRIES, _PAUSE_SECONDS, _FRAME_SECONDS = 400, 0.01, 4.0


class _Waypoint(Protocol):
    @property
    def action(self) -> Action: ...
    @property
    def observation(self) -> Observation: ...
    @property
    def digest(self) -> str: ...


class _Way(Protocol):
    @property
    def points(self) -> Sequence[_Waypoint]:
        """The first decision after the game's latest save, and each one since."""

    @property
    def scenario(self) -> Scenario | None:
        """What has to be set up between that save and the first decision."""

    @property
    def reseeded(self) -> int | None:
        """The number of a reshuffle that came before that save."""

    def read_save(self) -> bytes: ...


class CheckpointSource(Protocol):
    def way_to(self, now: GameSnapshot) -> _Way | None:
        """Return None while the save is being written. Call this on the game thread only."""


class CheckpointRoutes:
    """`source` is None in a game that has no checkpoints."""

    def __init__(self, source: CheckpointSource | None = None) -> None:
        self._source = source

    async def take(self, call: Call) -> Reply:
        source = self._require_source()
        for _ in range(_TRIES):
            call.service.allow(_FRAME_SECONDS)
            now = await call.service.read_when(lambda snapshot: bool(snapshot.actions))
            if now is None or not now.actions:
                raise refusal(409, "no_decision", "No decision is due.", "Wait for one.")
            find = partial(guarded, "checkpoint", partial(_way_to, source, call, now))
            call.service.allow(_FRAME_SECONDS)
            if way := await call.service.on_game_thread(find):
                save = _read_save(way)
                # If another caller has acted meanwhile, the file may hold a later save.
                if way == await call.service.on_game_thread(find):
                    return json_reply(200, await _assemble(call, save, way))
            await call.service.pause(_PAUSE_SECONDS)
        raise _unavailable("The game keeps moving, or is still writing its save.", "Try again.")

    async def restore(self, call: Call, query: ViewQuery, body: Restore) -> Reply:
        self._require_source()
        point = body.checkpoint
        if body.reshuffle is not None:
            point = point.reshuffled(body.reshuffle)

        def explain(seen: Observation) -> None:
            if (here := seen.game_version) != (there := point.game_version):
                cause = safe(f"The checkpoint is of game version {there}, and this is {here}.")
                raise refusal(409, "foreign_checkpoint", cause, "Restore it in that version.")

        action = Action(Kind.RESTORE, options={"checkpoint": point})
        submission = acting.on_state(body.state_id, action, Kind.RESTORE, point.checksum)
        return await acting.submit(call, query, body, submission, explain)

    def _require_source(self) -> CheckpointSource:
        if self._source is None:
            remedy = "Record the run, and replay it."
            raise refusal(501, "member_missing", "This game has no checkpoints.", remedy)
        return self._source


def _way_to(source: CheckpointSource, call: Call, now: GameSnapshot) -> _Way | None:
    return source.way_to(now) if call.service.latest is now else None


def _read_save(way: _Way) -> bytes:
    try:
        return way.read_save()
    except OSError as error:
        cause = f"The game's save cannot be read: {error.strerror}."
        raise _unavailable(cause, "Take one in the next room.") from error


async def _assemble(call: Call, save: bytes, way: _Way) -> Checkpoint:
    first, last, actions = way.points[0], way.points[-1].observation, []
    for point in way.points[1:]:
        confirms = bool(point.action.options.get("confirm"))
        actions.append(
            CheckpointAction(action=point.action.id, confirms=confirms, digest=point.digest)
        )
        # A long fight has many digests, and a frame must not wait for them all.
        await call.service.give_way()
    try:
        seen, digest = first.observation, first.digest
        return Checkpoint.of(save, seen, digest, actions, last, way.scenario, way.reseeded)
    except ValidationError as error:
        cause = f"The checkpoint could not be restored: {first_fault(error)}."
        raise _unavailable(cause, "Take one in the next room.") from error


def _unavailable(cause: str, remedy: str) -> ProblemError:
    return refusal(409, "checkpoint_unavailable", cause, remedy)
