import os

import pytest

from game_mod.home.settings import read_settings
from game_mod.ingame.core.limits import Limits
from game_mod.ingame.embed.mod import limits_of
from game_mod.protocol.errors import ProblemError


def read(**environment):
    return read_settings({"STS2_RUNTIME_TOKEN": "s3cret"} | os.environ | environment)


@pytest.fixture
def saved(tmp_path):
    def read_saved(content, **environment):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "settings.toml").write_bytes(data)
        return read_settings({"GAME_MOD_HOME": str(tmp_path)} | environment)

    return read_saved


def test_the_defaults_are_those_of_the_contract():
    settings = read()
    assert (settings.bind_address, settings.port, settings.setup.seed) == ("127.0.0.1", None, None)
    assert limits_of(settings) == Limits(queue_capacity=16)
    assert "s3cret" not in repr(settings)


def test_tutorials_are_on_unless_they_are_turned_off(saved):
    assert read().tutorials
    assert not saved("tutorials = false").tutorials
    assert not read(GAME_MOD_TUTORIALS=" Off").tutorials


def test_the_limits_can_be_set():
    settings = read(
        STS2_RUNTIME_QUEUE_CAPACITY="64",
        GAME_MOD_QUIET_FRAMES="12",
        GAME_MOD_QUIET_MS="50",
        GAME_MOD_FRAME_BUDGET_MS=" 5 ",
        GAME_MOD_ACTION_TIMEOUT_MS="60000",
    )
    assert limits_of(settings) == Limits(
        64, frame_budget=0.005, quiet_frames=12, quiet_time=0.05, action_timeout=60
    )


@pytest.mark.parametrize("value", ["0", "65", "many", "1.5"])
def test_a_wrong_queue_capacity_falls_back_and_says_so(value, caplog):
    assert limits_of(read(STS2_RUNTIME_QUEUE_CAPACITY=value)).queue_capacity == 16
    assert "STS2_RUNTIME_QUEUE_CAPACITY" in caplog.text


def test_a_blank_token_means_no_listener_even_with_the_session_switch():
    with pytest.raises(ProblemError, match=r"^token_missing"):
        read(STS2_RUNTIME_TOKEN=" \t", STS2_RUNTIME_SESSION="1")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("STS2_RUNTIME_TOKEN", "s3cret\n"),
        ("STS2_RUNTIME_TOKEN", "s3cret" + "é" * 126),
        ("STS2_RUNTIME_TOKEN", "s3cret\udcff"),
        ("STS2_RUNTIME_PORT", "1023"),
        ("STS2_RUNTIME_PORT", "65536"),
        ("STS2_RUNTIME_PORT", "15_526"),
        ("STS2_RUNTIME_BIND_ADDRESS", "local host"),
        ("STS2_RUNTIME_BIND_ADDRESS", "x" * 256),
        ("GAME_MOD_SEED", "a\nb"),
        ("GAME_MOD_QUIET_FRAMES", "-1"),
        ("GAME_MOD_TUTORIALS", "maybe"),
    ],
)
def test_a_wrong_value_is_named_with_its_remedy(name, value):
    with pytest.raises(ProblemError, match=f"^invalid_setting: {name} .* Set it to") as raised:
        read(**{name: value})
    assert "s3cret" not in str(raised.value)


def test_tokens_that_are_not_set_are_made_once_and_kept_private(tmp_path):
    home = tmp_path / "new" / "home"
    first = read_settings({"GAME_MOD_HOME": str(home)})
    (home / "token").chmod(0o644)
    assert read_settings({"GAME_MOD_HOME": str(home)}) == first
    assert len(first.token) >= 32
    assert first.token != first.read_token
    modes = {path.name: path.stat().st_mode & 0o777 for path in (home, *home.iterdir())}
    assert modes == {"home": 0o700, "token": 0o600, "read-token": 0o600}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_token_file_reads_the_same_however_a_shell_writes_it(tmp_path, encoding):
    (tmp_path / "token").write_bytes("s3cret\r\n".encode(encoding))
    assert read_settings({"GAME_MOD_HOME": str(tmp_path)}).token == "s3cret"


@pytest.mark.parametrize("data", [b"", b"two words", b"caf\xe9", b"x" * 5000], ids=len)
def test_a_file_without_a_token_is_named_and_left_alone(tmp_path, data):
    (tmp_path / "token").write_bytes(data)
    with pytest.raises(ProblemError, match=r"^invalid_token_file: \S+token holds no token"):
        read_settings({"GAME_MOD_HOME": str(tmp_path)})
    assert (tmp_path / "token").read_bytes() == data


def test_a_folder_that_cannot_be_written_needs_a_token_to_be_set():
    assert read(GAME_MOD_HOME=__file__).token == "s3cret"
    with pytest.raises(ProblemError, match=r"^home_unusable"):
        read_settings({"GAME_MOD_HOME": __file__})


SAVED = 'version = 1\n# café\nport\xa0= 15600\nseed = "ABC"\nquiet_frames = 9\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_the_file_reads_the_same_however_notepad_saves_it(saved, mark, encoding, ending):
    settings = saved((mark + SAVED.replace("\n", ending)).encode(encoding))
    assert (settings.port, settings.setup.seed, limits_of(settings).quiet_frames) == (
        15600,
        "ABC",
        9,
    )


@pytest.mark.parametrize(("word", "means"), [("TRUE ", True), ("yes", True), ("Off", False)])
def test_a_switch_is_read_as_people_type_it(saved, word, means):
    assert saved(f"coop = '{word}'".encode()).coop is means
    assert saved(b"", GAME_MOD_TUTORIALS=word).tutorials is means


def test_the_environment_overrides_the_file(saved):
    settings = saved(SAVED, GAME_MOD_SEED="XYZ", GAME_MOD_SOCKET="/a", GAME_MOD_QUIET_FRAMES="")
    assert (settings.port, str(settings.socket), settings.setup.seed) == (None, "/a", "XYZ")
    assert limits_of(settings).quiet_frames == 9


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("prot = 15600", r"prot in \S+ line 3 is unknown. Did you mean port"),
        ("[server]", r"server in \S+ line 3 is unknown"),
        ("port = 80", r"port in \S+ line 3 is 80. Set it to a whole number"),
        ("port = true", r"port in \S+ line 3 is True"),
        ("port = false", r"port in \S+ line 3 is False"),
        ("quiet_ms = 1.000", r"quiet_ms in \S+ line 3 is 1.0. Set it to a whole number"),
        ("coop = 'maybe'", r"coop in \S+ line 3 is 'maybe'. Set it to true or false"),
        ("queue_capacity = 65", r"queue_capacity in \S+ line 3"),
        ("seed = 123", r"seed in \S+ line 3 is 123. Set it to text in quotes"),
        ("seed = ABC", r"seed in \S+ line 3 is not valid TOML"),
        ("ascension = 2", r"ascension in \S+ line 3 is not valid TOML"),
        ("token = s3cret", r"token in \S+ line 3 is not valid TOML"),
        ('token = "s3cret word"', r"token in \S+ line 3 is not usable"),
        ("s3cret", r": \S+ line 3 is not valid TOML"),
        ("socket = 'here'", r"socket in \S+ line 3 .* an absolute path"),
        ("port = 15600\nsocket = '/a'", r"line 3 and socket in \S+ line 4 are both set"),
        ("token = 's3cret'\nread_token = 's3cret'", r"read_token in \S+ line 4"),
        ("version = 2", r"version in \S+ line 3 is not 1"),
        ("seed = '\udce9'", r"line 3 is neither UTF-8 nor UTF-16"),
        pytest.param("seed = " + "[" * 30000, r"is not usable", id="deep"),
        pytest.param("port = 0x" + "f" * 30000, r"line 3 is not usable", id="huge number"),
        pytest.param("#" * 70000, r"larger than 65536 bytes", id="huge file"),
    ],
)
def test_a_mistake_in_the_file_names_its_key_and_line(saved, line, message):
    with pytest.raises(ProblemError, match=message) as raised:
        saved(f"ascension = 1\r\n\r\n{line}\r\n".encode(errors="surrogateescape"))
    assert "s3cret" not in str(raised.value)


def test_a_file_that_notepad_named_txt_is_pointed_out(tmp_path, caplog):
    (tmp_path / "settings.toml.txt").write_text(SAVED)
    assert read(GAME_MOD_HOME=str(tmp_path)).port is None
    assert "settings_misnamed" in caplog.text


def test_a_settings_file_that_is_a_link_to_nowhere_is_no_reason_for_the_defaults(tmp_path):
    (tmp_path / "settings.toml").symlink_to(tmp_path / "drive/settings.toml")
    with pytest.raises(ProblemError, match=r"^invalid_settings_file.*is a link to"):
        read_settings({"GAME_MOD_HOME": str(tmp_path)})


def test_a_windows_share_is_no_state_dir_elsewhere(saved):
    with pytest.raises(ProblemError, match=r"^invalid_setting: state_dir .* an absolute path"):
        saved(r"state_dir = '\\server\share\journals'")


def test_a_key_is_named_in_any_case(saved):
    settings = saved('key_stop = " pageUp "\nkey_take = "f9"')
    assert (settings.key_stop, settings.key_take, settings.key_go) == ("Pageup", "F9", "F7")


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ('key_stop = "Ctrl+S"', "F1 to F12, Insert"),
        ("key_stop = 9", "F1 to F12, Insert"),
        ('key_stop = "f7"', "a key other than that of key_go"),
    ],
)
def test_a_key_that_cannot_serve_is_refused(saved, line, remedy):
    with pytest.raises(ProblemError, match=remedy):
        saved(line)
