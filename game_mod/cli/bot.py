"""A small bot. It sees what any runtime-v3 client sees, and knows cards by their text alone."""

import re
from typing import Any

Json = dict[str, Any]


class Bot:
    def __init__(self) -> None:
        self._block = 0  # gained this turn; runtime-v3 does not show it

    def choose(self, observation: Json, legal_actions: list[Json]) -> Json:
        best = max(legal_actions, key=lambda one: _score(one["action"], observation, self._block))
        if best["action"]["kind"] == "play_card":
            self._block += _amount(_played(best["action"], observation), "Gain")
        else:
            self._block = 0
        return best


def _amount(card: Json, verb: str) -> int:
    """The sum of the numbers that follow a verb, such as "Deal" or "Gain", in a card's text."""
    return sum(map(int, re.findall(rf"{verb} (\d+)", card.get("description", ""), re.IGNORECASE)))


def _played(action: Json, observation: Json) -> Json:
    hand: list[Json] = observation["player"]["hand"]
    return next(card for card in hand if card["card_id"] == action["card_id"])


def _score(action: Json, observation: Json, block: int) -> float:
    state, player = observation["state"], observation["player"]
    match action["kind"]:
        case "play_card":
            return _score_play(action, observation, block)
        case "use_potion":
            return 1 if any(enemy["max_hp"] > 50 for enemy in state.get("enemies", ())) else -1
        case "select_map_node":
            return -1 if action["node_id"].endswith(":elite") else 0
        case "select_card":
            offers = state.get("options") or state["choices"]
            card = next(offer for offer in offers if offer["choice_id"] == action["card_id"])
            return sum(_amount(card, verb) for verb in ("Deal", "Gain", "Heal"))
        case "rest":
            return 2 if player["hp"] < 0.8 * player["max_hp"] else -1
        case "choose_reward" | "shop_purchase":
            return -1 if "removal" in str(action).lower() else 1
        case "event_choice" | "confirm_selection":
            return 0.5
        case "discard_potion" | "cancel_selection" | "save_quit":
            return -2
        case _:
            return 0


def _score_play(action: Json, observation: Json, block: int) -> float:
    card = _played(action, observation)
    enemies = observation["state"]["enemies"]
    incoming = sum(map(_threat, enemies)) - block
    value: float = min(_amount(card, "Gain"), max(incoming, 0)) * 1.3
    value += _amount(card, "Heal") + 10 * _amount(card, "Draw")
    damage = _amount(card, "Deal") * (
        card["cost"] if "for each" in card.get("description", "") else 1
    )
    for enemy in enemies:
        if action["target_id"] in (None, enemy["enemy_id"]) and damage:
            kills = damage >= enemy["hp"]
            value += damage + (5 + _threat(enemy) if kills else 1 / enemy["hp"])
    return value / max(int(card["cost"]), 1)


def _threat(enemy: Json) -> int:
    return int(enemy["intent"].get("damage", 0) * enemy["intent"].get("hits", 0))
