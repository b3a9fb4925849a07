"""The real listener in this process, around a host that shows whatever a test likes."""

import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from game_mod.home.settings import Settings
from game_mod.ingame.core.host import Action, Glance, View
from game_mod.ingame.embed.mod import Binding, Mod
from game_mod.ingame.profiles.play.on_demand import OnDemandReads
from game_mod.protocol import model
from tests.support.ascension import TOKEN, Gateway
from tests.support.ports import free_port

READ_TOKEN = "only-to-watch"

CARD = model.Card(id="card:A:1", name="A", cost=1, upgraded=False, rarity="basic", text="Text.")
ENEMY = model.Creature(id="enemy:B:1", name="B", hp=5, max_hp=9, block=0, powers=(), intents=())
# This run and this fight leave as many fields unknown as the model allows.
RUN = model.Run(
    **dict.fromkeys(model.Run.model_fields)
    | {"character": "C", "multiplayer": False, "hp": 5, "max_hp": 9, "gold": 0, "deck": ()}
)
FIGHT = model.Fight(
    **dict.fromkeys(model.Fight.model_fields)
    | dict.fromkeys(("hand", "discard", "exhaust", "enemies"), ())
    | {"turn": 1, "players_turn": True, "energy": 2}
)


def changed(value, **changes):
    return value.model_copy(update=changes)


class StillHost:
    """Shows one screen for ever, and throws when it is acted on."""

    def __init__(self, screen, run, actions):
        fight, screen = (screen, model.Combat()) if type(screen) is model.Fight else (None, screen)
        self._view = screen and View(
            model.Observation(game_version=None, run=run, fight=fight, screen=screen), actions
        )

    def glance(self):
        return Glance("still", at_rest=True)

    def observe(self):
        if self._view is None:
            raise RuntimeError("unreadable")
        return self._view

    def begin(self, action):
        raise RuntimeError("halfway")


class ManualHost(StillHost):
    """A host whose action finishes only when the test sets `done`."""

    def __init__(self):
        super().__init__(FIGHT, RUN, (Action("end_turn"),))
        self.inputs, self.done = [], threading.Event()

    def begin(self, action):
        self.inputs.append(action)
        return self.done.is_set


class NoOnDemandReads(OnDemandReads):
    def screenshot(self):
        raise RuntimeError("no device")


@contextmanager
def running(
    host, *, show=lambda _: True, on_demand=None, losses=(), silence=lambda: 0.0, **settings
):
    """Run the mod in this process, and yield it. Holding its `frames` lock stops the frames."""
    with tempfile.TemporaryDirectory() as home:
        given = {"home": Path(home), "port": free_port()} | settings
        binding = Binding(
            host, on_demand or NoOnDemandReads(), show, losses, {}, lambda: None, silence
        )
        mod = Mod(Settings(token=TOKEN, read_token=READ_TOKEN, **given), binding)
        mod.frames, stopped = threading.Lock(), threading.Event()

        def run_frames():
            while not stopped.wait(0.001):
                with mod.frames:
                    mod.pump(0)

        frames = threading.Thread(target=run_frames)
        frames.start()
        try:
            yield mod
        finally:
            stopped.set()
            frames.join()
            mod.stop()


@contextmanager
def serving(screen=FIGHT, run=RUN, actions=(), show=lambda _: True):
    with running(StillHost(screen, run, actions), show=show) as mod:
        yield Gateway(int(mod.url.rpartition(":")[2]))
