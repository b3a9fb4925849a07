namespace Simulator;

internal enum CardChoice { None, DiscardTwo, UpgradeOne, FetchDiscarded, Discover, DiscardThenExhaust }

/// <param name="Cost">A negative cost marks a card that cannot be played.</param>
internal sealed record CardRule(string Entry, string Title, int Cost, CardRarity Rarity, TargetType Target)
{
    public int Damage { get; init; }
    public int Block { get; init; }
    public int Draw { get; init; }
    public int Heal { get; init; }
    public int Muscle { get; init; }
    public int Dents { get; init; }
    public int Energy { get; init; }
    public int Ticks { get; init; }
    public int Stars { get; init; }
    public int StarCost { get; init; } = -1;
    public bool CostsX { get; init; }
    public bool Echoes { get; init; }
    public bool Channels { get; init; }
    public bool Summons { get; init; }
    public bool SummonsMoth { get; init; }
    public bool Exhausts { get; init; }
    public bool IsUpgraded { get; init; }
    public CardChoice Choice { get; init; }

    /// <summary>The amount of the card's enchantment, which Damage already includes.</summary>
    public int Honed { get; init; }

    /// <summary>Whether the card has an affliction, which its text does not mention.</summary>
    public bool IsSmudged { get; init; }

    /// <summary>How often an attack hits, if that is more than once.</summary>
    public int Hits { get; init; }

    /// <summary>Whether an X-cost attack hits once for each energy, instead of once for all of it.</summary>
    public bool HitsForEachEnergy { get; init; }

    public string? Melody { get; init; }

    public CardType Type => Cost < 0 ? CardType.Status : Damage > 0 ? CardType.Attack : Muscle + Ticks > 0 ? CardType.Power : CardType.Skill;

    /// <summary>The text uses the same kinds of markup as the real game.</summary>
    public string Text => string.Join('\n', new (bool Applies, string Line)[]
    {
        (Cost < 0, "[gold]Unplayable[/gold]."),
        (Damage > 0, $"Deal [blue]{Damage}[/blue] damage{Reach}."),
        (Hits > 0, $"Hit {Hits} times."),
        (Melody != null, $"Sing [img]res://images/{Melody?.ToLowerInvariant()}_icon.png[/img]."),
        (Echoes, $"A moment later, deal {Damage} damage."),
        (Dents > 0, $"Apply {Dents} [gold]Dented[/gold]."),
        (Block > 0, $"Gain {Block} [gold]Block[/gold]."),
        (Heal > 0, $"Heal {Heal} HP."),
        (Muscle > 0, $"Build {Muscle} [gold]Muscle[/gold]."),
        (Stars > 0, $"Collect {string.Concat(Enumerable.Repeat("[img]res://images/star_icon.png[/img]", Stars))}."),
        (Energy > 0, $"Recover [blue]{Energy}[/blue] [img]res://images/red_energy_icon.png[/img]."),
        (Ticks > 0, $"Every fourth card that you play from now on hits all enemies for [blue]{Ticks}[/blue]."),
        (SummonsMoth, "A moth follows you about."),
        (Channels, "Channel a [gold]Spark[/gold]."),
        (Summons, "Summon the cat."),
        (Draw > 0, $"Draw {Draw} cards."),
        (Choice == CardChoice.DiscardTwo, "Discard 2 cards."),
        (Choice == CardChoice.UpgradeOne, "Upgrade a card in your hand."),
        (Choice == CardChoice.FetchDiscarded, "Take back a discarded card."),
        (Choice == CardChoice.Discover, "Choose a card for your hand."),
        (Choice == CardChoice.DiscardThenExhaust, "Discard a card, then [gold]Exhaust[/gold] a card."),
        (Exhausts, "[gold]Exhaust[/gold]."),
    }.Where(part => part.Applies).Select(part => part.Line));

    private string Reach => CostsX ? " for each [img]res://images/red_energy_icon.png[/img] spent"
        : Target == TargetType.AllEnemies ? " to all enemies"
        : "";

    public CardRule Upgraded() => IsUpgraded ? this : this with
    {
        Title = $"{Title}+",
        IsUpgraded = true,
        Damage = Damage > 0 ? Damage + 3 : 0,
        Block = Block > 0 ? Block + 3 : 0,
    };
}
