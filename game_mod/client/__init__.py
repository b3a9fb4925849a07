"""The Python client of the direct API. Its public names are those of `game_mod`."""
