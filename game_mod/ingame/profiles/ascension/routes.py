"""Gathers the routes of all AI-Ascension's profiles."""

import gc
from collections.abc import Callable

from game_mod.ingame.http.router import Route
from game_mod.ingame.profiles.ascension import (
    game_information,
    runtime_map,
    runtime_v1,
    runtime_v2,
    save_profiles,
    seeded_run,
)
from game_mod.ingame.profiles.ascension.coop import native, receipt_query
from game_mod.ingame.profiles.ascension.runtime_v3 import routes as runtime_v3
from game_mod.ingame.profiles.ascension.runtime_v4 import potion, rest, state
from game_mod.ingame.profiles.ascension.views import Views
from game_mod.ingame.profiles.catalogue import Catalogue

_PROFILES = (runtime_v2, runtime_map, seeded_run, save_profiles, native, receipt_query)
_WITH_VIEWS = (runtime_v3, state, potion, rest)

# These modules load after the start-up's freeze. A full collection would take 3 ms to visit them.
gc.freeze()


def all_routes(show: Callable[[str], bool], catalogue: Catalogue) -> list[Route]:
    views = Views()
    return [
        *runtime_v1.Probe(show).routes,
        *game_information.routes(catalogue),
        *(route for profile in _WITH_VIEWS for route in profile.make_routes(views)),
        *(route for profile in _PROFILES for route in profile.ROUTES),
    ]
