namespace Simulator;

/// <param name="Cost">Negative for a card that cannot be played.</param>
internal sealed record CardRule(string Entry, string Title, int Cost, CardRarity Rarity, TargetType Target, string Text)
{
    public int Damage { get; init; }
    public int Block { get; init; }
    public int Draw { get; init; }
    public int Heal { get; init; }
    public bool CostsX { get; init; }
    public bool Echoes { get; init; }
    public bool Exhausts { get; init; }
    public bool IsUpgraded { get; init; }
}

internal sealed record MoveRule(IntentType Type, int Amount, int Hits = 1);

/// <param name="Moves">Made in turn, from a random one on.</param>
internal sealed record MonsterRule(string Entry, string Name, int Hp, MoveRule[] Moves);

/// <summary>The simulator's own cards, enemies and characters. Texts carry the real game's kinds of markup.</summary>
internal static class Content
{
    private static readonly CardRule
        Jab = new("JAB", "Jab", 1, CardRarity.Basic, TargetType.AnyEnemy, "Deal [blue]6[/blue] damage.") { Damage = 6 },
        Duck = new("DUCK", "Duck", 1, CardRarity.Basic, TargetType.Self, "Gain 5 [gold]Block[/gold].") { Block = 5 },
        BigSwing = new("BIG_SWING", "Big Swing", 2, CardRarity.Common, TargetType.AnyEnemy, "Deal 15 damage.") { Damage = 15 },
        EchoJab = new("ECHO_JAB", "Echo Jab", 1, CardRarity.Common, TargetType.AnyEnemy, "Deal 4 damage.\nA moment later, deal 4 damage.") { Damage = 4, Echoes = true },
        PeekAhead = new("PEEK_AHEAD", "Peek Ahead", 0, CardRarity.Uncommon, TargetType.Self, "Draw 2 cards.\n[gold]Exhaust[/gold].") { Draw = 2, Exhausts = true };

    public static readonly CardRule Lint = new("LINT", "Lint", -1, CardRarity.Status, TargetType.None, "[gold]Unplayable[/gold].");

    public static readonly CardRule[] RewardCards =
    [
        BigSwing,
        EchoJab,
        PeekAhead,
        Jab with { Title = "Jab+", Text = "Deal [green]10[/green] damage.", Damage = 10, IsUpgraded = true },
        new("BROOM_SWEEP", "Broom Sweep", 1, CardRarity.Common, TargetType.AllEnemies, "Deal 7 damage to all enemies.") { Damage = 7 },
        new("BARREL_LID", "Barrel Lid", 1, CardRarity.Uncommon, TargetType.Self, "Gain 10 [gold]Block[/gold].") { Block = 10 },
        new("PEBBLE_STORM", "Pebble Storm", 0, CardRarity.Rare, TargetType.AnyEnemy, "Deal 8 damage for each [img]res://energy.png[/img]energy spent.") { Damage = 8, CostsX = true },
        new("CREME_BRULEE", "Crème Brûlée", 1, CardRarity.Rare, TargetType.Self, "Heal 6 HP.\n[gold]Exhaust[/gold].") { Heal = 6, Exhausts = true },
    ];

    public static readonly CharacterModel[] Characters =
    [
        new("IRONCLAD", 70, [Jab, Jab, Jab, Jab, Duck, Duck, Duck, Duck, BigSwing, EchoJab]),
        new("SILENT", 60, [Jab, Jab, Jab, Jab, Duck, Duck, Duck, Duck, EchoJab, EchoJab, PeekAhead]),
    ];

    public static readonly IReadOnlyList<IReadOnlyList<ActModel>> Acts = [[new("THE_OLD_HOUSE")]];

    private static readonly MonsterRule
        Mite = new("DUST_MITE", "Dust Mite", 13, [new(IntentType.Attack, 5), new(IntentType.Attack, 4), new(IntentType.Defend, 4)]),
        Newt = new("CELLAR_NEWT", "Cellar Newt", 28, [new(IntentType.Attack, 9), new(IntentType.Attack, 4, Hits: 2), new(IntentType.Buff, 2)]),
        Moth = new("WARDROBE_MOTH", "Wardrobe Moth", 18, [new(IntentType.CardDebuff, 1), new(IntentType.Attack, 7)]),
        Boiler = new("ANGRY_BOILER", "Angry Boiler", 52, [new(IntentType.Attack, 13), new(IntentType.Buff, 3), new(IntentType.Attack, 5, Hits: 2)]),
        King = new("ATTIC_KING", "Attic King", 120, [new(IntentType.Attack, 15), new(IntentType.CardDebuff, 2), new(IntentType.Attack, 4, Hits: 3), new(IntentType.Buff, 2)]);

    public static MonsterRule[][] Encounters(MapPointType room) => room switch
    {
        MapPointType.Boss => [[King]],
        MapPointType.Elite => [[Boiler], [Newt, Newt]],
        _ => [[Mite, Mite], [Newt], [Moth, Mite], [Mite, Mite, Mite]],
    };
}
