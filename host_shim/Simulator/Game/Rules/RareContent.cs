using static MegaCrit.Sts2.Core.Map.MapPointType;
using static MegaCrit.Sts2.Core.MonsterMoves.Intents.IntentType;

namespace Simulator;

/// <summary>
/// The rare campaign deals often what the real game deals seldom, and what working mods have had to guard against. It
/// has the full campaign's scenes and content, on shorter maps.
/// </summary>
internal static class RareContent
{
    public static readonly RelicRule
        JackInTheBox = new("JACK_IN_THE_BOX", "Upon pickup, transform each Jab."),
        DryCork = new("DRY_CORK", "You can no longer obtain potions."),
        DeepPockets = new("DEEP_POCKETS", "When you meet a merchant, take all that you can carry.");

    private static readonly CardRule
        Windmill = new("WINDMILL", "Windmill", 0, CardRarity.Uncommon, TargetType.AllEnemies) { Damage = 5, CostsX = true, HitsForEachEnergy = true },
        Knock = new("KNOCK_KNOCK", "Knock Knock", 1, CardRarity.Common, TargetType.AnyEnemy) { Damage = 5, Hits = 2 };

#if SINCE_0_114
    private static readonly CharacterModel[] NewCharacters =
    [
        new("FOOL", 65,
        [
            .. Content.Basics,
            new("HUM", "Hum", 0, CardRarity.Basic, TargetType.Self) { Block = 3, Melody = "Wah" },
            new("WHISTLE", "Whistle", 1, CardRarity.Basic, TargetType.AnyEnemy) { Damage = 9, Melody = "Ki" },
        ]),
    ];
#else
    private static readonly CharacterModel[] NewCharacters = [];
#endif

    private static readonly PotionRule PondWater = new("POND_WATER", PotionUsage.AnyTime, TargetType.TargetedNoCreature, Content.Effect) { SellsFor = 100 };

    private static readonly MonsterRule Geyser = new("BATHROOM_GEYSER", "Bathroom Geyser", 30, [new(Attack, 8), new(Defend, 6)]) { Bursts = 10, ShowsInfinity = true };

    public static readonly World World = FullContent.World with
    {
        IsRare = true,
        Characters = [.. FullContent.World.Characters, .. NewCharacters],
        Rows = [[Unknown], [Monster, Elite], [Unknown], [Shop, Shop, Treasure], [Unknown], [RestSite]],
        RewardCards = [.. FullContent.World.RewardCards, Windmill, Windmill, Windmill, Knock, Knock, Knock],
        Relics = [.. FullContent.World.Relics, JackInTheBox, DryCork, DeepPockets],
        Potions = [.. FullContent.World.Potions, PondWater],
        Encounters = (room, actIndex, act) => room == RoomType.Monster ? Content.World.Encounters(room, actIndex, act) : [[Geyser]],
        Monsters = [.. FullContent.World.Monsters, Geyser],
        HealAfterFight = 15,
    };

    public static bool Has(this Player player, RelicRule rule) => player.Shelf.Any(relic => relic.Rule.Entry == rule.Entry);

    /// <summary>The cards have changed before the player is shown them, and the game waits until that screen is closed.</summary>
    public static Task OpenTheBox(Player player)
    {
        CardModel[] jabs = [.. player.Deck.Cards.Where(card => card.Id.Entry == Content.Basics[0].Entry)];
        CardModel[] results = [.. jabs.Select((_, place) => new CardModel(place % 2 == 0 ? Knock : Windmill))];
        Array.ForEach(jabs, player.Deck.Remove);
        Array.ForEach(results, player.Gain);
        return results.Length == 0 ? Task.CompletedTask : NGame.Instance!.Capstones.Open(new NSimpleCardsViewScreen()).Run(results);
    }
}
