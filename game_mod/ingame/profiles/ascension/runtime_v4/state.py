"""runtime-v4-expert: the state, with more of the model than runtime-v3 can show.

Null means "not available", and an empty list "seen to be empty".
"""

from functools import lru_cache, partial

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension import wire_values
from game_mod.ingame.profiles.ascension.envelope import (
    MOST_REPLY_BYTES,
    Json,
    Profile,
    fitted,
    pass_fence,
    plain_error,
)
from game_mod.ingame.profiles.ascension.views import View, Views
from game_mod.ingame.profiles.ascension.wire_values import BYTE, LONG, SHORT, clamp, text
from game_mod.ingame.profiles.outcomes import UNREADABLE_REMEDY
from game_mod.ingame.service import Action, GameReceipt
from game_mod.protocol import model
from game_mod.protocol.http import Reply
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Kind

PROFILE = Profile(
    "runtime-v4-expert", "0ee034d5da83f34e9fa0ba23038738d56ef8cfccb1c6e752af3ab63d212c8e42"
)

_UNAVAILABLE = "runtime_v4_expert_observation_unavailable"
# The rest of the reply's limit is kept for the envelope and the selector of a profile that nests
# the observation.
_MOST_BYTES = MOST_REPLY_BYTES - 24_000
# The MCP server refuses a choice with more ids than this in its `domain`.
_MOST_DOMAIN = 16
# Nine rest options have a witness. Cook and mend are left out, because they open selections that
# cannot be reported.
_REST_OPTIONS = ("heal", "smith", "clone", "dig", "hatch", "kindle", "lift")


async def _state(views: Views, call: Call) -> Reply:
    pass_fence(call)
    if view := await views.read(call):
        return Reply(200, _encode(view)[1])
    raise plain_error(503, _UNAVAILABLE, UNREADABLE_REMEDY)


def observation_after(views: Views, call: Call, receipt: GameReceipt) -> Json:
    assert receipt.snapshot is not None
    return _encode(views.of(call, receipt.snapshot, receipt.before))[0]


def is_rest_option(action: Action, seen: model.Observation) -> bool:
    """Whether the rest profile could report this action. Healing at full health has no witness."""
    is_futile = action.subject == "heal" and seen.run is not None and seen.run.hp == seen.run.max_hp
    return action.kind == Kind.REST and action.subject in _REST_OPTIONS and not is_futile


def rest_option(action: Action) -> Json:
    """Name a rest option for the rest profile. Its runtime-v3 id is taken, by another kind."""
    payload = {"kind": "rest_option", "rest_option_id": action.subject}
    return {"action_id": f"rest_option/{action.subject}", "action": payload}


def _legal_actions(view: View) -> list[Json]:
    """List runtime-v3's actions under their own ids and kinds, which the harness compares.

    Rest options come only on request. The harness's expert profile would send one to runtime-v3,
    and end the episode at the refusal.
    """
    seen = view.observation
    listed = [_legal_action(x, seen) for x in view.actions if x.kind != Kind.DISCARD_POTION]
    if view.wants_all:
        listed += [rest_option(one) for one in view.actions if is_rest_option(one, seen)]
    return listed


def _legal_action(action: Action, seen: model.Observation) -> Json:
    payload = wire_values.payload(action)
    if action.kind in (Kind.PICK_CARD, Kind.CONFIRM, Kind.CANCEL):
        assert isinstance(seen.screen, model.Selection)
        payload["selection_id"] = seen.screen.id
    return {"action_id": action.id, "action": payload}


@lru_cache(4)
def _encode(view: View) -> tuple[Json, bytes]:
    return fitted(partial(_translate, view), _MOST_BYTES, _UNAVAILABLE, PROFILE.name)


def _translate(view: View, card_text: bool) -> Json:
    snapshot, seen, run = view.snapshot, view.observation, view.observation.run
    return {
        **PROFILE.signature(),
        "profile": "expert-state",
        "state_id": snapshot.state_id,
        "generation": snapshot.generation,
        "visible_seed": text(run.seed) if run else None,
        "run": {
            "character_id": id_part(run.character or "") if run else None,
            "act": run.act if run else None,
            "location": f"floor:{run.floor}" if run and run.floor is not None else None,
        },
        "player": _player(seen, view.actions, card_text),
        "state": _screen(seen),
        "legal_actions": _legal_actions(view),
    }


def _powers(powers: tuple[model.Power, ...] | None) -> Json:
    """Split the game's one list of powers: the wire calls the debuffs "statuses"."""
    if powers is None:
        return {"powers": None, "statuses": None}
    split: Json = {"powers": [], "statuses": []}
    for one in powers:
        amount = max(-SHORT, min(one.amount or 0, SHORT))
        shown = {"status_id": one.id, "name": text(one.name) or one.id, "amount": amount}
        split["statuses" if one.type == "debuff" else "powers"].append(shown)
    return split


def _block(block: int | None) -> int | None:
    return None if block is None else clamp(block, SHORT)


def _card(card: model.Card, card_text: bool) -> Json:
    return {
        "card_id": card.id,
        "name": text(card.name) or card.id,
        "cost": clamp(card.cost, BYTE) if isinstance(card.cost, int) else None,
        "upgraded": bool(card.upgraded),
        "type": card.type,
        "rarity": card.rarity,
        "target": card.target,
        "description": text(card.text) if card_text else None,
    }


def _player(seen: model.Observation, actions: list[Action], card_text: bool) -> Json:
    run, fight = seen.run, seen.fight
    relics, potions = (run.relics, run.potions) if run else (None, None)

    def cards(pile: tuple[model.Card, ...] | None) -> list[Json] | None:
        return [_card(card, card_text) for card in pile or ()] if run else None

    return {
        **wire_values.health(run),
        **_powers(fight.powers if fight else () if run else None),
        "block": _block(fight.block) if fight else None,
        "energy": clamp(fight.energy, BYTE) if fight else 0,
        "gold": clamp(run.gold, LONG) if run else 0,
        "hand": cards(fight.hand if fight else ()),
        "deck": cards(run.deck if run else ()),
        "discard": cards(fight.discard if fight else ()),
        "exhaust": cards(fight.exhaust if fight else ()),
        "relics": None
        if relics is None
        else [{"relic_id": x.id, "name": text(x.name) or x.id} for x in relics],
        "potions": None if potions is None else [wire_values.potion(x, actions) for x in potions],
        "potion_slots": None if potions is None else len(potions),
        "max_potion_slots": run.potion_slots if run else None,
    }


def _enemy(enemy: model.Creature) -> Json:
    return {
        "enemy_id": enemy.id,
        "name": text(enemy.name) or enemy.id,
        **wire_values.health(enemy),
        **_powers(enemy.powers),
        "block": _block(enemy.block),
        "intent": {**wire_values.intent(enemy), "target_ids": None},
    }


def _map(screen: model.Map, act: int | None) -> Json:
    nodes = edges = None
    if screen.nodes is not None and act is not None:
        edges = [{"from": node.id, "to": child} for node in screen.nodes for child in node.children]
        nodes = [
            {
                "node_id": x.id,
                "act": act,
                "row": x.row,
                "col": x.column,
                "kind": x.kind,
                "reachable": x.id in screen.options,
            }
            for x in screen.nodes
        ]
    return {
        "state": "map",
        "current_node_id": screen.position,
        "nodes": nodes,
        "edges": edges,
        "options": list(screen.options),
    }


def _choice(offer: model.Option | model.Card | model.Bundle | model.Relic, kind: str) -> Json:
    if isinstance(offer, model.Bundle):
        label = ", ".join(card.name or card.id for card in offer.cards)
        domain = [card.id for card in offer.cards[:_MOST_DOMAIN]]
    else:
        label, domain = offer.name or "", None
    return {"choice_id": offer.id, "label": text(label) or offer.id, "kind": kind, "domain": domain}


def _item(item: model.Item) -> Json:
    kind = type(item.goods).__name__.lower() if item.goods else "card_removal"
    return wire_values.item(item, kind=kind)


def _screen(seen: model.Observation) -> Json:
    match screen := seen.screen:
        case model.Map():
            return _map(screen, seen.run.act if seen.run else None)
        case model.Rewards() | model.Selection() | model.RestSite() | model.Event():
            name, offers = wire_values.choices(screen)
            return {"state": name, "choices": [_choice(x, name) for x in offers]}
        case model.Shop():
            return {"state": "shop", "items": [_item(item) for item in screen.items]}
        case _:
            return wire_values.state(seen, _enemy)


def make_routes(views: Views) -> list[Route]:
    return [Route("GET", "/api/v4/runtime/expert-state", partial(_state, views))]
