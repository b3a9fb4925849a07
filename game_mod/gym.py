"""Offers the environment, for `gymnasium.make("game_mod.gym:Spire-v0")`, and its encoder."""

from game_mod.protocol.errors import ToolError

try:
    import gymnasium
except ModuleNotFoundError as error:
    _REMEDY = 'Install this package again with it: pip install ".[gym]" in its clone.'
    raise ToolError("extra_missing", "this module needs the extra named gym", _REMEDY) from error

from game_mod.tools.learning.environment.encoder import Encoder
from game_mod.tools.learning.environment.spire import SpireEnv
from game_mod.tools.learning.environment.starts import EnvCheckpoint
from game_mod.tools.learning.environment.tables import TABLES

__all__ = ["TABLES", "Encoder", "EnvCheckpoint", "SpireEnv"]

# The environment checks the order of calls itself. The default wrappers would hide `checkpoint` and
# `restore`, and would refuse a step after a `restore` that no `reset` came before.
gymnasium.register(
    "Spire-v0", "game_mod.gym:SpireEnv", order_enforce=False, disable_env_checker=True
)
