"""Starts a private simulated game, for tests and experiments."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from game_mod.client.blocking import Game
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.launching import fleet
from game_mod.tools.launching.launch import client_of
from game_mod.tools.launching.options import checked
from game_mod.tools.launching.recipe import Recipe, simulated
from game_mod.tools.launching.simulator import Campaign, Options, Profile
from game_mod.tools.launching.supervisor import Supervisor


@contextmanager
def simulate(
    *,
    seed: str | None = None,
    fps: int = 0,
    all_actions: bool = False,
    campaign: Campaign = "short",
    profile: Profile = "unlocked",
    latency_ms: int = 0,
    faults: str = "",
    watch: bool = False,
    api: Api = DEFAULT_API,
) -> Iterator[Game]:
    """Start a simulated game, and yield a client once the first decision is due.

    `seed` applies to runs that are started without a seed, and an `fps` of 0 is uncapped. The
    "full" `campaign` is as long as a real run, and a "fresh" `profile` has tutorials and one
    character. `api` is the version of the real game to stand for. The user's settings do not apply
    to this game, and no other program finds it. The first call builds the game, and raises
    `ToolError` if the build fails.

    In co-op, `latency_ms` holds back each message to this game. `faults` names faults and the
    inputs that trigger them, such as "drop@9" or "diverge@9".

    With `watch`, a browser can show the game until the block ends. The address goes to stderr.
    """
    faults = checked(**locals())["faults"]
    options = Options(
        fps, campaign=campaign, profile=profile, api=api, latency_ms=latency_ms, faults=faults
    )
    recipe = Recipe(
        simulated(api),
        speed="normal",
        headless=False,
        resets_profile=False,
        hang_seconds=math.inf,
        restarts=False,
        arguments=options.arguments(),
        settings={"GAME_MOD_SEED": seed or ""},
    )
    with (
        fleet.running(recipe, 1) as (running,),
        client_of(running.wait_until_ready(), all_actions=all_actions) as game,
        _viewer_of(running) if watch else nullcontext(),
    ):
        game.decision()
        yield game


def _viewer_of(game: Supervisor) -> AbstractContextManager[None]:
    # The import is late so that a program does not wait for a web server to load.
    from game_mod.tools.viewer.private import watchable

    return watchable(lambda: {"simulated": record} if (record := game.record) else {})
