"""Makes the reference page of the state's fields from the model.

Run `python -m tests.support.state_page` to write the page again.
"""

import ast
import inspect
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel, JsonValue

from game_mod.protocol.messages import State
from game_mod.protocol.model import ActMap, Entry
from tests.support.shared import ROOT

FILE = ROOT / "docs/reference/state.md"
COMMAND = "python -m tests.support.state_page"
OPENING = f"""\
<!-- Do not edit this page. Change the model, and run `{COMMAND}`. -->

# The state

A state is all that the player can see at one moment, with the actions that are legal then. Its
fields have the same names in Python and in JSON:

```python
import game_mod

with game_mod.simulate() as game:
    state = game.start_run("ironclad", seed="DEMO")
    print(state.screen, state.observation.run.hp, [action.id for action in state.actions])
```

The `generation` of a state is a number that rises whenever the game changes. Its `state_id` also
says which start of the game made it, and you send that id with an action. Its `screen` is the
`type` of the screen in the observation, such as `combat`. Its `controls` is `person` while a person
has [stopped all programs](../guides/playing-together.md#stopping-a-program).
[Screens and actions](screens.md) explains the actions and their ids.

- Unless a field says otherwise, `None` means that the game would not give the value. In JSON it is
  `null`. An empty list means that there is no such thing.
- Text has no markup, and is in the game's language. Energy and star icons are spelled out.
- In Python, every object is frozen, and every list is a tuple.
- A later version of the mod can add fields.

The types below start from [State](#state). [ActMap](#actmap) is the result of `map`, and
[Entry](#entry) is one result of `lookup`.
"""
_PLAIN = {str: "text", int: "integer", bool: "boolean", JsonValue: "any JSON"}


def render():
    models = {}
    for root in (State, ActMap, Entry):
        _collect(root, models)
    return "\n".join([OPENING, *map(_section, models)])


def _collect(kind, models):
    """Add each model that `kind` leads to, in the order in which a reader meets them."""
    if _is_a_model(kind) and kind not in models:
        models[kind] = None
        for field in kind.model_fields.values():
            _collect(field.annotation, models)
    for part in get_args(kind):
        _collect(part, models)


def _is_a_model(kind):
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _section(model):
    docstrings, rows, details = _field_docstrings(model), [], []
    for name, field in model.model_fields.items():
        # A cell has room for a docstring's first line only.
        summary, _, detail = docstrings.get(name, "").partition("\n")
        rows.append(f"| `{name}` | {_type_in_words(field.annotation)} | {summary} |")
        if detail:
            details.append(f"More on `{name}`: {_on_one_line(detail)}")
    properties = [
        f"- `{name}`: {_on_one_line(member.__doc__)}"
        for name, member in vars(model).items()
        if isinstance(member, property)
    ]
    blocks = [
        f"## {model.__name__}",
        inspect.cleandoc(model.__doc__ or ""),
        "\n".join(["| Field | Type | Notes |", "| --- | --- | --- |", *rows]),
        *details,
        "In Python it also has these properties:" if properties else "",
        "\n".join(properties),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _field_docstrings(model):
    """Read them from the source. Pydantic could keep them, but the game would pay for that."""
    (definition,) = ast.parse(inspect.getsource(model)).body
    return {
        field.target.id: following.value.value
        for field, following in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr)
    }


def _on_one_line(text):
    return " ".join(text.split())


def _type_in_words(kind):
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _type_in_words(parts[0])
    if origin in (Union, UnionType):
        return _either([_type_in_words(part) for part in parts])
    if origin is Literal:
        return _either([f'`"{value}"`' for value in parts])
    if origin is tuple and parts[-1] is ...:
        return f"list of {_as_an_item(parts[0])}"
    if origin is tuple:
        return f"list of exactly ({', '.join(map(_type_in_words, parts))})"
    if origin is dict:
        return f"map from {_as_an_item(parts[0])} to {_as_an_item(parts[1])}"
    if _is_a_model(kind):
        return f"[{kind.__name__}](#{kind.__name__.lower()})"
    return "`None`" if kind is NoneType else _PLAIN[kind]


def _as_an_item(kind):
    words = _type_in_words(kind)
    return f"({words})" if " or " in words or " to " in words else words


def _either(choices):
    *others, last = choices
    is_long = len(others) > 1 or any(" " in one for one in others)
    return f"{', '.join(others)}, or {last}" if is_long else " or ".join(choices)


if __name__ == "__main__":
    FILE.write_text(render(), encoding="utf-8")
