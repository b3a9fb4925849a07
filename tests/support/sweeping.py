"""Runs `game-mod selftest --sweep`, and reads its report as a person would."""

import os
import re
import subprocess
from contextlib import contextmanager

from tests.support.servers import GAME_MOD


class Report:
    def __init__(self, text):
        self.text = text
        summary, _, things = text.partition("## Each thing")
        lines = re.findall(r"(?m)^(\w+ \S+): (\w+)", things)
        self.statuses = dict(lines)
        assert len(self.statuses) == len(lines)
        summary, _, mends = summary.partition("and sweep again:\n")
        self.mends = mends.partition("```")[0]
        self.causes = re.split(r"(?m)^Cause \d+ of \d+: ", summary)[1:]
        """Each with all that the report says of it."""

    def having(self, status):
        return {thing for thing, its in self.statuses.items() if its == status}


class Sweeps:
    """Each sweep uses the same user's folder and the same report."""

    def __init__(self, folder, game=("--sim",)):
        self.folder, self._game = folder, game
        self.home, self.file = folder / "home", folder / "game-mod-selftest.md"
        self.home.mkdir()
        self.printed = ""

    @contextmanager
    def running(self, *arguments):
        command = [GAME_MOD, "selftest", "--sweep", *self._game, *map(str, arguments)]
        options = {"cwd": self.folder, "env": os.environ | {"GAME_MOD_HOME": str(self.home)}}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, text=True, **options, **streams) as process:
            try:
                yield process
            finally:
                process.terminate()

    def run(self, *arguments, status=0):
        with self.running(*arguments) as process:
            self.printed, _ = process.communicate()
        assert process.returncode == status, self.printed
        return self.report()

    def report(self):
        return Report(self.file.read_text(encoding="utf-8")) if self.file.exists() else None

    def mend(self, lines):
        with (self.home / "members.toml").open("a", encoding="utf-8") as file:
            file.write(lines)


def only(*parts):
    return [f"--only={part}" for part in parts]
