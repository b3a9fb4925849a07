namespace MegaCrit.Sts2.Core.Entities.Actions
{
    // The name of the state before Executing is not known, so here it has none.
    public enum GameActionState { Executing = 1, GatheringPlayerChoice, ReadyToResumeExecuting, Finished }
}

namespace MegaCrit.Sts2.Core.GameActions
{
    public abstract class GameAction
    {
        private readonly TaskCompletionSource _completion = new();

        internal GameAction() { }

        public GameActionState State { get => OnMain(field); private set; }

        public Task CompletionTask => OnMain(_completion.Task);

        public Exception? Exception { get => OnMain(field); private set; }

        internal abstract string Input { get; }

        internal abstract bool IsAllowed(Fight fight);

        internal abstract Task Execute(Fight fight);

        internal async Task Run()
        {
            if (CombatManager.Instance.Fight is not { } fight || !IsAllowed(fight))
            {
                Simulation.Refuse(Input);
                return;
            }
            State = GameActionState.Executing;
            try
            {
                await Execute(fight);
            }
            catch (Exception error)
            {
                Exception = error;
                GD.Print($"[ERROR] {error}");
            }
            State = GameActionState.Finished;
            _completion.SetResult();
        }
    }

    public sealed class PlayCardAction(CardModel card, Creature? target) : GameAction
    {
        internal override string Input => $"play_card {card.Id.Entry} {target?.CombatId}".TrimEnd();

        internal override bool IsAllowed(Fight fight) =>
            fight.TakesInput && card.Pile == fight.Piles.Hand && card.CanPlayTargeting(target);

        internal override Task Execute(Fight fight) => fight.Play(card, target);
    }

    public sealed class EndPlayerTurnAction(Player player, int turnNumber) : GameAction
    {
        internal override string Input => $"end_turn {turnNumber}";

        internal override bool IsAllowed(Fight fight) =>
            fight.TakesInput && player.PlayerCombatState?.TurnNumber == turnNumber;

        /// <summary>Finishes long before the next turn begins.</summary>
        internal override Task Execute(Fight fight)
        {
            Simulation.Spawn(fight.EndTurn);
            return Task.CompletedTask;
        }
    }

    /// <summary>An effect that the game queues by itself.</summary>
    internal sealed class ChainedAction(Func<Task> effect) : GameAction
    {
        internal override string Input => "chained effect";

        internal override bool IsAllowed(Fight fight) => true;

        internal override Task Execute(Fight fight) => effect();
    }

    public sealed class ActionExecutor
    {
        private readonly ActionQueueSet _queue;

        internal ActionExecutor(ActionQueueSet queue) => _queue = queue;

        public bool IsRunning { get => OnMain(field); private set; }

        public bool IsPaused { get => OnMain(field); internal set; }

        public GameAction? CurrentlyRunningAction { get => OnMain(field); private set; }

        internal void Enqueue(GameAction action)
        {
            _queue.Waiting.Enqueue(action);
            Simulation.Spawn(Drain);
        }

        private async Task Drain()
        {
            await Simulation.Frames(1);
            if (IsRunning)
            {
                return;
            }
            IsRunning = true;
            while (_queue.Waiting.TryDequeue(out GameAction? action))
            {
                CurrentlyRunningAction = action;
                await action.Run();
            }
            (CurrentlyRunningAction, IsRunning) = (null, false);
        }
    }
}

namespace MegaCrit.Sts2.Core.GameActions.Multiplayer
{
    public sealed class ActionQueueSet
    {
        internal ActionQueueSet() { }

        public bool IsEmpty => OnMain(Waiting.Count == 0);

        internal Queue<GameAction> Waiting { get; } = new();
    }

    public sealed class ActionQueueSynchronizer
    {
        private readonly ActionExecutor _executor;

        internal ActionQueueSynchronizer(ActionExecutor executor) => _executor = executor;

        public void RequestEnqueue(GameAction action)
        {
            Simulation.CountInput(action.Input);
            _executor.Enqueue(action);
        }
    }
}
