using static MegaCrit.Sts2.Core.Map.MapPointType;
using static MegaCrit.Sts2.Core.MonsterMoves.Intents.IntentType;

namespace Simulator;

/// <summary>
/// The full campaign has the short campaign's cards and more, in three acts of real length. Each of its oddities has a
/// counterpart in the real game.
/// </summary>
internal static class FullContent
{
    public const string SecondOpinion = "SECOND_OPINION", OfferingBowl = "OFFERING_BOWL";

    public static readonly RelicRule GiftBox = new("GIFT_BOX", "Upon pickup, choose from [blue]2[/blue] card rewards.") { OpensRewards = true };

    private static readonly CardRule[] Cards =
    [
        new("SPRING_CLEAN", "Spring Clean", 1, CardRarity.Uncommon, TargetType.Self) { Block = 9, Choice = CardChoice.DiscardThenExhaust },
        new("SECOND_BREAKFAST", "Second Breakfast", 0, CardRarity.Uncommon, TargetType.Self) { Energy = 2, Draw = 1, Exhausts = true },
        new("METRONOME", "Metronome", 1, CardRarity.Rare, TargetType.Self) { Ticks = 6, Exhausts = true },
        new("BEFRIEND_A_MOTH", "Befriend a Moth", 1, CardRarity.Common, TargetType.AnyEnemy) { Damage = 9, SummonsMoth = true },
        new("FRYING_PAN", "Frying Pan", 1, CardRarity.Common, TargetType.AnyEnemy) { Damage = 10, Block = 4 },
        new("FALLING_PIANO", "Falling Piano", 2, CardRarity.Rare, TargetType.AnyEnemy) { Damage = 26 },
        new("ROLLING_PIN", "Rolling Pin", 1, CardRarity.Uncommon, TargetType.AnyEnemy) { Damage = 12, Dents = 2 },
        new("SOFA_FORT", "Sofa Fort", 2, CardRarity.Uncommon, TargetType.Self) { Block = 20 },
    ];

    private static readonly PotionRule[] Potions =
    [
        new("SHARED_FLASK", PotionUsage.CombatOnly, TargetType.AnyAlly, Content.Effect with { Block = 10 }) { SuitsItsOwner = true },
        new("FRIENDS_TONIC", PotionUsage.CombatOnly, TargetType.AnyAlly, Content.Effect with { Heal = 10 }),
        new("ROUND_OF_TEA", PotionUsage.CombatOnly, TargetType.AllAllies, Content.Effect with { Block = 8 }),
        new("BONE_BROTH", PotionUsage.CombatOnly, TargetType.Osty, Content.Effect with { Muscle = 1 }) { SuitsItsOwner = true },
        new("PLAIN_WATER", PotionUsage.AnyTime, TargetType.None, Content.Effect with { Heal = 5 }),
    ];

    private static readonly RelicRule[] Relics =
    [
        GiftBox,
        new(SecondOpinion, "You may [gold]Reroll[/gold] each card reward once."),
        new(OfferingBowl, "You may [gold]Sacrifice[/gold] a card reward to raise your Max HP by [blue]2[/blue]."),
        new("DUMBBELL", "Start each fight with [blue]1[/blue] [gold]Muscle[/gold].") { Muscle = 1 },
        new("KETTLEBELL", "Start each fight with [blue]2[/blue] [gold]Muscle[/gold].") { Muscle = 2 },
        new("OVEN_GLOVES", "At the start of each of your turns, gain [blue]2[/blue] [gold]Block[/gold].") { Block = 2 },
    ];

    private static readonly MapPointType[]
        Early = [Monster, Monster, Monster, Unknown, Unknown, Shop],
        Late = [Monster, Monster, Monster, Monster, Unknown, Unknown, Unknown, Elite, RestSite, RestSite, Shop],
        BeforeTheRest = [Monster, Monster, Unknown, Elite, Shop];

    private static readonly MonsterRule
        Slug = new("GARDEN_SLUG", "Garden Slug", 22, [new(Debuff, 1), new(Attack, 7), new(Attack, 6)]),
        Weed = new("STUBBORN_WEED", "Stubborn Weed", 14, [new(Attack, 4), new(Attack, 5)]) { Revives = true },
        Kettle = new("GREAT_KETTLE", "Great Kettle", 64, [new(Attack, 11), new(Defend, 8), new(Attack, 4, Hits: 3)]) { Bursts = 16 };

    public static readonly World World = new()
    {
        IsFull = true,
        Characters = Content.World.Characters,
        Acts = [.. Content.World.Acts.Take(1), [new("PANTRY")], [new("ATTIC")]],
        Rows = [[Monster], Early, Early, Early, Late, Late, Late, [Treasure], Late, Late, Late, Late, BeforeTheRest, [RestSite]],
        RewardCards = [.. Content.World.RewardCards, .. Cards],
        Potions = [.. Content.World.Potions, .. Potions],
        Relics = [.. Content.World.Relics, .. Relics],
        Encounters = (room, actIndex, act) => [.. Encounters(room, act).Select(group => Array.ConvertAll(group, rule => Harden(rule, actIndex)))],
        Monsters = [.. Content.World.Monsters, Slug, Weed, Kettle],
        HealAfterFight = 4,
    };

    private static MonsterRule[][] Encounters(RoomType room, string act) => (room, act) switch
    {
        (RoomType.Boss, "CELLAR") => [[Content.Toad]],
        (RoomType.Boss, "ATTIC") => [[Content.King]],
        (RoomType.Boss, _) => [[Kettle]],
        (RoomType.Elite, _) => [[Content.Boiler], [Content.Newt, Weed, Slug]],
        (_, "CELLAR") => [[Content.Mite, Content.Mite], [Content.Newt], [Content.Moth, Content.Mite]],
        (_, "GARDEN") => [[Slug], [Weed, Content.Mite], [Content.Newt]],
        _ => [[Content.Newt], [Weed, Slug], [Content.Moth, Content.Mite], [Content.Mite, Content.Mite, Content.Mite]],
    };

    private static MonsterRule Harden(MonsterRule rule, int act) => rule with
    {
        Hp = rule.Hp * (110 + (65 * act)) / 100,
        Moves = Array.ConvertAll(rule.Moves, move => move.Type == Attack ? move with { Amount = move.Amount * (115 + (45 * act)) / 100 } : move),
    };
}
