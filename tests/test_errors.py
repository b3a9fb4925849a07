"""Every error of the package survives the way to another process."""

import importlib
import inspect
import pickle
import re
from pathlib import Path

import gymnasium
import pytest

import game_mod
from game_mod.ingame.core.operation import OperationKey, Receipt, Stage, Submission
from game_mod.protocol.errors import Problem, ProblemError

ROOT = Path(game_mod.__file__).parent
SUBMISSION = Submission.for_next_decision(None, "words", "play")
# An argument of any other name gets its name as its value.
ARGUMENTS = {
    "problem": Problem(code="code", message="Message.", touched="maybe", remedy="Remedy."),
    "receipt": Receipt(OperationKey("", "", "op"), SUBMISSION, Stage.QUEUED, None, None),
    "status": 409,
    "touched": "maybe",
}


def find_errors():
    for source in sorted(ROOT.rglob("*.py")):
        # Some modules that have no errors can be loaded only inside a game, or beside Ray.
        if re.search(r"^class \w+\(.*(Error|Exception|Warning)", source.read_text(), re.MULTILINE):
            parts = source.relative_to(ROOT.parent).with_suffix("").parts
            module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
            for _, kind in inspect.getmembers(module, inspect.isclass):
                if issubclass(kind, BaseException) and kind.__module__ == module.__name__:
                    yield kind


ERRORS = list(find_errors())


def example_of(kind):
    if not inspect.isfunction(kind.__init__):
        return kind("text")
    names = list(inspect.signature(kind.__init__).parameters.values())[1:]
    given = {one.name: ARGUMENTS.get(one.name, one.name) for one in names}
    return kind(**given)


def test_the_search_finds_public_and_private_errors():
    assert {"StaleError", "ToolError", "StorageError"} <= {kind.__name__ for kind in ERRORS}


@pytest.mark.parametrize("kind", ERRORS)
def test_an_error_keeps_its_text_and_its_fields(kind):
    error = example_of(kind)
    copy = pickle.loads(pickle.dumps(error))
    if isinstance(error, ProblemError):
        copy = kind(copy)  # Gymnasium does this too.
    assert (type(copy), str(copy), vars(copy)) == (kind, str(error), vars(error))


@pytest.mark.filterwarnings("ignore")
def test_an_async_vector_raises_the_error_of_its_environment(tmp_path):
    options = {"sim": False, "game_dir": tmp_path, "vector_kwargs": {"context": "spawn"}}
    environments = gymnasium.make_vec("game_mod.gym:Spire-v0", 1, "async", **options)
    with pytest.raises(game_mod.ToolError) as raised:
        environments.reset(seed=0)
    environments.close(terminate=True)
    assert raised.value.code == "not_the_game"
