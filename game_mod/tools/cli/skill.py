"""`skill`: hands out the skill that teaches an agent to play over MCP."""

import argparse
from contextlib import suppress

from game_mod.home.user_files import write_text
from game_mod.tools.building.build import SOURCE
from game_mod.tools.cli.arguments import named_path
from game_mod.tools.cli.declaring import command, flag

# The format demands that a skill's folder has the skill's name.
_FILE = "play-slay-the-spire-2/SKILL.md"


@command(
    flag(
        "folder FOLDER", "the agent's folder of skills (default: print it)", named_path, nargs="?"
    ),
    example=".claude/skills",
)
def _skill(options: argparse.Namespace) -> None:
    """Write the skill that teaches an AI agent to play."""
    skill = (SOURCE / "skills" / _FILE).read_text(encoding="utf-8")
    if options.folder is None:
        print(skill, end="")
        return
    file = options.folder / _FILE
    with suppress(OSError):  # The write fails too then, and says why.
        file.parent.mkdir(parents=True, exist_ok=True)
    write_text(file, skill)
    print(f"The skill is in {file}")
