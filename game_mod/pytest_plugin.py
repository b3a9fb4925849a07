"""Gives the `sts2_game` fixture to every pytest where this package is installed."""

from collections.abc import Iterator

import pytest

import game_mod


@pytest.fixture
def sts2_game() -> Iterator["game_mod.Game"]:
    """A client of a fresh simulated game, at its main menu. Runs have the seed TEST by default."""
    with game_mod.simulate(seed="TEST") as game:
        yield game
