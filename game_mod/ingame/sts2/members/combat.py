"""A fight, its actions and its history."""

from game_mod.ingame.sts2.members.names import (
    AGENT,
    CAT,
    CORE,
    ENTRIES,
    NODES,
    PLATFORM,
    RITSU,
    SPIRECTL,
)
from game_mod.ingame.sts2.reader.query import ANY, GameType, Member, Method

# fmt: off

class CombatManager(GameType, namespace=f"{CORE}.Combat"):
    Instance = Member()
    IsInProgress = Member()
    IsOverOrEnding = Member()
    PlayerActionsDisabled = Member()
    IsEnemyTurnStarted = Member()
    IsPaused = Member()
    IsPlayerReadyToEndTurn = Method(ANY)
    History = Member()
    DebugOnlyGetState = Method()

class CombatState(GameType, namespace=f"{CORE}.Combat"):
    Enemies = Member()
    PlayerCreatures = Member()
    CurrentSide = Member()

class PlayerCombatState(GameType, namespace=f"{CORE}.Entities.Players"):
    Phase = Member()
    TurnNumber = Member()
    Energy = Member()
    Hand = Member()
    DrawPile = Member()
    DiscardPile = Member()
    ExhaustPile = Member()
    MaxEnergy = Member()
    Stars = Member()
    OrbQueue = Member()
    Pets = Member()
    Arrows = Member()

class ArrowSlot(GameType, namespace=f"{CORE}.Entities.FoolArrows", used_by=AGENT):
    IsAvailable = Member()

class MelodyCmd(GameType, namespace=f"{CORE}.Commands", used_by=AGENT):
    PlayedWahThisTurn = Method(ANY)
    PlayedChoThisTurn = Method(ANY)
    PlayedKiThisTurn = Method(ANY)

class OrbQueue(GameType, namespace=f"{CORE}.Entities.Orbs"):
    Orbs = Member()
    Capacity = Member()

class MonsterModel(GameType, namespace=f"{CORE}.Models"):
    NextMove = Member()
    Rng = Member(used_by=RITSU)
    IsHealthBarVisible = Member()
    IsInteractable = Member(used_by=SPIRECTL)
    Title = Member(used_by=AGENT)
    MinInitialHp = Member(used_by=AGENT)
    MaxInitialHp = Member(used_by=AGENT)

class MoveState(GameType, namespace=f"{CORE}.MonsterMoves.MonsterMoveStateMachine"):
    Intents = Member()

class AbstractIntent(GameType, namespace=f"{CORE}.MonsterMoves.Intents"):
    IntentType = Member()
    GetIntentLabel = Method(ANY, ANY)
    GetHoverTip = Method(ANY, ANY)

class StatusIntent(GameType, namespace=f"{CORE}.MonsterMoves.Intents"):
    CardCount = Member()

class AttackIntent(GameType, namespace=f"{CORE}.MonsterMoves.Intents"):
    GetSingleDamage = Method(ANY, ANY)
    Repeats = Member()

class ActionQueueSynchronizer(GameType, namespace=f"{CORE}.GameActions.Multiplayer"):
    RequestEnqueue = Method(ANY)

class ActionQueueSet(GameType, namespace=f"{CORE}.GameActions.Multiplayer"):
    IsEmpty = Member()
    GetReadyAction = Method()
    ActionEnqueued = Method(ANY)
    IsGameActionPlayerDriven = Method(ANY)

class ActionExecutor(GameType, namespace=f"{CORE}.GameActions"):
    IsRunning = Member()
    IsPaused = Member()
    CurrentlyRunningAction = Member()
    BeforeActionExecuted = Method(ANY)

class GameAction(GameType, namespace=f"{CORE}.GameActions"):
    State = Member()
    OwnerId = Member()
    CompletionTask = Member()
    Exception = Member()

class PlayCardAction(GameType, namespace=f"{CORE}.GameActions"):
    new = Method("CardModel", "Creature")
    NetCombatCard = Member()
    TargetId = Member()

class NetCombatCard(GameType, namespace=f"{CORE}.Entities.Multiplayer"):
    ToCardModelOrNull = Method()

class EndPlayerTurnAction(GameType, namespace=f"{CORE}.GameActions"):
    new = Method(ANY, ANY)

class UndoEndPlayerTurnAction(GameType, namespace=f"{CORE}.GameActions"):
    new = Method(ANY, ANY)

class UsePotionAction(GameType, namespace=f"{CORE}.GameActions"):
    PotionIndex = Member()
    TargetId = Member()

class DiscardPotionGameAction(GameType, namespace=f"{CORE}.GameActions"):
    new = Method(ANY, ANY, ANY)
    _potionSlotIndex = Member()

class NCombatRoom(GameType, namespace=f"{NODES}.Rooms"):
    Ui = Member()

class NCombatUi(GameType, namespace=f"{NODES}.Combat"):
    Hand = Member()

class NPlayerHand(GameType, namespace=f"{NODES}.Combat"):
    InCardPlay = Member()
    IsInCardSelection = Member()
    CurrentMode = Member()
    ActiveHolders = Member()
    _prefs = Member()
    _selectedCards = Member()
    _selectionCompletionSource = Member()
    PeekButton = Member()

class PeekButton(GameType, result_of=NPlayerHand.PeekButton, used_by=PLATFORM):
    IsPeeking = Member()
    SetPeeking = Method(ANY, used_by=CAT)

# The history of a fight. An entry's description is left alone, since reading it can crash the game.

class CombatHistory(GameType, namespace=f"{CORE}.Combat.History"):
    Entries = Member()
    Changed = Method("Action")

class CombatHistoryEntry(GameType, namespace=f"{CORE}.Combat.History"):
    Actor = Member()

class CardPlayStartedEntry(GameType, namespace=ENTRIES):
    CardPlay = Member()

class CardPlay(GameType, namespace=f"{CORE}.Entities.Cards"):
    Card = Member()
    Target = Member()

class CardDrawnEntry(GameType, namespace=ENTRIES):
    Card = Member()

class CardDiscardedEntry(GameType, namespace=ENTRIES):
    Card = Member()

class CardExhaustedEntry(GameType, namespace=ENTRIES):
    Card = Member()

class CardGeneratedEntry(GameType, namespace=ENTRIES):
    Card = Member()

class DamageReceivedEntry(GameType, namespace=ENTRIES):
    Result = Member()
    Dealer = Member()
    CardSource = Member()

class DamageResult(GameType, namespace=f"{CORE}.Entities.Creatures"):
    Receiver = Member()
    BlockedDamage = Member()
    UnblockedDamage = Member()

class BlockGainedEntry(GameType, namespace=ENTRIES):
    Amount = Member()

class MonsterPerformedMoveEntry(GameType, namespace=ENTRIES):
    Move = Member()

class PowerReceivedEntry(GameType, namespace=ENTRIES):
    Power = Member()
    Amount = Member()
    Applier = Member()
