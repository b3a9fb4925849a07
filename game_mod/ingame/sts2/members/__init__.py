"""Every type, member and node path of the game that the mod touches, declared once.

The check at load, the reads and the actions all use these declarations, so the mod can reach
nothing else in the game.
"""

# ruff: noqa: F403 - each of these modules is nothing but declarations
from game_mod.ingame.sts2.members import paths as paths
from game_mod.ingame.sts2.members.combat import *
from game_mod.ingame.sts2.members.commands import *
from game_mod.ingame.sts2.members.coop import *
from game_mod.ingame.sts2.members.engine import *
from game_mod.ingame.sts2.members.models import *
from game_mod.ingame.sts2.members.mods import *
from game_mod.ingame.sts2.members.rooms import *
from game_mod.ingame.sts2.members.runs import *
from game_mod.ingame.sts2.members.screens import *
from game_mod.ingame.sts2.reader.query import GameType, NodePath

TYPES = tuple(GameType.__subclasses__())
PATHS = tuple(one for one in vars(paths).values() if isinstance(one, NodePath))
