"""Converts the model's values to fit the gateway's schemas. runtime-v3 and v4 share this."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, assert_never

from game_mod.ingame.profiles.ascension.envelope import Json
from game_mod.ingame.service import Action
from game_mod.protocol import model
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Kind

BYTE, SHORT, LONG = 2**8 - 1, 2**16 - 1, 2**32 - 1

TargetMode = Literal["self", "any_enemy", "all_enemies", "none", "unknown"]

_RECOVERY_CODES = {"paused": "game_paused", "loading": "game_loading"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_INTENTS = {
    "defend": "defend",
    "buff": "buff",
    "debuff": "debuff",
    "debuff_strong": "debuff",
    "card_debuff": "debuff",
}
_TARGET_MODES: dict[str, TargetMode] = {
    "self": "self",
    "any_player": "self",
    "any_enemy": "any_enemy",
    "all_enemies": "all_enemies",
    "random_enemy": "none",
    "targeted_no_creature": "none",
    "none": "none",
}
# Each action's kind on the wire, and the key for its subject. Any other kind is an event_choice.
_KINDS: dict[str, tuple[str, str | None]] = {
    Kind.START_RUN: ("start_run", "character_id"),
    Kind.SAVE_QUIT: ("save_quit", None),
    Kind.TRAVEL: ("select_map_node", "node_id"),
    Kind.PLAY_CARD: ("play_card", "card_id"),
    Kind.END_TURN: ("end_turn", None),
    Kind.USE_POTION: ("use_potion", "potion_id"),
    Kind.DISCARD_POTION: ("discard_potion", "potion_id"),
    Kind.CLAIM_REWARD: ("choose_reward", "reward_id"),
    Kind.PICK_CARD: ("select_card", "card_id"),
    Kind.SKIP: ("skip_reward", None),
    Kind.CONFIRM: ("confirm_selection", None),
    Kind.CANCEL: ("cancel_selection", None),
    Kind.BUY: ("shop_purchase", "item_id"),
    Kind.PROCEED: ("proceed", None),
    Kind.CONFIRM_VICTORY: ("confirm_victory", None),
}


class Choices(NamedTuple):
    """A screen that the wire shows as a list."""

    state: Literal["reward", "selection", "event", "rest"]
    offers: tuple[model.Option | model.Card | model.Bundle | model.Relic, ...]


def text(value: str | None, most_bytes: int = 512) -> str | None:
    """Put text on one line, and cut it to a profile's limit on a character boundary.

    Return None instead of an empty string.
    """
    line = _CONTROL.sub(" ", value or "").strip()
    return line.encode()[:most_bytes].decode(errors="ignore") or None


def expressible(seen: model.Observation) -> model.Observation:
    """Show a state as unreadable if a required value is unknown, which the wire cannot express."""
    for name in ("run", "fight", "screen"):
        if None in _required(getattr(seen, name)):
            screen = model.Unsupported(name=name, member_missing=True)
            return seen.model_copy(update={"run": None, "fight": None, "screen": screen})
    return seen


def _required(part: object) -> Iterator[object]:
    match part:
        case model.Run():
            yield from (part.character, part.hp, part.max_hp, part.gold, part.deck)
            yield from _required(part.deck)
        case model.Fight():
            piles = (part.hand, part.discard, part.exhaust, part.enemies)
            yield from (part.turn, part.energy, *piles, *_required((*piles, part.powers)))
        case model.Creature():
            yield from () if part.hp_is_infinite else (part.hp, part.max_hp)
            yield from _required(part.powers)
        case model.Power():
            yield from (part.amount, part.type)
        case model.Card():
            yield part.upgraded
        case model.Shop():
            yield from (one.price for one in part.items)
        case tuple():
            for one in part:
                yield from _required(one)


def clamp(number: int | None, most: int) -> int:
    """Clamp to 0..`most`. None means "does not apply", since `expressible` keeps out unknowns."""
    return max(0, min(number or 0, most))


def health(creature: model.Run | model.Creature | None) -> Json:
    """The wire demands numbers, so health that shows only as infinity gets the highest."""
    if isinstance(creature, model.Creature) and creature.hp_is_infinite and creature.hp is None:
        return {"hp": SHORT, "max_hp": SHORT}
    most = clamp(creature.max_hp, SHORT) if creature else 0
    return {"hp": clamp(creature.hp, most) if creature else 0, "max_hp": most}


def intent(creature: model.Creature) -> dict[str, str | int]:
    """Choose the one intent that the wire has room for. An attack matters most, so it wins."""
    intents = creature.intents or ()
    for one in intents:
        if one.hits is not None:
            if one.damage is None or one.hits < 1:  # the wire has no attack without a hit
                return {"kind": "unknown"}
            return {
                "kind": "attack",
                "damage": clamp(one.damage, SHORT),
                "hits": min(one.hits, BYTE),
            }
    return {"kind": _INTENTS.get(intents[0].kind or "", "unknown") if intents else "unknown"}


def potion(one: model.Potion, actions: Iterable[Action]) -> Json:
    return {
        "potion_id": one.id,
        "name": text(one.name) or one.id,
        "slot": one.slot,
        "usable": any(x.kind == Kind.USE_POTION and x.subject == one.id for x in actions),
        "target_mode": _TARGET_MODES.get(one.target or "", "unknown"),
    }


def item(one: model.Item, **more: str) -> Json:
    name = (text(one.goods.name) or one.id) if one.goods else "Remove a card"
    return {"item_id": one.id, "name": name, **more, "price": clamp(one.price, LONG)}


def payload(action: Action, *, has_continue_run: bool = False) -> dict[str, str | None]:
    if action.kind == Kind.CONTINUE_RUN and has_continue_run:
        return {"kind": "continue_run"}
    if action == Action(Kind.REST, "heal"):
        return {"kind": "rest"}
    kind, subject_key = _KINDS.get(action.kind, ("event_choice", "choice_id"))
    fields: dict[str, str | None] = {"kind": kind}
    if subject_key:
        fields[subject_key] = action.subject or action.kind
    if action.kind in (Kind.PLAY_CARD, Kind.USE_POTION):
        fields["target_id"] = action.target
    return fields


def choices(screen: model.Rewards | model.Selection | model.RestSite | model.Event) -> Choices:
    match screen:
        case model.Rewards():
            return Choices("reward", screen.options)
        case model.Selection():
            return Choices(
                "reward" if screen.source == "card_reward" else "selection", screen.offers
            )
        case model.RestSite():
            return Choices("rest", tuple(one for one in screen.options if not one.locked))
        case model.Event():
            return Choices("event", screen.options)
        case _:
            assert_never(screen)


def state(seen: model.Observation, enemy: Callable[[model.Creature], Json]) -> Json:
    """Show a screen on which the profiles agree, or one for which the wire has no state."""
    match screen := seen.screen:
        case model.MainMenu():
            return {"state": "setup", "characters": list(screen.characters)}
        case model.Combat():
            assert seen.fight is not None
            return {
                "state": "combat",
                "turn_index": clamp(seen.fight.turn, SHORT),
                "enemies": [enemy(one) for one in seen.fight.enemies or ()],
            }
        case model.Ending():
            return {"state": "victory"} if screen.won else {"state": "defeat", "reason": None}
        case model.Unsupported():
            why = "member_missing" if screen.member_missing else "unsupported_screen"
            return {"state": "recovery", "code": f"{why}:{id_part(screen.name)}"}
        case _:
            code = _RECOVERY_CODES.get(screen.type, f"unsupported_screen:{screen.type}")
            return {"state": "recovery", "code": code}
