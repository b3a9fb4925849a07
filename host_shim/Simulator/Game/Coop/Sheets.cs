using System.Runtime.CompilerServices;
using System.Text.Json.Serialization;

namespace Simulator;

/// <summary>All that lasts of a player between fights.</summary>
internal sealed record Sheet(ulong Id, string Character, int Gold, int Hp, int MaxHp, CardRule[] Deck, RelicRule[] Relics, PotionRule?[] Belt)
{
    private static readonly CardRule HelpingHand = new("HELPING_HAND", "Helping Hand", 0, CardRarity.Uncommon, TargetType.AnyAlly) { Block = 6 };

    /// <summary>In co-op each player starts with a card and a potion that can be aimed at an ally.</summary>
    public static Sheet First(ulong id, string character)
    {
        var player = new Player(Content.Character(character), id);
        player.Gain(new CardModel(HelpingHand));
        player.Gain(new PotionModel(World.Current.Potions.First(rule => rule.Target == TargetType.AnyPlayer)));
        return Of(player);
    }

    public static Sheet Of(Player player) => new(
        player.NetId, player.Character.Id.Entry, player.Gold, player.Creature.CurrentHp, player.Creature.MaxHp,
        [.. player.Deck.Cards.Select(card => card.Rule)], [.. player.Shelf.Select(relic => relic.Rule)], [.. player.Belt.Select(potion => potion?.Rule)]);

    /// <summary>A number that differs when the player has changed, and that costs far less than a sheet.</summary>
    public static int Mark(Player player) => player.Deck.Cards.Select(card => (object?)card.Rule).Concat(player.Shelf).Concat(player.Belt).Aggregate(
        HashCode.Combine(player.Gold, player.Creature.CurrentHp, player.Creature.MaxHp), (mark, thing) => HashCode.Combine(mark, RuntimeHelpers.GetHashCode(thing)));

    public void CopyTo(Player player)
    {
        (player.Gold, player.Creature.CurrentHp, player.Creature.MaxHp) = (Gold, Hp, MaxHp);
        player.Deck.Cards.ToList().ForEach(player.Deck.Remove);
        player.Deck.TakeAll(Deck.Select(rule => new CardModel(rule)));
        player.Shelf.Clear();
        player.Shelf.AddRange(Relics.Select(rule => new RelicModel(rule)));
        player.Belt = [.. Belt.Select(rule => rule == null ? null : new PotionModel(rule))];
    }
}

/// <summary>A run's players and their place on the map. In co-op the host saves one, and every game starts from one.</summary>
internal sealed record SavedRun(string Seed, int Act, int Floor, int[][] Visited, Sheet[] Players)
{
    // Only a co-op run has these four, and they are left out of a single player's save.
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public Mode Mode { get; init; }

    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public int Ascension { get; init; }

    /// <summary>The version of the save's format.</summary>
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public int Schema { get; init; }

    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingDefault)]
    public long StartTime { get; init; }

    public static SavedRun Of(RunState run) => new(
        run.Setup.Seed, run.CurrentActIndex, run.TotalFloor, [.. run.Visited.Select(place => new[] { place.row, place.col })], [.. run.Party.Select(Sheet.Of)]);

    public RunState Load(ulong me)
    {
        Player[] party = [.. Players.Select(sheet => new Player(Content.Character(sheet.Character), sheet.Id))];
        foreach ((int slot, Player player) in party.Index())
        {
            Players[slot].CopyTo(player);
            player.Creature.CombatId = (uint)(100 + slot);
        }
        Player local = party.First(player => player.NetId == me);
        var setup = new RunSetup(local.Character, Seed, ActModel.Roll(Seed), Ascension, IsStandard: true, Saves: false);
        return Place(new RunState(setup, local, party) { StartTime = StartTime });
    }

    /// <summary>Moves a new run to the saved place on the map.</summary>
    public RunState Place(RunState run)
    {
        (run.CurrentActIndex, run.TotalFloor) = (Act, Floor);
        run.Map = new ActMap(run);
        run.Visited.AddRange(Visited.Select(place => new MapCoord { row = place[0], col = place[1] }));
        return run;
    }
}
