"""Visits the screens and takes the actions that no scenario starts on."""

from typing import Any

from game_mod.client.errors import GameError
from game_mod.protocol import model, projection
from game_mod.protocol.checkpoints import Checkpoint
from game_mod.protocol.messages import Action
from game_mod.protocol.model import Kind
from game_mod.tools.shipping.selftest import SelfTest
from game_mod.tools.sweep.content import HAND, Content
from game_mod.tools.sweep.pilot import PLENTY, SEED, Pilot, is_over, place
from game_mod.tools.sweep.results import FailedError

# This takes a character through its first fight.
SHORT_RUN = 25
# A run of real length has about 600 decisions.
_MOST_DECISIONS_OF_A_CLIMB = 2000
_IMMORTAL = 9999
# A rest site has a few options, and each visit takes one.
_MOST_VISITS = 10


def short_run(pilot: Pilot, character: str) -> None:
    """The run of `selftest --play`, which also waits to see whether settled states move on."""
    test = SelfTest(pilot.game)
    known = set(test.problems)
    test.play(character, SHORT_RUN)
    if problems := [one for one in test.problems if one not in known]:
        raise FailedError("; ".join(problems))


def climb(pilot: Pilot, content: Content) -> None:
    """Play a whole run, with its changes of act and its ending."""
    deck = content.strong_cards(2 * HAND) or None
    pilot.start(content.characters[0], deck=deck, hp=_IMMORTAL, gold=_IMMORTAL)
    pilot.wander(is_over, _Curiosity(pilot).choose, _MOST_DECISIONS_OF_A_CLIMB)
    seen = pilot.state.observation
    if isinstance(seen.screen, model.Ending) and seen.run:
        pilot.remarks[f"{'won' if seen.screen.won else 'lost'} on floor {seen.run.floor}"] = None
    pilot.reach_the_menu()


def explore(pilot: Pilot, content: Content, where: str, relics: list[str] | None) -> None:
    """Enter a room again and again, until nothing in it is left to try.

    Some relics ask something in a fight, or give a room or a reward further options.
    """
    setup: dict[str, Any] = {"room": where, "gold": PLENTY}
    if where == "fight":
        deck = content.strong_cards(HAND) or None
        setup = {"encounter": content.arena, "hp": PLENTY, "deck": deck}
    curiosity = _Curiosity(pilot)
    for _ in range(_MOST_VISITS):
        known = len(curiosity.tried)
        pilot.start(content.characters[0], relics=relics, **setup)
        pilot.play_until(lambda state: state.screen == "map", curiosity.choose)
        if len(curiosity.tried) == known:
            return


def defeat(pilot: Pilot, content: Content) -> None:
    """Only a run with an ascension shows its effects."""
    character = content.characters[-1]
    ascension = content.ascensions.get(character)
    pilot.start(character, ascension=ascension, hp=1, encounter=content.arena)
    _lose(pilot)
    pilot.reach_the_menu()


def ways_out(pilot: Pilot, content: Content) -> None:
    """Save and quit, continue, and abandon: once in the run, and once from the main menu."""
    for is_from_the_menu in (False, True):
        pilot.state = pilot.game.start_run(content.characters[0])
        pilot.finish()
        pilot.act(Kind.SAVE_QUIT)
        if not is_from_the_menu:
            pilot.act(Kind.CONTINUE_RUN)
        pilot.act(Kind.ABANDON_RUN)
        pilot.reach_the_menu()


def checkpoint(pilot: Pilot, content: Content) -> None:
    """Come back to the middle of a fight, which takes both a save and the actions since."""
    pilot.state = pilot.game.start_run(content.characters[0], seed=SEED)
    pilot.play_until(lambda state: (fight := state.observation.fight) and fight.turn != 1)
    point = _there_and_back(pilot)
    try:
        pilot.state = pilot.game.restore(point, reshuffle=1)
    except GameError as error:
        # An old version has no reshuffle. What a patch has taken away is in health's report.
        if error.code != "member_missing":
            raise
        pilot.remarks["the game cannot reshuffle"] = None
        return
    # The next room's save must hold the other dice.
    pilot.play_until(lambda state: (run := state.observation.run) and run.floor != point.floor)
    if not is_over(pilot.state):
        _there_and_back(pilot)


def _there_and_back(pilot: Pilot) -> Checkpoint:
    point, left = pilot.game.checkpoint(), pilot.state
    pilot.wander(lambda state: state is not left)
    pilot.state = pilot.game.restore(point)
    if projection.digest(pilot.state.observation, ()) != projection.digest(left.observation, ()):
        raise FailedError("restore_differs: a restore led to another state than its checkpoint's")
    return point


def reads(pilot: Pilot, content: Content) -> None:
    """Ask for all that a state leaves out."""
    game = pilot.game
    pilot.start(content.characters[0], encounter=content.arena)
    game.map()
    game.state(live=True)
    game.lookup(kind="option")
    try:
        game.screenshot()
    except GameError as error:
        if error.code != "headless":
            raise


def first_start(pilot: Pilot) -> None:
    """Meet what a new player meets: notices, tutorials, the first unlocks, and other profiles."""
    pilot.state = pilot.game.decision()
    pilot.state = pilot.game.start_run(pilot.reach_the_menu().characters[0])
    _lose(pilot)
    first = pilot.reach_the_menu().profile
    for action in pilot.offered(Kind.CHOOSE)[:1]:  # This is the timeline.
        pilot.act(action)
        pilot.reach_the_menu()
    for switch in (Kind.NEW_PROFILE, f"{Kind.SWITCH_PROFILE}/{first}"):
        pilot.act(switch)
        pilot.reach_the_menu()


def _lose(pilot: Pilot) -> None:
    """End each turn without playing a card, until the run is over."""
    pilot.wander(is_over, lambda: next(iter(pilot.offered(Kind.END_TURN)), None))


class _Curiosity:
    """Takes each kind of action once on each screen, even one that a player would pass over."""

    def __init__(self, pilot: Pilot) -> None:
        self._pilot = pilot
        self.tried: set[tuple[str, str, str | None]] = set()

    def choose(self) -> Action | None:
        where = place(self._pilot.state)
        for action in self._pilot.state.actions:
            key = where, action.kind, self._variety(action)
            if action.kind not in (Kind.PROCEED, Kind.SAVE_QUIT) and key not in self.tried:
                self.tried.add(key)
                return action
        return None

    def _variety(self, action: Action) -> str | None:
        match screen := self._pilot.state.observation.screen:
            case model.Map():
                return next((x.kind for x in screen.nodes or () if x.id == action.subject), None)
            case model.RestSite() if action.kind == "rest":
                return action.subject
            case model.Selection() if action.kind == "choose":
                return action.subject
        return None
