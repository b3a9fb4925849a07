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
    RITSU,
    SAY,
    SCREENS,
)
from game_mod.ingame.sts2.members.runs import RunManager, SaveManager, SerializableRun
from game_mod.ingame.sts2.query import ANY, GameType, Member, Method

_TEAMMATE = "YuWan886/AiTeammate"

# fmt: off

class NCharacterSelectScreen(GameType, namespace=f"{SCREENS}.CharacterSelect"):
    InitializeSingleplayer = Method()
    InitializeMultiplayerAsHost = Method(ANY, ANY)
    Lobby = Member()

class NJoinFriendScreen(GameType, namespace=f"{SCREENS}.MainMenu"):
    JoinGameAsync = Method(ANY)

class NMultiplayerLoadGameScreen(GameType, namespace=f"{SCREENS}.CharacterSelect", used_by=MCP):
    InitializeAsHost = Method(ANY, ANY, used_by=LAN)
    _runLobby = Member()
    _confirmButton = Member()
    _unreadyButton = Member()

class NCustomRunScreen(GameType, namespace=f"{SCREENS}.CustomRun", used_by=LAN):
    Lobby = Member(used_by=SAY)

class NCustomRunLoadScreen(GameType, namespace=f"{SCREENS}.CustomRun", used_by=RITSU):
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
    GetJoinScreen = Method(generic=NJoinFriendScreen, overloads="GetSubmenuType")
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
    Players = Member()
    NetService = Member()

class INetGameService(GameType, namespace=COOP):
    Type = Member()
    NetId = Member(used_by=ASCENSION)
    IsConnected = Member(used_by=ASCENSION)

class NetHostGameService(GameType, namespace=f"{CORE}.Multiplayer"):
    new = Method()
    StartENetHost = Method(ANY, ANY)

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

class RunSaveManager(GameType, result_of=SaveManager._runSaveManager, used_by=LAN):
    LoadMultiplayerRunSave = Method()

class CoopSaveResult(GameType, result_of=RunSaveManager.LoadMultiplayerRunSave, used_by=LAN):
    Success = Member()
    SaveData = Member()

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
