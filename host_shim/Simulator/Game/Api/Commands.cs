namespace MegaCrit.Sts2.Core.Commands;

/// <summary>The commands by which the game, and a mod that sets a run up, change a player. Some end at once, and some later.</summary>
[UsedBy(UsedByAttribute.KitLib)]
public static class PlayerCmd
{
    [UsedBy(UsedByAttribute.KitLib)]
    public static Task SetGold(decimal amount, Player player) => Command.Later($"set_gold {amount}", () => player.Gold = (int)amount);

    [UsedBy(UsedByAttribute.Ritsu)]
    public static Task GainMaxPotionCount(int amount, Player player) =>
        Command.Now($"gain_potion_slots {amount}", () => player.Belt = [.. player.Belt, .. new PotionModel?[amount]]);
}

[UsedBy(UsedByAttribute.KitLib)]
public static class CreatureCmd
{
    [UsedBy(UsedByAttribute.KitLib)]
    public static Task SetMaxHp(Creature creature, decimal amount) => Command.Later(
        $"set_max_hp {amount}", () => (creature.MaxHp, creature.CurrentHp) = ((int)amount, Math.Min(creature.CurrentHp, (int)amount)));

    /// <summary>Health above the maximum is cut off silently.</summary>
    [UsedBy(UsedByAttribute.KitLib)]
    public static Task SetCurrentHp(Creature creature, decimal amount) =>
        Command.Later($"set_hp {amount}", () => creature.CurrentHp = Math.Min(creature.MaxHp, (int)amount));
}

[UsedBy(UsedByAttribute.KitLib)]
public static class CardPileCmd
{
    [UsedBy(UsedByAttribute.KitLib)]
    public static Task Add(CardModel card, PileType pile, bool skipVisuals = false) =>
        Command.Now(AsTheGame(() => $"add_card {card.Id.Entry}"), () =>
        {
            Command.Require(card.IsOfTheRun && pile == PileType.Deck, "Only a card that the run has made can join the deck");
            RunManager.Instance.State!.Player.Gain(card);
        });

    [UsedBy(UsedByAttribute.KitLib)]
    public static Task RemoveFromDeck(CardModel card, bool showPreview = true) =>
        Command.Now(AsTheGame(() => $"remove_card {card.Id.Entry}"), () => RunManager.Instance.State!.Player.Deck.Remove(card));
}

[UsedBy(UsedByAttribute.KitLib)]
public static class CardCmd
{
    /// <summary>A card that has no upgrade is passed over silently.</summary>
    [UsedBy(UsedByAttribute.KitLib)]
    public static void Upgrade(CardModel card) => Input(
        AsTheGame(() => $"upgrade_card {card.Id.Entry}"), () => card.IsOfTheRun && card.IsUpgradable ? () => card.Rule = card.Rule.Upgraded() : null);
}

[UsedBy(UsedByAttribute.KitLib)]
public static class RelicCmd
{
    /// <summary>The task lasts until the player has answered whatever the relic asks.</summary>
    [UsedBy(UsedByAttribute.KitLib)]
    public static Task<RelicModel> Obtain(RelicModel relic, Player player, int index = -1) => Input(AsTheGame(() => $"obtain_relic {relic.Id.Entry}"), async () =>
    {
        Command.Require(!relic.IsCanonical, "A definition cannot be obtained");
        await Animation();
        await player.Obtain(relic);
        return relic;
    });

    [UsedBy(UsedByAttribute.KitLib)]
    public static Task Remove(RelicModel relic) =>
        Command.Now(AsTheGame(() => $"remove_relic {relic.Id.Entry}"), () => RunManager.Instance.State!.Player.Shelf.Remove(relic));
}

[UsedBy(UsedByAttribute.KitLib)]
public static class PotionCmd
{
    /// <summary>If the player has no free slot, or a relic forbids potions, the task succeeds all the same.</summary>
    [UsedBy(UsedByAttribute.KitLib)]
    public static Task TryToProcure(PotionModel potion, Player player) => Command.Later(AsTheGame(() => $"procure_potion {potion.Id.Entry}"), () =>
    {
        Command.Require(!potion.IsCanonical, "A definition cannot be procured");
        if (player.TakesPotions)
        {
            player.Gain(potion);
        }
    });
}

internal static class Command
{
    public static Task Now(string input, Action effect) => After(() => Task.CompletedTask, input, effect);

    public static Task Later(string input, Action effect) => After(Animation, input, effect);

    public static void Require(bool condition, string otherwise)
    {
        if (!condition)
        {
            throw new InvalidOperationException(otherwise);
        }
    }

    private static Task<bool> After(Func<Task> wait, string input, Action effect) => Input(input, async () =>
    {
        await wait();
        effect();
        return true;
    });
}
