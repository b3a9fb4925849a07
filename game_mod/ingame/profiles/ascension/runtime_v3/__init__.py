"""runtime-v3-gameplay: the profile over which whole runs are played."""

from game_mod.ingame.profiles.ascension.runtime_v3.routes import make_routes

__all__ = ["make_routes"]
