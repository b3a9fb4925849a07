"""How a bot is named, and when two names mean the same bot."""

import sys
from contextlib import closing
from pathlib import Path

import pytest

from game_mod import ToolError
from game_mod.tools.learning.bots.naming import find_bot
from game_mod.tools.learning.bots.spelling import take_apart
from game_mod.tools.learning.evaluation.bot_process import BotProcess
from tests.tools.learning.test_bot_process import play

FIRST = "def choose(state):\n    return state.actions[0]\n"


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("greedy", ("", "greedy", "", {})),
        ("a = greedy", ("a", "greedy", "", {})),
        ("random,model=qwen:latest", ("", "random", "", {"model": "qwen:latest"})),
        (r"C:\my bots\b.py:f", ("", r"C:\my bots\b.py", "f", {})),
        (r"deep=C:\b.py:F,file=D:\x:y", ("deep", r"C:\b.py", "F", {"file": r"D:\x:y"})),
        ("p.m:f,url=http://h:1/?a=1,2,n=", ("", "p.m", "f", {"url": "http://h:1/?a=1,2", "n": ""})),
        ("p:f, top-k=3,say=a, b", ("", "p", "f", {"top_k": "3", "say": "a, b"})),
        ("p:f,say=\"a,b=c\",to='x'", ("", "p", "f", {"say": "a,b=c", "to": "x"})),
        ("lr=1,n=2/b.py:f,n=3", ("", "lr=1,n=2/b.py", "f", {"n": "3"})),
        ("x=lr=1,n=2/b.py:f", ("x", "lr=1,n=2/b.py", "f", {})),
        ("greedy,a:b,c.py:f", ("", "greedy,a:b,c.py", "f", {})),
    ],
)
def test_a_name_is_taken_apart(text, parts):
    write({"lr=1,n=2/b.py": "", "greedy,a:b,c.py": ""})
    assert take_apart(text) == parts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("b.py", "b.py names no bot"),
        ("gredy,api_key=abc", "gredy names no bot"),
        ("lm,model=qwen:latest", "lm names no bot"),
        ("b.py:f,depth", "not followed by key=value"),
        ("b.py:f,n=1,n=2", "n is given twice"),
        ("c.py:f", "cannot read c.py"),
        ("json.nothing:f", "no module json.nothing"),
        ("sys:f", "no Python source"),
    ],
)
def test_a_mistake_in_a_name_is_named(text, cause):
    write({"b.py": FIRST})
    with pytest.raises(ToolError, match=f"invalid_bot: .*{cause}"):
        find_bot(text)


def test_parameters_make_another_bot_and_their_order_does_not():
    write({"b.py": FIRST})
    one, same = find_bot("b.py:choose,b=1,a=2"), find_bot("./b.py:choose,a=2,b=1")
    assert (one.name, one.digest) == ("b.py:choose,a=2,b=1", same.digest)
    others = ["b.py:choose", "b.py:other", "b.py:choose,a=1", "greedy", "random", "greedy,a=1"]
    assert len({find_bot(f"label={name}").digest for name in others}) == len(others)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("api_key={}", "api_key=<secret>"),
        ("token={}", "token=<secret>"),
        ("x=sk-{}", "x=<secret>"),
        ("url=http://me:{}@h/v1", "url=http://me:<secret>@h/v1"),
        ("url=http://h/?key={}&n=1", "url=http://h/?key=<secret>&n=1"),
        ("stop_token=END", "stop_token=END"),
    ],
)
def test_a_secret_parameter_is_in_no_name_and_no_digest(given, shown):
    old, new = (find_bot(f"greedy,{given.format(letter * 20)}") for letter in "ab")
    assert (old.name, old.definition, old.digest) == (f"greedy,{shown}", new.name, new.digest)


@pytest.mark.parametrize(
    ("source", "is_same"),
    [
        (
            f"{FIRST}\n\n# Bolder.\ndef other(state, n=2):\n    return helper()\ndef helper(): 1\n",
            1,
        ),
        (f"class Other:\n    n: int = 1\n    def choose(self, state): ...\n\n\n{FIRST}", 1),
        (f"{FIRST}\n@register\ndef other(state): ...\n", 0),
        (f"{FIRST}\ndef other(state, n=prepare()): ...\n", 0),
        (f"{FIRST}\nclass Other(Plugin): ...\n", 0),
        (f"{FIRST}\ndef choose(state): ...\n", 0),
        (f"import numpy\n{FIRST}", 0),
    ],
)
def test_a_definition_that_cannot_affect_play_makes_no_other_bot(source, is_same):
    write({"b.py": FIRST})
    stored = find_bot("b.py:choose").digest
    write({"b.py": source})
    assert find_bot("b.py:choose").is_digest(stored) == is_same


@pytest.mark.parametrize("use", ["first()", "globals()[NAME]()", "eval(NAME)", "pickle.load(f)"])
def test_a_definition_that_play_may_reach_counts(use):
    digests = set()
    for value in (1, 2):
        source = f"def second(): return {value}\ndef first(): return second()\ndef f(_): {use}\n"
        write({"b.py": source})
        digests.add(find_bot("b.py:f").digest)
    assert len(digests) == 2


PACKAGE = {
    "pkg/__init__.py": "",
    "pkg/util.py": "END = 'end_turn'",
    "pkg/wave.py": "raise ImportError('this hides a module of Python')",
    "pkg/pkg.py": "raise ImportError('this hides the package')",
    "pkg/deep/relative.py": "import wave\nfrom ..util import END\ndef choose(_): return END",
    "pkg/absolute.py": "import wave\nfrom pkg.util import END\ndef choose(_): return END",
    "pkg/beside.py": "from util import END\ndef choose(_): return END",
    "bare/util.py": "END = 'end_turn'",
    "bare/bot.py": "from bare.util import END\ndef choose(_): return END",
}


@pytest.mark.parametrize(
    "place",
    [
        "pkg/deep/relative.py",
        "pkg/absolute.py",
        "pkg/beside.py",
        "pkg.deep.relative",
        "bare/bot.py",
    ],
)
def test_a_bot_in_a_package_loads(place):
    write(PACKAGE)
    with closing(BotProcess(find_bot(f"{place}:choose"), 60)) as bot:
        assert play(bot, 0) == ("end_turn", "")
        assert [name for name in bot.take_parts() if name.endswith("util.py")]


@pytest.mark.parametrize("inner", ["mine/mine.py", "mine/mine/__init__.py"])
def test_a_module_beside_the_file_comes_before_a_package_of_its_name(inner):
    write({"mine/__init__.py": "", inner: "", "mine/bot.py": f"import mine\n{FIRST}"})
    assert find_bot("mine/bot.py:choose").package == ""


def test_a_model_that_a_parameter_names_is_a_part_though_python_never_opens_it():
    write({"b.py": "def choose(state, model): ...", "weights.onnx": "1"})
    with closing(BotProcess(find_bot("b.py:choose,model=weights.onnx"), 60)) as bot:
        bot.load()
        assert list(bot.take_parts()) == ["file weights.onnx"]


def test_an_installed_package_is_the_bots_own_and_the_source_that_was_read_plays(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path))
    site = tmp_path / f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    source = "from . import memory\ndef choose(_): return print(memory.see()) or 'end_turn'"
    memory = "SEEN = []\ndef see(): return SEEN.append(1) or len(SEEN)"
    write({site / "theirs/__init__.py": "", site / "theirs/memory.py": memory})
    write({site / "theirs/bot.py": source})
    monkeypatch.syspath_prepend(site)
    with closing(BotProcess(find_bot("theirs.bot:choose"), 60)) as bot:
        write({site / "theirs/bot.py": "raise ValueError('an edit during the evaluation')"})
        assert play(bot, 0) == play(bot, 0) == ("end_turn", "1\n")
        assert set(bot.take_parts()) == {"file __init__.py", "file memory.py"}
