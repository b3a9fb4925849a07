using static Simulator.Person;

namespace Simulator;

/// <summary>How the person fights. They often play a card while the one before it is still in the air.</summary>
internal static class FightHabits
{
    private const int DragMs = 150, QueueMs = 60;

    private static Fight Fight => CombatManager.Instance.Fight!;

    private static RunManager Run => RunManager.Instance;

    private static Player Me => Run.State!.Player;

    /// <summary>Returns null while there is nothing to do, and otherwise a function that decides what to do.</summary>
    internal static Func<Gesture[]>? For(NPlayerHand hand) =>
        Fight is { TakesInput: true, IsBetweenTurns: false, HasEnemies: true } && Run.ActionQueueSet!.IsEmpty && !Run.ActionExecutor!.IsRunning
            && hand.ActiveHolders.Count == Fight.Piles.Hand.Cards.Count ? () => Decide(hand) : null;

    internal static Gesture Discard(PotionModel potion) =>
        Queue(new DiscardPotionGameAction(Me, (uint)Array.IndexOf(Me.Belt, potion), CombatManager.Instance.IsInProgress), 0);

    private static Gesture[] Decide(NPlayerHand hand)
    {
        Creature?[] aims = [null, Me.Creature, .. Fight.State.Enemies.Where(enemy => enemy.IsAlive).OrderBy(enemy => enemy.CurrentHp)];
        var uses = Me.Belt.OfType<PotionModel>().SelectMany(potion => aims.Where(potion.MayUse).Take(1).Select(aim => (Potion: potion, Aim: aim))).ToArray();
        if (uses.Length > 0 && Chance(0.08))
        {
            (PotionModel potion, Creature? aim) = Any(uses);
            return [new(() => potion.UseByHand(aim), true)];
        }
        PlayCardAction[] plays = [.. Fight.Piles.Hand.Cards
            .OrderBy(card => Person.Dice.Next(card.Rule.Damage > 0 ? 60 : 100))
            .SelectMany(card => aims.Where(aim => aim != Me.Creature && card.CanPlayTargeting(aim)).Take(1).Select(aim => new PlayCardAction(card, aim)))];
        var endTurn = new EndPlayerTurnAction(Me, Fight.Piles.Turn);
        if (plays.Length == 0)
        {
            return [Queue(endTurn, 0)];
        }
        Gesture[] drag = [new(() => hand.InCardPlay = true), new(() => hand.InCardPlay = false, AfterMs: DragMs)];
        if (Chance(0.05))
        {
            return drag;
        }
        // The person does not count, so a queued card can lack its energy or its target. A card can also be played twice by a slip.
        GameAction[] queued = Chance(0.6) ? [] : Chance(0.1) ? [plays[0]] : plays.Length == 1 ? [endTurn] : plays[1..Math.Min(plays.Length, Person.Dice.Next(2, 4))];
        return [.. drag, Queue(plays[0], 0), .. queued.Select(action => Queue(action == plays[0] ? plays[0].Again() : action, QueueMs))];
    }

    private static Gesture Queue(GameAction action, int afterMs) => new(() => Run.ActionQueueSynchronizer!.Request(action.ByHand()), AfterMs: afterMs);
}
