"""Rewards, selections, and the rooms that are no fights."""

from game_mod.ingame.sts2.members.names import (
    AGENT,
    ASCENSION,
    C163Q,
    CLI,
    CORE,
    KITLIB,
    LOADOUT,
    MCP,
    NODES,
    PLATFORM,
    REPLAYS,
    SCREENS,
    STRATEGIST,
)
from game_mod.ingame.sts2.members.runs import RunManager
from game_mod.ingame.sts2.reader.query import ANY, UNKNOWN, GameType, Member, Method

# fmt: off

# Rewards

class NRewardsScreen(GameType, namespace=SCREENS):
    TryEnableProceedButton = Method(used_by=AGENT)

class NRewardButton(GameType, namespace=f"{NODES}.Rewards"):
    Reward = Member()

class Reward(GameType, namespace=f"{CORE}.Rewards"):
    Description = Member()
    SuccessfullySelected = Member()

class CardReward(GameType, namespace=f"{CORE}.Rewards"): ...

class GoldReward(GameType, namespace=f"{CORE}.Rewards"):
    Amount = Member()

class PotionReward(GameType, namespace=f"{CORE}.Rewards"):
    Potion = Member()

class RelicReward(GameType, namespace=f"{CORE}.Rewards"):
    Relic = Member()

class SpecialCardReward(GameType, namespace=f"{CORE}.Rewards"):
    _card = Member(used_by=STRATEGIST)

# Selections

class NCardRewardSelectionScreen(GameType, namespace=f"{SCREENS}.CardSelection"):
    _extraOptions = Member(used_by=REPLAYS)

class CardRewardAlternative(GameType, namespace=f"{CORE}.Entities.CardRewardAlternatives", used_by=REPLAYS):  # noqa: E501
    OptionId = Member()

class NCardRewardAlternativeButton(GameType, namespace=f"{SCREENS}.CardSelection"): ...

class NCardHolder(GameType, namespace=f"{NODES}.Cards.Holders"):
    CardModel = Member()
    Hitbox = Member()
    _isClickable = Member()
    Pressed = Method(ANY, used_by=KITLIB)

class HolderSignal(GameType, namespace=f"{NODES}.Cards.Holders", name="NCardHolder+SignalName"):
    Pressed = Member()

class NChooseACardSelectionScreen(GameType, namespace=f"{SCREENS}.CardSelection"):
    _openedTicks = Member()
    _screenComplete = Member()

class NCommonBanner(GameType, namespace=f"{NODES}.CommonUi", used_by=PLATFORM):
    label = Member()

class NCardGridSelectionScreen(GameType, namespace=f"{SCREENS}.CardSelection"):
    _prefs = Member()
    _selectedCards = Member()
    OnCardClicked = Method("CardModel", used_by=AGENT)
    CloseSelection = Method(UNKNOWN, used_by=STRATEGIST)

class NDeckCardSelectScreen(GameType, namespace=f"{SCREENS}.CardSelection"): ...

class NDeckUpgradeSelectScreen(GameType, namespace=f"{SCREENS}.CardSelection"): ...

class NDeckTransformSelectScreen(GameType, namespace=f"{SCREENS}.CardSelection"): ...

class NCombatPileCardSelectScreen(GameType, namespace=f"{SCREENS}.CardSelection"): ...

class NDeckEnchantSelectScreen(GameType, namespace=f"{SCREENS}.CardSelection"):
    _enchantment = Member(used_by=STRATEGIST)
    _enchantmentAmount = Member(used_by=C163Q)

class NCardGrid(GameType, namespace=f"{NODES}.Cards", used_by=ASCENSION):
    _cards = Member()

class CardSelectorPrefs(GameType, namespace=f"{CORE}.CardSelection"):
    MinSelect = Member()
    MaxSelect = Member()
    RequireManualConfirmation = Member()

class NChooseABundleSelectionScreen(GameType, namespace=f"{SCREENS}.CardSelection"): ...

class NCardBundle(GameType, namespace=f"{NODES}.Cards"):
    Bundle = Member()
    Hitbox = Member()

class NChooseARelicSelection(GameType, namespace=SCREENS): ...

class NRelicBasicHolder(GameType, namespace=f"{NODES}.Relics"):
    Relic = Member()

class NRelic(GameType, namespace=f"{NODES}.Relics"):
    Model = Member()

# Rest sites and treasure

class NRestSiteRoom(GameType, namespace=f"{NODES}.Rooms"):
    ProceedButton = Member()
    GetCharacterForPlayer = Method(ANY)

class NTargetManager(GameType, namespace=f"{NODES}.Combat"):
    Instance = Member()
    IsInSelection = Member()
    OnNodeHovered = Method(ANY)
    FinishTargeting = Method(ANY)

class NRestSiteButton(GameType, namespace=f"{NODES}.RestSite"):
    Option = Member()

class RestSiteOption(GameType, namespace=f"{CORE}.Entities.RestSite"):
    OptionId = Member()
    Title = Member()
    Description = Member()
    IsEnabled = Member()

class NTreasureRoom(GameType, namespace=f"{NODES}.Rooms"):
    ProceedButton = Member()

class NTreasureRoomRelicCollection(GameType, namespace=f"{SCREENS}.TreasureRoomRelic"):
    _openedTicks = Member()

class NTreasureRoomRelicHolder(GameType, namespace=f"{SCREENS}.TreasureRoomRelic"):
    Relic = Member()

# Shops

class NMerchantRoom(GameType, namespace=f"{NODES}.Rooms"):
    Inventory = Member()
    OpenInventory = Method()
    ProceedButton = Member()

class NFakeMerchant(GameType, namespace=f"{NODES}.Events.Custom"):
    MerchantButton = Member()

class NMerchantInventory(GameType, namespace=f"{SCREENS}.Shops"):
    Inventory = Member()
    _isInputBlocked = Member(used_by=STRATEGIST)

class MerchantInventory(GameType, namespace=f"{CORE}.Entities.Merchant"):
    AllEntries = Member()

class MerchantEntry(GameType, namespace=f"{CORE}.Entities.Merchant"):
    Cost = Member()
    IsStocked = Member()
    EnoughGold = Member()
    OnTryPurchaseWrapper = Method(ANY)

class MerchantSynchronizer(GameType, result_of=RunManager.MerchantSynchronizer, used_by=MCP):
    PurchaseLocalEntry = Method(ANY)

class MerchantCardEntry(GameType, namespace=f"{CORE}.Entities.Merchant"):
    CreationResult = Member()
    IsOnSale = Member()

class CreationResult(GameType, result_of=MerchantCardEntry.CreationResult, used_by=MCP):
    Card = Member()

class MerchantRelicEntry(GameType, namespace=f"{CORE}.Entities.Merchant"):
    Model = Member()

class MerchantPotionEntry(GameType, namespace=f"{CORE}.Entities.Merchant"):
    Model = Member()

class MerchantCardRemovalEntry(GameType, namespace=f"{CORE}.Entities.Merchant"): ...

# Events

class NEventRoom(GameType, namespace=f"{NODES}.Rooms"):
    EmbeddedCombatRoom = Member()

class NAncientEventLayout(GameType, namespace=f"{NODES}.Events"): ...

class NEventOptionButton(GameType, namespace=f"{NODES}.Events"):
    Option = Member()

class EventRoom(GameType, namespace=f"{CORE}.Rooms"):
    LocalMutableEvent = Member()

class EventModel(GameType, namespace=f"{CORE}.Models"):
    Title = Member()
    Description = Member()
    DynamicVars = Member()
    Owner = Member()
    Rng = Member(used_by=LOADOUT)

class EventOption(GameType, namespace=f"{CORE}.Events"):
    Title = Member()
    Description = Member()
    TextKey = Member()
    IsLocked = Member()
    IsProceed = Member()
    WasChosen = Member()
    DisableOnChosen = Member(used_by=C163Q)
    Relic = Member()
    HoverTips = Member()
    WillKillPlayer = Member()

class KillCheck(GameType, result_of=EventOption.WillKillPlayer, used_by=AGENT):
    Invoke = Method(ANY)

class NCrystalSphereScreen(GameType, namespace=f"{NODES}.Events.Custom.CrystalSphere"):
    _entity = Member()

class CrystalSphereMinigame(GameType, namespace=f"{CORE}.Events.Custom.CrystalSphereEvent"):
    DivinationCount = Member()
    IsFinished = Member()
    CrystalSphereTool = Member()

class NCrystalSphereCell(GameType, namespace=f"{NODES}.Events.Custom.CrystalSphere"):
    Entity = Member()

class SphereCell(GameType, result_of=NCrystalSphereCell.Entity, used_by=MCP):
    X = Member()
    Y = Member()
    IsHidden = Member()
    Item = Member(used_by=CLI)

class SphereItem(GameType, result_of=SphereCell.Item, used_by=CLI):
    IsGood = Member()
