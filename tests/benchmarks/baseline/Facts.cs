using System.Text.RegularExpressions;
using MegaCrit.Sts2.Core.Combat;
using MegaCrit.Sts2.Core.Combat.History;
using MegaCrit.Sts2.Core.Combat.History.Entries;
using MegaCrit.Sts2.Core.Entities.Cards;
using MegaCrit.Sts2.Core.Entities.Creatures;
using MegaCrit.Sts2.Core.HoverTips;
using MegaCrit.Sts2.Core.Localization.DynamicVars;
using MegaCrit.Sts2.Core.Models;
using MegaCrit.Sts2.Core.MonsterMoves.Intents;

namespace Baseline;

/// <summary>The facts that the mod shows about each thing, under the same names. A test compares the two.</summary>
internal static partial class Facts
{
    public static object[] Of(CardPile pile, CombatState fight) => [.. pile.Cards.Select((card, place) => Of(card, place, pile.Type, fight))];

    public static object Of(Creature creature, CombatState fight) => new
    {
        id = creature.CombatId,
        name = Plain(creature.Name),
        hp = creature.CurrentHp,
        max_hp = creature.MaxHp,
        hp_is_infinite = creature.HpDisplay != HpDisplay.Normal,
        block = creature.Block,
        powers = PowersOf(creature),
        intents = creature.Monster?.NextMove?.Intents.Select(intent => new
        {
            kind = Word(intent.IntentType),
            damage = (intent as AttackIntent)?.GetSingleDamage(fight.PlayerCreatures, creature),
            hits = intent is AttackIntent attack ? Math.Max(attack.Repeats, 1) : (int?)null,
            label = intent is AttackIntent or StatusIntent ? Plain(intent.GetIntentLabel(fight.PlayerCreatures, creature).GetFormattedText()) : null,
            text = Plain(intent.GetHoverTip(fight.PlayerCreatures, creature).Description),
            cards = (intent as StatusIntent)?.CardCount,
        }).ToArray(),
    };

    public static object[] PowersOf(Creature creature) => [.. creature.Powers.Where(power => power.IsVisible).Select(power =>
    {
        ILookup<bool, IHoverTip> tips = power.HoverTips.ToLookup(tip => tip.Id == power.Id.ToString());
        return new
        {
            id = power.Id.Entry,
            name = Plain(power.Title.GetFormattedText()),
            amount = power.DisplayAmount,
            type = Word(power.TypeForCurrentAmount),
            text = Plain(tips[true].OfType<HoverTip>().FirstOrDefault().Description),
            tips = Of(tips[false]),
        };
    })];

    public static object? Of(CombatHistoryEntry entry) => entry switch
    {
        CardPlayStartedEntry one => new { kind = "played", definition = one.CardPlay.Card.Id.Entry, name = one.CardPlay.Card.Title, target = one.CardPlay.Target?.CombatId },
        CardDrawnEntry one => new { kind = "drawn", definition = one.Card.Id.Entry, name = one.Card.Title },
        CardDiscardedEntry one => new { kind = "discarded", definition = one.Card.Id.Entry, name = one.Card.Title },
        DamageReceivedEntry { Result: var hit } one => new { kind = "damage", target = hit.Receiver.CombatId, source = one.Dealer?.CombatId, card = one.CardSource?.Title, amount = hit.UnblockedDamage, blocked = hit.BlockedDamage },
        BlockGainedEntry one => new { kind = "block", target = one.Actor.CombatId, amount = one.Amount },
        MonsterPerformedMoveEntry one => new { kind = "move", enemy = one.Actor.CombatId, intents = one.Move.Intents.Select(intent => Word(intent.IntentType)).ToArray() },
        PowerReceivedEntry { Power.IsVisible: true } one => new { kind = "power", target = one.Actor.CombatId, name = one.Power.Title.GetFormattedText(), amount = one.Amount },
        _ => null,
    };

    private static object Of(CardModel card, int place, PileType pile, CombatState fight)
    {
        card.UpdateDynamicVarPreview(CardPreviewMode.Normal, card.CurrentTarget, card.DynamicVars);
        int cost = card.EnergyCost.GetWithModifiers(CostModifiers.All), stars = card.GetStarCostWithModifiers();
        Dictionary<string, int> numbers = Of(card.DynamicVars);
        return new
        {
            kind = "card",
            id = $"{pile}:{card.Id.Entry}:{place}",
            name = Plain(card.Title),
            text = Plain(card.GetDescriptionForPile(pile)),
            cost = card.EnergyCost.CostsX ? "X" : cost < 0 ? null : (object)cost,
            star_cost = card.HasStarCostX ? "X" : stars < 0 ? null : (object)stars,
            upgraded = card.IsUpgraded,
            type = Word(card.Type),
            rarity = Word(card.Rarity),
            target = Word(card.TargetType),
            unplayable = pile != PileType.Hand ? null : card.CanPlay(out UnplayableReason reason, out _) ? [] : new[] { Word(reason) },
            definition = card.Id.Entry,
            numbers,
            hits = card.Type == CardType.Attack && numbers.TryGetValue("repeat", out int hits) ? hits : (int?)null,
            against = pile != PileType.Hand || card.TargetType is not (TargetType.AnyEnemy or TargetType.AllEnemies) ? null
                : fight.Enemies.Where(enemy => enemy.IsAlive).ToDictionary(enemy => $"{enemy.CombatId}", enemy => Against(card, enemy)),
            keywords = card.Keywords.Where(one => one != CardKeyword.None).Select(one => Word(one)).ToArray(),
            enchantment = Plain(card.Enchantment?.DynamicDescription.GetFormattedText()),
            affliction = Plain(card.Affliction?.DynamicDescription.GetFormattedText()),
            tips = Of(card.HoverTips),
            upgrade = (object?)null,
        };
    }

    private static Dictionary<string, int> Against(CardModel card, Creature enemy)
    {
        DynamicVarSet preview = card.DynamicVars.Clone(card);
        card.UpdateDynamicVarPreview(CardPreviewMode.Normal, enemy, preview);
        return Of(preview);
    }

    private static Dictionary<string, int> Of(DynamicVarSet numbers) => numbers.Values.ToDictionary(one => Word(one.Name), one => (int)one.PreviewValue);

    private static object[] Of(IEnumerable<IHoverTip> tips) =>
        [.. tips.OfType<HoverTip>().DistinctBy(tip => tip.Id).Select(tip => new { name = Plain(tip.Title), text = Plain(tip.Description) })];

    private static string Word(object name) => System.Text.Json.JsonNamingPolicy.SnakeCaseLower.ConvertName(name.ToString()!);

    private static string? Plain(string? text) => text == null ? null : Markup().Replace(text, "");

    [GeneratedRegex(@"\[/?\w+\]")]
    private static partial Regex Markup();
}
