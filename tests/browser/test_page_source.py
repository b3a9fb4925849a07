"""The page's source passes its linter and formatter, and its types fit the server's messages."""

import json
import shutil
import subprocess
from pathlib import Path

from pydantic.json_schema import models_json_schema

from game_mod.protocol.messages import Refusal
from game_mod.tools.viewer.messages import Comparison, Sources, Update
from tests.support.shared import ROOT


def write_messages(file):
    models = [(model, "serialization") for model in (Update, Sources, Comparison, Refusal)]
    schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")[1]["$defs"]
    file.write_text(json.dumps({"openapi": "3.1.0", "components": {"schemas": schemas}}))


def test_it_passes_the_type_checker_the_linter_and_the_formatter(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("page_checks"), tmp_path / "checks")
    shutil.copytree(ROOT / "game_mod/tools/viewer/page", folder / "page")
    write_messages(folder / "api.json")
    for command in (
        "npm ci --ignore-scripts --no-audit --no-fund",
        "npx --no -- prettier --check page",
        "npx --no -- openapi-typescript api.json --output page/api.d.ts",
        "npx --no -- tsc",
        "npx --no -- eslint --max-warnings 0",
    ):
        assert subprocess.run(command.split(), cwd=folder).returncode == 0, command
