"""The two bridges, each in the simulated game's endless fight, behind one interface."""

import functools
import json
import shutil
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from game_mod.tools.building.build import build, dotnet_build
from game_mod.tools.building.layout import write_paths
from game_mod.tools.building.platforms import LINUX
from game_mod.tools.launching.simulator import Options
from game_mod.tools.shipping.bundle import lay_out_python
from tests.support.load import Line
from tests.support.shared import ROOT
from tests.support.simulated import launch, shadow_package

# The performance page gives the reasons for these charges.
CHARGES = {"getter_cost_us": 5, "engine_call_ns": 200}
ARENA = Options(arena=40, **CHARGES)


@functools.cache
def bundled_python():
    """Return a temporary folder with a bundle's Python and packages, and its library's path."""
    folder = tempfile.TemporaryDirectory()
    return folder, lay_out_python(LINUX, Path(folder.name))


class Bridge:
    @contextmanager
    def playing(self, **options):
        """Yields the game, once a decision is due."""
        with (
            tempfile.TemporaryDirectory() as folder,
            launch(Path(folder), replace(ARENA, **options), tamper=self.install) as game,
        ):
            game.wait_for_log(self.greeting)
            game.ready_at = time.monotonic()
            with Line(game.gateway.port) as line:
                line.decision(self.state_path)
            game.playable_at = time.monotonic()
            yield game


class Ours(Bridge):
    name, greeting = "This mod", "is listening on"
    state_path, act_path = "/play/v1/state", "/play/v1/act"

    def install(self, game):
        """Run the mod on the Python that players get. A developer's may be built without tuning."""
        folder, library = bundled_python()
        bundle = Path(folder.name)
        write_paths(game.mod_folder, bundle / library, bundle / "python", [bundle / "packages"])

    def step(self, line, state):
        outcome = line.call_knowing(state, self.act_path, action=state["actions"][0]["id"])
        assert outcome["status"] == "settled", outcome["error"]
        return outcome["state"]

    def take_turn(self, line, state):
        """Take the actions that `step` would, as one plan. Return the state, and their number."""
        fight = state["observation"]["fight"]
        plays = {action["subject"]: action["id"] for action in reversed(state["actions"])}
        actions, energy = [], fight["energy"]
        for card in fight["hand"]:
            if card["id"] in plays and card["cost"] <= energy:
                actions, energy = [*actions, plays[card["id"]]], energy - card["cost"]
        outcome = line.call_knowing(state, "/play/v1/plan", actions=[*actions, "end_turn"])
        assert (outcome["status"], outcome["stopped"]) == ("settled", None), outcome["steps"]
        return outcome["state"], len(outcome["steps"])


class WithBusyThread(Ours):
    def install(self, game):
        super().install(game)
        spin = (
            "import threading; threading.Thread(target=exec, args=['while 1: 0'], daemon=1).start()"
        )
        shadow_package(game, f"import game_mod.ingame.embed.sts2; {spin}")


class Baseline(Bridge):
    name, greeting = "Baseline", "The baseline is up"
    state_path, act_path = "/state", "/act"

    def __init__(self, folder):
        source = shutil.copytree(Path(__file__).with_name("baseline"), folder / "source")
        for name in ("Directory.Build.props", "global.json", "nuget.config"):
            shutil.copy(ROOT / "host_shim" / name, source)
        dotnet_build(source, folder / "built", f"-p:GameData={build() / 'game/data'}")
        self._assembly = folder / "built/bin/Baseline/release/baseline.dll"

    def install(self, game):
        shutil.rmtree(game.mod_folder)
        game.mod_folder.mkdir()
        shutil.copy(self._assembly, game.mod_folder)
        (game.mod_folder / "baseline.json").write_text(
            json.dumps({"id": "baseline", "has_dll": True})
        )

    def step(self, line, state):
        line.call("POST", self.act_path, action=state["actions"][0]["id"])
        return line.decision(self.state_path)

    def take_turn(self, line, state):
        """It has no plans, since it cannot tell when a step has ended."""
        return self.step(line, state), 1
