"""The options of the simulated game's program."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from game_mod.tools.building.variants import DEFAULT_API, Api

FAULTS = (
    "hang",
    "throw",
    "ignore",
    "person",
    "tutorial",
    "stopped-frames",
    "slow-frames",
    "unknown-screen",
    "passing-screen",
    "one-button-screen",
    "person-map",
    "multiplayer",
    "drop",
    "diverge",
    "crash",
    "freeze",
    "slow-load",
    "long-gap",
)

Campaign = Literal["short", "full", "rare"]
Profile = Literal["unlocked", "fresh", "played"]


@dataclass(frozen=True)
class Options:
    fps: int = 60
    """A value of 0 leaves the frame rate uncapped."""
    counted_fps: int = 0
    """If this is not 0, each frame counts as 1/counted_fps seconds, however long it really takes.

    If both this and `fps` are 0, the game counts 60 frames a second.
    """
    time_scale: float = 1
    animation_ms: int = 166
    chain_gap_ms: int = 150
    """How long the game looks idle before a chained effect."""
    campaign: Campaign = "short"
    profile: Profile = "unlocked"
    api: Api = DEFAULT_API
    getter_cost_us: int = 0
    """How long each getter of text or rules takes."""
    engine_call_ns: int = 0
    """How long each use of a node takes, which in Godot is a call into the engine."""
    arena: int = 0
    """If this is not 0, the game opens in an endless fight, with a deck of this size."""
    headless: bool = False
    without: str = ""
    """What a patch changes, such as "Creature.Powers,NFakeMerchant,NGame.LoadRun(),node:%Chest"."""
    throwing: str = ""
    """Getters that throw when a mod reads them, such as "NRelic.Model,Player.Gold"."""
    faults: str = ""
    """Faults, each with the number of the input that triggers it: "hang@3,slow-frames@1"."""
    latency_ms: int = 0
    """In co-op, how long each message to this game is held back."""

    def arguments(self, state_dir: Path | None) -> list[str]:
        """Without a `state_dir`, the game finds its user data as the real one does."""
        options = asdict(self) | {"counted_fps": self.counted_fps or (0 if self.fps else 60)}
        options |= {"user_data": state_dir} if state_dir else {}
        return [f"{name.replace('_', '-')}={value}" for name, value in options.items()]
