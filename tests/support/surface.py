"""Lists the public surface, a line for each thing that a program can rely on.

`python -m tests.support.surface` prints it. At a release, that output becomes released/surface.txt.
"""

import argparse
import dataclasses
import inspect
import re
from contextlib import suppress
from unittest import mock

import httpx2
import pydantic

import game_mod
import game_mod.gym
import game_mod.testing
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
from tests.support.ascension import TOKEN
from tests.support.shared import ROOT
from tests.support.still import ManualHost, running


def _parameters(name, function):
    """A parameter's place matters unless it is given by keyword only."""
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if one.kind is one.KEYWORD_ONLY else f"place {place}"
        yield f"{name}({one.name}) {where}"
        if one.default is not one.empty:
            yield f"{name}({one.name}) optional"


def _python():
    for module in (game_mod, game_mod.gym, game_mod.testing):
        for name in module.__all__:
            thing, full_name = getattr(module, name), f"{module.__name__}.{name}"
            yield full_name
            if inspect.isfunction(thing) or dataclasses.is_dataclass(thing):
                yield from _parameters(full_name, thing)
            if inspect.isclass(thing) and not issubclass(thing, pydantic.BaseModel):
                public = [base.__name__ for base in thing.__mro__[1:]]
                yield from (f"{full_name} is a {x}" for x in public if x in module.__all__)
                for member, value in vars(thing).items():
                    if not member.startswith("_") and inspect.isfunction(value):
                        yield from _parameters(f"{full_name}.{member}", value)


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
    parts = (_python(), _commands(), _direct_api(), _other_routes(), _mcp(), settings, functions)
    return sorted({line for part in parts for line in part})


if __name__ == "__main__":
    print("\n".join(surface()))
