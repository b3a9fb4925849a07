namespace Simulator;

internal sealed record PotionRule(string Entry, PotionUsage Usage, TargetType Target, CardRule Effect)
{
    /// <summary>Whether a player who is alone may drink this potion, although it is meant for an ally.</summary>
    public bool SuitsItsOwner { get; init; }

    /// <summary>If this is not 0, a merchant pays this much for the potion, and only while the goods are closed.</summary>
    public int SellsFor { get; init; }
}

internal sealed record RelicRule(string Entry, string Text)
{
    public int Heal { get; init; }
    public int Muscle { get; init; }
    public int Block { get; init; }
    public bool CountsFloors { get; init; }
    public bool OpensRewards { get; init; }
}

internal sealed record MoveRule(IntentType Type, int Amount, int Hits = 1);

/// <param name="Moves">The monster makes these moves in order, starting from a random move.</param>
internal sealed record MonsterRule(string Entry, string Name, int Hp, MoveRule[] Moves)
{
    /// <summary>The monster revives once, on its next turn, if another enemy still lives.</summary>
    public bool Revives { get; init; }

    /// <summary>
    /// If this is not 0, a deadly blow only makes the monster unkillable. On its next turn it deals this much damage,
    /// and dies.
    /// </summary>
    public int Bursts { get; init; }

    /// <summary>Whether its health bar shows no number while it is unkillable.</summary>
    public bool ShowsInfinity { get; init; }
}

/// <summary>
/// The short campaign and the characters. Stored recordings replay in this campaign, so its rules and dice must not
/// change.
/// </summary>
internal static class Content
{
    public const string Muscle = "MUSCLE", Dented = "DENTED", Ticking = "TICKING", HiddenPower = "BOOKKEEPING", TwinAnvil = "TWIN_ANVIL";

    private static readonly CardRule
        Jab = new("JAB", "Jab", 1, CardRarity.Basic, TargetType.AnyEnemy) { Damage = 6 },
        Duck = new("DUCK", "Duck", 1, CardRarity.Basic, TargetType.Self) { Block = 5 },
        BigSwing = new("BIG_SWING", "Big Swing", 2, CardRarity.Common, TargetType.AnyEnemy) { Damage = 13, Dents = 1 },
        EchoJab = new("ECHO_JAB", "Echo Jab", 1, CardRarity.Common, TargetType.AnyEnemy) { Damage = 4, Echoes = true },
        PeekAhead = new("PEEK_AHEAD", "Peek Ahead", 0, CardRarity.Uncommon, TargetType.Self) { Draw = 2, Exhausts = true },
        SortPockets = new("SORT_POCKETS", "Sort Pockets", 1, CardRarity.Common, TargetType.Self) { Draw = 3, Choice = CardChoice.DiscardTwo },
        Stargaze = new("STARGAZE", "Stargaze", 1, CardRarity.Common, TargetType.Self) { Block = 5, Stars = 2 },
        Meteorite = new("METEORITE", "隕石", 0, CardRarity.Uncommon, TargetType.AllEnemies) { Damage = 12, StarCost = 2 },
        CallTheCat = new("CALL_THE_CAT", "Call the Cat", 1, CardRarity.Common, TargetType.RandomEnemy) { Damage = 7, Summons = true },
        StaticSocks = new("STATIC_SOCKS", "Static Socks", 0, CardRarity.Common, TargetType.Self) { Channels = true };

    public static readonly CardRule Lint = new("LINT", "Lint", -1, CardRarity.Status, TargetType.None);

    private static readonly CardRule[] RewardCards =
    [
        BigSwing, EchoJab, PeekAhead, SortPockets, Stargaze, Meteorite, CallTheCat, StaticSocks, Jab.Upgraded(),
        new("BROOM_SWEEP", "Broom Sweep", 1, CardRarity.Common, TargetType.AllEnemies) { Damage = 7 },
        new("BARREL_LID", "Barrel Lid", 1, CardRarity.Uncommon, TargetType.Self) { Block = 10 },
        new("PEBBLE_STORM", "Pebble Storm", 0, CardRarity.Rare, TargetType.AnyEnemy) { Damage = 8, CostsX = true },
        new("CREME_BRULEE", "Crème Brûlée", 1, CardRarity.Rare, TargetType.Self) { Heal = 6, Exhausts = true },
        new("PUSH_UPS", "Отжимания", 1, CardRarity.Uncommon, TargetType.Self) { Muscle = 2, Exhausts = true },
        new("RUMMAGE", "Rummage", 1, CardRarity.Uncommon, TargetType.AnyEnemy) { Damage = 6, Choice = CardChoice.FetchDiscarded, Exhausts = true },
        new("POLISH", "Polish", 1, CardRarity.Common, TargetType.Self) { Block = 5, Choice = CardChoice.UpgradeOne },
    ];

    public static readonly CardRule[] Basics = [Jab, Jab, Jab, Jab, Duck, Duck, Duck, Duck];

    private static readonly CharacterModel[] Regulars =
    [
        new("IRONCLAD", 70, [.. Basics, BigSwing, EchoJab]),
        new("SILENT", 60, [.. Basics, EchoJab, SortPockets, PeekAhead]),
        new("REGENT", 65, [.. Basics, Stargaze, Meteorite]),
        new("NECROBINDER", 60, [.. Basics, CallTheCat, BigSwing]),
        new("DEFECT", 65, [.. Basics, StaticSocks, EchoJab]),
    ];

    private static readonly PotionRule[] Potions =
    [
        new("HOT_SAUCE", PotionUsage.CombatOnly, TargetType.AnyEnemy, Effect with { Damage = 15 }),
        new("FIZZY_POP", PotionUsage.CombatOnly, TargetType.AllEnemies, Effect with { Damage = 8 }),
        new("JUMPING_BEANS", PotionUsage.CombatOnly, TargetType.RandomEnemy, Effect with { Damage = 12 }),
        new("STARCH", PotionUsage.CombatOnly, TargetType.TargetedNoCreature, Effect with { Block = 12 }),
        new("INKWELL", PotionUsage.CombatOnly, TargetType.Self, Effect with { Choice = CardChoice.Discover }),
        new("STRAINER", PotionUsage.CombatOnly, TargetType.Self, Effect with { Draw = 2, Choice = CardChoice.DiscardTwo }),
        new("CHICKEN_SOUP", PotionUsage.AnyTime, TargetType.AnyPlayer, Effect with { Heal = 12 }),
        new("SMELLING_SALTS", PotionUsage.Automatic, TargetType.Self, Effect with { Heal = 1 }),
    ];

    private static readonly RelicRule[] Relics =
    [
        new("OLD_BLANKET", "Heal [blue]3[/blue] more HP after each fight.") { Heal = 3 },
        new("HOT_WATER_BOTTLE", "Heal [blue]5[/blue] more HP after each fight.") { Heal = 5 },
        new("TALLY_STICK", "Counts the floors that you have climbed.") { CountsFloors = true },
        new(TwinAnvil, "[gold]Smith[/gold] upgrades two cards."),
    ];

    public static CharacterModel[] Characters => World.Current.Characters;

    public static CardRule Effect => new("", "", 0, CardRarity.Common, TargetType.None);

    public static CharacterModel Character(string entry) => Characters.First(one => one.Id.Entry == entry);

    public static CardModel[] Cards(Dice dice, int count) =>
        [.. dice.Shuffled(World.Current.RewardCards).Concat(World.Current.RewardCards).Take(count).Select(rule => new CardModel(rule))];

    public static PotionModel Potion(Dice dice) => new(dice.Pick(World.Current.Potions));

    public static RelicModel Relic(Dice dice, RelicGrabBag? bag = null) =>
        new((bag ?? RunManager.Instance.State!.Player.RelicGrabBag).Relics.Next()?.Rule ?? dice.Pick(World.Current.Relics));

    public static string TitleOf(string entry) =>
        string.Join(' ', entry.Split('_').Select(word => word[0] + word[1..].ToLowerInvariant()));

    public static readonly MonsterRule
        Mite = new("DUST_MITE", "Dust Mite", 13, [new(IntentType.Attack, 5), new(IntentType.Attack, 4), new(IntentType.Defend, 4)]),
        Newt = new("CELLAR_NEWT", "Cellar Newt", 28, [new(IntentType.Attack, 9), new(IntentType.Attack, 4, Hits: 2), new(IntentType.Buff, 2)]),
        Moth = new("WARDROBE_MOTH", "Wardrobe Moth", 18, [new(IntentType.CardDebuff, 1), new(IntentType.Attack, 7)]),
        Boiler = new("ANGRY_BOILER", "Angry Boiler", 52, [new(IntentType.Attack, 13), new(IntentType.Buff, 3), new(IntentType.Attack, 5, Hits: 2)]),
        Toad = new("BOILER_TOAD", "Boiler Toad", 60, [new(IntentType.Attack, 12), new(IntentType.Defend, 8), new(IntentType.Attack, 5, Hits: 2)]),
        King = new("ATTIC_KING", "Attic King", 100, [new(IntentType.Attack, 15), new(IntentType.CardDebuff, 2), new(IntentType.Attack, 4, Hits: 3), new(IntentType.Buff, 2)]);

    public static readonly World World = new()
    {
        Characters = Regulars,
        Acts = [[new("CELLAR"), new("GARDEN")], [new("ATTIC")]],
        Rows =
        [
            [MapPointType.Monster, MapPointType.Unknown],
            [MapPointType.Unknown, MapPointType.Treasure],
            [MapPointType.Elite, MapPointType.Shop, MapPointType.Unknown],
            [MapPointType.RestSite],
        ],
        RewardCards = RewardCards,
        Potions = Potions,
        Relics = Relics,
        Encounters = (room, actIndex, _) => room switch
        {
            RoomType.Boss => [[actIndex == 0 ? Toad : King]],
            RoomType.Elite => [[Boiler], [Newt, Newt]],
            _ => [[Mite, Mite], [Newt], [Moth, Mite], [Mite, Mite, Mite]],
        },
        Monsters = [Mite, Newt, Moth, Boiler, Toad, King],
        HealAfterFight = 5,
    };
}
