"""Every type and member of the game that the mod touches, declared once.

The check at load, the reads and the actions all go through these, so nothing else can be reached.
"""

from game_mod.sts2.query import ANY, GameType, Member, Method

ASSEMBLIES = ("sts2", "GodotSharp")

_CORE = "MegaCrit.Sts2.Core"
_NODES = f"{_CORE}.Nodes"
_SCREENS = f"{_NODES}.Screens"

# fmt: off

# .NET

class Task(GameType, namespace="System.Threading.Tasks"):
    Status = Member()

# Godot

class Engine(GameType, namespace="Godot"):
    GetMainLoop = Method()

class SceneTree(GameType, namespace="Godot"):
    Root = Member()

class GodotObject(GameType, namespace="Godot"):
    IsInstanceValid = Method(ANY)
    EmitSignal = Method(ANY, "Variant[]")

class Variant(GameType, namespace="Godot"):
    CreateFrom = Method("GodotObject")

class Node(GameType, namespace="Godot"):
    GetChildren = Method()
    GetNodeOrNull = Method(ANY)
    AddChild = Method(ANY)

class CanvasItem(GameType, namespace="Godot"):
    IsVisibleInTree = Method()

class Control(GameType, namespace="Godot"):
    GlobalPosition = Member()
    MouseFilter = Member()

class Vector2(GameType, namespace="Godot"):
    X = Member()
    Y = Member()

class CanvasLayer(GameType, namespace="Godot"):
    new = Method()
    Layer = Member()

class Label(GameType, namespace="Godot"):
    new = Method()
    Text = Member()

# Models

class ModelDb(GameType, namespace=f"{_CORE}.Models"):
    AllCharacters = Member()
    ActsByIndex = Member()

class AbstractModel(GameType, namespace=f"{_CORE}.Models"):
    Id = Member()

class ModelId(GameType, namespace=f"{_CORE}.Models"):
    Entry = Member()

class LocString(GameType, namespace=f"{_CORE}.Localization"):
    GetFormattedText = Method()

class CardModel(GameType, namespace=f"{_CORE}.Models"):
    Title = Member()
    Rarity = Member()
    TargetType = Member()
    IsUpgraded = Member()
    EnergyCost = Member()
    GetDescriptionForPile = Method(ANY)
    CanPlay = Method()
    CanPlayTargeting = Method(ANY)

class CardEnergyCost(GameType, namespace=f"{_CORE}.Entities.Cards"):
    CostsX = Member()
    GetWithModifiers = Method(ANY)

class CardPile(GameType, namespace=f"{_CORE}.Entities.Cards"):
    Cards = Member()

# The run

class SaveManager(GameType, namespace=f"{_CORE}.Saves"):
    Instance = Member()
    HasRunSave = Member()

class RunManager(GameType, namespace=f"{_CORE}.Runs"):
    Instance = Member()
    History = Member()
    DebugOnlyGetState = Method()
    ActionQueueSynchronizer = Member()
    ActionQueueSet = Member()
    ActionExecutor = Member()

class RunHistory(GameType, namespace=f"{_CORE}.Runs"):
    Win = Member()

class RunState(GameType, namespace=f"{_CORE}.Runs"):
    CurrentRoom = Member()
    CurrentMapCoord = Member()
    TotalFloor = Member()
    Rng = Member()

class RunRngSet(GameType, namespace=f"{_CORE}.Runs"):
    StringSeed = Member()

class AbstractRoom(GameType, namespace=f"{_CORE}.Rooms"):
    IsVictoryRoom = Member()

class LocalContext(GameType, namespace=f"{_CORE}.Context"):
    GetMe = Method("IPlayerCollection")

class Player(GameType, namespace=f"{_CORE}.Entities.Players"):
    Creature = Member()
    Character = Member()
    Gold = Member()
    Deck = Member()
    PlayerCombatState = Member()

class Creature(GameType, namespace=f"{_CORE}.Entities.Creatures"):
    Name = Member()
    CurrentHp = Member()
    MaxHp = Member()
    Block = Member()
    IsAlive = Member()
    IsHittable = Member()
    CombatId = Member()
    Monster = Member()

# Screens and buttons

class NGame(GameType, namespace=_NODES):
    Instance = Member()
    StartNewSingleplayerRun = Method(ANY, ANY, ANY, ANY, ANY, ANY)

class ActiveScreenContext(GameType, namespace=f"{_SCREENS}.ScreenContext"):
    Instance = Member()
    GetCurrentScreen = Method()

class NOverlayStack(GameType, namespace=f"{_SCREENS}.Overlays"):
    Instance = Member()
    Peek = Method()

class NModalContainer(GameType, namespace=f"{_NODES}.CommonUi"):
    Instance = Member()
    OpenModal = Member()

class NClickableControl(GameType, namespace=f"{_NODES}.GodotExtensions"):
    IsEnabled = Member()
    ForceClick = Method()

class NProceedButton(GameType, namespace=f"{_NODES}.CommonUi"): ...

class NMainMenu(GameType, namespace=f"{_SCREENS}.MainMenu"): ...

class NEventRoom(GameType, namespace=f"{_NODES}.Rooms"): ...

class NEventOptionButton(GameType, namespace=f"{_NODES}.Events"): ...

class NGameOverScreen(GameType, namespace=f"{_SCREENS}.GameOverScreen"): ...

# The map

class NMapScreen(GameType, namespace=f"{_SCREENS}.Map"):
    IsOpen = Member()
    IsTravelEnabled = Member()
    IsTraveling = Member()
    OnMapPointSelectedLocally = Method(ANY)

class NMapPoint(GameType, namespace=f"{_SCREENS}.Map"):
    Point = Member()
    State = Member()

class MapPoint(GameType, namespace=f"{_CORE}.Map"):
    coord = Member()
    PointType = Member()

class MapCoord(GameType, namespace=f"{_CORE}.Map"):
    row = Member()
    col = Member()

# Combat

class CombatManager(GameType, namespace=f"{_CORE}.Combat"):
    Instance = Member()
    IsInProgress = Member()
    IsOverOrEnding = Member()
    PlayerActionsDisabled = Member()
    IsEnemyTurnStarted = Member()
    IsPlayerReadyToEndTurn = Method(ANY)
    DebugOnlyGetState = Method()

class CombatState(GameType, namespace=f"{_CORE}.Combat"):
    Enemies = Member()
    PlayerCreatures = Member()
    CurrentSide = Member()

class PlayerCombatState(GameType, namespace=f"{_CORE}.Entities.Players"):
    Phase = Member()
    TurnNumber = Member()
    Energy = Member()
    Hand = Member()
    DiscardPile = Member()
    ExhaustPile = Member()

class MonsterModel(GameType, namespace=f"{_CORE}.Models"):
    NextMove = Member()

class MoveState(GameType, namespace=f"{_CORE}.MonsterMoves.MonsterMoveStateMachine"):
    Intents = Member()

class AbstractIntent(GameType, namespace=f"{_CORE}.MonsterMoves.Intents"):
    IntentType = Member()

class AttackIntent(GameType, namespace=f"{_CORE}.MonsterMoves.Intents"):
    GetSingleDamage = Method(ANY, ANY)
    Repeats = Member()

class ActionQueueSynchronizer(GameType, namespace=f"{_CORE}.GameActions.Multiplayer"):
    RequestEnqueue = Method(ANY)

class ActionQueueSet(GameType, namespace=f"{_CORE}.GameActions.Multiplayer"):
    IsEmpty = Member()

class ActionExecutor(GameType, namespace=f"{_CORE}.GameActions"):
    IsRunning = Member()
    IsPaused = Member()
    CurrentlyRunningAction = Member()

class GameAction(GameType, namespace=f"{_CORE}.GameActions"):
    State = Member()
    CompletionTask = Member()
    Exception = Member()

class PlayCardAction(GameType, namespace=f"{_CORE}.GameActions"):
    new = Method("CardModel", "Creature")

class EndPlayerTurnAction(GameType, namespace=f"{_CORE}.GameActions"):
    new = Method(ANY, ANY)

class NCombatRoom(GameType, namespace=f"{_NODES}.Rooms"):
    Ui = Member()

class NCombatUi(GameType, namespace=f"{_NODES}.Combat"):
    Hand = Member()

class NPlayerHand(GameType, namespace=f"{_NODES}.Combat"):
    InCardPlay = Member()
    IsInCardSelection = Member()
    CurrentMode = Member()
    ActiveHolders = Member()

# Rewards

class NRewardsScreen(GameType, namespace=_SCREENS): ...

class NRewardButton(GameType, namespace=f"{_NODES}.Rewards"):
    Reward = Member()

class Reward(GameType, namespace=f"{_CORE}.Rewards"):
    Description = Member()
    SuccessfullySelected = Member()

class NCardRewardSelectionScreen(GameType, namespace=f"{_SCREENS}.CardSelection"): ...

class NCardRewardAlternativeButton(GameType, namespace=f"{_SCREENS}.CardSelection"): ...

class NCardHolder(GameType, namespace=f"{_NODES}.Cards.Holders"):
    CardModel = Member()
    Hitbox = Member()

class HolderSignal(GameType, namespace=f"{_NODES}.Cards.Holders", name="NCardHolder+SignalName"):
    Pressed = Member()

TYPES = tuple(GameType.__subclasses__())
