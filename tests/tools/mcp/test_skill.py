"""The skill is well formed, names only what the server has, and comes with the package."""

import json
import re
import typing

from game_mod.ingame.core.operation import Reason
from game_mod.protocol import model
from game_mod.protocol.messages import Status
from game_mod.tools import cli
from game_mod.tools.mcp.tools import EVERY_TOOL
from tests.support.shared import ROOT
from tests.support.surface import command_parsers

(FILE,) = ROOT.glob("skills/*/SKILL.md")
SKILL = FILE.read_text(encoding="utf-8")
PROSE = re.sub(r"(?ms)^```.*?^```$", "", SKILL)
CODES = set(re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\| `[^|]*", SKILL))))


def test_the_front_matter_follows_the_specification():
    name, description = re.match(r"---\nname: (.*)\ndescription: (.*)\n---\n", SKILL).groups()
    assert name == FILE.parent.name
    assert re.fullmatch(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*", name)
    # YAML would not read a plain value with one of these as one text.
    assert (len(description) <= 1024, re.search(r": | #|^\W", description)) == (True, None)


def test_each_example_is_a_call_that_the_server_takes():
    entry, *calls = map(json.loads, re.findall(r"(?ms)^```json\n(.*?)^```$", SKILL))
    command, *flags = entry["mcpServers"]["sts2"]["args"]
    command_parsers()[command].parse_args(flags)
    assert len(calls) >= 3
    for call in calls:
        EVERY_TOOL[call["name"]].takes.model_validate(call["arguments"])


def test_each_error_code_is_one_that_the_code_gives():
    source = "".join(one.read_text(encoding="utf-8") for one in ROOT.glob("game_mod/**/*.py"))
    given = re.findall(r'(?:problem\(|refusal\(\s*\d+,|MULTIPLAYER =)\s*"(\w+)"', source)
    assert len(CODES) > 10
    assert CODES - {*given, *Reason} == set()


def test_every_other_name_is_the_servers_and_every_tool_for_play_is_taught():
    named = {one.partition("/")[0] for one in re.findall(r"`([^`]+)`", PROSE)}
    known = {
        *EVERY_TOOL,
        *(name for tool in EVERY_TOOL.values() for name in tool.takes.model_fields),
        *typing.get_args(Status),
        *model.Kind,
        *(screen.model_fields["type"].default for screen in typing.get_args(model.Screen)),
        *command_parsers()["mcp"]._option_string_actions,
    }
    assert named - known - CODES == {"<enemy>", "<ally>", "<potion>"}
    untaught = {name for name in EVERY_TOOL if not re.search(f'[`"]{name}[`"]', SKILL)}
    assert untaught == {"screenshot", "coop_synchronization"}


def test_the_command_prints_it_or_writes_it_and_keeps_what_is_there(tmp_path, capsys):
    assert (cli.main(["skill"]), capsys.readouterr().out) == (0, SKILL)
    written = tmp_path / "é/skills" / FILE.parent.name / FILE.name
    assert cli.main(["skill", str(tmp_path / "é/skills")]) == 0
    assert written.read_text(encoding="utf-8") == SKILL
    written.write_text("mine")
    for folder in (tmp_path / "é/skills", written):
        assert cli.main(["skill", str(folder)]) == 1
        assert capsys.readouterr().err.startswith("cannot_write: ")
    assert written.read_text() == "mine"
