"""The two steps of a scenario. `START` begins a new run, and `SET_UP` makes it the scenario's.

The game saves a new run at once. So that save and `SET_UP` lead to a scenario's first decision from
any game, which is how a checkpoint gets back there.
"""

from collections.abc import Callable, Iterator
from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Argument, FieldError, GameAccess
from game_mod.ingame.sts2.reader.query import all_of
from game_mod.ingame.sts2.saves import run_save
from game_mod.ingame.sts2.scenarios import equipping, names
from game_mod.ingame.sts2.scenarios.equipping import command
from game_mod.ingame.sts2.scenarios.names import Thing, Things
from game_mod.ingame.sts2.screens import starting
from game_mod.ingame.sts2.screens.base import ActionFailedError, Moves, Proof, QuickLook
from game_mod.ingame.sts2.state.run import PLAYER
from game_mod.protocol.model import Kind, RunSetup
from game_mod.protocol.scenarios import Room, Scenario

START = Action(Kind.START_SCENARIO)
SET_UP = Action(Kind.START_SCENARIO, "set_up")

_Renew = Callable[[], None] | None

# Most commands end at once, and a large deck must not take up one frame.
_MOST_COMMANDS_IN_A_FRAME = 8
_SECONDS_AT_THE_REST_SITE = 0.2
_ROOM_TYPES: dict[Room, str] = {"rest_site": "RestSite", "shop": "Shop", "treasure": "Treasure"}

_ENTER = all_of(sts2.RunManager.Instance, sts2.RunManager.EnterRoomDebug)
NEEDS = all_of(
    run_save.LEAVING,
    starting.SEEDED,
    sts2.ModelDb.AllCharacters,
    PLAYER,
    sts2.SaveManager.SaveRun,
)
NEEDS_OF_KEYS = equipping.NEEDS | {
    "encounter": all_of(_ENTER, names.NEEDS["encounter"], sts2.EncounterModel.ToMutable),
    "event": all_of(_ENTER, names.NEEDS["event"]),
    "room": _ENTER,
    "gain": all_of(_ENTER, names.NEEDS["relic"], sts2.RelicModel.ToMutable, sts2.RelicCmd.Obtain),
}


def unlisted(now: QuickLook, renew_profile: _Renew) -> Moves:
    """`renew_profile` is called at the main menu, just before the new run begins."""
    if not (run_save.may_be_replaced(now) and now.game.has(NEEDS)):
        return {}
    return {START: partial(_start, now, renew_profile), SET_UP: partial(_set_up, now.game)}


def check(game: GameAccess, scenario: Scenario) -> Things:
    """Raises `DeclinedError` if this game cannot set the scenario up."""
    game.require(NEEDS, *(NEEDS_OF_KEYS[x] for x in scenario.model_dump() if x in NEEDS_OF_KEYS))
    return names.find_things(game, scenario)


def _start(start: QuickLook, renew_profile: _Renew, scenario: Scenario) -> Proof:
    character = check(start.game, scenario).character
    setup = RunSetup(seed=scenario.seed, ascension=scenario.ascension or 0)

    def begin_the_run(now: QuickLook) -> Proof:
        if renew_profile:
            renew_profile()
        return starting.start(now.game, character.definition, character.entry, setup)

    return run_save.at_the_menu(start, begin_the_run)


def _set_up(game: GameAccess, scenario: Scenario) -> Proof:
    return _in_turn(_commands(game, scenario, check(game, scenario)))


def _commands(game: GameAccess, scenario: Scenario, things: Things) -> Iterator[Proof]:
    yield from equipping.equip(game, scenario, things)
    # Otherwise Save and Quit would lose the deck, until the game next saves by itself.
    yield command(game, sts2.SaveManager.SaveRun, game.fetch(sts2.SaveManager.Instance), None)
    if things.encounter:
        # The game takes the types of the room and of its node from the encounter.
        copy = game.call(sts2.EncounterModel.ToMutable, things.encounter.definition)
        yield _enter(game, "Monster", "Unassigned", copy)
    elif things.event:
        node = "Ancient" if things.event.is_an_ancient else "Unknown"
        yield _enter(game, "Event", node, things.event.definition)
    elif things.gain:
        yield from _pick_up(game, things.gain)
    elif scenario.room:
        yield _enter(game, _ROOM_TYPES[scenario.room], _ROOM_TYPES[scenario.room], None)


def _enter(game: GameAccess, room: str, node: str, model: Argument) -> Proof:
    manager = game.fetch(sts2.RunManager.Instance)
    return command(game, sts2.RunManager.EnterRoomDebug, manager, room, node, model)


def _pick_up(game: GameAccess, relic: Thing) -> Iterator[Proof]:
    """A new run can stand on its map, which would hide any screen that the relic opens."""
    yield _enter(game, "RestSite", "RestSite", None)
    yield _has_rested
    copy = game.call(sts2.RelicModel.ToMutable, relic.definition)
    is_done = command(game, sts2.RelicCmd.Obtain, None, copy, game.fetch(PLAYER))

    def is_done_or_asks(now: QuickLook) -> Verdict:
        verdict = is_done(now)
        return (now.screen is not None and not now.is_on("rest_site")) or verdict

    yield is_done_or_asks


def _has_rested(now: QuickLook) -> Verdict:
    """The room may show a tutorial a moment later, which must not meet one of the relic's own."""
    has_waited = now.is_on("rest_site") and now.idle_for >= _SECONDS_AT_THE_REST_SITE
    return has_waited or Unmet("the rest site has not come to rest")


def _in_turn(commands: Iterator[Proof]) -> Proof:
    latest: Proof | None = None

    def are_done(now: QuickLook) -> Verdict:
        nonlocal latest
        for _ in range(_MOST_COMMANDS_IN_A_FRAME):
            if latest and not (verdict := latest(now)):
                return verdict
            try:
                latest = next(commands, None)
            except FieldError as error:
                # The commands have ended with this error, and must not be taken for complete.
                raise ActionFailedError(f"a step failed: {error}") from error
            if latest is None:
                return True
        return Unmet("the scenario has further commands")

    return are_done
