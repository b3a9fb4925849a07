"""The checks with which each sweep begins. They also find out what the game has."""

from collections.abc import Iterator
from functools import partial

from game_mod.tools.sweep import things
from game_mod.tools.sweep.content import KINDS, Content
from game_mod.tools.sweep.pilot import Pilot
from game_mod.tools.sweep.results import FailedError, Result, Thing
from game_mod.tools.sweep.sweeper import Sweeper

# One encounter that is broken must not cost every card and potion.
_MOST_ARENAS = 3


def list_content(sweeper: Sweeper, content: Content) -> Iterator[Result]:
    yield sweeper.attempt(Thing("check", "start"), partial(_read_the_menu, content=content))
    yield sweeper.attempt(Thing("check", "lookup"), partial(_look_up, content=content))


def try_scenarios(sweeper: Sweeper, content: Content) -> Iterator[Result]:
    scenario = Thing("check", "scenario")
    yield (result := sweeper.attempt(scenario, lambda pilot: pilot.start(content.characters[0])))
    if result.fault:
        return
    by_strength = sorted(content.entries["encounter"], key=lambda one: one.type != "monster")
    encounters = [one.id for one in by_strength]
    for name in encounters[:_MOST_ARENAS]:
        play = partial(things.pass_a_turn, character=content.characters[0], name=name)
        if not (result := sweeper.attempt(Thing("check", "fight"), play)).fault:
            content.arena = name
            yield result
            return
        yield result.model_copy(update={"thing": Thing("check", f"fight_in_{name}")})


def _read_the_menu(pilot: Pilot, content: Content) -> None:
    pilot.state = pilot.game.decision()
    menu = pilot.reach_the_menu()
    content.characters, content.ascensions = menu.characters, menu.ascensions or {}
    if not content.characters:
        raise FailedError("not_shown: the main menu shows no character")


def _look_up(pilot: Pilot, content: Content) -> None:
    for kind in KINDS:
        content.read(pilot.game, kind)
    if empty := [kind for kind in KINDS if not content.entries[kind]]:
        raise FailedError(f"not_shown: lookup has no {' and no '.join(empty)}")
