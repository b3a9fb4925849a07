using System.Text.RegularExpressions;

namespace Simulator;

/// <summary>What the game explains when the pointer rests on something.</summary>
internal static class Glossary
{
    /// <summary>As in the real game, the models include a power that has no text at all.</summary>
    public const string MockPower = "MOCK_POWER";

    private static readonly Dictionary<string, string> Terms = new()
    {
        ["Block"] = "Stops damage until the next turn.",
        ["Exhaust"] = "The card is gone until the fight ends.",
        ["Unplayable"] = "The card cannot be played.",
        ["Spark"] = "An orb that adds [blue]1[/blue] to each of your hits.",
    };

    public static PowerModel[] Powers =>
        [new(Content.Muscle, PowerType.Buff), new(Content.Dented, PowerType.Debuff), new(Content.Ticking, PowerType.Buff), new(MockPower, PowerType.None)];

    public static string? OfPower(string entry, string amount = "more") => entry switch
    {
        Content.Muscle => $"Each hit deals [blue]{amount}[/blue] damage on top.",
        Content.Dented => $"Takes [blue]{amount}[/blue] damage on top of each hit.",
        Content.Ticking => $"Every fourth card hits all enemies for [blue]{amount}[/blue] damage.",
        _ => null,
    };

    public static string OfRestOption(string id) => id switch
    {
        "HEAL" => "Heal [green]25[/green] HP.",
        "SMITH" => "Upgrade a card in your deck.",
        "DIG" => "Find a relic.",
        "CLONE" => "Copy the first card of your deck.",
        "LIFT" => "Raise your Max HP by [blue]1[/blue].",
        "COOK" => "Remove [blue]2[/blue] cards from your deck.",
        "EVOLVE" => "Watch an egg become something else.",
        _ => "Heal another player.",
    };

    /// <summary>Explains each golden word of a text. As in the real game, a tip can come twice.</summary>
    public static IHoverTip[] TipsFor(string text)
    {
        IHoverTip[] tips = [.. Regex.Matches(text, @"\[gold\](\w+)").Select(found => TipFor(found.Groups[1].Value)).OfType<IHoverTip>()];
        return [.. tips, .. tips.Take(1)];
    }

    private static IHoverTip? TipFor(string word)
    {
        string entry = word.ToUpperInvariant();
        return entry == Content.Lint.Entry ? new CardHoverTip(new CardModel(Content.Lint) { IsCanonical = true })
            : OfPower(entry) is { } power ? new HoverTip($"POWER.{entry}", word, power)
            : Terms.TryGetValue(word, out string? text) ? new HoverTip(entry, $"[gold]{word}[/gold]", text)
            : null;
    }
}
