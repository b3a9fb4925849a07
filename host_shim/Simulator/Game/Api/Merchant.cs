namespace MegaCrit.Sts2.Core.Entities.Merchant;

public sealed class MerchantInventory
{
    private readonly MerchantEntry[] _entries;

    internal MerchantInventory(MerchantEntry[] entries) => _entries = entries;

#if LATER
    public IReadOnlyCollection<MerchantEntry> AllEntries => OnMain(_entries);
#else
    public IEnumerable<MerchantEntry> AllEntries => OnMain(_entries);
#endif
}

public abstract class MerchantEntry
{
    internal MerchantEntry(int cost, AbstractModel? goods) => (Cost, Goods) = (cost, goods);

    public int Cost { get => OnMain(field); }

    public bool IsStocked { get => OnMain(field); private set; } = true;

    public bool EnoughGold => Player.Gold >= Cost;

    /// <summary>Null once it is sold.</summary>
    internal AbstractModel? Goods { get; private set; }

    private static Player Player => RunManager.Instance.State!.Player;

#if !LATER
    public Task<bool> OnTryPurchaseWrapper(MerchantInventory inventory, bool ignoreCost = false) =>
        inventory.AllEntries.Contains(this) ? Buy() : throw new ArgumentException("It is not this merchant's");
#endif

    /// <summary>A card removal finishes only after the player's choice, and gives false if they cancel.</summary>
    internal async Task<bool> Buy()
    {
        bool taken = false;
        Input($"buy {Goods?.Id.Entry ?? "REMOVAL"}", () => IsStocked && EnoughGold && (Goods is not PotionModel || Player.HasFreeSlot) ? () => taken = true : null);
        await Animation();
        if (!taken || (Goods == null && !await Choices.RemoveCards(1)))
        {
            return false;
        }
        if (Goods != null)
        {
            Player.Gain(Goods);
        }
        (Player.Gold, IsStocked, Goods) = (Player.Gold - Cost, false, null);
        return true;
    }
}

public sealed class MerchantCardEntry : MerchantEntry
{
    internal MerchantCardEntry(int cost, CardModel card) : base(cost, card) { }

    public CardCreationResult? CreationResult => OnMain(Goods is CardModel card ? new CardCreationResult(card) : null);
}

public sealed class MerchantRelicEntry : MerchantEntry
{
    internal MerchantRelicEntry(int cost, RelicModel relic) : base(cost, relic) { }

    public RelicModel? Model => OnMain(Goods as RelicModel);
}

public sealed class MerchantPotionEntry : MerchantEntry
{
    internal MerchantPotionEntry(int cost, PotionModel potion) : base(cost, potion) { }

    public PotionModel? Model => OnMain(Goods as PotionModel);
}

public sealed class MerchantCardRemovalEntry : MerchantEntry
{
    internal MerchantCardRemovalEntry(int cost) : base(cost, null) { }
}

#if LATER
/// <summary>Its name is ours; the mod reaches it through RunManager.MerchantSynchronizer.</summary>
[UsedBy(UsedByAttribute.Mcp)]
public sealed class MerchantSynchronizer
{
    internal MerchantSynchronizer() { }

    [UsedBy(UsedByAttribute.Mcp)]
    public Task<bool> PurchaseLocalEntry(MerchantEntry entry) => entry.Buy();
}
#endif
