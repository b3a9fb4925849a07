"""Health and metrics. Both answer even if the game gives no frame."""

import itertools
import math
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from game_mod import __version__
from game_mod.ingame.http.router import Call
from game_mod.ingame.profiles.outcomes import is_host_ready
from game_mod.ingame.service import COST_BOUNDS, GameSnapshot, Service, Stage
from game_mod.protocol import messages
from game_mod.protocol.http import PROMETHEUS, Reply, json_reply
from game_mod.protocol.mends import Lack, Mend
from game_mod.protocol.model import Ending, Unsupported

# This is longer than a hitch from loading a room, and shorter than an action's time to start.
NO_FRAME_SECONDS = 2.0
# After this time, a game that is still loading is looked at only when a client asks.
_START_UP_SECONDS = 120.0
# This covers a quiet window, and is well below the second that a launcher gives its probe.
_LOOK_SECONDS = 0.4
_FINAL = (Stage.SETTLED, Stage.REJECTED, Stage.CANCELLED, Stage.UNKNOWN)


class NotedStalls(Protocol):
    current: messages.Stall | None
    latest: tuple[messages.Stall, ...]


@dataclass(kw_only=True)
class HealthRoutes:
    frame_seconds: Callable[[], float]
    """Gives the time since the game's latest frame."""
    faults: Sequence[str]
    """The problems that last until the game exits."""
    notes: Callable[[], tuple[str, ...]]
    """Such problems that a single player never meets, and the mistakes of members.toml."""
    missing: Callable[[], tuple[Lack, ...]]
    mends: tuple[Mend, ...]
    unsupported: dict[str, str]
    failures: Callable[[], tuple[str, ...]]
    stalls: NotedStalls | None
    tuning: Callable[[], messages.Tuning | None]
    mods: Callable[[], tuple[messages.LoadedMod, ...] | None]
    editable: str | None
    clone_digest: str | None
    _has_started = False

    async def watch_start_up(self, service: Service) -> None:
        """Watch the game until it is up. Otherwise the first caller would be told "starting"."""
        with service.call() as call:
            call.allow(_START_UP_SECONDS)
            await call.read_when(self._is_up)

    async def find_stalls(
        self, call: Call
    ) -> tuple[messages.Stall | None, tuple[messages.Stall, ...]]:
        """Return the present stall and the latest ones. Only a look shows that a stall is over."""
        if self.stalls is None:
            return None, ()
        if self.stalls.current:
            call.service.allow(_LOOK_SECONDS)
            await call.service.read()
        return self.stalls.current, self.stalls.latest

    async def health(self, call: Call) -> Reply:
        # In co-op the latest look soon goes out of date, even though nobody acts here.
        if (latest := call.service.latest) and latest.observation.party:
            call.service.allow(_LOOK_SECONDS)
            await call.service.read()
        stall, stalls = await self.find_stalls(call)
        now, silence = call.service.statistics(), self.frame_seconds()
        seen = now.latest and now.latest.observation
        reasons = list(self.faults)
        if not now.is_readable:
            reasons.append("host_observation_unavailable: the latest look at the game failed")
        # An unknown screen is no trouble while it may pass, or has an only button.
        if now.obstacle and seen and isinstance(seen.screen, Unsupported):
            reasons.append(f"unsupported_screen: the latest look found {seen.screen.name}")
        if seen and seen.run and seen.run.mode_unsupported:
            reasons.append(f"mode_unsupported: the mod may miss choices in a {seen.run.mode} run")
        if now.obstacle:
            reasons.append(f"play_blocked: {now.obstacle}")
        elif stall:
            reasons.append(f"stalled: {stall.cause}")
        party = seen.party if seen else None
        if party and seen and not isinstance(seen.screen, Ending):
            reasons += party.troubles
        if len(reasons) > len(self.faults) or not self._is_up(now.latest):
            call.service.ask_for_a_look()
        if (tuning := self.tuning()) and tuning.trouble:
            reasons.append(tuning.trouble)
        if now.storage_fault:
            reasons.append(now.storage_fault)
        status: messages.Condition = "degraded" if reasons else "ready"
        if silence >= NO_FRAME_SECONDS:
            status = "no_frame"
        elif now.is_readable and not self._is_up(now.latest):
            status = "starting"
        early = (
            messages.EarlyDecision(
                state_id=snapshot.state_id,
                screen=snapshot.observation.screen.type,
                action=action.id,
                seconds=round(seconds, 3),
            )
            for action, snapshot, seconds in now.early_decisions
        )
        health = messages.Health(
            status=status,
            reasons=tuple(reasons),
            unsupported=self.unsupported,
            seconds_since_frame=round(silence, 3),
            failures=self.failures(),
            stall=stall,
            stalls=stalls,
            tuning=tuning,
            mods=self.mods(),
            notes=self.notes(),
            missing=self.missing(),
            mends=self.mends,
            moved_on=messages.MovedOn(count=now.early_count, latest=tuple(early)),
            lease_bound=now.is_leased,
            versions=messages.Versions(
                mod=__version__,
                game=seen and seen.game_version,
                python=platform.python_version(),
                editable=self.editable,
                clone_digest=self.clone_digest,
            ),
        )
        return json_reply(200, health)

    async def metrics(self, call: Call) -> Reply:
        now = call.service.statistics()
        counts = list(itertools.accumulate(now.frame_cost_counts))
        buckets = {
            f'_bucket{{le="{"+Inf" if bound == math.inf else bound}"}}': count
            for bound, count in zip(COST_BOUNDS, counts, strict=True)
        }
        families = (
            _family(
                "frame_cost_seconds histogram",
                "Game-thread time in frames that entered Python.",
                {**buckets, "_sum": now.frame_cost_total, "_count": counts[-1]},
            ),
            _family("queue_depth gauge", "Jobs that wait.", {"": now.queue_depth}),
            _family("seconds_since_frame gauge", "Since any frame.", {"": self.frame_seconds()}),
            _family(
                "operations_total counter",
                "Finished operations.",
                {f'{{status="{end.name.lower()}"}}': now.outcomes[end] for end in _FINAL},
            ),
        )
        return Reply(200, "".join(families).encode(), content_type=PROMETHEUS)

    def _is_up(self, snapshot: GameSnapshot | None) -> bool:
        self._has_started = self._has_started or is_host_ready(snapshot)
        return self._has_started


def _family(name_and_type: str, meaning: str, samples: dict[str, float]) -> str:
    name = f"game_mod_{name_and_type.partition(' ')[0]}"
    lines = "".join(f"{name}{suffix} {value}\n" for suffix, value in samples.items())
    return f"# HELP {name} {meaning}\n# TYPE game_mod_{name_and_type}\n{lines}"
