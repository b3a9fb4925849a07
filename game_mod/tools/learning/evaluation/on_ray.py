"""Plays an evaluation's runs on a Ray cluster, with an actor for each game.

Ray places the actors, notices a lost node, and restarts its actors wherever there is room. All that
is left to do here is to give the next run to an actor that has reported back. Ray's `ActorPool`
cannot do that: it also gives runs to an actor that waits for room, and those might wait for ever.
"""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from game_mod.protocol.errors import ToolError
from game_mod.tools.learning.bots.budget import Amount, Budget, Ledger
from game_mod.tools.learning.evaluation.luggage import Luggage, require_arrival
from game_mod.tools.learning.evaluation.node_player import NodePlayer
from game_mod.tools.learning.evaluation.results import Makers, Played, Rules, Trial, unplayed
from game_mod.tools.learning.own_game import TRIES
from game_mod.tools.system.progress import Progress

_CLOSE_SECONDS = 10
_ANSWER_SECONDS = 2
# In this group, an actor answers while it plays.
_ASIDE = "aside"
_ACTOR: dict[str, Any] = {
    "num_cpus": 1,
    "max_restarts": -1,
    "scheduling_strategy": "SPREAD",
    "concurrency_groups": {_ASIDE: 1},
}


def play_on_ray(
    rules: Rules,
    trials: Sequence[Trial],
    games: int,
    admit: Callable[[Makers], None],
    progress: Progress,
    address: str,
) -> Generator[Played, None, None]:
    """Yield each run as it ends. Closing the generator ends the actors."""
    began, luggage = time.time(), Luggage.of(rules.bots)

    def check(makers: Makers) -> Makers:
        for bot in rules.bots:
            require_arrival(makers.parts.get(bot.name, {}), bot, began)
        return makers

    # A script that has joined a cluster itself stays joined.
    if is_our_session := not ray.is_initialized():
        _connect(address)
    actors: list[Any] = []
    try:
        remote: Any = ray.remote(**_ACTOR)(NodePlayer)
        shared = ray.put(rules), ray.put(luggage), _SharedLedger(rules.budget)
        actors += (remote.remote(*shared) for _ in range(games))
        with progress.watching(lambda: _under_way(actors)):
            for played in _play(actors, trials, lambda makers: admit(check(makers))):
                check(played.makers)
                yield played
        # An actor that is killed loses its game too, but would leave the game's folder behind.
        closing = [actor.close.remote() for actor in actors]
        ray.wait(closing, num_returns=len(closing), timeout=_CLOSE_SECONDS)
    except RayTaskError as error:
        raise (error.cause if isinstance(error.cause, ToolError) else _failed(error)) from None
    except RayError as error:
        raise _failed(error) from None
    finally:
        if is_our_session:
            ray.shutdown()
        else:
            for actor in actors:
                ray.kill(actor)


class _SharedLedger:
    """Its actor is on the command's own node and is never restarted, so it forgets nothing."""

    def __init__(self, budget: Budget) -> None:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        remote: Any = ray.remote(num_cpus=0, max_restarts=0, scheduling_strategy=here)(Ledger)
        self._actor = remote.remote(budget)

    def reserve(self, holder: str, most: Amount, may_wait: bool) -> bool:
        try:
            return bool(ray.get(self._actor.reserve.remote(holder, most, may_wait)))
        except RayTaskError as error:
            raise error.cause from None

    def settle(self, holder: str, reserved: Amount, used: Amount) -> None:
        ray.get(self._actor.settle.remote(holder, reserved, used))


def _under_way(actors: Sequence[Any]) -> list[str]:
    asked = [actor.doing.options(concurrency_group=_ASIDE).remote() for actor in actors]
    answered, _ = ray.wait(asked, num_returns=len(asked), timeout=_ANSWER_SECONDS)
    news = []
    for answer in answered:
        with suppress(RayError):
            news.append(ray.get(answer))
    waiting = len(actors) - len(news)
    return [*filter(None, news), *[f"games that wait for a node: {waiting}"] * bool(waiting)]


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
    is_stopped = False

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
            if losses[trial] < TRIES and not is_stopped:
                waiting.appendleft(trial)
            else:
                yield unplayed(trial, "node_lost: Ray lost the run's actor or its node", TRIES)
        else:
            idle.append(actor)
            if trial is None:
                admit(played)
            else:
                if played.stop:
                    waiting.clear()
                    is_stopped = True
                    for one, its_trial in calls.values():
                        if its_trial:
                            one.halt.options(concurrency_group=_ASIDE).remote(played.stop)
                tries = {"tries": played.result.tries + losses[trial]}
                yield played._replace(result=played.result.model_copy(update=tries))
        while waiting and idle:
            actor, trial = idle.pop(), waiting.popleft()
            calls[actor.play.remote(trial)] = actor, trial


def _failed(error: Exception) -> ToolError:
    remedy = "See that every node has this version of sts2-game-mod, and run the command again."
    return ToolError("ray_failed", str(error), remedy)
