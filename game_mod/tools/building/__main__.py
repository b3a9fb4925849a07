"""`make setup` runs this, so that the first start of the game has nothing left to wait for."""

import sys

from game_mod.protocol.errors import ToolError
from game_mod.tools.building.build import build
from game_mod.tools.building.game_python import find_python

try:
    find_python()
    build()
except ToolError as error:
    sys.exit(str(error))
