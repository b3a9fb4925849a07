"""A bot's process names all that the bot is made of, and gives away no key."""

import sqlite3
from contextlib import closing

import pytest

from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.failures import BotError
from game_mod.tools.learning.evaluation.parts import ABSENT, ANSWER, WRITTEN, value_now
from game_mod.tools.learning.seat import Seat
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
(HERE / "monkey.txt").read_text()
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
IDLE = """
import os, sqlite3, subprocess
from pathlib import Path
HERE = Path(__file__).parent
def choose(state): return "end_turn"
"""
POLICY = "import os\ndef read(file): return file.read_bytes(), os.environ.get('WIDTH')"
READ = (".cache/weights.bin", ".env", "../shared.bin", "mapped.bin", "monkey.txt", "prompt.txt")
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
        ("PGPASSWORD", ("a", "b"), False),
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


def test_no_digest_covers_the_password_in_a_url(tmp_path, monkeypatch):
    digests = []
    for url in ("pg://me:one@host/a", "pg://me:two@host/a", "pg://me:two@host/b"):
        monkeypatch.setenv("DB_URL", url)
        digests.append(value_now("variable DB_URL", tmp_path))
    assert digests[0] == digests[1] != digests[2]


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
            bot.choose(crowded_fight(0, 5, 0), Desk(Seat()))
        assert bot.end().endswith("OSError: <secret><secret>\n")


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("W = dict(os.environ).get('BOT_W').split('_')", "variable BOT_W"),
        ("W = {k: v for k, v in os.environ.items() if k.startswith('BOT_')}", "variable BOT_W"),
        ("import copied\nW = copied.ALL['BOT_W']", "variable BOT_W"),
        ("sqlite3.connect(HERE / 'w.db').execute('select * from t')", "file w.db"),
        ("sqlite3.connect(f'file:{HERE}/w.db?mode=ro', uri=True)", "file w.db"),
        ("subprocess.run(['cat', HERE / 'latest.onnx'])", "file latest.onnx"),
        ("subprocess.run(['cat', os.environ['MODEL']])", "file latest.onnx"),
    ],
)
def test_a_part_is_found_although_python_does_not_see_it_read(tmp_path, monkeypatch, source, part):
    monkeypatch.setenv("BOT_W", "1")
    monkeypatch.setenv("_", "/usr/bin/nohup")
    (tmp_path / "latest.onnx").write_text("weights")
    monkeypatch.setenv("MODEL", str(tmp_path / "latest.onnx"))
    with closing(sqlite3.connect(tmp_path / "w.db")) as database:
        database.execute("create table t (w)")
    with bot_of(tmp_path, IDLE + source, copied="import os\nALL = os.environ.copy()") as bot:
        play(bot, 0)
        parts = bot.take_parts()
    assert parts[part] == value_now(part, tmp_path) != ABSENT
    assert set(parts) <= {part, "file copied.py", "variable MODEL"}


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_database_that_the_bot_writes_is_no_part(tmp_path, mode):
    with closing(sqlite3.connect(tmp_path / "cache.db")) as database:
        database.executescript(f"pragma journal_mode={mode}; create table t (w)")
    source = (
        "CACHE = sqlite3.connect(HERE / 'cache.db', isolation_level=None)\n"
        "CACHE.execute('insert into t values (1)'), sqlite3.connect(':memory:')"
    )
    with bot_of(tmp_path, IDLE + source) as bot:
        play(bot, 0)
        assert bot.take_parts() == {"file cache.db": WRITTEN}


@pytest.mark.parametrize(
    ("name", "content", "key"),
    [
        ("api_key", "{}\n", "short-key"),
        ("openai.key", "\ufeff{}\r\n", "a-key-of-many-characters"),
        ("credentials.json", '{{"key": "{}"}}', "a-key-of-many-characters"),
        (".env", 'DEPTH=3\nexport PGPASSWORD="{}" # new', "short-key"),
        ("config.yaml", "key: {}", "sk-proj-0123456789abcdef"),
        ("config.yaml", "Authorization: Bearer {}", "0123456789abcdef"),
        ("config.yaml", "database: postgres://me:{}@localhost/runs", "hunter2"),
    ],
)
def test_no_key_from_a_file_reaches_an_error_or_a_log(tmp_path, name, content, key):
    (tmp_path / name).write_text(content.format(key))
    source = f"def choose(_): raise OSError((HERE / '{name}').read_text().splitlines())"
    with bot_of(tmp_path, IDLE + source) as bot:
        bot.load()
        bot.begin("1")
        with pytest.raises(BotError, match="<secret>") as error:
            bot.choose(crowded_fight(0, 5, 0), Desk(Seat()))
        assert key not in f"{error.value}{bot.end()}"
