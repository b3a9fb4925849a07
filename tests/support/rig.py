import functools
import importlib
import itertools
import random

from game_mod.ingame.core.operation import Stage
from game_mod.ingame.sts2 import members
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.sentry import ShimSentry
from game_mod.protocol.model import ON_REQUEST, Kind, MainMenu, RunSetup
from game_mod.tools.launching.simulator import Options
from tests.support.bench import Bench

_DETOURS = {*ON_REQUEST, Kind.SAVE_QUIT}
_RARELY = {Kind.END_TURN, Kind.DISCARD_POTION, Kind.PROCEED, Kind.SKIP, Kind.CANCEL}


def flags(names):
    reflection = importlib.import_module("System.Reflection")
    return importlib.import_module("System").Enum.Parse(reflection.BindingFlags, names)


@functools.cache
def _game():
    """Share one `GameAccess`, because resolving members is slow and always gives one result."""
    return GameAccess(members.TYPES)


class Lacking(GameAccess):
    """A `GameAccess` that behaves as if the game lacked one member."""

    def __init__(self, member):
        self._lacked = member.key
        super().__init__(members.TYPES)

    def _resolve(self, name, declare, *arguments):
        super()._resolve(name, (lambda *_: False) if name == self._lacked else declare, *arguments)


class GameRig:
    """A fresh game with its host port, and helpers to set up states that the rules never reach."""

    def __init__(
        self,
        assemblies,
        folder,
        seed="DEMO",
        animation_ms=50,
        *,
        tutorials=True,
        limits=None,
        game=None,
        with_sentry=False,
        more_arguments=(),
        **options,
    ):
        self._system = importlib.import_module("System")
        self._assemblies = assemblies
        self._folder = folder
        self._numbers = itertools.count()
        self._any = flags("Public, NonPublic, Instance, Static")
        simulation = assemblies.sts2.GetType("Simulator.Simulation")
        arguments = self._system.Array[str](
            [
                *Options(fps=0, animation_ms=animation_ms, **options).arguments(folder),
                *more_arguments,
            ]
        )
        simulation.GetMethod("Boot", self._any).Invoke(None, [str(folder), arguments])
        self._frame = simulation.GetMethod("Frame", self._any)
        self._send = simulation.GetMethod("Send", self._any)
        self.game = game or _game()
        self.game.thrown.clear()
        self.host = Sts2Host(self.game, RunSetup(seed=seed), tutorials=tutorials, clock=self._now)
        self.bench = Bench(
            self.host,
            run_frame=self.frame,
            fps=options.get("counted_fps", 60),
            sentry=ShimSentry(self.host.make_sentry(), lambda: 0.0) if with_sentry else None,
            **limits or {},
        )
        self.bench.dispatcher.stalls.on_change = self.host.note_stall

    def _now(self):
        return self.bench.clock()

    def restarted(self):
        return GameRig(self._assemblies, self._folder)

    def frame(self):
        self._frame.Invoke(None, None)

    def command(self, fault):
        self._send.Invoke(None, [fault])

    def inputs(self):
        return (self._folder / "logs/inputs.log").read_text().splitlines()

    def screens(self):
        """Return the log of which screen received each input."""
        return (self._folder / "logs/screens.log").read_text()

    def number(self, value):
        """Convert a Python int to the Int32 that a call through reflection needs."""
        return self._system.Int32(value)

    def click(self, path):
        """Click a button of the main menu, as a person would."""
        path = importlib.import_module("Godot").NodePath(path)
        self.singleton("Nodes.NGame").MainMenu.GetNodeOrNull(path).ForceClick()
        self.bench.frames(20)

    def input_count(self):
        return len(self.inputs())

    def decision(self):
        self.bench.frames()
        return self.bench.until(lambda: (seen := self.bench.read()).actions and seen)

    def begin(self, action):
        operation = self.bench.submit(action, self.decision(), f"op-{next(self._numbers)}")
        self.bench.frames()
        return operation

    def act(self, action):
        receipt = self.bench.finish(self.begin(action))
        assert receipt.stage is Stage.SETTLED
        return receipt.snapshot

    def play_until(self, screen_type):
        """Take the first action of each state until a screen of this type shows."""
        snapshot = self.decision()
        while not isinstance(snapshot.observation.screen, screen_type):
            snapshot = self.act(snapshot.actions[0])
        return snapshot

    def wander(self, seed):
        """Yield each snapshot of a run, played at random, until the menu is back."""
        chance, snapshot = random.Random(seed), self.decision()
        while True:
            yield snapshot
            actions = [one for one in snapshot.actions if one.kind not in _DETOURS]
            weights = [0.05 if one.kind in _RARELY else 1 for one in actions]
            snapshot = self.act(chance.choices(actions, weights)[0])
            if isinstance(snapshot.observation.screen, MainMenu):
                return

    def give(self, thing):
        self.call(self.player(), "Gain", thing)
        self.bench.frames()

    def player(self):
        return next(iter(self.singleton("Runs.RunManager").DebugOnlyGetState().Players))

    def potion(self, entry):
        return self.new("Models.PotionModel", self._rule("Potions", entry))

    def relic(self, entry):
        return self.new("Models.RelicModel", self._rule("Relics", entry))

    def card(self, entry):
        return self.new("Models.CardModel", self._rule("RewardCards", entry))

    def _rule(self, table, entry):
        world = self._assemblies.sts2.GetType("Simulator.World").GetProperty("Current", self._any)
        rules = self.get(world.GetValue(None), table)
        return next(one for one in rules if self.get(one, "Entry") == entry)

    def count(self, name):
        """Return one of the simulated engine's counters of what mods have done."""
        access = self._assemblies.godot.GetType("Simulator.Access")
        return access.GetProperty(name, self._any).GetValue(None)

    def complaints(self):
        """Return the log lines in which the game refused an input or reported an error."""
        lines = (self._folder / "logs/godot.log").read_text().splitlines()
        return [line for line in lines if line.startswith(("[WARN]", "[ERROR]"))]

    def type(self, name):
        return self._assemblies.sts2.GetType(f"MegaCrit.Sts2.Core.{name}", True)

    def singleton(self, name):
        return self.type(name).GetProperty("Instance").GetValue(None)

    def new(self, name, *arguments):
        return self.type(name).GetConstructors(self._any)[0].Invoke(list(arguments))

    def get(self, target, name):
        return target.GetType().GetProperty(name, self._any).GetValue(target)

    def set(self, target, name, value):
        target.GetType().GetProperty(name, self._any).SetValue(target, value)

    def call(self, target, name, *arguments):
        return target.GetType().GetMethod(name, self._any).Invoke(target, list(arguments))
