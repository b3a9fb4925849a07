"""Reads the fight, which stays in progress while a selection that it opened is on screen."""

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe, once_per_part
from game_mod.ingame.sts2.reader.query import (
    FIRST,
    HANDLE,
    TYPE_NAME,
    among,
    each,
    either,
    fields,
    identified,
    kept,
    let,
    once,
    only,
    optional,
    shared,
    unless,
    var,
    when,
    whichever,
)
from game_mod.ingame.sts2.state import piles
from game_mod.ingame.sts2.state.ids import HAND, IdAssigner, enemy_id
from game_mod.ingame.sts2.state.run import AIMS_AT_A_PLAYER, PLAYER, PLAYERS
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import (
    ENTRY,
    NUMBERS,
    TEXT,
    card_fields,
    definition_of,
    to_card,
    to_cards,
    to_things,
    word,
)
from game_mod.ingame.sts2.state.tips import TIPS, to_tips
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Creature, Fight, Intent, Orb, Power

NO_NUMBERS = "InfiniteWithoutNumbers"
"""The `HpDisplay` of a creature whose health the player cannot see."""

MANAGER = sts2.CombatManager.Instance
# The player's combat state lingers after a fight, and is read only during one.
STATE = MANAGER / when(sts2.CombatManager.IsInProgress) / sts2.CombatManager.DebugOnlyGetState
PLAYER_IN_COMBAT = once(PLAYER / sts2.Player.PlayerCombatState)
_ME = PLAYER / sts2.Player.Creature
ENEMIES = STATE / sts2.CombatState.Enemies
_HAND = PLAYER_IN_COMBAT / sts2.PlayerCombatState.Hand / sts2.CardPile.Cards
PILES = {
    "draw": PLAYER_IN_COMBAT / sts2.PlayerCombatState.DrawPile,
    "discard": PLAYER_IN_COMBAT / sts2.PlayerCombatState.DiscardPile,
    "exhaust": PLAYER_IN_COMBAT / sts2.PlayerCombatState.ExhaustPile,
}
_ORBS = PLAYER_IN_COMBAT / sts2.PlayerCombatState.OrbQueue
_NEXT_MOVE = sts2.Creature.Monster / sts2.MonsterModel.NextMove
SHOWN_AMOUNT = whichever(sts2.PowerModel.DisplayAmount, sts2.PowerModel.Amount)
_TURN = PLAYER_IN_COMBAT / sts2.PlayerCombatState.TurnNumber
AMOUNTS = sts2.Creature.Powers / each(SHOWN_AMOUNT)
_VITALS = fields(
    hp=sts2.Creature.CurrentHp,
    block=sts2.Creature.Block,
    powers=AMOUNTS,
    intents=_NEXT_MOVE / HANDLE,
)

GLANCE = STATE / fields(
    handle=HANDLE,
    side=sts2.CombatState.CurrentSide,
    turn=_TURN,
    energy=PLAYER_IN_COMBAT / sts2.PlayerCombatState.Energy,
    stars=PLAYER_IN_COMBAT / sts2.PlayerCombatState.Stars,
    block=_ME / sts2.Creature.Block,
    powers=_ME / AMOUNTS,
    orbs=_ORBS / sts2.OrbQueue.Orbs / each(HANDLE),
    pets=PLAYER_IN_COMBAT / sts2.PlayerCombatState.Pets / each(sts2.Creature.CurrentHp),
    hand=_HAND / each(HANDLE),
    draw=PILES["draw"] / sts2.CardPile.Cards / each(TYPE_NAME),
    discard=PILES["discard"] / sts2.CardPile.Cards / each(HANDLE),
    exhaust=PILES["exhaust"] / sts2.CardPile.Cards / each(HANDLE),
    enemies=sts2.CombatState.Enemies / each(_VITALS),
)

# A power's own tip has its text. Only a power without tips is asked for its description.
_POWER_WORDS = kept(
    fields(
        id=sts2.AbstractModel.Id / sts2.Object.ToString,
        tips=sts2.PowerModel.HoverTips / TIPS,
        text=unless(sts2.PowerModel.HoverTips / FIRST) / sts2.PowerModel.SmartDescription / TEXT,
    ),
    power=HANDLE,
    name=var("power_name"),
    amount=optional(sts2.PowerModel.Amount),
    shown=SHOWN_AMOUNT,
    turn=STATE / _TURN,
    side=STATE / sts2.CombatState.CurrentSide,
)
_POWER = fields(
    entry=ENTRY,
    name=sts2.PowerModel.Title / TEXT / let("power_name"),
    amount=SHOWN_AMOUNT,
    type=whichever(sts2.PowerModel.TypeForCurrentAmount, sts2.PowerModel.Type),
    words=_POWER_WORDS,
)
POWERS = sts2.Creature.Powers / each(when(sts2.PowerModel.IsVisible) / shared(_POWER))
_AIM = (STATE / sts2.CombatState.PlayerCreatures, var("creature"))
_ATTACK = fields(
    damage=sts2.AttackIntent.GetSingleDamage(*_AIM) / let("damage"),
    hits=sts2.AttackIntent.Repeats,
)
_STATUS_CARDS = only(sts2.StatusIntent) / sts2.StatusIntent.CardCount
_INTENT = fields(
    kind=sts2.AbstractIntent.IntentType,
    attack=only(sts2.AttackIntent) / _ATTACK,
    cards=_STATUS_CARDS,
    words=kept(
        fields(
            # The label can throw for an intent that shows no number.
            label=either(only(sts2.AttackIntent), only(sts2.StatusIntent))
            / sts2.AbstractIntent.GetIntentLabel(*_AIM)
            / TEXT,
            text=sts2.AbstractIntent.GetHoverTip(*_AIM) / sts2.HoverTip.Description,
        ),
        intent=HANDLE,
        owner=var("creature") / HANDLE,
        name=var("creature_name"),
        damage=only(sts2.AttackIntent) / var("damage"),
        hits=only(sts2.AttackIntent) / sts2.AttackIntent.Repeats,
        cards=_STATUS_CARDS,
    ),
)
CREATURE_ID = {
    "handle": HANDLE,
    "entry": sts2.Creature.Monster / ENTRY,
    "number": sts2.Creature.CombatId,
}
"""The fields that `enemy_id` needs."""
_CREATURE = let("creature") / fields(
    **CREATURE_ID,
    name=sts2.Creature.Name / let("creature_name"),
    alive=sts2.Creature.IsAlive,
    hittable=sts2.Creature.IsHittable,
    shows_hp=sts2.Creature.Monster
    / whichever(sts2.MonsterModel.IsHealthBarVisible, sts2.MonsterModel.IsInteractable),
    hp_display=sts2.Creature.HpDisplay,
    hp=sts2.Creature.CurrentHp,
    max_hp=sts2.Creature.MaxHp,
    block=sts2.Creature.Block,
    powers=POWERS,
    intents=_NEXT_MOVE / sts2.MoveState.Intents / each(_INTENT),
)
# The preview is made on a copy of the numbers, so the card on the screen stays as it is.
_AGAINST = fields(
    **CREATURE_ID,
    refreshed=var("card")
    / sts2.CardModel.UpdateDynamicVarPreview(
        "Normal",
        var("target"),
        sts2.CardModel.DynamicVars / sts2.DynamicVarSet.Clone(var("card")) / let("preview"),
    ),
    numbers=var("preview") / NUMBERS,
)
_HITS_ENEMIES = sts2.CardModel.TargetType / among("AnyEnemy", "AllEnemies", "RandomEnemy")
_ORB = fields(
    entry=ENTRY,
    name=sts2.OrbModel.Title / TEXT,
    passive=sts2.OrbModel.PassiveVal,
    evoke=sts2.OrbModel.EvokeVal,
)
_CAN_AIM = let("target") / var("card") / sts2.CardModel.CanPlayTargeting(var("target"))
_IN_THE_HAND = card_fields(
    "Hand",
    unplayable=sts2.CardModel.CanPlay,
    playable_unaimed=sts2.CardModel.CanPlayTargeting(None),
    playable_at=ENEMIES / each(_CAN_AIM),
    playable_on=when(sts2.CardModel.TargetType / AIMS_AT_A_PLAYER)
    / PLAYERS
    / each(sts2.Player.Creature / _CAN_AIM),
    against=when(_HITS_ENEMIES)
    / ENEMIES
    / each(when(sts2.Creature.IsAlive) / let("target") / _AGAINST),
)
_HAND_CARD = let("card") / identified(_IN_THE_HAND)

PETS = sts2.PlayerCombatState.Pets / each(shared(_CREATURE))
DETAIL = STATE / fields(
    max_energy=PLAYER_IN_COMBAT / sts2.PlayerCombatState.MaxEnergy,
    powers=_ME / POWERS,
    orbs=_ORBS / sts2.OrbQueue.Orbs / each(_ORB),
    arrows=optional(
        PLAYER_IN_COMBAT / sts2.PlayerCombatState.Arrows / each(sts2.ArrowSlot.IsAvailable)
    ),
    melodies=optional(
        fields(
            wah=sts2.MelodyCmd.PlayedWahThisTurn(PLAYER),
            cho=sts2.MelodyCmd.PlayedChoThisTurn(PLAYER),
            ki=sts2.MelodyCmd.PlayedKiThisTurn(PLAYER),
        )
    ),
    orb_slots=_ORBS / sts2.OrbQueue.Capacity,
    pets=PLAYER_IN_COMBAT / PETS,
    enemies=sts2.CombatState.Enemies / each(shared(_CREATURE)),
    hand=_HAND / each(_HAND_CARD),
)
OUTSIDE_THE_HAND = STATE / fields(**{name: pile / piles.PILE for name, pile in PILES.items()})


def is_alive(creature: Fields) -> bool:
    alive = creature.get("alive")
    return bool(creature["hp"] > 0 if alive is None else alive)


def can_be_targeted(enemy: Fields) -> bool:
    return is_alive(enemy) and bool(enemy.get("hittable", True))


def describe(glanced: Fields, detail: Fields, assigner: IdAssigner, ids: dict[int, str]) -> Fight:
    """Describe the fight, and add the ids of the cards that the player can see to `ids`."""
    seen = {pile: detail[pile] for pile in (HAND, "discard", "exhaust") if pile in detail}
    ids.update(assigner.propose("card", (glanced["handle"], glanced.get("turn")), seen))
    return Fight(
        turn=glanced.get("turn"),
        players_turn=maybe(lambda: glanced["side"] == "Player"),
        energy=glanced.get("energy"),
        max_energy=detail.get("max_energy"),
        stars=glanced.get("stars"),
        block=glanced.get("block"),
        powers=maybe(lambda: powers_of(detail)),
        orbs=maybe(lambda: tuple(orb["entry"] for orb in detail["orbs"] or ())),
        orb_details=maybe(lambda: tuple(map(_orb, detail["orbs"] or ()))),
        arrows=None if detail.get("arrows") is None else tuple(detail["arrows"]),
        melodies=maybe(lambda: _played(detail["melodies"])),
        orb_slots=detail.get("orb_slots"),
        pets=maybe(lambda: pets_of(detail)),
        hand=maybe(lambda: to_cards(detail[HAND], ids)),
        draw=maybe(lambda: piles.unordered(detail["draw"])),
        discard=maybe(lambda: to_things(detail["discard"], to_card, ids)),
        exhaust=maybe(lambda: to_things(detail["exhaust"], to_card, ids)),
        enemies=maybe(lambda: _creatures(detail["enemies"], "enemy", alive=True)),
        fallen=maybe(lambda: _creatures(detail["enemies"], "enemy", alive=False)),
    )


def _played(melodies: Fields | None) -> tuple[str, ...] | None:
    return None if melodies is None else tuple(x for x in ("wah", "cho", "ki") if melodies[x])


def powers_of(owner: Fields) -> tuple[Power, ...]:
    return tuple(_power(power) for power in owner["powers"] if power)


def power_id(power: Fields) -> str:
    return f"power:{id_part(power.entry)}"


@once_per_part
def _power(power: Fields) -> Power:
    words = power["words"]

    def tips(*, own: bool) -> list[Fields]:
        return [tip for tip in words["tips"] if (tip["id"] == words["id"]) == own]

    return Power(
        id=power_id(power),
        name=plain(power.get("name")),
        amount=power.get("amount"),
        type=word(power, "type"),
        text=maybe(lambda: plain(next(iter(tips(own=True)), words)["text"])),
        tips=maybe(lambda: to_tips(tips(own=False))),
    )


def _orb(orb: Fields) -> Orb:
    return Orb(
        definition=definition_of(orb),
        name=plain(orb.get("name")),
        passive=maybe(lambda: int(orb["passive"])),
        evoke=maybe(lambda: int(orb["evoke"])),
    )


def _intent(intent: Fields) -> Intent:
    attack = intent["attack"]
    return Intent(
        kind=word(intent, "kind"),
        damage=attack and attack.get("damage"),
        hits=attack and maybe(lambda: max(attack["hits"], 1)),
        label=plain(intent["words"].get("label")),
        text=plain(intent["words"].get("text")),
        cards=intent.get("cards"),
    )


@once_per_part
def _creature(creature: Fields, side: str) -> Creature:
    display = creature.get("hp_display")
    shows_hp = (side != "pet" or creature.get("shows_hp")) and display != NO_NUMBERS
    return Creature(
        id=enemy_id(creature, side),
        name=plain(creature.get("name")),
        hp=creature.get("hp") if shows_hp else None,
        max_hp=creature.get("max_hp") if shows_hp else None,
        block=creature.get("block"),
        powers=maybe(lambda: powers_of(creature)),
        intents=maybe(lambda: tuple(map(_intent, creature["intents"] or ()))),
        hp_is_infinite=display and display.startswith("Infinite"),
    )


def pets_of(owner: Fields) -> tuple[Creature, ...]:
    return _creatures(owner["pets"], "pet", alive=True)


def _creatures(creatures: list[Fields], side: str, *, alive: bool) -> tuple[Creature, ...]:
    return tuple(_creature(one, side) for one in creatures if is_alive(one) == alive)
