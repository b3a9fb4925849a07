"""Potions, which the player can use and discard in any room."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import IT, all_of, either
from game_mod.ingame.sts2.screens import combat
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook
from game_mod.ingame.sts2.state import allies
from game_mod.ingame.sts2.state.fight import STATE, can_be_targeted
from game_mod.ingame.sts2.state.ids import enemy_id
from game_mod.ingame.sts2.state.run import PLAYER, RUN
from game_mod.ingame.sts2.state.things import potion_fields
from game_mod.protocol.model import Kind

NEEDS = {
    Kind.USE_POTION: all_of(sts2.PotionModel.EnqueueManualUse, combat.ENQUEUE),
    Kind.DISCARD_POTION: all_of(sts2.DiscardPotionGameAction.new, combat.ENQUEUE),
}

NEXT_ACTION = sts2.RunManager.Instance / either(
    sts2.RunManager.ActionExecutor / sts2.ActionExecutor.CurrentlyRunningAction,
    sts2.RunManager.ActionQueueSet / sts2.ActionQueueSet.GetReadyAction,
)

# These target types take no target. Any other potion not aimed at an enemy targets the player.
_UNAIMED = ("None", "AllEnemies", "RandomEnemy", "AllAllies", "TargetedNoCreature")

OFFERED = potion_fields(wanted=sts2.Hook.ShouldProcurePotion(RUN, STATE, IT, PLAYER))
"""A potion that a reward or a shop offers."""


def cannot_take(run: Fields | None, offered: Fields | None) -> bool | None:
    """Whether the belt is full or a relic refuses the potion. None if the belt cannot be read.

    The game would take the click in either case, and do nothing.
    """
    slots = run.get("potions") if run else None
    is_refused = offered is not None and offered.get("wanted") is False
    return is_refused or (None if slots is None else None not in slots)


def moves(look: FullLook) -> Moves:
    if look.run is None or not look.is_queue_idle():
        return {}
    return maybe(partial(_potion_moves, look, look.run)) or {}


def _potion_moves(look: FullLook, run: Fields) -> Moves:
    if not {"player", "synchronizer"} <= run.keys():
        return {}
    is_free = run["potions_free"] and not run.get("potions_locked")
    uses: Moves = {}
    discards: Moves = {}
    for slot, potion in enumerate(run["potions"] if is_free else ()):
        id = potion and look.ids.get(potion["handle"])
        if not id or (potion["queued"] and not look.is_between_actions):
            continue
        for target_id, target in (maybe(partial(_targets, look, run, potion)) or {}).items():
            uses[Action(Kind.USE_POTION, id, target_id)] = partial(_use, look, potion, target)
        discards[Action(Kind.DISCARD_POTION, id)] = partial(_discard, look, run, potion, slot)
    return uses | discards


def _targets(look: FullLook, run: Fields, potion: Fields) -> dict[str | None, int | None]:
    """Map the id of each possible target to its handle. None stands for no id, or no target."""
    fight = look.fight if look.is_on("combat") else None
    in_time = potion["usage"] == "AnyTime" or (potion["usage"] == "CombatOnly" and fight)
    if not in_time or not potion["allowed"]:
        return {}
    if potion["target"] == "AnyEnemy":
        enemies = filter(can_be_targeted, fight["enemies"] if fight else ())
        return {enemy_id(enemy): enemy["handle"] for enemy in enemies}
    if potion["target"] in _UNAIMED:
        return {None: None}
    # Other mods disagree on whether a potion for an ally suits a lone player, so the game is asked.
    suits_player = potion["target"] in ("Self", "AnyPlayer") or potion["suits_player"]
    own: dict[str | None, int | None] = {None: run["creature"]} if suits_player else {}
    others = allies.targets(look.players, potion.get("suits"))
    return own | {id: ally["creature"] for id, ally in others.items()}


def _is_gone(potion: Fields, now: QuickLook) -> Verdict:
    if now.run is None:
        return Unmet("there is no run")
    return potion["handle"] not in now.run["potions"] or Unmet("the potion is still in its slot")


def _use(look: FullLook, potion: Fields, target: int | None) -> Proof:
    """Use a potion.

    A potion leaves its slot long before its effect is over, so the proof also waits for the game's
    action queue to be idle.
    """
    aim = None if target is None else look.ref(target)
    look.game.call(sts2.PotionModel.EnqueueManualUse, look.ref(potion["handle"]), aim)
    if look.own_actions:
        copy = look.own_actions.expect(sts2.UsePotionAction.short_name)
        return combat.follow(look, copy, partial(_is_gone, potion))
    # The game does not return the action. The queue was idle, so its first action is ours.
    action = maybe(partial(look.game.fetch, NEXT_ACTION))

    def is_used(now: QuickLook) -> Verdict:
        nonlocal action
        action = action or maybe(partial(now.game.fetch, NEXT_ACTION))
        if action is not None and combat.progress(now, action) == "choosing":
            return True
        return now.is_asking(look) or (_is_gone(potion, now) and now.is_past_its_actions())

    return is_used


def _discard(look: FullLook, run: Fields, potion: Fields, slot: int) -> Proof:
    player, in_combat = look.ref(run["player"]), look.fight is not None
    action = look.game.call(sts2.DiscardPotionGameAction.new, None, player, slot, in_combat)
    return combat.enqueue(look, action, partial(_is_gone, potion))
