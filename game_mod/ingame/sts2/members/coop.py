"""Lobbies, connections and votes."""

from game_mod.ingame.sts2.members.names import (
    AGENT,
    ASCENSION,
    BOTS,
    COOP,
    CORE,
    DIRECT,
    KITLIB,
    LAN,
    MCP,
    PVP,
    RITSU,
    SAY,
    SCREENS,
)
from game_mod.ingame.sts2.members.runs import RunManager, SerializableRun
from game_mod.ingame.sts2.reader.query import ANY, GameType, Member, Method

_LAN_COOP = "murongyueyu/sts2-lan-coop"
_LAUNCHER = "xingfanxia/StS2-Launcher_Mod_Manager"
_PARTY = "sohamsaha99/SpireParty"
_SPIRECTL = "tfoxy/spirectl"
_TEAMMATE = "YuWan886/AiTeammate"

# fmt: off

class NCharacterSelectScreen(GameType, namespace=f"{SCREENS}.CharacterSelect"):
    InitializeSingleplayer = Method()
    InitializeMultiplayerAsHost = Method(ANY, ANY)
    InitializeMultiplayerAsClient = Method(ANY, ANY, used_by=LAN)
    Lobby = Member()

class NMultiplayerLoadGameScreen(GameType, namespace=f"{SCREENS}.CharacterSelect", used_by=MCP):
    InitializeAsHost = Method(ANY, ANY, used_by=LAN)
    InitializeAsClient = Method(ANY, ANY, used_by=LAN)
    _runLobby = Member()
    _confirmButton = Member()
    _unreadyButton = Member()

class NCustomRunScreen(GameType, namespace=f"{SCREENS}.CustomRun", used_by=LAN):
    InitializeMultiplayerAsHost = Method(ANY, ANY)
    InitializeMultiplayerAsClient = Method(ANY, ANY)
    Lobby = Member(used_by=SAY)

class NCustomRunLoadScreen(GameType, namespace=f"{SCREENS}.CustomRun", used_by=RITSU):
    InitializeAsHost = Method(ANY, ANY, used_by=LAN)
    InitializeAsClient = Method(ANY, ANY, used_by=LAN)
    _lobby = Member()
    _confirmButton = Member()
    _unreadyButton = Member()

class NDailyRunScreen(GameType, namespace=f"{SCREENS}.DailyRun", used_by=SAY):
    _lobby = Member()

class NDailyRunLoadScreen(GameType, namespace=f"{SCREENS}.DailyRun", used_by=LAN):
    _lobby = Member()

class NBlitzScreen(GameType, namespace=f"{SCREENS}.Blitz", used_by=AGENT):
    Lobby = Member()

class NDreadScreen(GameType, namespace=f"{SCREENS}.Dread", used_by=AGENT):
    Lobby = Member()

class NSubmenuStack(GameType, namespace=f"{SCREENS}.MainMenu"):
    GetSubmenuType = Method(generic=NCharacterSelectScreen)
    PushSubmenuType = Method(generic=NCharacterSelectScreen)
    GetCustomScreen = Method(generic=NCustomRunScreen, overloads="GetSubmenuType")
    GetCustomLoadScreen = Method(generic=NCustomRunLoadScreen, overloads="GetSubmenuType")
    GetLoadScreen = Method(generic=NMultiplayerLoadGameScreen, overloads="GetSubmenuType")
    Push = Method(ANY)
    Pop = Method()
    Peek = Method()
    _submenus = Member(used_by=_TEAMMATE)

class StartRunLobby(GameType, namespace=f"{CORE}.Multiplayer.Game.Lobby"):
    SetLocalCharacter = Method(ANY)
    SyncAscensionChange = Method(ANY)
    SetReady = Method(ANY)
    SetSeed = Method(ANY)
    Ascension = Member(used_by=MCP)
    MaxAscension = Member()
    Players = Member()
    NetService = Member()

class INetGameService(GameType, namespace=COOP):
    Type = Member()
    NetId = Member(used_by=ASCENSION)
    IsConnected = Member(used_by=ASCENSION)
    Disconnect = Method(ANY, ANY, used_by=_LAN_COOP)
    GetStatsForPeer = Method(ANY, used_by=PVP)

class ConnectionStats(GameType, result_of=INetGameService.GetStatsForPeer, used_by=PVP):
    LastReceivedTime = Member()

class PeerVersionInfo(GameType, namespace=f"{CORE}.Multiplayer", used_by=LAN):
    LocalDefault = Method()

class NetHostGameService(GameType, namespace=f"{CORE}.Multiplayer"):
    new = Method()
    with_version = Method("PeerVersionInfo", overloads=".ctor", used_by=LAN)
    StartENetHost = Method(ANY, ANY)

class NetClientGameService(GameType, namespace=f"{CORE}.Multiplayer", used_by=PVP):
    new = Method("PeerVersionInfo")

# Since v0.111 a flow is made with its service, and since v0.113 also with its way to connect.
class JoinFlow(GameType, namespace=COOP, used_by=_LAN_COOP):
    new = Method()
    with_service = Method(ANY, overloads=".ctor")
    with_way = Method(ANY, ANY, overloads=".ctor")
    Begin = Method("IClientConnectionInitializer", ANY)
    BeginItsWay = Method("SceneTree", overloads="Begin")
    NetService = Member()
    CancelToken = Member()

class JoinTask(GameType, result_of=JoinFlow.Begin, used_by=_LAN_COOP):
    Result = Member()

class JoinItsWayTask(GameType, result_of=JoinFlow.BeginItsWay, used_by=_LAN_COOP):
    Result = Member()

class JoinResult(GameType, namespace=COOP, used_by=_LAN_COOP):
    gameMode = Member()
    isCustom = Member(used_by=_PARTY)
    joinResponse = Member()
    loadJoinResponse = Member()

class CancellationTokenSource(GameType, namespace="System.Threading"):
    Cancel = Method()

class TaskFailure(GameType, namespace="System", name="Exception"):
    InnerException = Member()

class ClientConnectionFailedException(GameType, namespace=f"{CORE}.Multiplayer.Connection", used_by=LAN):  # noqa: E501
    info = Member()

class NetErrorInfo(GameType, result_of=ClientConnectionFailedException.info, used_by=LAN):
    GetReason = Method()

class ENetClientConnectionInitializer(GameType, namespace=f"{CORE}.Multiplayer.Connection"):
    new = Method(ANY, ANY, ANY)

# The type of a lobby's players has been renamed between versions.
class LobbyPlayer(GameType, result_of=StartRunLobby.Players, listed=True, used_by=MCP):
    id = Member()
    isReady = Member()
    character = Member()

class RunLobby(GameType, result_of=RunManager.RunLobby, used_by=KITLIB):
    ConnectedPlayerIds = Member()
    PlayerIds = Member()

class LoadRunLobby(GameType, result_of=NMultiplayerLoadGameScreen._runLobby, used_by=MCP):
    NetService = Member()
    Run = Member()
    ConnectedPlayerIds = Member()
    PlayerIds = Member()
    IsPlayerReady = Method(ANY)

class SavedCoopRun(GameType, namespace=f"{CORE}.Saves", name="SerializableRun", used_by=_LAN_COOP):
    GameMode = Member()
    IsCustomGame = Member(used_by=_PARTY)
    Ascension = Member(used_by=MCP)
    SchemaVersion = Member(used_by=_LAUNCHER)

class SaveVersions(GameType, namespace=f"{CORE}.Saves", name="SaveManager", used_by=_LAUNCHER):
    GetLatestSchemaVersion = Method(generic=SerializableRun)

class EndedTurns(GameType, namespace=f"{CORE}.Combat", name="CombatManager", used_by=_SPIRECTL):
    CanUnEndTurn = Method(ANY)

class SerializablePlayer(GameType, result_of=SerializableRun.Players, listed=True, used_by=LAN):
    NetId = Member()
    CharacterId = Member()

class ChecksumTracker(GameType, namespace=COOP):
    StateDiverged = Method(ANY)

class MapSelectionSynchronizer(GameType, namespace=COOP):
    GetVote = Method(ANY)
    MapGenerationCount = Member(used_by=BOTS)

class MapVote(GameType, namespace=COOP):
    coord = Member()
    mapGenerationCount = Member(used_by=BOTS)

class EventSynchronizer(GameType, namespace=COOP):
    IsShared = Member()
    GetPlayerVote = Method(ANY)

class TreasureRoomRelicSynchronizer(GameType, namespace=COOP):
    CurrentRelics = Member()
    GetPlayerVote = Method(ANY)

class PlayerVote(GameType, result_of=TreasureRoomRelicSynchronizer.GetPlayerVote, used_by=BOTS):
    voteReceived = Member()
    index = Member()

class ActChangeSynchronizer(GameType, result_of=RunManager.ActChangeSynchronizer, used_by=DIRECT):
    _readyPlayers = Member()
