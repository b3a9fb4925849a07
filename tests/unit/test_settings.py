import pytest

from game_mod.core.limits import Limits
from game_mod.embed.errors import StartError
from game_mod.embed.settings import read_settings


def read(**environment):
    return read_settings({"STS2_RUNTIME_TOKEN": "s3cret"} | environment)


def test_the_defaults_are_those_of_the_contract():
    settings = read()
    assert (settings.bind_address, settings.port, settings.setup.seed) == ("127.0.0.1", 15526, None)
    assert settings.limits == Limits(queue_capacity=16)
    assert "s3cret" not in repr(settings)


def test_the_limits_can_be_set():
    limits = read(
        STS2_RUNTIME_QUEUE_CAPACITY="64",
        GAME_MOD_QUIET_FRAMES="12",
        GAME_MOD_FRAME_BUDGET_MS=" 5 ",
        GAME_MOD_ACTION_TIMEOUT_MS="60000",
    ).limits
    assert limits == Limits(64, frame_budget=0.005, quiet_frames=12, action_timeout=60)


@pytest.mark.parametrize("value", ["0", "65", "many", "1.5"])
def test_a_wrong_queue_capacity_falls_back_and_says_so(value, caplog):
    assert read(STS2_RUNTIME_QUEUE_CAPACITY=value).limits.queue_capacity == 16
    assert "STS2_RUNTIME_QUEUE_CAPACITY" in caplog.text


@pytest.mark.parametrize("environment", [{}, {"STS2_RUNTIME_TOKEN": " \t"}])
def test_no_token_means_no_listener_even_with_the_session_switch(environment):
    with pytest.raises(StartError, match=r"^token_missing"):
        read_settings(environment | {"STS2_RUNTIME_SESSION": "1"})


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
    ],
)
def test_a_wrong_value_is_named_with_its_remedy(name, value):
    with pytest.raises(StartError, match=f"^invalid_setting: {name} .* Set it to") as raised:
        read(**{name: value})
    assert "s3cret" not in str(raised.value)
