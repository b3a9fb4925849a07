"""Reads what belongs to the run, whichever screen is up."""

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import (
    COUNT_UP,
    HANDLE,
    IT,
    TYPE_NAME,
    among,
    each,
    fields,
    kept,
    let,
    once,
    optional,
    shared,
    var,
    when,
    whichever,
)
from game_mod.ingame.sts2.state import piles
from game_mod.ingame.sts2.state.ids import IdAssigner
from game_mod.ingame.sts2.state.save_slots import profile_id
from game_mod.ingame.sts2.state.text import plain
from game_mod.ingame.sts2.state.things import (
    ENTRY,
    RELIC,
    TEXT,
    definition_of,
    potion_fields,
    to_card,
    to_potion,
    to_relic,
    to_things,
    word,
)
from game_mod.ingame.sts2.state.tips import to_tips
from game_mod.protocol.model import Boss, Card, Potion, Relic, Run

RUN = once(sts2.RunManager.Instance / sts2.RunManager.DebugOnlyGetState)
PLAYER = once(RUN / sts2.LocalContext.GetMe(IT))
PLAYERS = RUN / sts2.RunState.Players
AIMS_AT_A_PLAYER = among("AnyAlly", "AnyPlayer")
COORD = fields(row=sts2.MapCoord.row, col=sts2.MapCoord.col)
_PLAYABLE_MODES = ("standard", "custom", "daily")
_DECK = PLAYER / sts2.Player.Deck
_EXECUTOR = sts2.RunManager.Instance / sts2.RunManager.ActionExecutor

GLANCE = RUN / fields(
    handle=HANDLE,
    character=PLAYER / sts2.Player.Character / ENTRY,
    ascension=sts2.RunState.AscensionLevel,
    players=sts2.RunState.Players / each(TYPE_NAME),
    act=sts2.RunState.CurrentActIndex,
    floor=sts2.RunState.TotalFloor,
    room=sts2.RunState.CurrentRoom / HANDLE,
    room_type=sts2.RunState.CurrentRoom / sts2.AbstractRoom.RoomType,
    coord=sts2.RunState.CurrentMapCoord / COORD,
    hp=PLAYER / sts2.Player.Creature / sts2.Creature.CurrentHp,
    max_hp=PLAYER / sts2.Player.Creature / sts2.Creature.MaxHp,
    gold=PLAYER / sts2.Player.Gold,
    deck=_DECK / sts2.CardPile.Cards / each(HANDLE),
    relics=PLAYER / sts2.Player.Relics / each(HANDLE),
    potions=PLAYER / sts2.Player.PotionSlots / each(HANDLE),
    queue=fields(
        empty=sts2.RunManager.Instance
        / sts2.RunManager.ActionQueueSet
        / sts2.ActionQueueSet.IsEmpty,
        running=_EXECUTOR / sts2.ActionExecutor.IsRunning,
        paused=_EXECUTOR / sts2.ActionExecutor.IsPaused,
        action=_EXECUTOR / sts2.ActionExecutor.CurrentlyRunningAction / HANDLE,
    ),
)

_POTION = potion_fields(
    usage=sts2.PotionModel.Usage,
    queued=sts2.PotionModel.IsQueued,
    allowed=sts2.PotionModel.PassesCustomUsabilityCheck,
    suits_player=sts2.PotionModel.IsValidTarget(PLAYER / sts2.Player.Creature),
    suits=when(sts2.PotionModel.TargetType / AIMS_AT_A_PLAYER)
    / let("potion")
    / PLAYERS
    / each(
        sts2.Player.Creature
        / let("target")
        / var("potion")
        / sts2.PotionModel.IsValidTarget(var("target"))
    ),
)

# What is kept here is read again when the act's name changes, as it does with the language.
_BOSS = kept(
    fields(entry=ENTRY, name=sts2.EncounterModel.Title / TEXT), entry=ENTRY, act=var("act_name")
)
_HELPER, _MODE = sts2.AscensionHelper, RUN / sts2.RunState.GameMode
_ASCENSION = fields(
    name=whichever(_HELPER.GetTitle(IT), _HELPER.GetTitleInMode(IT, _MODE)) / TEXT,
    text=whichever(_HELPER.GetDescription(IT), _HELPER.GetDescriptionInMode(IT, _MODE)) / TEXT,
)

DETAIL = RUN / fields(
    seed=sts2.RunState.Rng / sts2.RunRngSet.StringSeed,
    act_id=sts2.RunState.Act / ENTRY,
    act_name=sts2.RunState.Act / sts2.ActModel.Title / TEXT / let("act_name"),
    boss=sts2.RunState.Act / sts2.ActModel.BossEncounter / _BOSS,
    second_boss=sts2.RunState.Act / sts2.ActModel.SecondBossEncounter / _BOSS,
    ascension_effects=shared(
        kept(
            sts2.RunState.AscensionLevel / COUNT_UP / each(_ASCENSION),
            run=HANDLE,
            act=var("act_name"),
        )
    ),
    mode=sts2.RunState.GameMode,
    is_custom=optional(sts2.RunState.IsCustomGame),
    profile=sts2.SaveManager.Instance / sts2.SaveManager.CurrentProfileId,
    player=PLAYER / HANDLE,
    creature=PLAYER / sts2.Player.Creature / HANDLE,
    synchronizer=sts2.RunManager.Instance / sts2.RunManager.ActionQueueSynchronizer / HANDLE,
    relics=PLAYER / sts2.Player.Relics / shared(each(RELIC)),
    potions=PLAYER / sts2.Player.PotionSlots / shared(each(_POTION)),
    potions_free=PLAYER
    / whichever(sts2.Player.CanRemovePotions, sts2.Player.CanUseOrRemovePotions),
    potions_locked=optional(sts2.RunManager.Instance / sts2.RunManager.IsPotionUseLocked),
)
DECK = RUN / fields(deck=_DECK / piles.DECK)


def is_queue_idle(run: Fields | None) -> bool:
    if run is None:
        return True
    queue = run["queue"]
    return bool(queue.get("empty", True) and not (queue.get("running") or queue.get("action")))


def _to_boss(boss: Fields | None) -> Boss | None:
    return Boss(definition=definition_of(boss), name=plain(boss.get("name"))) if boss else None


def describe(glanced: Fields, detail: Fields, assigner: IdAssigner, ids: dict[int, str]) -> Run:
    """Describe the run, and add the ids of its cards, relics and potions to `ids`."""
    scope, mode = glanced["handle"], word(detail, "mode")

    def relics() -> tuple[Relic, ...]:
        ids.update(assigner.propose("relic", scope, {"relics": detail["relics"]}))
        return to_things(detail["relics"], to_relic, ids)

    def potions() -> tuple[Potion, ...]:
        belt = {slot: potion for slot, potion in enumerate(detail["potions"]) if potion}
        ids.update(assigner.propose("potion", scope, {"belt": list(belt.values())}))
        return tuple(to_potion(one, ids[one["handle"]], slot) for slot, one in belt.items())

    def deck() -> tuple[Card, ...]:
        ids.update(assigner.propose("deck", scope, {"deck": detail["deck"]}))
        return to_things(detail["deck"], to_card, ids)

    return Run(
        seed=detail.get("seed"),
        character=glanced.get("character"),
        ascension=glanced.get("ascension"),
        act=glanced.get("act"),
        act_id=detail.get("act_id"),
        act_name=plain(detail.get("act_name")),
        floor=glanced.get("floor"),
        room=word(glanced, "room_type"),
        multiplayer=maybe(lambda: len(glanced["players"]) > 1),
        hp=glanced.get("hp"),
        max_hp=glanced.get("max_hp"),
        gold=glanced.get("gold"),
        deck=maybe(deck),
        relics=maybe(relics),
        potions=maybe(potions),
        potion_slots=maybe(lambda: len(detail["potions"])),
        boss=_to_boss(detail.get("boss")),
        second_boss=_to_boss(detail.get("second_boss")),
        ascension_effects=maybe(lambda: to_tips(detail["ascension_effects"])),
        profile=profile_id(detail.get("profile")),
        mode="custom" if mode == "standard" and detail.get("is_custom") else mode,
        mode_unsupported=None if mode is None else mode not in _PLAYABLE_MODES,
    )
