"""What the player can do in any room: use and discard potions, and leave the run."""

from functools import partial

from game_mod.core.host import Action, DeclinedError
from game_mod.sts2 import members as m
from game_mod.sts2.fight import can_be_targeted, enemy_id
from game_mod.sts2.game import Record, Ref, maybe
from game_mod.sts2.model import Kind
from game_mod.sts2.query import FIRST, all_of
from game_mod.sts2.run import is_queue_idle
from game_mod.sts2.screens import combat, dialogs, menu
from game_mod.sts2.screens.base import CLICK, Glanced, Look, Moves, Proof
from game_mod.sts2.screens.controls import button_fields, find, is_usable, then

# It searches the whole tree, so it is read only when it is about to be clicked.
_PAUSE_BUTTON = m.NGame.Instance / find(m.NTopBarPauseButton) / FIRST / button_fields()
_QUIT = all_of(CLICK, _PAUSE_BUTTON, dialogs.PAUSE.node, dialogs.PAUSE.glance)

NEEDS = {
    Kind.USE_POTION: all_of(m.PotionModel.EnqueueManualUse, combat.ENQUEUE),
    Kind.DISCARD_POTION: all_of(m.DiscardPotionGameAction.new, combat.ENQUEUE),
    Kind.SAVE_QUIT: _QUIT,
    Kind.ABANDON_RUN: all_of(_QUIT, menu.ABANDON),
}


def moves(look: Look) -> Moves:
    if look.run is None:
        return {}
    found = maybe(partial(_potion_moves, look, look.run)) or {}
    # The game saves between rooms. Quitting anywhere else would undo what was played since.
    if look.is_on("map") and look.run.get("has_save"):
        found[Action(Kind.SAVE_QUIT)] = partial(_quit, look)
    found[Action(Kind.ABANDON_RUN)] = partial(_abandon, look)
    return found


def _potion_moves(look: Look, run: Record) -> Moves:
    uses: Moves = {}
    discards: Moves = {}
    for slot, potion in enumerate(run["potions"] if run["potions_free"] else ()):
        if not potion or potion["queued"]:
            continue
        id = look.ids[potion["handle"]]
        for target_id, target in _targets(look, run, potion).items():
            uses[Action(Kind.USE_POTION, id, target_id)] = partial(_use, look, potion, target)
        discards[Action(Kind.DISCARD_POTION, id)] = partial(_discard, look, run, potion, slot)
    return uses | discards


def _targets(look: Look, run: Record, potion: Record) -> dict[str | None, int | None]:
    """For each way to use it, the target as an action names it and as the game wants it."""
    fight = look.fight if look.is_on("combat") else None
    in_time = potion["usage"] == "AnyTime" or (potion["usage"] == "CombatOnly" and fight)
    if not in_time or not potion["allowed"] or potion["target"] == "AnyAlly":
        return {}
    if potion["target"] == "AnyEnemy":
        enemies = filter(can_be_targeted, fight["enemies"] if fight else ())
        return {enemy_id(enemy): enemy["handle"] for enemy in enemies}
    return {None: run["creature"] if potion["target"] in ("Self", "AnyPlayer") else None}


def _is_gone(potion: Record, now: Glanced) -> bool:
    return now.run is not None and potion["handle"] not in now.run["potions"]


def _use(look: Look, potion: Record, target: int | None) -> Proof:
    """It leaves its slot long before it has done its work, so the queue must be idle too."""
    aim = None if target is None else look.ref(target)
    look.game.call(m.PotionModel.EnqueueManualUse, look.ref(potion["handle"]), aim)
    # The game gives no handle to the action, so we take the first that we see running.
    action: Ref | None = None

    def is_used(now: Glanced) -> bool:
        nonlocal action
        if action is None and now.run and (running := now.run["queue"]["action"]):
            action = now.ref(running)
        if action is not None and combat.progress(now, action) == "choosing":
            return True
        return now.is_choosing() or (_is_gone(potion, now) and is_queue_idle(now.run))

    return is_used


def _discard(look: Look, run: Record, potion: Record, slot: int) -> Proof:
    player, in_combat = look.ref(run["player"]), look.fight is not None
    action = look.game.call(m.DiscardPotionGameAction.new, None, player, slot, in_combat)
    return combat.enqueue(look, action, partial(_is_gone, potion))


def _quit(look: Look) -> Proof:
    reader = look.game.reader(_PAUSE_BUTTON)
    if not is_usable(button := reader.read()):
        raise DeclinedError("the pause button cannot be clicked now")
    look.game.call(m.NClickableControl.ForceClick, reader.ref(button["handle"]))

    def save_and_quit(pause: Glanced) -> Proof:
        pause.click(pause.seen["quit"])
        return lambda now: now.is_on("menu")

    return then(lambda now: now.is_on("pause") and is_usable(now.seen["quit"]), save_and_quit)


def _abandon(look: Look) -> Proof:
    def is_gone(now: Glanced) -> bool:
        return now.is_on("menu") and not now.seen["has_save"]

    def from_the_menu(now: Glanced) -> Proof:
        # A run that was never saved is gone already.
        if is_gone(now):
            return is_gone
        return then(lambda now: now.is_on("menu") and is_usable(now.seen["abandon"]), menu.abandon)

    return then(_quit(look), from_the_menu)
