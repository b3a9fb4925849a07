"""A bot's process names all that the bot is made of, and gives away no key."""

import pytest

from game_mod.tools.learning.evaluation.bot_process import BotError
from game_mod.tools.learning.evaluation.parts import ABSENT, ANSWER, WRITTEN, value_now
from tests.tools.learning.states import crowded_fight
from tests.tools.learning.test_bot_process import bot_of, play

BOT = """
import multiprocessing, os, subprocess, sys, tempfile, numpy
from pathlib import Path
from pydantic_settings import BaseSettings
import policy
HERE = Path(__file__).parent

class Settings(BaseSettings, env_prefix="bot_"):
    pick: int = 0

os.environ.get("DEPTH"), os.getenv("OPENAI_API_KEY"), os.environ.get("SORT" + "_KEY")
dict(os.environ), os.environ.copy(), [*os.environ.items()]
for name in (".cache/weights.bin", ".env", "api_key.txt", "cache.json", "../shared.bin"):
    (HERE / name).read_bytes()
numpy.memmap(HERE / "mapped.bin")
with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():
    Path(folder, "generated.py").write_text("")
    sys.path.append(folder)
    import generated

def choose(state):
    import late
    (HERE / "cache.json").write_text("{}")
    with (HERE / "tally.txt").open("r+") as tally:
        tally.write(tally.read() + "more")
    subprocess.run(["touch", HERE / "answer.txt"])
    (HERE / "answer.txt").read_text(), (HERE / "prompt.txt").read_text()
    for way in ("fork", "spawn"):
        with multiprocessing.get_context(way).Pool(1) as pool:
            pool.apply(policy.read, [HERE / f"{way}.bin"])
    return "end_turn"
"""
POLICY = "import os\ndef read(file): return file.read_bytes(), os.environ.get('WIDTH')"
READ = (".cache/weights.bin", ".env", "../shared.bin", "mapped.bin", "prompt.txt")
READ_BY_WORKERS = ("fork.bin", "spawn.bin")


def test_a_bot_names_what_it_is_made_of(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPTH", "3")
    (folder := tmp_path / "bot").joinpath(".cache").mkdir(parents=True)
    for name in (*READ, *READ_BY_WORKERS, "api_key.txt", "cache.json", "tally.txt"):
        (folder / name).write_text(name)
    with bot_of(folder, BOT, policy=POLICY, late="") as bot:
        play(bot, 0)
        parts = bot.take_parts()
        (folder / "prompt.txt").write_text("another prompt")
        play(bot, 0)
        later = bot.take_parts()
    made = [parts.pop(f"file {name}") for name in ("cache.json", "tally.txt", "answer.txt")]
    assert made == [WRITTEN, WRITTEN, ANSWER]
    variables = ("DEPTH", "OPENAI_API_KEY", "SORT_KEY", "WIDTH", "BOT_PICK")
    assert set(parts) == {
        *(f"file {name}" for name in ("policy.py", "late.py", *READ, *READ_BY_WORKERS)),
        *(f"variable {name}" for name in variables),
        *("package numpy", "package pydantic-settings"),
    }
    assert [name for name, x in parts.items() if value_now(name, folder) != x] == [
        "file prompt.txt"
    ]
    assert later["file prompt.txt"] != parts["file prompt.txt"]


@pytest.mark.parametrize(
    ("name", "values", "counts"),
    [
        ("OPENAI_API_KEY", ("sk-1", "sk-2"), False),
        ("HF_TOKEN", ("a", "b"), False),
        ("GEMINI_KEY", ("a" * 30, "b" * 30), False),
        ("SORT_KEY", ("first", "last"), True),
        ("MAX_TOKENS", ("1", "2"), True),
    ],
)
def test_a_new_key_makes_no_new_bot(tmp_path, monkeypatch, name, values, counts):
    variables, files = set(), set()
    for value in values:
        monkeypatch.setenv(name, value)
        (tmp_path / ".env").write_text(f"DEPTH=3\n{name}={value}\n")
        variables.add(value_now(f"variable {name}", tmp_path))
        files.add(value_now("file .env", tmp_path))
    assert len(variables) == len(files) == 1 + counts
    assert (ABSENT in variables) != counts


def test_no_key_reaches_an_error_or_a_log(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "key-of-the-shell")
    source = (
        "import os\nos.environ['HF_TOKEN'] = 'token-' + 'of-a-file'\n"
        "def choose(_): raise OSError(os.environ['GEMINI_API_KEY'] + os.environ['HF_TOKEN'])"
    )
    with bot_of(tmp_path, source) as bot:
        bot.load()
        bot.begin("1")
        with pytest.raises(BotError, match=r"OSError: <secret><secret>$"):
            bot.choose(crowded_fight(0, 5, 0))
        assert bot.end().endswith("OSError: <secret><secret>\n")
