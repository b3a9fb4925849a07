namespace MegaCrit.Sts2.Core.Entities.Merchant;

public sealed class MerchantInventory
{
    private readonly MerchantEntry[] _entries;

    internal MerchantInventory(MerchantEntry[] entries) => _entries = entries;

#if SINCE_0_114
    public List<MerchantEntry> AllEntries => this.Read(_entries.ToList());
#else
    public IEnumerable<MerchantEntry> AllEntries => this.Read(_entries);
#endif
}

public abstract class MerchantEntry
{
    internal MerchantEntry(int cost, AbstractModel? goods) => (Cost, Goods) = (cost, goods);

    public int Cost { get => this.Read(field); }

    public bool IsStocked { get => this.Read(field); private set; } = true;

    public bool EnoughGold => this.Read(Player.Gold >= Cost);

    /// <summary>The goods are null once they are sold.</summary>
    internal AbstractModel? Goods { get; private set; }

    private static Player Player => RunManager.Instance.State!.Player;

#if !SINCE_0_114
    public Task<bool> OnTryPurchaseWrapper(MerchantInventory inventory, bool ignoreCost = false) =>
        inventory.AllEntries.Contains(this) ? AsTheGame(Buy) : throw new ArgumentException("It is not this merchant's");
#endif

    /// <summary>
    /// A purchase finishes only after any choice or rewards that it opens. A card removal returns false if the player
    /// cancels.
    /// </summary>
    internal async Task<bool> Buy()
    {
        bool taken = false;
        Input($"buy {Goods?.Id.Entry ?? (this is MerchantCardRemovalEntry ? "REMOVAL" : GetType().Name)}", () => IsStocked && EnoughGold && (Goods is not PotionModel || Player.TakesPotions) ? () => taken = true : null);
        await Animation();
        if (!taken || (this is MerchantCardRemovalEntry && !await Choices.RemoveCards(1)))
        {
            return false;
        }
        // The shop looks ready between the pick of a removal and its payment.
        await Delay(World.Current.IsRare && this is MerchantCardRemovalEntry ? 1000 : 0);
        Player.Gold -= Cost;
        await HandOver();
        return true;
    }

    internal Task HandOver()
    {
        (AbstractModel? goods, IsStocked, Goods) = (Goods, false, null);
        return goods == null ? Task.CompletedTask : Player.Obtain(goods);
    }
}

public sealed class MerchantCardEntry : MerchantEntry
{
    internal MerchantCardEntry(int cost, CardModel card) : base(cost, card) { }

    public bool IsOnSale { get => this.Read(field); internal init; }

    public CardCreationResult? CreationResult => this.Read(Goods is CardModel card ? new CardCreationResult(card) : null);
}

public sealed class MerchantRelicEntry : MerchantEntry
{
    internal MerchantRelicEntry(int cost, RelicModel relic) : base(cost, relic) { }

    public RelicModel? Model => this.Read(Goods as RelicModel);
}

public sealed class MerchantPotionEntry : MerchantEntry
{
    internal MerchantPotionEntry(int cost, PotionModel potion) : base(cost, potion) { }

    public PotionModel? Model => this.Read(Goods as PotionModel);
}

public sealed class MerchantCardRemovalEntry : MerchantEntry
{
    internal MerchantCardRemovalEntry(int cost) : base(cost, null) { }
}

/// <summary>A kind of entry that a patch might bring. It takes the gold and gives nothing.</summary>
internal sealed class MerchantRaffleEntry() : MerchantEntry(5, null);

#if SINCE_0_114
[UsedBy(UsedByAttribute.Mcp)]
public sealed class MerchantSynchronizer
{
    internal MerchantSynchronizer() { }

    [UsedBy(UsedByAttribute.Mcp)]
    public Task<bool> PurchaseLocalEntry(MerchantEntry entry) => AsTheGame(entry.Buy);
}
#endif
