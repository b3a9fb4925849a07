"""Helpers for the tests of checkpoints."""

import base64
import json
import zlib
from contextlib import contextmanager

import game_mod
from game_mod.ingame.core.host import Action
from game_mod.ingame.sts2.checkpoints.host import CheckpointHost
from game_mod.protocol import checkpoints
from game_mod.protocol.checkpoints import Checkpoint, CheckpointAction
from game_mod.protocol.model import Kind
from game_mod.tools.launching.simulator import Options
from game_mod.tools.learning.bots import greedy as bot
from tests.support.ascension import TOKEN
from tests.support.bench import Bench
from tests.support.kept import borrow
from tests.support.rig import GameRig


class BranchingRig(GameRig):
    """A rig whose host port has checkpoints."""

    def __init__(self, assemblies, folder, seed="SCENE", campaign="full", **options):
        super().__init__(assemblies, folder, seed, campaign=campaign, time_scale=20, **options)
        self.port = CheckpointHost(self.host, self.game)
        self.bench = Bench(
            self.port,
            run_frame=self.frame,
            on_unknown_outcome=self.port.note_unknown,
            action_timeout=3,
            longest_action=20,
        )
        self.bench.dispatcher.on_settled = self.port.note_settled
        self.bench.dispatcher.stalls.on_change = self.host.note_stall

    def checkpoint(self):
        way = self.bench.until(lambda: self.port.way_to(self.decision()))
        first, *later = way.points
        actions = [
            CheckpointAction(action=one.action.id, confirms=False, digest=one.digest)
            for one in later
        ]
        last = way.points[-1].observation
        save = way.read_save()
        seen, digest = first.observation, first.digest
        return Checkpoint.of(save, seen, digest, actions, last, way.scenario, way.reseeded)

    def begin_restore(self, point):
        point = Checkpoint.model_validate(point)
        return self.begin(Action(Kind.RESTORE, options={"checkpoint": point}))

    def restore(self, point):
        """Return the receipt."""
        return self.bench.finish(self.begin_restore(point))


@contextmanager
def playing(folder, campaign="short", **settings):
    """Yield an uncapped simulated game as a process of its own, and a client of it."""
    options = Options(fps=0, animation_ms=33, campaign=campaign)
    with (
        borrow(folder, options, **settings) as process,
        game_mod.connect(process.url, token=TOKEN, all_actions=True) as game,
    ):
        game.decision()
        yield process, game


def choose(state):
    """Choose as the demo's bot does, among the ordinary moves."""
    return bot.choose(state.model_copy(update={"actions": ordinary(state)}))


def ordinary(state):
    detours = {*game_mod.protocol.model.ON_REQUEST, "save_quit"}
    return tuple(one for one in state.actions if one.kind not in detours)


def play(game, state, count):
    for _ in range(count):
        state = game.act(state, choose(state))
    return state


def shown(state, *, with_log=True):
    """All of a state but its id, and a selection's number, which counts from the game's start."""
    seen = state.observation.model_dump(exclude=None if with_log else {"log"})
    if state.screen == "selection":
        del seen["screen"]["id"]
    return seen, [(one.id, one.label) for one in state.actions]


def forged(point, **changes):
    """Change a checkpoint, and give it a checksum that fits."""
    fields = json.loads(point.model_dump_json(exclude={"checksum"})) | changes
    return fields | {"checksum": checkpoints._checksum(fields)}


def packed(save):
    return base64.b64encode(zlib.compress(save)).decode()


def with_save(point, change):
    """Forge a checkpoint whose save has been through `change`, as decoded JSON."""
    save = json.loads(point.save_text())
    change(save)
    return forged(point, save=packed(json.dumps(save).encode()))


def of_two_players(point):
    return with_save(point, lambda save: (party := save["Run"]["Players"]).append(party[0]))
