"""Runs the simulated game as a real .NET process, with the mod in it."""

import re
import time
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import game_mod
from game_mod.home.folder import make_private_folder
from game_mod.tools.building.platforms import MOD_ID
from game_mod.tools.building.variants import DEFAULT_API
from game_mod.tools.launching.process import GameProcess, close_window
from game_mod.tools.launching.simulator import Options
from game_mod.tools.launching.spec import A_PLAYERS
from game_mod.tools.learning.bots import greedy as bot
from tests.support.ascension import TOKEN, Gateway
from tests.support.ports import free_port
from tests.support.waiting import eventually

# These options make the game fast, but still leave a core free for the test.
BRISK = Options(fps=1000, counted_fps=60, animation_ms=33)
_START_SECONDS = 60
_LISTENING = re.compile(r"^\[game-mod\] .* is listening on ", re.MULTILINE)


class Frame(NamedTuple):
    """What the mods did in one frame, as the game measured it. Times are on `time.monotonic`."""

    began: float
    cost: float
    reads: int
    inputs: int
    moved: int
    """Whether the game's own logic ran."""


class Game:
    """The game of `game-mod sim`, in steps that a test can come between and repeat."""

    was_killed = False

    def __init__(self, state_dir):
        self._state_dir = state_dir.resolve()
        self.mod_folder = self._state_dir / "simulated-game/mods" / MOD_ID
        self.log_file = self._state_dir / "logs/godot.log"
        self.inputs_file = self._state_dir / "logs/inputs.log"
        self.gateway = Gateway(free_port())
        self.home = state_dir / "home"
        self.url = f"http://127.0.0.1:{self.gateway.port}"

    @contextmanager
    def installed(self, api=DEFAULT_API):
        make_private_folder(self._state_dir)
        self._installation = A_PLAYERS.given(api=api).install(self._state_dir)
        yield

    @contextmanager
    def running(self, options, settings, *, quiet):
        """`settings` are environment variables."""
        self.log_file.unlink(missing_ok=True)
        spec = replace(A_PLAYERS, simulator=options, settings=settings)
        started = GameProcess(spec, self._installation, self._state_dir)
        with started.running(quiet=quiet):
            self.process = started.popen
            yield

    def quit(self):
        close_window(self.process)

    def wait_for_mod(self):
        deadline = time.monotonic() + _START_SECONDS
        while not _LISTENING.search(log := self.read_log()):
            assert "[game-mod] The mod is off." not in log, log
            assert self.process.poll() is None, log
            assert time.monotonic() < deadline, log
            time.sleep(0.02)

    def read_log(self):
        try:
            return self.log_file.read_text(encoding="utf-8", errors="replace")
        except FileNotFoundError:
            return ""

    def inputs(self):
        """Return the inputs that the game received, according to its own log."""
        return self.inputs_file.read_text().splitlines()

    def kill(self):
        self.process.kill()
        self.was_killed = True

    def wait_for_log(self, text):
        found = eventually(lambda: [x for x in self.read_log().splitlines() if text in x], 0.01)
        return found[0]

    @contextmanager
    def frozen(self):
        """No frame runs inside this block."""
        self.command("freeze")
        yield
        self.command("thaw")

    def command(self, fault):
        """Send a command to the simulator, and wait until the game has carried it out."""
        before = self.read_log().count(f"Fault: {fault}")
        self.process.stdin.write(f"{fault}\n".encode())
        self.process.stdin.flush()
        eventually(lambda: self.read_log().count(f"Fault: {fault}") > before)

    @contextmanager
    def metered(self):
        """Yields a list, which at the end of the block holds the frames that ran in it."""
        frames = []
        self.command("measure")
        yield frames
        self.command("report")
        loading, *lines = self.log_file.with_name("frames.log").read_text().splitlines()
        times = (int(time) / 1e9 for time in loading.split())
        self.loading_began, self.loading_cost, self.longest_frame = times
        for began, cost, *counts in (map(int, line.split()) for line in lines):
            frames.append(Frame(began / 1e9, cost / 1e9, *counts))

    def enter_fight(self):
        state = self.gateway.decision()
        for _ in ("start_run", "select_map_node"):
            state = self.gateway.act(state, state["legal_actions"][0])
        assert state.screen == "combat"
        return state


@contextmanager
def launch(state_dir, options=BRISK, *, api=DEFAULT_API, tamper=None, **settings):
    """Install and start a simulated game.

    `tamper` is called between the two steps. If it is given, the mod does not have to start.
    """
    game = Game(state_dir)
    defaults = {
        "STS2_RUNTIME_TOKEN": TOKEN,
        "STS2_RUNTIME_PORT": str(game.gateway.port),
        "GAME_MOD_SEED": "DEMO",
        "GAME_MOD_HOME": str(game.home),
    }
    with game.installed(api):
        if tamper:
            tamper(game)
        with game.running(options, defaults | settings, quiet=True):
            if not tamper:
                game.wait_for_mod()
            yield game
    assert game.process.returncode == 0 or game.was_killed
    # The simulator logs an error for a touch from another thread, and for any fault of its own.
    errors = [line for line in game.read_log().splitlines() if "[ERROR]" in line]
    assert [line for line in errors if "A fault was switched on" not in line] == []


def shadow_package(game, code):
    """Make the game's Python run this code when it imports the mod."""
    package = game.mod_folder / "first/game_mod"
    package.mkdir(parents=True)
    head = f"__path__, __version__ = {game_mod.__path__!r}, {game_mod.__version__!r}"
    (package / "__init__.py").write_text(f"{head}\n{code}\n")
    paths = game.mod_folder / "python.paths"
    paths.write_text("path=first\n" + paths.read_text())


def play(gateway, choose=None, until=("victory", "defeat")):
    """Yield each state with the action taken on it. The last state comes with None."""
    state = gateway.decision()
    with game_mod.connect(f"http://127.0.0.1:{gateway.port}", token=TOKEN) as direct:

        def as_the_demo_does(state):
            id = bot.choose(direct.state()).id
            return next(one for one in state["legal_actions"] if one["action_id"] == id)

        for _ in range(2000):
            if state.screen in until:
                yield state, None
                return
            action = (choose or as_the_demo_does)(state)
            yield state, action
            state = gateway.act(state, action)
    raise AssertionError("the bot goes round in circles")


def timeless(state):
    """Return a state without its id and generation, which differ between runs by design."""
    observation = state["observation"] | {"state_id": None, "generation": None}
    return observation, state["legal_actions"]
