"""Tells the cards, potions and ends of turn that go through the game's queue of actions."""

from functools import reduce

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import (
    HANDLE,
    IT,
    TYPE_NAME,
    all_of,
    either,
    fields,
    only,
    unless,
)
from game_mod.ingame.sts2.screens.base import FullLook, Proof, QuickLook
from game_mod.ingame.sts2.state.ids import enemy_id
from game_mod.protocol.model import Kind

_TYPES = {
    sts2.PlayCardAction: Kind.PLAY_CARD,
    sts2.EndPlayerTurnAction: Kind.END_TURN,
    sts2.UsePotionAction: Kind.USE_POTION,
    sts2.DiscardPotionGameAction: Kind.DISCARD_POTION,
}
KINDS = {game_type.short_name: kind for game_type, kind in _TYPES.items()}

_PLAY, _USE = only(sts2.PlayCardAction), only(sts2.UsePotionAction)
EXECUTOR = sts2.RunManager.Instance / sts2.RunManager.ActionExecutor
QUEUE = sts2.RunManager.Instance / sts2.RunManager.ActionQueueSet
BEGINNING = reduce(either, map(only, _TYPES)) / fields(
    handle=HANDLE,
    type=TYPE_NAME,
    milliseconds=sts2.Time.GetTicksMsec,
    card=_PLAY / sts2.PlayCardAction.NetCombatCard / sts2.NetCombatCard.ToCardModelOrNull / HANDLE,
    slot=either(
        _USE / sts2.UsePotionAction.PotionIndex,
        only(sts2.DiscardPotionGameAction) / sts2.DiscardPotionGameAction._potionSlotIndex,
    ),
    target=either(_PLAY / sts2.PlayCardAction.TargetId, _USE / sts2.UsePotionAction.TargetId),
)
"""Describes an action that is about to begin, if it is of a kind that a player takes."""
OF_THE_GAME = unless(sts2.ActionQueueSet.IsGameActionPlayerDriven(IT)) / fields(
    milliseconds=sts2.Time.GetTicksMsec
)
"""Describes an action that has been queued, if the game has queued it by itself."""
LISTENING = all_of(
    EXECUTOR, sts2.ActionExecutor.BeforeActionExecuted, QUEUE, sts2.ActionQueueSet.ActionEnqueued
)


def to_action(beginning: Fields, look: FullLook) -> Action:
    """Name the action by the ids of a look from just before it. Raises `FieldError`."""
    kind = KINDS[beginning["type"]]
    if kind == Kind.END_TURN or look.run is None:
        return Action(kind)
    thing = beginning["card"]
    if kind != Kind.PLAY_CARD:
        potion = dict(enumerate(look.run["potions"])).get(beginning["slot"])
        thing = potion and potion["handle"]
    enemies = look.fight["enemies"] if look.fight and beginning["target"] is not None else ()
    target = next((enemy_id(x) for x in enemies if x["number"] == beginning["target"]), None)
    return Action(kind, look.ids.get(thing), target)


def is_cancelled(game: GameAccess, action: Ref) -> bool:
    return bool(game.reader(sts2.GameAction.State).read(action) == "Canceled")


def has_got_on(action: Ref) -> Proof:
    """Make a proof that the action has finished, or waits for a choice."""

    def proof(now: QuickLook) -> Verdict:
        state = now.game.reader(sts2.GameAction.State).read(action)
        is_on = state in ("Finished", "GatheringPlayerChoice", "ReadyToResumeExecuting")
        return is_on or now.is_choosing() or Unmet("the game is still carrying out the action")

    return proof
