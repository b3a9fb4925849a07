"""The game's definitions of cards, relics, potions, powers and acts, and their texts."""

from game_mod.ingame.sts2.members.names import (
    AGENT,
    ALPHASLAYER,
    BASELIB,
    CORE,
    HUMAN,
    KITLIB,
    LOADOUT,
    MCP,
    PVP,
    RITSU,
    SAKI,
    SAY,
)
from game_mod.ingame.sts2.reader.query import ANY, OUT, GameType, Member, Method

# fmt: off

class ReleaseInfoManager(GameType, namespace=f"{CORE}.Debug"):
    Instance = Member()
    ReleaseInfo = Member()

class ReleaseInfo(GameType, namespace=f"{CORE}.Debug"):
    Version = Member()

class ModelDb(GameType, namespace=f"{CORE}.Models"):
    AllCharacters = Member()
    ActsByIndex = Member()
    Acts = Member(used_by=HUMAN)
    AllEncounters = Member()
    AllEvents = Member(used_by=KITLIB)
    AllAncients = Member(used_by=KITLIB)
    AllCards = Member(used_by=AGENT)
    AllRelics = Member(used_by=AGENT)
    AllPotions = Member(used_by=AGENT)
    AllPowers = Member(used_by=AGENT)
    Monsters = Member(used_by=AGENT)

class AbstractModel(GameType, namespace=f"{CORE}.Models"):
    Id = Member()

class ModelId(GameType, namespace=f"{CORE}.Models"):
    Entry = Member()

class LocString(GameType, namespace=f"{CORE}.Localization"):
    GetFormattedText = Method()
    Exists = Method(used_by=AGENT)
    GetRawText = Method(used_by=BASELIB)
    LocEntryKey = Member(used_by=AGENT)

class LocManager(GameType, namespace=f"{CORE}.Localization", used_by=RITSU):
    Instance = Member()
    Language = Member()
    GetTable = Method("String")

class LocTable(GameType, namespace=f"{CORE}.Localization", used_by=SAKI):
    GetLocStringsWithPrefix = Method("String")

class IHoverTip(GameType, namespace=f"{CORE}.HoverTips", used_by=MCP):
    Id = Member()

class HoverTip(GameType, namespace=f"{CORE}.HoverTips"):
    Title = Member()
    Description = Member()

class CardHoverTip(GameType, namespace=f"{CORE}.HoverTips"):
    Card = Member()

class DynamicVarSet(GameType, namespace=f"{CORE}.Localization.DynamicVars"):
    AddTo = Method("LocString")
    Clone = Method(ANY)
    Values = Member(used_by=AGENT)

class DynamicVar(GameType, namespace=f"{CORE}.Localization.DynamicVars"):
    Name = Member()
    BaseValue = Member()
    PreviewValue = Member()

class CharacterModel(GameType, namespace=f"{CORE}.Models"):
    IsPlayable = Member()

class ActModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    GetRandomList = Method("Rng", "UnlockState", ANY, used_by=PVP)
    BossEncounter = Member()
    SecondBossEncounter = Member()
    AllEncounters = Member(used_by=LOADOUT)
    _rooms = Member(used_by=KITLIB)

class EncounterModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    RoomType = Member(used_by=KITLIB)
    IsWeak = Member(used_by=RITSU)
    ToMutable = Method(used_by=KITLIB)

class CardModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    Type = Member()
    Rarity = Member()
    TargetType = Member()
    IsUpgraded = Member()
    EnergyCost = Member()
    GetDescriptionForPile = Method(ANY)
    HasStarCostX = Member()
    CanonicalStarCost = Member(used_by=AGENT)
    GetStarCostWithModifiers = Method()
    CanPlay = Method(OUT, OUT)
    CanPlayTargeting = Method(ANY)
    DynamicVars = Member()
    CurrentTarget = Member()
    UpdateDynamicVarPreview = Method(ANY, ANY, ANY)
    Keywords = Member()
    HoverTips = Member()
    Enchantment = Member()
    Affliction = Member()
    IsUpgradable = Member()
    MutableClone = Method()
    ToMutable = Method()
    UpgradeInternal = Method()
    Pool = Member(used_by=AGENT)

class CardPoolModel(GameType, namespace=f"{CORE}.Models", used_by=AGENT):
    Title = Member()

class EnchantmentModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    DynamicDescription = Member()
    ShowAmount = Member(used_by=SAY)
    DisplayAmount = Member(used_by=SAY)

class AfflictionModel(GameType, namespace=f"{CORE}.Models", used_by=SAY):
    Title = Member()
    DynamicDescription = Member()
    IsStackable = Member()
    Amount = Member()

class CardEnergyCost(GameType, namespace=f"{CORE}.Entities.Cards"):
    CostsX = Member()
    Canonical = Member(used_by=AGENT)
    GetWithModifiers = Method(ANY)

class CardPile(GameType, namespace=f"{CORE}.Entities.Cards"):
    Cards = Member()
    _cards = Member(used_by=ALPHASLAYER)

class RelicModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    DynamicDescription = Member()
    ShowCounter = Member()
    Rarity = Member()
    IsMelted = Member()
    HoverTipsExcludingRelic = Member()
    DisplayAmount = Member()
    ToMutable = Method(used_by=KITLIB)

class PotionModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    DynamicDescription = Member()
    Usage = Member()
    Rarity = Member()
    ExtraHoverTips = Member()
    TargetType = Member()
    IsQueued = Member()
    PassesCustomUsabilityCheck = Member()
    IsValidTarget = Method(ANY)
    EnqueueManualUse = Method(ANY)
    ToMutable = Method(used_by=KITLIB)

class PowerModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    Amount = Member()
    DisplayAmount = Member()
    Type = Member()
    TypeForCurrentAmount = Member()
    IsVisible = Member()
    HoverTips = Member()
    SmartDescription = Member()
    Description = Member(used_by=AGENT)

class OrbModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    PassiveVal = Member()
    EvokeVal = Member()
