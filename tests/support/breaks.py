"""What a patch can break, each spelt as `without` takes it, in the simulator's default version."""

from game_mod.ingame.sts2 import members as sts2

# These are not in every version, or have another spelling to fall back on.
HARMLESS = {
    "ArrowSlot:IsAvailable",
    "AscensionHelper:GetDescriptionInMode",
    "AscensionHelper:GetTitleInMode",
    "DynamicVar:BaseValue",
    "EndedTurns:CanUnEndTurn",
    "JoinFlow:.ctor",
    "JoinFlow:BeginItsWay",
    "JoinFlow:with_way",
    "JoinItsWayTask:Result",
    "JoinResult:isCustom",
    "LoadRunLobby:ConnectedPlayerIds",
    "LoadRunLobby:PlayerIds",
    "MelodyCmd:PlayedChoThisTurn",
    "MelodyCmd:PlayedKiThisTurn",
    "MelodyCmd:PlayedWahThisTurn",
    "MerchantSynchronizer:PurchaseLocalEntry",
    "MonsterModel:IsInteractable",
    "NBlitzScreen:Lobby",
    "NDreadScreen:Lobby",
    "NGame:GameStartupComplete",
    "NGame:StartRunOfPlayer",
    "NPlayerHand:_selectionCompletionSource",
    "NSubmenuStack:_submenus",
    "NetHostGameService:.ctor",
    "Player:CanRemovePotions",
    "Player:CanUseOrRemovePotions",
    "Player:CreateForNewRun",
    "PlayerCombatState:Arrows",
    "PowerModel:Amount",
    "PowerModel:DisplayAmount",
    "PowerModel:Type",
    "PowerModel:TypeForCurrentAmount",
    "Rng:Counter",
    "RunLobby:ConnectedPlayerIds",
    "RunLobby:PlayerIds",
    "RunManager:IsChangingRooms",
    "RunManager:IsPotionUseLocked",
    "RunManager:MerchantSynchronizer",
    "RunState:IsCustomGame",
    "SavedCoopRun:IsCustomGame",
}
_OF_THE_BETA = {"ArrowSlot", "MelodyCmd", "NBlitzScreen", "NDreadScreen"}
# Without its first letter, each of these is the name of another type in the same namespace.
_TAKEN = {"IHoverTip", "NCrystalSphereCell"}
# The engine and .NET are not the game's to change. The simulator takes the game's own name for a
# type, which is not known for a type that is declared as a result.
_NAMED = [
    one
    for one in sts2.TYPES
    if one.full_name.startswith("MegaCrit.")
    and "+" not in one.short_name
    and one.short_name not in _OF_THE_BETA
]


def short(member):
    return f"{member.owner.__name__}:{member.alias}"


MEMBERS = tuple(
    dict.fromkeys(
        member.short_name
        for one in _NAMED
        for member in one.members()
        # The simulator's own code finds a game mode by its name.
        if member.name != ".ctor" and short(member) not in HARMLESS and one is not sts2.GameMode
    )
)
# The mod can do without these, and reports a rename only with the setting `check_optional`.
OPTIONAL = (
    "DynamicVar.BaseValue",
    "NGame.GameStartupComplete",
    "NPlayerHand._selectionCompletionSource",
    "NSubmenuStack._submenus",
    "Player.CanUseOrRemovePotions",
    "PowerModel.Amount",
    "PowerModel.DisplayAmount",
    "PowerModel.Type",
    "PowerModel.TypeForCurrentAmount",
)
TYPES = tuple(dict.fromkeys(one.short_name for one in _NAMED if one.short_name not in _TAKEN))
PATHS = tuple(f"node:{path.text}" for path in sts2.PATHS)
# Only a method that the simulator does not call itself can be given another parameter.
SIGNATURES = (
    "AbstractIntent.GetIntentLabel()",
    "ActionQueueSynchronizer.RequestEnqueue()",
    "AttackIntent.GetSingleDamage()",
    "CardEnergyCost.GetWithModifiers()",
    "CardModel.GetDescriptionForPile()",
    "CardModel.GetStarCostWithModifiers()",
    "CardModel.UpdateDynamicVarPreview()",
    "CombatManager.IsPlayerReadyToEndTurn()",
    "DynamicVarSet.AddTo()",
    "Hook.ShouldProcurePotion()",
    "LocString.GetFormattedText()",
    "MerchantEntry.OnTryPurchaseWrapper()",
    "NCardGridSelectionScreen.OnCardClicked()",
    "NGame.StartNewSingleplayerRun()",
    "NMerchantRoom.OpenInventory()",
    "NRewardsScreen.TryEnableProceedButton()",
    "PotionModel.EnqueueManualUse()",
    "SaveManager.SwitchProfileId()",
)
