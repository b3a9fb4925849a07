"""The three runtime-v4-expert profiles: the state, potions, and rest sites."""

from game_mod.ingame.http.router import Route
from game_mod.ingame.profiles.ascension.runtime_v4 import potion, rest, state
from game_mod.ingame.profiles.ascension.views import Views


def make_routes(views: Views) -> list[Route]:
    return [route for profile in (state, potion, rest) for route in profile.make_routes(views)]
