"""The player's turn in a fight."""

from functools import partial
from typing import Literal

from game_mod.core.host import Action
from game_mod.sts2 import members as m
from game_mod.sts2.fight import MANAGER, MINE, can_be_targeted, enemy_id
from game_mod.sts2.game import Record, Ref
from game_mod.sts2.model import Combat, Kind, Loading
from game_mod.sts2.query import HANDLE, TYPE_NAME, all_of, each, fields, only, whichever
from game_mod.sts2.run import PLAYER
from game_mod.sts2.screens.base import (
    CURRENT_SCREEN,
    ActionFailedError,
    Glanced,
    Look,
    Moves,
    Proof,
    Screen,
)
from game_mod.sts2.screens.controls import has_succeeded, is_covered

HAND_NODE = m.NCombatRoom.Ui / m.NCombatUi.Hand

_BLOCKING = {
    "ending": MANAGER / m.CombatManager.IsOverOrEnding,
    "disabled": MANAGER / m.CombatManager.PlayerActionsDisabled,
    "enemy_turn": MANAGER / m.CombatManager.IsEnemyTurnStarted,
    "turn_ended": MANAGER / m.CombatManager.IsPlayerReadyToEndTurn(PLAYER),
    "dragging": HAND_NODE / m.NPlayerHand.InCardPlay,
    "selecting": HAND_NODE / m.NPlayerHand.IsInCardSelection,
}
_PROGRESS = fields(
    state=m.GameAction.State,
    task=m.GameAction.CompletionTask / m.Task.Status,
    error=m.GameAction.Exception / TYPE_NAME,
)
ENQUEUE = all_of(
    m.RunManager.ActionQueueSynchronizer, m.ActionQueueSynchronizer.RequestEnqueue, _PROGRESS
)


def _is_at_rest(now: Glanced) -> bool:
    seen = now.seen
    if now.run is None or now.fight is None:
        return False
    return bool(
        seen["alive"]
        and not any(seen[flag] for flag in _BLOCKING)
        and not now.run["queue"]["paused"]
        and seen["phase"] in ("Play", True)
        and seen["mode"] == "Play"
        and len(seen["holders"]) == len(now.fight["hand"])
    )


def _targets(card: Record, enemies: list[Record]) -> list[Record | None]:
    if card.get("unplayable", "None") != "None":
        return []
    if card["target"] != "AnyEnemy":
        return [None] if card["playable_unaimed"] else []
    allowed = zip(enemies, card["playable_at"], strict=True)
    return [enemy for enemy, is_allowed in allowed if is_allowed and can_be_targeted(enemy)]


def _moves(look: Look) -> Moves:
    assert look.fight is not None
    moves: Moves = {}
    for card in look.fight["hand"]:
        for enemy in _targets(card, look.fight["enemies"]):
            target = None if enemy is None else enemy_id(enemy)
            action = Action(Kind.PLAY_CARD, look.ids[card["handle"]], target)
            moves[action] = partial(_play, look, card, enemy)
    moves[Action(Kind.END_TURN)] = partial(_end_turn, look, look.fight["turn"])
    return moves


def _is_over(now: Glanced) -> bool:
    return now.fight is None or now.is_on("game_over")


def _play(look: Look, card: Record, enemy: Record | None) -> Proof:
    target = None if enemy is None else look.ref(enemy["handle"])
    action = look.game.call(m.PlayCardAction.new, None, look.ref(card["handle"]), target)
    has_left_hand = False
    is_done = enqueue(look, action, lambda now: has_left_hand or _is_over(now))

    def is_played(now: Glanced) -> bool:
        # Noted when it happens, since a card can come back to the hand before its action ends.
        nonlocal has_left_hand
        has_left_hand |= now.fight is not None and card["handle"] not in now.fight["hand"]
        return is_done(now)

    return is_played


def _end_turn(look: Look, turn: int) -> Proof:
    assert look.run is not None
    action = look.game.call(m.EndPlayerTurnAction.new, None, look.ref(look.run["player"]), turn)

    def has_ended(now: Glanced) -> bool:
        asks_something = now.screen is not None and not now.is_on("combat") and not is_covered(now)
        return _is_over(now) or asks_something or bool(now.fight and now.fight["turn"] > turn)

    return enqueue(look, action, has_ended)


def progress(now: Glanced, action: Ref) -> Literal["running", "choosing", "finished"]:
    """Raises if one of the game's actions threw."""
    seen = now.game.reader(_PROGRESS).read(action)
    if seen["error"]:
        raise ActionFailedError(f"the game's action threw {seen['error']}")
    if seen["state"] == "GatheringPlayerChoice":
        return "choosing"
    return "finished" if has_succeeded(seen["task"]) and seen["state"] == "Finished" else "running"


def enqueue(look: Look, action: Ref, took_effect: Proof) -> Proof:
    """The proof is that this very action waits for a choice, or finished and took effect."""
    assert look.run is not None
    queue = look.ref(look.run["synchronizer"])
    look.game.call(m.ActionQueueSynchronizer.RequestEnqueue, queue, action)

    def is_done(now: Glanced) -> bool:
        state = progress(now, action)
        return state == "choosing" or (state == "finished" and took_effect(now))

    return is_done


COMBAT = Screen(
    name="combat",
    role="room",
    node=CURRENT_SCREEN / only(m.NCombatRoom),
    glance=fields(
        handle=HANDLE,
        alive=PLAYER / m.Player.Creature / m.Creature.IsAlive,
        phase=whichever(MINE / m.PlayerCombatState.Phase, MANAGER / m.CombatManager.IsPlayPhase),
        mode=HAND_NODE / m.NPlayerHand.CurrentMode,
        holders=HAND_NODE / m.NPlayerHand.ActiveHolders / each(TYPE_NAME),
        **_BLOCKING,
    ),
    is_at_rest=_is_at_rest,
    # The room is up before its fight is, and after it.
    describe=lambda look: Loading() if look.fight is None else Combat(),
    moves=_moves,
    needs={
        Kind.PLAY_CARD: all_of(m.PlayCardAction.new, ENQUEUE),
        Kind.END_TURN: all_of(m.EndPlayerTurnAction.new, ENQUEUE),
    },
)
