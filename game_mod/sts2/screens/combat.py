"""A fight."""

from collections.abc import Callable
from functools import partial

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.cards import ENTRY, card_fields, to_cards
from game_mod.sts2.game import Record, Ref
from game_mod.sts2.model import Combat, Enemy, Intent, Kind, Loading
from game_mod.sts2.names import HAND
from game_mod.sts2.query import HANDLE, TYPE_NAME, each, fields, let, only, var
from game_mod.sts2.run import PLAYER
from game_mod.sts2.screens.base import (
    CURRENT_SCREEN,
    ActionFailedError,
    Glanced,
    Look,
    Moves,
    Proof,
    Screen,
    has_succeeded,
)
from game_mod.sts2.text import id_part, plain, snake_case

_MANAGER = m.CombatManager.Instance
_STATE = _MANAGER / m.CombatManager.DebugOnlyGetState
_ENEMIES = _STATE / m.CombatState.Enemies
_MINE = PLAYER / m.Player.PlayerCombatState
_HAND = _MINE / m.PlayerCombatState.Hand / m.CardPile.Cards
_DISCARD = _MINE / m.PlayerCombatState.DiscardPile / m.CardPile.Cards
_EXHAUST = _MINE / m.PlayerCombatState.ExhaustPile / m.CardPile.Cards
_EXECUTOR = m.RunManager.Instance / m.RunManager.ActionExecutor
_HAND_NODE = m.NCombatRoom.Ui / m.NCombatUi.Hand
_NEXT_MOVE = m.Creature.Monster / m.MonsterModel.NextMove

_GLANCE = fields(
    # Input is taken when all of the first record hold, and none of the second.
    needed=fields(
        in_progress=_MANAGER / m.CombatManager.IsInProgress,
        alive=PLAYER / m.Player.Creature / m.Creature.IsAlive,
        queue_empty=m.RunManager.Instance / m.RunManager.ActionQueueSet / m.ActionQueueSet.IsEmpty,
    ),
    blocking=fields(
        ending=_MANAGER / m.CombatManager.IsOverOrEnding,
        disabled=_MANAGER / m.CombatManager.PlayerActionsDisabled,
        enemy_turn=_MANAGER / m.CombatManager.IsEnemyTurnStarted,
        turn_ended=_MANAGER / m.CombatManager.IsPlayerReadyToEndTurn(PLAYER),
        executing=_EXECUTOR / m.ActionExecutor.IsRunning,
        paused=_EXECUTOR / m.ActionExecutor.IsPaused,
        action=_EXECUTOR / m.ActionExecutor.CurrentlyRunningAction / HANDLE,
        dragging=_HAND_NODE / m.NPlayerHand.InCardPlay,
        selecting=_HAND_NODE / m.NPlayerHand.IsInCardSelection,
    ),
    mode=_HAND_NODE / m.NPlayerHand.CurrentMode,
    holders=_HAND_NODE / m.NPlayerHand.ActiveHolders / each(TYPE_NAME),
    fight=_STATE / HANDLE,
    side=_STATE / m.CombatState.CurrentSide,
    phase=_MINE / m.PlayerCombatState.Phase,
    turn=_MINE / m.PlayerCombatState.TurnNumber,
    energy=_MINE / m.PlayerCombatState.Energy,
    block=PLAYER / m.Player.Creature / m.Creature.Block,
    hand=_HAND / each(HANDLE),
    discard=_DISCARD / each(HANDLE),
    exhaust=_EXHAUST / each(HANDLE),
    enemies=_ENEMIES
    / each(fields(hp=m.Creature.CurrentHp, block=m.Creature.Block, move=_NEXT_MOVE / HANDLE)),
)

_ATTACK = fields(
    damage=m.AttackIntent.GetSingleDamage(_STATE / m.CombatState.PlayerCreatures, var("enemy")),
    hits=m.AttackIntent.Repeats,
)
_INTENT = fields(kind=m.AbstractIntent.IntentType, attack=only(m.AttackIntent) / _ATTACK)
_ENEMY = let("enemy") / fields(
    handle=HANDLE,
    entry=m.Creature.Monster / ENTRY,
    number=m.Creature.CombatId,
    name=m.Creature.Name,
    alive=m.Creature.IsAlive,
    hittable=m.Creature.IsHittable,
    hp=m.Creature.CurrentHp,
    max_hp=m.Creature.MaxHp,
    block=m.Creature.Block,
    intents=_NEXT_MOVE / m.MoveState.Intents / each(_INTENT),
)
_HAND_CARD = let("card") / card_fields(
    "Hand",
    aim=m.CardModel.TargetType,
    playable=m.CardModel.CanPlay,
    playable_at=_ENEMIES
    / each(let("target") / var("card") / m.CardModel.CanPlayTargeting(var("target"))),
    playable_unaimed=m.CardModel.CanPlayTargeting(None),
)
_DETAIL = fields(
    player=PLAYER / HANDLE,
    queue=m.RunManager.Instance / m.RunManager.ActionQueueSynchronizer / HANDLE,
    enemies=_ENEMIES / each(_ENEMY),
    hand=_HAND / each(_HAND_CARD),
    discard=_DISCARD / each(card_fields("Discard")),
    exhaust=_EXHAUST / each(card_fields("Exhaust")),
)
_PROGRESS = fields(
    state=m.GameAction.State,
    task=m.GameAction.CompletionTask / m.Task.Status,
    error=m.GameAction.Exception / TYPE_NAME,
)


def _is_at_rest(seen: Record) -> bool:
    # A flag that could not be read shows as its error, which must not pass for a yes.
    return (
        all(flag is True for flag in seen["needed"].values())
        and not any(seen["blocking"].values())
        and seen["phase"] == seen["mode"] == "Play"
        and len(seen["holders"]) == len(seen["hand"])
    )


def _card_ids(look: Look) -> dict[int, str]:
    piles = {pile: look.detail[pile] for pile in (HAND, "discard", "exhaust")}
    return look.names.propose("card", (look.seen["fight"], look.seen["turn"]), piles)


def _enemy_id(enemy: Record) -> str:
    return f"enemy:{id_part(enemy['entry'])}:{enemy['number']}"


def _to_intent(intent: Record) -> Intent:
    attack = intent["attack"]
    return Intent(
        kind=snake_case(intent["kind"]),
        damage=attack and attack.get("damage"),
        hits=attack and max(attack["hits"], 1),
    )


def _describe(look: Look) -> Combat | Loading:
    seen, detail = look.seen, look.detail
    if seen["fight"] is None or seen["turn"] is None:
        return Loading()  # the room is up before its fight is
    ids = _card_ids(look)
    return Combat(
        turn=seen["turn"],
        players_turn=seen["side"] == "Player",
        energy=seen["energy"],
        block=seen["block"],
        hand=to_cards(detail["hand"], ids),
        discard=to_cards(detail["discard"], ids),
        exhaust=to_cards(detail["exhaust"], ids),
        enemies=tuple(
            Enemy(
                id=_enemy_id(enemy),
                name=plain(enemy.get("name")),
                hp=enemy["hp"],
                max_hp=enemy["max_hp"],
                block=enemy["block"],
                intents=tuple(map(_to_intent, enemy["intents"] or ())),
            )
            for enemy in detail["enemies"]
            if enemy["alive"]
        ),
    )


def _targets(card: Record, enemies: list[Record]) -> list[Record | None]:
    if not card["playable"]:
        return []
    if card["aim"] != "AnyEnemy":
        return [None] if card["playable_unaimed"] else []
    return [
        enemy
        for enemy, allowed in zip(enemies, card["playable_at"], strict=True)
        if allowed and enemy["alive"] and enemy["hittable"]
    ]


def _moves(look: Look) -> Moves:
    ids = _card_ids(look)
    moves: Moves = {}
    for card in look.detail["hand"]:
        for enemy in _targets(card, look.detail["enemies"]):
            target = None if enemy is None else _enemy_id(enemy)
            action = Action(Kind.PLAY_CARD, ids[card["handle"]], target)
            moves[action] = partial(_play, look, card, enemy)
    moves[Action(Kind.END_TURN)] = partial(_end_turn, look)
    return moves


def _play(look: Look, card: Record, enemy: Record | None) -> Proof:
    ref = look.reader.ref
    target = None if enemy is None else ref(enemy["handle"])
    action = look.game.call(m.PlayCardAction.new, None, ref(card["handle"]), target)
    return _enqueue(look, action, lambda seen: card["handle"] not in seen["hand"])


def _end_turn(look: Look) -> Proof:
    player, turn = look.reader.ref(look.detail["player"]), look.seen["turn"]
    action = look.game.call(m.EndPlayerTurnAction.new, None, player, turn)
    return _enqueue(look, action, lambda seen: seen["turn"] > turn)


def _enqueue(look: Look, action: Ref, took_effect: Callable[[Record], bool]) -> Proof:
    """The proof is that this very action finished, and that it shows or the fight is over."""
    queue = look.reader.ref(look.detail["queue"])
    look.game.call(m.ActionQueueSynchronizer.RequestEnqueue, queue, action)

    def is_done(now: Glanced) -> bool:
        progress = look.game.reader(_PROGRESS).read(action)
        if progress["error"]:
            raise ActionFailedError(f"the game's action threw {progress['error']}")
        if not has_succeeded(progress["task"]) or progress["state"] != "Finished":
            return False
        return now.screen is not SCREEN or took_effect(now.seen)

    return is_done


SCREEN = Screen(
    name="combat",
    node=CURRENT_SCREEN / only(m.NCombatRoom),
    glance=_GLANCE,
    detail=_DETAIL,
    is_at_rest=_is_at_rest,
    describe=_describe,
    moves=_moves,
)
