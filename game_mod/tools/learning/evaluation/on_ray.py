"""Plays an evaluation's runs on a Ray cluster, with an actor for each game.

Ray places the actors, notices a lost node, and restarts its actors wherever there is room. All that
is left to do here is to give the next run to an actor that has reported back. Ray's `ActorPool`
cannot do that: it also gives runs to an actor that waits for room, and those might wait for ever.
"""

import logging
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.evaluation.player import Player
from game_mod.tools.learning.evaluation.results import Makers, Played, Rules, Trial, unplayed
from game_mod.tools.learning.own_game import TRIES

_CLOSE_SECONDS = 10


def play_on_ray(
    rules: Rules, trials: Sequence[Trial], games: int, admit: Callable[[Makers], None], address: str
) -> Generator[Played, None, None]:
    """Yield each run as it ends. Closing the generator ends the actors."""
    _connect(address)
    try:
        remote: Any = ray.remote(num_cpus=1, max_restarts=-1, scheduling_strategy="SPREAD")(Player)
        actors = [remote.remote(rules) for _ in range(games)]
        yield from _play(actors, trials, admit)
        # An actor that is killed loses its game too, but would leave the game's folder behind.
        closing = [actor.close.remote() for actor in actors]
        ray.wait(closing, num_returns=len(closing), timeout=_CLOSE_SECONDS)
    except RayTaskError as error:
        raise (error.cause if isinstance(error.cause, ToolError) else _failed(error)) from None
    except RayError as error:
        raise _failed(error) from None
    finally:
        ray.shutdown()


def _connect(address: str) -> None:
    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError, ImportError) as error:
        remedy = "Start a cluster with `ray start`, and run this command on one of its nodes."
        raise ToolError("ray_unreachable", f"cannot join {address}: {error}", remedy) from None


def _play(
    actors: Sequence[Any], trials: Sequence[Trial], admit: Callable[[Makers], None]
) -> Generator[Played, None, None]:
    waiting, losses = deque(trials), Counter[Trial]()
    calls: dict[Any, tuple[Any, Trial | None]] = {}
    idle: list[Any] = []

    def await_start(actor: Any) -> None:
        calls[actor.prepare.options(max_task_retries=-1).remote()] = actor, None

    for actor in actors:
        await_start(actor)
    while waiting or any(trial for _, trial in calls.values()):
        (call,), _ = ray.wait(list(calls))
        actor, trial = calls.pop(call)
        try:
            played = ray.get(call)
        except RayError as error:
            if trial is None or isinstance(error, RayTaskError):
                raise
            # An idle actor may have been on the same node, so each must report back anew.
            for one in (actor, *idle):
                await_start(one)
            idle.clear()
            losses[trial] += 1
            if losses[trial] < TRIES:
                waiting.appendleft(trial)
            else:
                yield unplayed(trial, "node_lost: Ray lost the run's actor or its node", TRIES)
        else:
            idle.append(actor)
            if trial is None:
                admit(played)
            else:
                tries = {"tries": played.result.tries + losses[trial]}
                yield played._replace(result=played.result.model_copy(update=tries))
        while waiting and idle:
            actor, trial = idle.pop(), waiting.popleft()
            calls[actor.play.remote(trial)] = actor, trial


def _failed(error: Exception) -> ToolError:
    remedy = "See that every node has this version of sts2-game-mod, and run the command again."
    return ToolError("ray_failed", str(error), remedy)
