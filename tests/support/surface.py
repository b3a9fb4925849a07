"""Lists the public surface, a line for each thing that a program can rely on.

At a release, `python -m tests.support.surface` writes it to tests/released, together with the names
and the examples that the docs show.
"""

import argparse
import dataclasses
import inspect
import re
import typing
from contextlib import suppress
from functools import cached_property
from unittest import mock

import gymnasium
import httpx2
import pydantic
import pytest

import game_mod
import game_mod.gym
import game_mod.testing
import game_mod.text
from game_mod.home.settings import VARIABLES
from game_mod.ingame.profiles.ascension.api import ascension_api
from game_mod.ingame.profiles.catalogue import Catalogue
from game_mod.protocol import gateway_messages as gateway_messages
from game_mod.protocol.gateway_messages import Allocation, Listing, Renewal, Summary
from game_mod.protocol.lease import Lease
from game_mod.protocol.model import Kind
from game_mod.tools.cli import main
from game_mod.tools.gateway.app import Gateway
from game_mod.tools.mcp.tools import EVERY_TOOL
from tests.support import documented
from tests.support.ascension import TOKEN
from tests.support.shared import RELEASED, ROOT
from tests.support.still import ManualHost, running


def _parameters(name, function):
    """A parameter's place matters unless it is given by keyword only."""
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        if typing.get_origin(one.annotation) is typing.Unpack:
            for key in typing.get_args(one.annotation)[0].__annotations__:
                yield from (f"{name}({key}) keyword", f"{name}({key}) optional")
        elif one.kind is not one.VAR_KEYWORD:
            where = "keyword" if one.kind is one.KEYWORD_ONLY else f"place {place}"
            yield f"{name}({one.name}) {where}"
            if one.default is not one.empty:
                yield f"{name}({one.name}) optional"


def _members(name, kind, exported):
    yield from (f"{name} is a {x.__name__}" for x in kind.__mro__[1:] if x.__name__ in exported)
    if issubclass(kind, pydantic.BaseModel):
        yield from (f"{name}.{field}" for field in kind.model_fields)
    ours = (base for base in kind.__mro__ if base.__module__.startswith("game_mod"))
    for member, value in (one for base in ours for one in vars(base).items()):
        if inspect.isfunction(value) and not member.startswith(("_", "model_")):
            yield from _parameters(f"{name}.{member}", value)
        elif isinstance(value, property | cached_property) and not member.startswith("_"):
            yield f"{name}.{member}"


def _python():
    for module in (game_mod, game_mod.gym, game_mod.testing, game_mod.text):
        for name in module.__all__:
            thing, full_name = getattr(module, name), f"{module.__name__}.{name}"
            yield full_name
            if inspect.isfunction(thing) or dataclasses.is_dataclass(thing):
                yield from _parameters(full_name, thing)
            if inspect.isclass(thing):
                yield from _members(full_name, thing, module.__all__)


def _environment():
    with gymnasium.make("game_mod.gym:Spire-v0") as env:
        yield f"Spire-v0 actions {env.action_space}"
        for table, space in env.observation_space.items():
            yield f"Spire-v0 table {table} {space.shape} {space.dtype}"
    with pytest.raises(game_mod.ToolError) as refusal:
        game_mod.gym.SpireEnv(no_such_option=1)
    options = refusal.value.problem.remedy.removeprefix("The options are ")
    yield from (f"Spire-v0 option {name}" for name in re.findall(r"\w+", options))


def command_parsers():
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        parse.side_effect = KeyError
        with suppress(KeyError):
            main([])
    actions = parse.call_args.args[0]._actions
    (commands,) = (one for one in actions if isinstance(one, argparse._SubParsersAction))
    return commands.choices


def _commands():
    for name, parser in command_parsers().items():
        for action in parser._actions:
            for flag in action.option_strings or [action.metavar]:
                yield f"game-mod {name} {flag}"
                yield from (f"game-mod {name} {flag} {value}" for value in action.choices or ())


def _keys(owner, schemas):
    for name, schema in schemas.items():
        for key, value in schema.get("properties", {}).items():
            yield f"{owner} {name}.{key}"
            yield from (f"{owner} {name}.{key} = {one}" for one in value.get("enum", ()))


def _direct_api():
    with running(ManualHost()) as mod:
        headers = {"authorization": f"Bearer {TOKEN}"}
        url = f"{mod.url}/play/v1/openapi.json"
        document = httpx2.get(url, headers=headers, trust_env=False).json()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path}"
            yield from (f"{method.upper()} {path} {x['name']}" for x in operation["parameters"])
    yield from _keys("key", document["components"]["schemas"])
    yield from (f"action {kind}" for kind in Kind)


def _other_routes():
    for route in ascension_api(lambda _: True, {}, Catalogue(tuple, str)).routes:
        yield f"{route.method} {route.path}"
    for route in Gateway(None, ()).router.routes:
        yield from (f"{method} {route.path}" for method in route.methods - {"HEAD"})
    for model in (Lease, Summary, Listing, Renewal, Allocation):
        yield from _keys("gateway", {model.__name__: model.model_json_schema()})


def _mcp():
    for name, tool in EVERY_TOOL.items():
        yield f"tool {name}"
        described = tool.describe()
        yield from _keys("tool", {name: described.input_schema})
        yield from _keys("result", {name: described.output_schema or {}})


def surface():
    settings = (f"setting {key} {variable}" for key, variable in VARIABLES.items())
    functions = (
        f"C {name}" for name in re.findall(r"game_mod_\w+", (ROOT / "abi/exports.def").read_text())
    )
    over_http = (_direct_api(), _other_routes(), _mcp())
    parts = (_python(), _environment(), _commands(), *over_http, settings, functions)
    return sorted({line for part in parts for line in part})


if __name__ == "__main__":
    (RELEASED / "surface.txt").write_text("\n".join(surface()) + "\n")
    (RELEASED / "names.txt").write_text("\n".join(documented.names()) + "\n")
    (RELEASED / "examples.md").write_text("\n".join(documented.examples()))
