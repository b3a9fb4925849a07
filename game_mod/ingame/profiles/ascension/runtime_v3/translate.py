"""Turns the model into this profile's observations and actions."""

from game_mod.ingame.profiles.ascension import wire_values
from game_mod.ingame.profiles.ascension.envelope import Json
from game_mod.ingame.profiles.ascension.runtime_v3 import messages as wire
from game_mod.ingame.profiles.ascension.runtime_v3.dialects import Dialect
from game_mod.ingame.profiles.ascension.views import View
from game_mod.ingame.profiles.ascension.wire_values import BYTE, LONG, clamp, text
from game_mod.ingame.service import Action
from game_mod.protocol import model
from game_mod.protocol.model import Kind

_ON_POTIONS = (Kind.USE_POTION, Kind.DISCARD_POTION)
# The harness accepts no more than this many items in one offer's `contents`.
_MOST_CONTENTS = 32
# These are the original mod's names. Any other effect is named by its kind plus "_settled".
_EFFECTS: dict[str, str] = {
    Kind.START_RUN: "campaign_started",
    Kind.TRAVEL: "map_room_entered",
    Kind.END_TURN: "turn_end_settled",
    Kind.CHOOSE: "event_choice_completed",
}


def legal_actions(view: View, dialect: Dialect) -> list[Json]:
    return [_legal_action(action, dialect) for action in _offered(view, dialect)]


def find_action(asked: wire.LegalAction, view: View, dialect: Dialect) -> Action | None:
    """Find the listed or forbidden action that equals `asked` in both id and payload."""
    for action in (*_offered(view, dialect), *view.snapshot.forbidden):
        if action.id == asked.action_id and _legal_action(action, dialect) == asked.model_dump():
            return action
    return None


def _offered(view: View, dialect: Dialect) -> list[Action]:
    return [one for one in view.actions if dialect.shows_holdings or one.kind not in _ON_POTIONS]


def _legal_action(action: Action, dialect: Dialect) -> Json:
    payload = wire_values.payload(action, has_continue_run=dialect.has_continue_run)
    return {"action_id": action.id, "action": payload}


def effect_kind(action: Action) -> str:
    return _EFFECTS.get(action.kind, f"{action.kind}_settled")


def observation(view: View, dialect: Dialect, *, card_text: bool) -> Json:
    seen = view.observation
    holdings = _holdings(seen.run, view.actions) if seen.run and dialect.shows_holdings else {}
    return {
        "state_id": view.snapshot.state_id,
        "generation": view.snapshot.generation,
        "visible_seed": text(seen.run.seed) if seen.run else None,
        "player": _player(seen.run, seen.fight, holdings, card_text and dialect.shows_holdings),
        "state": _state(seen, dialect),
    }


def recovery_observation(generation: int, code: str) -> Json:
    """What the contract shows in place of a game that cannot be read."""
    return {
        "state_id": "recovery-1",
        "generation": generation,
        "visible_seed": None,
        "player": _player(None, None, {}, card_text=False),
        "state": {"state": "recovery", "code": code},
    }


def _disclosed(**fields: object) -> Json:
    """Leave out each value that the game does not disclose, since the schema refuses null there."""
    return {name: value for name, value in fields.items() if value is not None}


def _player(
    run: model.Run | None, fight: model.Fight | None, holdings: Json, card_text: bool
) -> Json:
    energy = clamp(fight.energy, BYTE) if fight else 0

    def cards(pile: tuple[model.Card, ...] | None, x_cost: int = 0) -> list[Json]:
        return [
            _disclosed(
                card_id=card.id,
                name=text(card.name) or card.id,
                cost=x_cost if card.cost == "X" else clamp(card.cost or 0, BYTE),
                upgraded=bool(card.upgraded),
                description=text(card.text) if card_text else None,
            )
            for card in pile or ()
        ]

    return {
        **wire_values.health(run),
        "energy": energy,
        "gold": clamp(run.gold, LONG) if run else 0,
        "hand": cards(fight.hand if fight else (), x_cost=energy),
        "deck": cards(run.deck if run else ()),
        "discard": cards(fight.discard if fight else ()),
        "exhaust": cards(fight.exhaust if fight else ()),
        **holdings,
    }


def _holdings(run: model.Run, actions: list[Action]) -> Json:
    relics, potions = run.relics, run.potions
    return _disclosed(
        relics=None if relics is None else [_relic(relic) for relic in relics],
        potions=None if potions is None else [_potion(potion, actions) for potion in potions],
        potion_slots=None if potions is None else len(potions),
        max_potion_slots=run.potion_slots,
    )


def _relic(relic: model.Relic) -> Json:
    return _disclosed(
        relic_id=relic.id, name=text(relic.name) or relic.id, description=text(relic.text)
    )


def _potion(potion: model.Potion, actions: list[Action]) -> Json:
    return _disclosed(**wire_values.potion(potion, actions), description=text(potion.text))


def _enemy(enemy: model.Creature) -> Json:
    return {
        "enemy_id": enemy.id,
        "name": text(enemy.name) or enemy.id,
        **wire_values.health(enemy),
        "intent": wire_values.intent(enemy),
    }


def _offer(offer: model.Option | model.Card | model.Bundle | model.Relic) -> Json:
    if isinstance(offer, model.Bundle):
        contents = [_offer(card) for card in offer.cards[:_MOST_CONTENTS]]
        return _disclosed(choice_id=offer.id, contents=contents)
    if not isinstance(offer, model.Card):
        return _disclosed(choice_id=offer.id, name=text(offer.name), description=text(offer.text))
    return _disclosed(
        choice_id=offer.id,
        name=text(offer.name),
        cost=clamp(offer.cost, BYTE) if isinstance(offer.cost, int) else None,
        upgraded=offer.upgraded,
        rarity=offer.rarity,
        description=text(offer.text),
    )


def _listed(choices: wire_values.Choices, dialect: Dialect) -> Json:
    ids = [offer.id for offer in choices.offers]
    if choices.state == "rest":
        return {"state": "rest", "options": ids}
    offers = [_offer(offer) for offer in choices.offers] if dialect.describes_offers else ids
    if choices.state == "reward":
        return {"state": "reward", "options": offers}
    return {"state": choices.state, "choices": offers}


def _state(seen: model.Observation, dialect: Dialect) -> Json:
    match screen := seen.screen:
        case model.Map():
            return {"state": "map", "node_id": screen.position, "options": list(screen.options)}
        case model.Rewards() | model.Selection() | model.RestSite() | model.Event():
            return _listed(wire_values.choices(screen), dialect)
        case model.Shop():
            return {"state": "shop", "items": [wire_values.item(x) for x in screen.items]}
        case _:
            return wire_values.state(seen, _enemy)
