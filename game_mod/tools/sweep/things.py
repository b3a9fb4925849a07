"""How an encounter, a relic, a card and a potion are each tried."""

from typing import Any

from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Card, Entry, Kind
from game_mod.tools.sweep.content import HAND, Content
from game_mod.tools.sweep.pilot import PLENTY, Pilot, place
from game_mod.tools.sweep.results import FailedError, NotOfferedError, NotPlayedError

TURNS = 3
# This is long enough to draw a whole deck, and to save up the stars for any card.
_MOST_TURNS_FOR_A_CARD = 5
_SHORTAGES = {"energy_cost_too_high": "energy", "star_cost_too_high": "stars"}


def encounter(pilot: Pilot, entry: Entry, character: str, content: Content) -> None:
    """Only one card is played in each turn, so that the enemies live to show their moves."""
    _start_fight(pilot, character, entry.id)
    for _turn in range(TURNS):
        for action in pilot.offered(Kind.PLAY_CARD)[:1]:
            _take(pilot, action)
        _end_turn(pilot)


def relic(pilot: Pilot, entry: Entry, character: str, content: Content) -> None:
    """The scenario picks the relic up at a rest site, and so returns there."""
    was_held = False

    def is_done(state: State) -> bool:
        nonlocal was_held
        run = state.observation.run
        was_held |= any(one.definition == entry.id for one in (run and run.relics) or ())
        return state.screen == "rest_site"

    pilot.start(character, gain=entry.id)
    pilot.finish(is_done)
    if not was_held:
        raise FailedError("not_shown: the state does not show the relic that was gained")


def card(pilot: Pilot, entry: Entry, character: str, content: Content) -> None:
    """The card is played in the second turn, when every pile has cards for it to ask about."""
    # With this many copies, every hand holds one.
    deck = [entry.id] * (2 * HAND + 1) + content.plain_cards(HAND - 1)
    _start_fight(pilot, character, content.arena, deck=deck)
    _end_turn(pilot)
    if (held := _plays(pilot, entry.id)) and (short := _shortages(held)):
        each = (HAND - 1) // len(short)
        givers = [one for resource in short for one in content.givers(resource, each)]
        _start_fight(pilot, character, content.arena, deck=[entry.id, *givers])
        held = _plays(pilot, entry.id, spends=True)
    if held is None:
        _end_turn(pilot)  # A power may ask something as the next turn begins.
    elif held.unplayable:
        raise NotPlayedError("unplayable", f"the game says {', '.join(held.unplayable)}")
    elif held.target == "any_ally":
        raise NotPlayedError("unplayable", "it needs an ally")
    else:
        raise FailedError("not_offered: a card has no action, and the game gives no reason")


def potion(pilot: Pilot, entry: Entry, character: str, content: Content) -> None:
    _start_fight(pilot, character, content.arena, potions=[entry.id])
    if _uses(pilot, entry.id):
        _end_turn(pilot)
        return
    pilot.start(character, potions=[entry.id], room="shop")
    if not _uses(pilot, entry.id):
        for action in pilot.offered(Kind.DISCARD_POTION)[:1]:
            pilot.act(action)
        raise NotPlayedError("unplayable", "no use is offered in a fight or at a merchant")


def pass_a_turn(pilot: Pilot, character: str, name: str) -> None:
    _start_fight(pilot, character, name)
    _end_turn(pilot)


def _start_fight(pilot: Pilot, character: str, name: str | None, **setup: Any) -> None:
    pilot.start(character, hp=PLENTY, encounter=name, **setup)
    pilot.finish(_is_in_the_fight)
    if not _is_in_the_fight(pilot.state):
        raise FailedError(f"no_fight: the scenario led to {place(pilot.state)}")


def _is_in_the_fight(state: State) -> bool:
    return state.screen == "combat"


def _take(pilot: Pilot, action: Action | str) -> None:
    """Act, and play whatever that opens. If it ends the fight, that includes the rewards."""
    pilot.act(action)
    pilot.finish(_is_in_the_fight)


def _end_turn(pilot: Pilot) -> None:
    if _is_in_the_fight(pilot.state):
        _take(pilot, Kind.END_TURN)


def _plays(pilot: Pilot, id: str, *, spends: bool = False) -> Card | None:
    """Play the card once the game allows it, or else return it as it last lay in the hand.

    With `spends`, the other cards are played meanwhile, for the energy or the stars that they give.
    """
    held = None
    for _ in range(_MOST_TURNS_FOR_A_CARD):
        for _played in range(HAND):
            plays = pilot.offered(Kind.PLAY_CARD)
            if own := [x for x in plays if x.card and x.card.definition == id]:
                _take(pilot, own[0])
                return None
            hand = (fight := pilot.state.observation.fight) and fight.hand
            held = next((one for one in hand or () if one.definition == id), held)
            if not (spends and plays):
                break
            _take(pilot, plays[0])
        if held and not spends and _will_not_change(held):
            break
        _end_turn(pilot)
    if held is None:
        raise FailedError("not_shown: the state never showed the card in the hand")
    return held


def _shortages(held: Card) -> list[str]:
    return [_SHORTAGES[reason] for reason in held.unplayable or () if reason in _SHORTAGES]


def _will_not_change(held: Card) -> bool:
    return bool(_shortages(held)) or "has_unplayable_keyword" in (held.unplayable or ())


def _uses(pilot: Pilot, id: str) -> bool:
    belt = (run := pilot.state.observation.run) and run.potions
    if (held := next((one for one in belt or () if one.definition == id), None)) is None:
        raise FailedError("not_shown: the state does not show the potion that was given")
    listed = (one for one in pilot.offered(Kind.USE_POTION) if one.subject == held.id)
    try:
        # If no use is listed, the refusal tells a rule of the game from a member that it lacks.
        _take(pilot, next(listed, f"{Kind.USE_POTION}/{held.id}"))
    except NotOfferedError:
        if pilot.offered(Kind.USE_POTION):
            raise
        return False
    return True
