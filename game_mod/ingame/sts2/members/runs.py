"""A run, its players, and the saves."""

from game_mod.ingame.sts2.members.names import (
    AGENT,
    ALPHASLAYER,
    ASCENSION,
    BANK,
    BASELIB,
    CAT,
    CORE,
    HUMAN,
    KITLIB,
    LAN,
    LENS,
    LOADOUT,
    MATE,
    MCP,
    PLATFORM,
    PVP,
    REPLAYS,
    TALK,
    TRAINING,
)
from game_mod.ingame.sts2.reader.query import ANY, GameType, Member, Method

# fmt: off

class SerializableRun(GameType, namespace=f"{CORE}.Saves", used_by=LAN):
    Players = Member()
    PreFinishedRoom = Member()

class SaveManager(GameType, namespace=f"{CORE}.Saves"):
    Instance = Member()
    HasRunSave = Member()
    CurrentProfileId = Member()
    SwitchProfileId = Method(ANY)
    InitPrefsData = Method(used_by=AGENT)
    InitProgressData = Method(used_by=AGENT)
    Progress = Member()
    PrefsSave = Member()
    SeenFtue = Method(ANY)
    SetFtuesEnabled = Method(ANY)
    GenerateUnlockStateFromProgress = Method(used_by=BASELIB)
    Saved = Method(ANY)
    SaveRun = Method("AbstractRoom", used_by=LOADOUT)
    CurrentRunSaveTask = Member()
    GetProfileScopedPath = Method(ANY)
    FromJson = Method(ANY, generic=SerializableRun, used_by=LENS)

class ParsedSave(GameType, result_of=SaveManager.FromJson, used_by=LENS):
    Success = Member()
    SaveData = Member()

class UserDataPathProvider(GameType, namespace=f"{CORE}.Saves", used_by=KITLIB):
    GetProfileScopedPath = Method(ANY, ANY)

class UnlockState(GameType, namespace=f"{CORE}.Unlocks", used_by=BASELIB):
    Characters = Member()

class ProgressState(GameType, namespace=f"{CORE}.Saves"):
    NumberOfRuns = Member(used_by=ASCENSION)
    CharacterStats = Member(used_by=MCP)
    Epochs = Member(used_by=MCP)
    FromSerializable = Method(ANY, ANY, used_by=HUMAN)
    ObtainEpochOverride = Method(ANY, ANY)
    MarkActAsSeen = Method(ANY, used_by=HUMAN)
    GetOrCreateEncounterStats = Method(ANY)
    GetOrCreateCharacterStats = Method(ANY)

class SerializableProgress(GameType, namespace=f"{CORE}.Saves", used_by=HUMAN):
    new = Method()
    UniqueId = Member()

class DeserializationContext(GameType, namespace=f"{CORE}.Saves.Validation", used_by=HUMAN):
    new = Method()

class EpochCatalogue(GameType, namespace=f"{CORE}.Timeline", name="EpochModel"):
    AllEpochIds = Member()

class PrefsSave(GameType, namespace=f"{CORE}.Saves"):
    FastMode = Member()

class NonInteractiveMode(GameType, namespace=f"{CORE}.Helpers"):
    AutoSlayerCheck = Member()

class StatsPair(GameType, result_of=ProgressState.CharacterStats, listed=True, used_by=MCP):
    Key = Member()
    Value = Member()

class CharacterStats(GameType, namespace=f"{CORE}.Saves"):
    MaxAscension = Member(used_by=MCP)
    TotalLosses = Member()

class SavedEpoch(GameType, result_of=ProgressState.Epochs, listed=True, used_by=MCP):
    State = Member()

class SeedHelper(GameType, namespace=f"{CORE}.Helpers"):
    CanonicalizeSeed = Method(ANY)

class AscensionHelper(GameType, namespace=f"{CORE}.Helpers"):
    GetTitle = Method(ANY)
    GetDescription = Method(ANY)
    GetTitleInMode = Method(ANY, "GameMode", overloads="GetTitle", used_by=AGENT)
    GetDescriptionInMode = Method(ANY, "GameMode", overloads="GetDescription", used_by=AGENT)

class StringHelper(GameType, namespace=f"{CORE}.Helpers", used_by=PVP):
    GetDeterministicHashCode = Method("String")

class Rng(GameType, namespace=f"{CORE}.Random", used_by=PVP):
    new = Method(ANY, "String")
    ToSerializable = Method(used_by=TALK)
    LoadFromSerializable = Method(ANY, used_by=TALK)
    Counter = Member(used_by=TALK)

class GameMode(GameType, namespace=f"{CORE}.Runs"):
    Standard = Member()
    Custom = Member()

class RunManager(GameType, namespace=f"{CORE}.Runs"):
    Instance = Member()
    History = Member()
    _startTime = Member(used_by=LENS)
    DebugOnlyGetState = Method()
    ActionQueueSynchronizer = Member()
    ActionQueueSet = Member()
    ActionExecutor = Member()
    MerchantSynchronizer = Member()
    IsChangingRooms = Member()
    IsPotionUseLocked = Member(used_by=CAT)
    NetService = Member()
    RunLobby = Member(used_by=AGENT)
    ChecksumTracker = Member()
    MapSelectionSynchronizer = Member()
    EventSynchronizer = Member()
    TreasureRoomRelicSynchronizer = Member()
    ActChangeSynchronizer = Member(used_by=REPLAYS)
    CanonicalizeSave = Method(ANY, ANY, used_by=LAN)
    SetUpSavedSingleplayer = Method(ANY, ANY)
    EnterRoomDebug = Method("RoomType", "MapPointType", ANY, used_by=KITLIB)

class NetSingleplayerGameService(GameType, namespace=f"{CORE}.Multiplayer"):
    new = Method()

class RunHistory(GameType, namespace=f"{CORE}.Runs"):
    Win = Member()

class RunState(GameType, namespace=f"{CORE}.Runs"):
    CurrentRoom = Member()
    CurrentMapCoord = Member()
    VisitedMapCoords = Member()
    Map = Member()
    CurrentActIndex = Member()
    Act = Member()
    TotalFloor = Member()
    AscensionLevel = Member()
    GameMode = Member(used_by=AGENT)
    IsCustomGame = Member(used_by=AGENT)
    Players = Member()
    Rng = Member()
    SharedRelicGrabBag = Member(used_by=TRAINING)
    FromSerializable = Method(ANY)
    CreateCard = Method("CardModel", "Player", used_by=KITLIB)

class RunRngSet(GameType, namespace=f"{CORE}.Runs"):
    StringSeed = Member()
    Seed = Member(used_by=TRAINING)
    _rngs = Member(used_by=BANK)

class PlayerRngSet(GameType, namespace=f"{CORE}.Random", used_by=ALPHASLAYER):
    _rngs = Member()

class RelicGrabBag(GameType, namespace=f"{CORE}.Runs", used_by=LOADOUT):
    _deques = Member()

class RoomSet(GameType, namespace=f"{CORE}.Rooms", used_by=KITLIB):
    normalEncounters = Member()
    normalEncountersVisited = Member()
    eliteEncounters = Member()
    eliteEncountersVisited = Member()
    events = Member()
    eventsVisited = Member()

class AbstractRoom(GameType, namespace=f"{CORE}.Rooms"):
    RoomType = Member()
    IsVictoryRoom = Member()

class LocalContext(GameType, namespace=f"{CORE}.Context"):
    GetMe = Method("IPlayerCollection")
    IsMe = Method("Player", used_by=MCP)

class Player(GameType, namespace=f"{CORE}.Entities.Players"):
    NetId = Member()
    Creature = Member()
    Character = Member()
    Gold = Member()
    Deck = Member()
    Relics = Member()
    PotionSlots = Member()
    CanRemovePotions = Member()
    CanUseOrRemovePotions = Member()
    PlayerCombatState = Member()
    PlayerRng = Member(used_by=ALPHASLAYER)
    RelicGrabBag = Member(used_by=TRAINING)
    CreateForNewRun = Method("CharacterModel", "UnlockState", ANY, used_by=MATE)
    AddRelicInternal = Method("RelicModel", used_by=LOADOUT)

class Creature(GameType, namespace=f"{CORE}.Entities.Creatures"):
    Name = Member()
    CurrentHp = Member()
    MaxHp = Member()
    HpDisplay = Member(used_by=CAT)
    Block = Member()
    IsAlive = Member()
    IsHittable = Member()
    CombatId = Member()
    Monster = Member()
    Powers = Member()

class Hook(GameType, namespace=f"{CORE}.Hooks", used_by=PLATFORM):
    ShouldProcurePotion = Method(ANY, ANY, ANY, ANY)

class SteamInitializer(GameType, namespace=f"{CORE}.Platform.Steam", used_by=MCP):
    Initialized = Member()
