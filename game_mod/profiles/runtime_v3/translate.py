"""From the model to this profile's observations and actions."""

import re
from typing import Literal, assert_never

from game_mod.core.host import Action
from game_mod.profiles.route import GameSnapshot
from game_mod.profiles.runtime_v3 import messages as wire
from game_mod.sts2 import model
from game_mod.sts2.model import Kind
from game_mod.sts2.text import id_part

_MOST_TEXT_BYTES = 512
_BYTE, _SHORT, _LONG = 2**8 - 1, 2**16 - 1, 2**32 - 1
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")

# The wire's kind, its key for the subject, and the effect that a settlement reports.
_KINDS: dict[str, tuple[str, str | None, str]] = {
    Kind.START_RUN: ("start_run", "character_id", "campaign_started"),
    Kind.TRAVEL: ("select_map_node", "node_id", "map_room_entered"),
    Kind.PLAY_CARD: ("play_card", "card_id", "play_card_settled"),
    Kind.END_TURN: ("end_turn", None, "turn_end_settled"),
    Kind.CLAIM_REWARD: ("choose_reward", "reward_id", "choose_reward_settled"),
    Kind.PICK_CARD: ("select_card", "card_id", "select_card_settled"),
    Kind.SKIP_CARDS: ("skip_reward", None, "skip_reward_settled"),
    Kind.PROCEED: ("proceed", None, "proceed_settled"),
    Kind.CONFIRM_VICTORY: ("confirm_victory", None, "confirm_victory_settled"),
}
_INTENTS: dict[str, Literal["defend", "buff", "debuff"]] = {
    "defend": "defend",
    "buff": "buff",
    "debuff": "debuff",
    "debuff_strong": "debuff",
    "card_debuff": "debuff",
}


def legal_action(action: Action) -> wire.LegalAction:
    kind, subject_key, _ = _KINDS[action.kind]
    payload: dict[str, str | None] = {"kind": kind}
    if subject_key:
        payload[subject_key] = action.subject
    if action.kind == Kind.PLAY_CARD:
        payload["target_id"] = action.target
    return wire.LegalAction.model_validate({"action_id": action.id, "action": payload})


def find_action(asked: wire.LegalAction, snapshot: GameSnapshot | None) -> Action | None:
    """The listed action that equals this one in both id and payload."""
    for action in snapshot.actions if snapshot else ():
        if action.id == asked.action_id and legal_action(action) == asked:
            return action
    return None


def effect_kind(action: Action) -> str:
    return _KINDS[action.kind][2]


def observation(snapshot: GameSnapshot, *, card_text: bool) -> wire.Observation:
    run, screen = snapshot.observation.run, snapshot.observation.screen
    return wire.Observation(
        state_id=snapshot.state_id,
        generation=snapshot.generation,
        visible_seed=_text(run.seed) if run else None,
        player=_player(run, screen if isinstance(screen, model.Combat) else None, card_text),
        state=_state(screen),
    )


def recovery_observation(generation: int, code: str) -> wire.Observation:
    """What the contract shows in place of a game that cannot be read."""
    return wire.Observation(
        state_id="recovery-1",
        generation=generation,
        visible_seed=None,
        player=_player(None, None, card_text=False),
        state=wire.RecoveryState(code=code),
    )


def _text(text: str | None) -> str | None:
    """On one line, and cut to the gateway's limit on a character boundary. Never empty."""
    line = _CONTROL.sub(" ", text or "").strip()
    return line.encode()[:_MOST_TEXT_BYTES].decode(errors="ignore") or None


def _clamp(number: int, most: int) -> int:
    return max(0, min(number, most))


def _health(creature: model.Run | model.Enemy | None) -> dict[str, int]:
    most = _clamp(creature.max_hp, _SHORT) if creature else 0
    return {"hp": _clamp(creature.hp, most) if creature else 0, "max_hp": most}


def _player(run: model.Run | None, fight: model.Combat | None, card_text: bool) -> wire.Player:
    energy = _clamp(fight.energy, _BYTE) if fight else 0

    def cards(pile: tuple[model.Card, ...], x_cost: int = 0) -> list[wire.Card]:
        return [
            wire.Card(
                card_id=card.id,
                name=_text(card.name) or card.id,
                cost=x_cost if card.cost == "X" else _clamp(card.cost or 0, _BYTE),
                upgraded=card.upgraded,
                description=_text(card.text) if card_text else None,
            )
            for card in pile
        ]

    return wire.Player(
        **_health(run),
        energy=energy,
        gold=_clamp(run.gold, _LONG) if run else 0,
        hand=cards(fight.hand if fight else (), x_cost=energy),
        deck=cards(run.deck if run else ()),
        discard=cards(fight.discard if fight else ()),
        exhaust=cards(fight.exhaust if fight else ()),
    )


def _intent(intents: tuple[model.Intent, ...]) -> wire.Attack | wire.OtherIntent:
    """The wire has room for one, and an attack is the one that matters."""
    for intent in intents:
        if intent.hits is not None:
            if intent.damage is None:
                return wire.OtherIntent(kind="unknown")
            return wire.Attack(damage=_clamp(intent.damage, _SHORT), hits=min(intent.hits, _BYTE))
    if intents and intents[0].kind in _INTENTS:
        return wire.OtherIntent(kind=_INTENTS[intents[0].kind])
    return wire.OtherIntent(kind="unknown")


def _enemy(enemy: model.Enemy) -> wire.Enemy:
    return wire.Enemy(
        enemy_id=enemy.id,
        name=_text(enemy.name) or enemy.id,
        **_health(enemy),
        intent=_intent(enemy.intents),
    )


def _offered_card(card: model.Card) -> wire.Offer:
    return wire.Offer(
        choice_id=card.id,
        name=_text(card.name),
        cost=_clamp(card.cost, _BYTE) if isinstance(card.cost, int) else None,
        upgraded=card.upgraded,
        rarity=_text(card.rarity),
        description=_text(card.text),
    )


def _state(screen: model.Screen) -> wire.State:
    match screen:
        case model.MainMenu():
            return wire.SetupState(characters=list(screen.characters))
        case model.Map():
            return wire.MapState(node_id=screen.position, options=list(screen.options))
        case model.Combat():
            enemies = [_enemy(enemy) for enemy in screen.enemies]
            return wire.CombatState(turn_index=_clamp(screen.turn, _SHORT), enemies=enemies)
        case model.Rewards():
            offers = [wire.Offer(choice_id=one.id, name=_text(one.text)) for one in screen.rewards]
            return wire.RewardState(options=offers)
        case model.CardReward():
            return wire.RewardState(options=[_offered_card(card) for card in screen.cards])
        case model.Ending():
            return wire.VictoryState() if screen.won else wire.DefeatState()
        case model.Loading():
            return wire.RecoveryState(code="game_loading")
        case model.Unsupported():
            return wire.RecoveryState(code=f"unsupported_screen:{id_part(screen.name)}")
        case _:
            assert_never(screen)
