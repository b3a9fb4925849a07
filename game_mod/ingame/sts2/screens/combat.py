"""The player's turn in a fight."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from game_mod.ingame.core.host import Action, OvertakenError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, Ref, maybe
from game_mod.ingame.sts2.reader.query import (
    TYPE_NAME,
    all_of,
    each,
    either,
    fields,
    only,
    unless,
    when,
)
from game_mod.ingame.sts2.screens.base import (
    CURRENT_SCREEN,
    ActionFailedError,
    FullLook,
    Moves,
    NotBegunError,
    Proof,
    QuickLook,
    ScreenBinding,
    gather,
)
from game_mod.ingame.sts2.screens.controls import (
    ERROR,
    click_to_leave,
    first_button,
    is_covered,
    is_usable,
    name_the_error,
)
from game_mod.ingame.sts2.screens.dialogs import past_tutorials
from game_mod.ingame.sts2.state import allies
from game_mod.ingame.sts2.state.fight import MANAGER, PLAYER_IN_COMBAT, can_be_targeted
from game_mod.ingame.sts2.state.ids import enemy_id
from game_mod.ingame.sts2.state.run import PLAYER
from game_mod.protocol.model import Combat, Event, Kind, Loading

# Some events contain a fight. We do not know whether the event or the fight is then the current
# screen.
_IN_AN_EVENT = (
    only(sts2.NEventRoom)
    / when(MANAGER / sts2.CombatManager.IsInProgress)
    / sts2.NEventRoom.EmbeddedCombatRoom
)
ROOM = CURRENT_SCREEN / either(only(sts2.NCombatRoom), _IN_AN_EVENT)
HAND_NODE = sts2.NCombatRoom.Ui / sts2.NCombatUi.Hand

_BLOCKING = {
    "ending": (MANAGER / sts2.CombatManager.IsOverOrEnding, "the fight is ending"),
    "enemy_turn": (MANAGER / sts2.CombatManager.IsEnemyTurnStarted, "it is the enemies' turn"),
    "turn_ended": (MANAGER / sts2.CombatManager.IsPlayerReadyToEndTurn(PLAYER), "the turn is over"),
    "disabled": (MANAGER / sts2.CombatManager.PlayerActionsDisabled, "the player may not act"),
    "paused": (MANAGER / sts2.CombatManager.IsPaused, "the fight is paused"),
    "dragging": (HAND_NODE / sts2.NPlayerHand.InCardPlay, "a card is being held"),
    "selecting": (HAND_NODE / sts2.NPlayerHand.IsInCardSelection, "the hand asks for a choice"),
}
_PROGRESS = fields(
    state=sts2.GameAction.State,
    task=sts2.GameAction.CompletionTask / sts2.Task.Status,
    error=sts2.GameAction.Exception / ERROR,
)
ENQUEUE = all_of(
    sts2.RunManager.ActionQueueSynchronizer, sts2.ActionQueueSynchronizer.RequestEnqueue, _PROGRESS
)


def _is_at_rest(now: QuickLook) -> Verdict:
    seen = now.seen
    if now.run is None or now.fight is None:
        return _waits_to_be_left(now) or Unmet("the room has neither a fight nor a way on")
    # The flags overlap, so a flag that cannot be read is ignored.
    if not seen.get("alive", True):
        return Unmet("the player is dead")
    if flag := next(filter(seen.get, _BLOCKING), None):
        return Unmet(_BLOCKING[flag][1])
    holders, hand = seen.get("holders"), now.fight.get("hand")
    is_dealt = holders is None or hand is None or len(holders) == len(hand)
    return (
        (not now.run["queue"].get("paused") or Unmet("the game's action queue is paused"))
        and (seen.get("phase", "Play") == "Play" or Unmet("the turn's phase is not Play"))
        and (seen.get("mode", "Play") == "Play" or Unmet("the hand's mode is not Play"))
        and (is_dealt or Unmet("the hand shows more or fewer cards than it holds"))
    )


def _waits_to_be_left(now: QuickLook) -> bool:
    """Whether the fight is over, and the room itself shows the way on instead of rewards."""
    return now.fight is None and is_usable(now.seen.get("proceed"))


def _describe(look: FullLook) -> Combat | Event | Loading:
    if _waits_to_be_left(look):
        return Event(kind="notice", id="fight_over")
    # The room is on screen before its fight begins and after the fight ends.
    return Loading() if look.fight is None else Combat()


def is_ending(now: QuickLook) -> bool:
    return bool(now.seen.get("ending"))


def is_by_hand(now: QuickLook) -> bool:
    """Whether a card is held or the turn is being ended, as when a person plays."""
    return bool(now.seen.get("dragging") or now.seen.get("turn_ended"))


def _may_yet_end(now: QuickLook) -> bool:
    """In co-op the last enemy can fall to an ally, some time before the game says so."""
    return bool(now.party and now.fight and not any(x["hp"] for x in now.fight["enemies"]))


def _targets(card: Fields, fight: Fields) -> list[Fields | None]:
    if card.get("unplayable", "None") != "None":
        return []
    if card["playable_unaimed"] and card.get("target") != "AnyEnemy":
        return [None]
    if card.get("target", "AnyEnemy") != "AnyEnemy":
        return []
    allowed = zip(fight["enemies"], card["playable_at"], strict=True)
    return [enemy for enemy, is_allowed in allowed if is_allowed and can_be_targeted(enemy)]


def _plays(look: FullLook, fight: Fields) -> Moves:
    moves: Moves = {}
    for card in fight["hand"]:
        for enemy in maybe(partial(_targets, card, fight)) or ():
            target = None if enemy is None else enemy_id(enemy)
            action = Action(Kind.PLAY_CARD, look.ids[card["handle"]], target)
            moves[action] = partial(_play, look, card, enemy["handle"] if enemy else None)
        others = maybe(partial(allies.targets, look.players, card.get("playable_on"))) or {}
        for id, ally in others.items():
            action = Action(Kind.PLAY_CARD, look.ids[card["handle"]], id)
            moves[action] = partial(_play, look, card, ally["creature"])
    return moves


def _moves(look: FullLook) -> Moves:
    fight = look.fight
    if fight is None:
        return {Action(Kind.PROCEED): partial(click_to_leave, look, look.seen["proceed"])}
    if look.run is None or not {"player", "synchronizer"} <= look.run.keys():
        return {}
    if _has_voted(look):
        # The player's actions count as disabled from their own vote on, so that says nothing here.
        standing = (one for one in look.party["players"] if one["alive"]) if look.party else ()
        is_late = look.seen.get("enemy_turn") or all(map(allies.has_ended_turn, standing))
        return {} if is_late else {Action(Kind.UNDO_END_TURN): partial(_undo, look, fight["turn"])}
    if look.party and not _is_at_rest(look):
        return {}
    return gather(
        partial(_plays, look, fight),
        lambda: {Action(Kind.END_TURN): partial(_end_turn, look, fight["turn"])},
    )


def _has_voted(now: QuickLook) -> bool:
    return now.party is not None and allies.has_ended_turn(allies.local(now.party))


def _is_over(now: QuickLook) -> bool:
    return now.fight is None or now.is_on("game_over")


def _play(look: FullLook, card: Fields, creature: int | None) -> Proof:
    target = None if creature is None else look.ref(creature)
    action = look.game.call(sts2.PlayCardAction.new, None, look.ref(card["handle"]), target)
    has_left_hand = False
    is_done = enqueue(
        look, action, lambda now: has_left_hand or _is_over(now) or Unmet("the card is in the hand")
    )

    def is_played(now: QuickLook) -> Verdict:
        # Remember that the card left the hand, since it can come back before its action ends.
        nonlocal has_left_hand
        has_left_hand |= now.fight is not None and card["handle"] not in now.fight["hand"]
        return is_done(now)

    return is_played


def _end_turn(look: FullLook, turn: int) -> Proof:
    assert look.run is not None
    action = look.game.call(sts2.EndPlayerTurnAction.new, None, look.ref(look.run["player"]), turn)

    def has_ended(now: QuickLook) -> Verdict:
        asks_something = now.screen is not None and not now.is_on("combat") and not is_covered(now)
        if _is_over(now) or asks_something:
            return True
        return bool(now.fight and now.fight["turn"] > turn) or Unmet("the next turn has not begun")

    return enqueue(look, action, lambda now: _has_voted(now) or has_ended(now))


def _undo(look: FullLook, turn: int) -> Proof:
    assert look.run is not None
    player = look.ref(look.run["player"])
    action = look.game.call(sts2.UndoEndPlayerTurnAction.new, None, player, turn)

    def is_undone(now: QuickLook) -> Verdict:
        if now.fight and (now.fight["turn"], now.fight["side"]) != (turn, "Player"):
            raise OvertakenError("the turn has ended")
        return not _has_voted(now) or Unmet("the player's turn still counts as ended")

    return enqueue(look, action, is_undone)


Progress = Literal["waiting", "running", "choosing", "finished", "cancelled"]


def progress(now: QuickLook, action: Ref) -> Progress:
    """Return how far one of the game's actions has got. Raise `ActionFailedError` if it threw."""
    seen = now.game.reader(_PROGRESS).read(action)
    if seen["error"]:
        raise ActionFailedError(f"the game's action threw {name_the_error(seen['error'])}")
    if seen["state"] == "GatheringPlayerChoice":
        return "choosing"
    if seen["state"] == "Canceled" and now.party:
        return "cancelled"
    if seen["task"] in ("Faulted", "Canceled"):
        raise ActionFailedError(f"the task of the game's action ended as {seen['task']}")
    if seen["task"] == "RanToCompletion" and seen["state"] == "Finished":
        return "finished"
    return "running" if seen["state"] == "Executing" else "waiting"


def enqueue(look: FullLook, action: Ref, took_effect: Proof) -> Proof:
    """Queue one of the game's actions, and return the proof that `follow` makes."""
    assert look.run is not None
    queue = look.ref(look.run["synchronizer"])
    look.game.call(sts2.ActionQueueSynchronizer.RequestEnqueue, queue, action)
    if look.own_actions is None:
        return follow(look, lambda: action, took_effect)
    name = look.game.reader(TYPE_NAME).read(action)
    return follow(look, look.own_actions.expect(name), took_effect)


def follow(look: FullLook, queued: Callable[[], Ref | None], took_effect: Proof) -> Proof:
    """Make a proof that the queued action waits for a choice, or has finished and taken effect."""
    has_begun = False
    clear_the_way = past_tutorials(lambda _: True)

    def is_done(now: QuickLook) -> Verdict:
        nonlocal has_begun
        action = queued()
        state = "waiting" if action is None else progress(now, action)
        has_begun |= state == "running"
        if state == "cancelled" and has_begun:
            raise ActionFailedError("the game cancelled its action halfway")
        is_too_late = state == "waiting" and now.party and look.fight and _is_over(now)
        if state == "cancelled" or is_too_late:
            raise OvertakenError("the game dropped the action")
        if state == "waiting":
            # What an ally set going can open a tutorial, which holds up the queue. The caller is
            # waiting for this action, and so cannot close it.
            if now.party:
                clear_the_way(now)
            raise NotBegunError("the game has not taken the action from its queue")
        if state == "running":
            return now.is_asking(look) or Unmet("the game is still carrying out the action")
        return state == "choosing" or took_effect(now)

    return is_done


COMBAT = ScreenBinding(
    name="combat",
    role="room",
    root=ROOM,
    watched={
        "alive": PLAYER / sts2.Player.Creature / sts2.Creature.IsAlive,
        "phase": PLAYER_IN_COMBAT / sts2.PlayerCombatState.Phase,
        "mode": HAND_NODE / sts2.NPlayerHand.CurrentMode,
        "holders": HAND_NODE / sts2.NPlayerHand.ActiveHolders / each(TYPE_NAME),
        "proceed": unless(MANAGER / sts2.CombatManager.IsInProgress)
        / first_button(sts2.NProceedButton),
        **{name: flag for name, (flag, _) in _BLOCKING.items()},
    },
    is_at_rest=_is_at_rest,
    is_a_guess=_may_yet_end,
    # No source says when the room shows its button, so rewards get a long time in which to come.
    may_pass=_waits_to_be_left,
    describe=_describe,
    moves=_moves,
    clicks=(Kind.PROCEED,),
    needs={
        Kind.PLAY_CARD: all_of(sts2.PlayCardAction.new, ENQUEUE),
        Kind.END_TURN: all_of(sts2.EndPlayerTurnAction.new, ENQUEUE),
        Kind.UNDO_END_TURN: all_of(sts2.UndoEndPlayerTurnAction.new, ENQUEUE),
    },
)
