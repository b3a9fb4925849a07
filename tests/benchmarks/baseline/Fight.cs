using MegaCrit.Sts2.Core.Combat;
using MegaCrit.Sts2.Core.Context;
using MegaCrit.Sts2.Core.Entities.Cards;
using MegaCrit.Sts2.Core.Entities.Creatures;
using MegaCrit.Sts2.Core.Entities.Players;
using MegaCrit.Sts2.Core.GameActions;
using MegaCrit.Sts2.Core.Models;
using MegaCrit.Sts2.Core.MonsterMoves.Intents;
using MegaCrit.Sts2.Core.Runs;

namespace Baseline;

/// <summary>What the mod shows of a fight, by direct reads. An action is "end_turn" or "card/enemy", by position.</summary>
internal static class Fight
{
    private static RunManager Runs => RunManager.Instance;

    public static object Describe()
    {
        if (CombatManager.Instance.DebugOnlyGetState() is not { } fight || LocalContext.GetMe(fight) is not { } me)
        {
            return new { actions = Array.Empty<object>() };
        }
        PlayerCombatState mine = me.PlayerCombatState!;
        bool ready = mine.Phase == PlayerTurnPhase.Play && !CombatManager.Instance.IsPlayerReadyToEndTurn(me)
            && Runs.ActionQueueSet!.IsEmpty && !Runs.ActionExecutor!.IsRunning;
        return new
        {
            gold = me.Gold,
            turn = mine.TurnNumber,
            energy = mine.Energy,
            stars = mine.Stars,
            player = Describe(me.Creature, fight),
            enemies = fight.Enemies.Select(enemy => Describe(enemy, fight)).ToArray(),
            deck = Describe(me.Deck),
            hand = Describe(mine.Hand),
            draw = Describe(mine.DrawPile),
            discard = Describe(mine.DiscardPile),
            exhaust = Describe(mine.ExhaustPile),
            actions = (ready ? Actions(mine, fight) : []).Select(id => new { id }).ToArray(),
        };
    }

    public static object Act(string action)
    {
        CombatState fight = CombatManager.Instance.DebugOnlyGetState()!;
        Player me = LocalContext.GetMe(fight)!;
        PlayerCombatState mine = me.PlayerCombatState!;
        Runs.ActionQueueSynchronizer!.RequestEnqueue(action.Split('/') is [var card, var enemy]
            ? new PlayCardAction(mine.Hand.Cards[int.Parse(card)], enemy == "" ? null : fight.Enemies[int.Parse(enemy)])
            : new EndPlayerTurnAction(me, mine.TurnNumber));
        return new { status = "queued" };
    }

    private static IEnumerable<string> Actions(PlayerCombatState mine, CombatState fight) => mine.Hand.Cards
        .SelectMany((card, place) => fight.Enemies
            .Select((enemy, number) => card.CanPlayTargeting(enemy) ? $"{place}/{number}" : null)
            .Append(card.CanPlayTargeting(null) ? $"{place}/" : null))
        .OfType<string>()
        .Append("end_turn");

    private static object[] Describe(CardPile pile) => [.. pile.Cards.Select(card => Describe(card, pile.Type))];

    private static object Describe(CardModel card, PileType pile) => new
    {
        id = card.Id.Entry,
        name = card.Title,
        text = card.GetDescriptionForPile(pile),
        costs_x = card.EnergyCost.CostsX,
        cost = card.EnergyCost.GetWithModifiers(CostModifiers.All),
        stars_x = card.HasStarCostX,
        star_cost = card.GetStarCostWithModifiers(),
        upgraded = card.IsUpgraded,
        type = card.Type.ToString(),
        rarity = card.Rarity.ToString(),
        target = card.TargetType.ToString(),
    };

    private static object Describe(Creature creature, CombatState fight) => new
    {
        name = creature.Name,
        hp = creature.CurrentHp,
        max_hp = creature.MaxHp,
        block = creature.Block,
        powers = creature.Powers.Where(power => power.IsVisible)
            .Select(power => new { name = power.Title.GetFormattedText(), amount = power.Amount }).ToArray(),
        intents = creature.Monster?.NextMove?.Intents.Select(intent => new
        {
            kind = intent.IntentType.ToString(),
            damage = (intent as AttackIntent)?.GetSingleDamage(fight.PlayerCreatures, creature),
            hits = (intent as AttackIntent)?.Repeats,
        }).ToArray(),
    };
}
