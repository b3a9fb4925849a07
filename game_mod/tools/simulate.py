"""Starts a private simulated game, for tests and experiments."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from game_mod.client.blocking import Game
from game_mod.protocol.messages import Speed
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.launching import fleet
from game_mod.tools.launching.launch import client_of
from game_mod.tools.launching.options import checked
from game_mod.tools.launching.simulator import Campaign, Profile
from game_mod.tools.launching.spec import GameSpec
from game_mod.tools.launching.supervisor import Supervisor

_PRIVATE = GameSpec(headless=False, resets_profile=False, hang_seconds=math.inf, restarts=False)


@contextmanager
def simulate(
    *,
    seed: str | None = None,
    all_actions: bool = False,
    watch: bool = False,
    campaign: Campaign = "short",
    profile: Profile = "unlocked",
    api: Api = DEFAULT_API,
    speed: Speed = "normal",
    fps: int = 0,
    time_scale: int = 1,
    latency_ms: int = 0,
    without: str = "",
    throwing: str = "",
    faults: str = "",
) -> Iterator[Game]:
    """Start a simulated game, and yield a client once the first decision is due.

    `seed` applies to runs that are started without a seed, and an `fps` of 0 is uncapped. The
    "full" `campaign` is as long as a real run, and a "fresh" `profile` has tutorials and one
    character. `api` is the version of the real game to stand for. The user's settings do not apply
    to this game, and no other program finds it. The first call builds the game, and raises
    `ToolError` if the build fails.

    `speed` is the mod's setting, and `time_scale` makes the game's own clock run faster.

    In co-op, `latency_ms` holds back each message to this game. `faults` names faults and the
    inputs that trigger them, such as "drop@9" or "diverge@9". `without` removes types and members
    from the game, and `throwing` makes getters throw. Both take names with commas between them.

    With `watch`, a browser can show the game until the block ends. The address goes to stderr.
    """
    options = checked(**locals())
    settings = {"GAME_MOD_SEED": options.pop("seed") or ""}
    del options["all_actions"], options["watch"]
    with (
        fleet.running(_PRIVATE.given(settings=settings, **options), 1) as (running,),
        client_of(running.wait_until_ready(), all_actions=all_actions) as game,
        _viewer_of(running) if watch else nullcontext(),
    ):
        game.decision()
        yield game


def _viewer_of(game: Supervisor) -> AbstractContextManager[None]:
    # The import is late so that a program does not wait for a web server to load.
    from game_mod.tools.viewer.private import watchable

    return watchable(lambda: {"simulated": record} if (record := game.record) else {})
