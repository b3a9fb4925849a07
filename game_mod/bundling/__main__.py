"""`make setup` runs this, so that the first start of the game has nothing left to wait for."""

import sys

from game_mod.bundling.build import build
from game_mod.bundling.toolchain import find_python
from game_mod.errors import ToolError

try:
    find_python()
    build()
except ToolError as error:
    sys.exit(str(error))
