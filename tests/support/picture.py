"""Makes the README's picture from what `game-mod play` writes to a terminal."""

import io
import os
import re
import subprocess

from rich.console import Console
from rich.text import Text

from tests.support.servers import GAME_MOD
from tests.support.shared import ROOT

FILE = ROOT / "docs/pictures/play.svg"

_COLUMNS = 84
_CLEAR = "\x1b[2J\x1b[H"
# These choices lead into the second fight of the seed DEMO.
_TYPED = "1 1 2 2 2 1 1 1 1 2 1 1 1"


def draw():
    terminal = {"COLUMNS": str(_COLUMNS), "FORCE_COLOR": "1", "TERM": "xterm", "PYTHONUTF8": "1"}
    inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    printed = subprocess.check_output(
        [GAME_MOD, "play", "--sim", "--seed", "DEMO"],
        input="\n".join(_TYPED.split()) + "\n",
        env=inherited | terminal,
        encoding="utf-8",
    )
    console = Console(record=True, width=_COLUMNS, file=io.StringIO(), color_system="standard")
    console.print(Text.from_ansi(printed.rpartition(_CLEAR)[2].rstrip()))
    svg = console.export_svg(title="game-mod play", unique_id="play")
    svg = svg.replace("<text ", '<text xml:space="preserve" ')
    # Remove the web fonts, so that the picture fetches nothing and uses the reader's own font.
    return re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", svg, flags=re.DOTALL)


if __name__ == "__main__":
    FILE.write_text(draw(), encoding="utf-8")
