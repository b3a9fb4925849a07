"""A small bot. It knows cards by their English text alone."""

import re

from game_mod.protocol import model
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Kind


def choose(state: State) -> Action:
    return max(state.actions, key=lambda action: _score(action, state.observation))


def _amount(card: model.Card, verb: str) -> int:
    """The sum of the numbers that follow a verb, such as "Deal" or "Gain", in a card's text."""
    return sum(map(int, re.findall(rf"{verb} (\d+)", card.text or "", re.IGNORECASE)))


def _score(action: Action, seen: model.Observation) -> float:
    run, fight, screen = seen.run, seen.fight, seen.screen
    match action.kind:
        case Kind.PLAY_CARD if fight:
            return _score_play(action, fight)
        case Kind.USE_POTION:
            return 1 if fight and any((x.max_hp or 0) > 50 for x in fight.enemies or ()) else -1
        case Kind.TRAVEL:
            return -1 if action.id.endswith(":elite") else 0
        case Kind.PICK_CARD if isinstance(screen, model.Selection):
            card = next(offer for offer in screen.offers if offer.id == action.subject)
            assert isinstance(card, model.Card)
            return sum(_amount(card, verb) for verb in ("Deal", "Gain", "Heal"))
        case Kind.REST if run and "heal" in action.id.lower():
            return 2 if (run.hp or 0) < 0.8 * (run.max_hp or 0) else -1
        case Kind.CLAIM_REWARD | Kind.BUY:
            return -1 if "removal" in action.id.lower() else 1
        case Kind.CHOOSE if isinstance(screen, model.Selection):
            return -1
        case Kind.CHOOSE | Kind.CONFIRM:
            return 0.5
        case Kind.DISCARD_POTION | Kind.CANCEL | Kind.SAVE_QUIT:
            return -2
        case kind if kind in model.ON_REQUEST:
            return -3
        case _:
            return 0


def _score_play(action: Action, fight: model.Fight) -> float:
    card = next(card for card in fight.hand or () if card.id == action.subject)
    cost = (fight.energy if card.cost == "X" else card.cost) or 0
    incoming = sum(map(_threat, fight.enemies or ())) - (fight.block or 0)
    value: float = min(_amount(card, "Gain"), max(incoming, 0)) * 1.3
    value += _amount(card, "Heal") + 10 * _amount(card, "Draw")
    damage = _amount(card, "Deal") * (cost if card.cost == "X" else 1)
    for enemy in fight.enemies or ():
        if action.target in (None, enemy.id) and damage and enemy.hp:
            kills = damage >= enemy.hp
            value += damage + (5 + _threat(enemy) if kills else 1 / enemy.hp)
    return value / max(cost, 1)


def _threat(enemy: model.Creature) -> int:
    return sum((intent.damage or 0) * (intent.hits or 0) for intent in enemy.intents or ())
