namespace MegaCrit.Sts2.Core.Entities.Actions
{
    // The real name of the state before Executing is not known, so that state has no name here.
    public enum GameActionState { Executing = 1, GatheringPlayerChoice, ReadyToResumeExecuting, Finished, [UsedBy(UsedByAttribute.Cli)] Canceled }
}

namespace MegaCrit.Sts2.Core.Entities.Multiplayer
{
    public readonly struct NetCombatCard
    {
        private readonly CardModel? _card;

        internal NetCombatCard(CardModel? card) => _card = card;

        public CardModel? ToCardModelOrNull() => this.Read(_card);
    }
}

namespace MegaCrit.Sts2.Core.GameActions
{
    public abstract class GameAction
    {
        private readonly TaskCompletionSource _completion = new();

        internal GameAction() { }

        public GameActionState State { get => this.Read(field); internal set; }

        public Task CompletionTask => this.Read(_completion.Task);

        public Exception? Exception { get => this.Read(field); private set; }

        public ulong OwnerId => this.Read(AsTheGame(() => Owner.NetId));

        internal Player Owner { get; set; } = Current.Player;

        /// <summary>In co-op, the order that this object was made from, and its number.</summary>
        internal (Order Order, int Number)? Arrived { get; set; }

        internal abstract string Input { get; }

        /// <summary>A person's action can wait in the queue until it is no longer possible.</summary>
        private protected bool IsByHand { get; private set; }

        /// <summary>Whether the action is announced and then does nothing, without being cancelled.</summary>
        private protected virtual bool FizzlesOut => false;

        private protected static RunState Current => RunManager.Instance.State!;

        private protected static Fight Fight => CombatManager.Instance.Fight!;

        /// <summary>Outside a fight an ally's action only takes its time, and the ally's next sheet shows what it did.</summary>
        private bool IsOnlyShown => Arrived is { Order.Fight: 0 } && Owner != Current.Player;

        private bool IsOfThisFight => Arrived?.Order.Fight == Current.Coop!.Fights && Fight is { IsDecided: false };

        internal abstract bool IsAllowed { get; }

        internal virtual Order ToOrder() => new(GetType().Name);

        internal abstract Task Execute();

        /// <summary>Finds what the order names. This waits until the action's turn, since earlier actions move things about.</summary>
        private protected virtual void Resolve(Order order) { }

        private protected virtual void OnCancelled() { }

        internal GameAction ByHand()
        {
            IsByHand = true;
            return this;
        }

        internal async Task Run()
        {
            if (IsOnlyShown)
            {
                await Animation();
                return;
            }
            if (Arrived is var (order, number) && !await TakesItsTurn(order, number))
            {
                // An ally's action can make this one impossible while it travels.
                State = GameActionState.Canceled;
                OnCancelled();
                GD.Print($"[INFO] Cancelled {(Owner == Current.Player && this is not ChainedAction ? "own" : "other")} action: {order.Kind}");
                _completion.SetResult();
                return;
            }
            RunManager.Instance.ActionExecutor!.Announce(this);
            bool isTooLate = IsByHand && (!IsAllowed || (CombatManager.Instance.IsInProgress && !Fight.HasEnemies));
            if (IsByHand)
            {
                Person.NoteItsTurn(Input, isTooLate);
            }
            if (isTooLate)
            {
                State = FizzlesOut ? GameActionState.Finished : GameActionState.Canceled;
                _completion.SetResult();
                return;
            }
            if (!IsAllowed)
            {
                Refuse(Input);
                return;
            }
            State = GameActionState.Executing;
            try
            {
                await Execute();
            }
            catch (Exception error)
            {
                Exception = error;
                GD.Print($"[ERROR] {error}");
            }
            State = GameActionState.Finished;
            _completion.SetResult();
        }

        private async Task<bool> TakesItsTurn(Order order, int number)
        {
            if (order.Fight != 0)
            {
                // This game may be behind the sender's, and must first catch up with the start of the fight or the enemies' turn.
                await Until(() => Current.Coop!.Fights >= order.Fight && !(IsOfThisFight && Fight.IsBetweenTurns));
                if (!IsOfThisFight)
                {
                    return false;
                }
                Current.Coop!.Check(number, Fight);
            }
            Resolve(order);
            return IsAllowed;
        }
    }

    public sealed class PlayCardAction : GameAction
    {
        private CardModel? _card;
        private Creature? _target;

        public PlayCardAction(CardModel card, Creature? target) => (_card, _target) = (card, target);

        internal PlayCardAction() { }

        public NetCombatCard NetCombatCard => this.Read(new NetCombatCard(_card));

        public uint? TargetId => this.Read(AsTheGame(() => _target?.CombatId));

        internal override string Input => $"play_card {_card!.Id.Entry} {_target?.CombatId}".TrimEnd();

        internal override bool IsAllowed =>
            Fight?.TakesInputFrom(Owner) == true && _card?.Pile == Hand && _card.CanPlayTargeting(_target);

        private protected override bool FizzlesOut => _card?.Pile != Hand;

        private CardPile Hand => Owner.PlayerCombatState!.Hand;

        internal PlayCardAction Again() => new(_card!, _target);

        internal override Order ToOrder() => new(nameof(PlayCardAction), Hand.Cards.ToList().IndexOf(_card!), _target?.CombatId);

        internal override Task Execute() => Fight.Play(Owner, _card!, _target);

        private protected override void Resolve(Order order) =>
            (_card, _target) = (order.Turn == Owner.PlayerCombatState!.Turn ? Hand.Cards.ElementAtOrDefault(order.Place) : null, order.FindTarget(Current));
    }

    public sealed class EndPlayerTurnAction(Player player, int turnNumber) : GameAction
    {
        internal override string Input => $"end_turn {turnNumber}";

        internal override bool IsAllowed => Fight?.TakesInputFrom(player) == true && player.PlayerCombatState?.Turn == turnNumber;

        internal override Order ToOrder() => new(nameof(EndPlayerTurnAction)) { Turn = turnNumber };

        /// <summary>This action finishes long before the next turn begins.</summary>
        internal override Task Execute()
        {
            Fight.VoteToEndTurn(player);
            return Task.CompletedTask;
        }
    }

    public sealed class UndoEndPlayerTurnAction(Player player, int turnNumber) : GameAction
    {
        internal override string Input => $"undo_end_turn {turnNumber}";

        /// <summary>If the last enemy goes in its own turn, no new turn begins, and only the stage shows that the old one is over.</summary>
        internal override bool IsAllowed =>
            Fight is { IsBetweenTurns: false } && player.PlayerCombatState is { HasEndedTurn: true, Stage: PlayerTurnPhase.Play } piles && piles.Turn == turnNumber;

        internal override Order ToOrder() => new(nameof(UndoEndPlayerTurnAction)) { Turn = turnNumber };

        internal override Task Execute()
        {
            player.PlayerCombatState!.HasEndedTurn = false;
            return Task.CompletedTask;
        }
    }

    public sealed class UsePotionAction : GameAction
    {
        private readonly int _slot;

        internal UsePotionAction(int slot) => _slot = slot;

        public uint PotionIndex => this.Read((uint)_slot);

        public uint? TargetId => this.Read(AsTheGame(() => Target?.CombatId));

        internal Creature? Target { get; set; }

        internal override string Input => "use_potion";

        internal override bool IsAllowed => Arrived == null || Owner.Belt[_slot]?.MayUse(Target) == true;

        internal override Order ToOrder() => new(nameof(UsePotionAction), _slot, Target?.CombatId);

        internal override Task Execute() => Owner.Belt[_slot]!.Use(Target);

        private protected override void Resolve(Order order) => Target = order.FindTarget(Current);

        private protected override void OnCancelled()
        {
            if (Owner.Belt[_slot] is { } potion)
            {
                potion.IsQueued = false;
            }
        }
    }

    public sealed class DiscardPotionGameAction(Player player, uint slot, bool inCombat) : GameAction
    {
        private readonly uint _potionSlotIndex = slot;

        internal override string Input => $"discard_potion {player.Belt[_potionSlotIndex]?.Id.Entry}";

        internal override bool IsAllowed => player.Belt[_potionSlotIndex] != null && inCombat == CombatManager.Instance.IsInProgress;

        internal override Order ToOrder() => new(nameof(DiscardPotionGameAction), (int)_potionSlotIndex);

        internal override async Task Execute()
        {
            await Animation();
            player.Belt[_potionSlotIndex] = null;
        }
    }

    /// <summary>An effect that the game queues by itself.</summary>
    internal sealed class ChainedAction(Func<Task> effect) : GameAction
    {
        internal override string Input => "chained effect";

        internal override bool IsAllowed => true;

        internal override Task Execute() => effect();
    }

    public sealed class ActionExecutor
    {
        private readonly ActionQueueSet _queue;

        internal ActionExecutor(ActionQueueSet queue) => _queue = queue;

        /// <summary>It does not prove that the action will do anything, and it comes again when the action goes on after a choice.</summary>
        public event Action<GameAction>? BeforeActionExecuted;

        internal bool IsAnybodyChoosing => _queue.SetAside.Count > 0;

        public bool IsRunning { get => this.Read(field); private set; }

        public bool IsPaused { get => this.Read(field); internal set; }

        public GameAction? CurrentlyRunningAction { get => this.Read(field); private set; }

        internal void Announce(GameAction action) => Access.AsAMod(() => BeforeActionExecuted?.Invoke(action));

        internal void Enqueue(GameAction action)
        {
            _queue.Add(action);
            Spawn(Drain);
        }

        /// <summary>
        /// In co-op, sets the running action aside until its owner has chosen among these cards. The other players'
        /// actions go on meanwhile. Only the owner's game asks.
        /// </summary>
        internal async Task<CardModel[]> GatherFromOwner(CardModel[] cards, Func<Task<CardModel[]>> ask)
        {
            (GameAction action, RunState run) = (CurrentlyRunningAction!, RunManager.Instance.State!);
            var answer = new TaskCompletionSource<int[]>();
            (action.State, _queue.SetAside[action.Owner.NetId]) = (GameActionState.GatheringPlayerChoice, (action, answer));
            if (action.Owner == run.Player)
            {
                await Animation();
                run.Coop!.Send(new("choice", Body: Message.Pack((await ask()).Select(card => Array.IndexOf(cards, card)))));
            }
            return [.. (await answer.Task).Select(place => cards[place])];
        }

        internal void Resume(ulong owner, int[] chosen)
        {
            _queue.Waiting.Enqueue(new(null, owner, chosen));
            Spawn(Drain);
        }

        /// <summary>Suspends the running action, if there is one, until the player has chosen.</summary>
        internal async Task<T> Gather<T>(Func<Task<T>> choice)
        {
            GameAction? action = CurrentlyRunningAction;
            Mark(GameActionState.GatheringPlayerChoice);
            await Animation();
            T chosen = await choice();
            if (action != null)
            {
                Announce(action);
            }
            Mark(GameActionState.Executing);
            return chosen;

            void Mark(GameActionState state)
            {
                if (action != null)
                {
                    action.State = state;
                }
            }
        }

        private Task GoOn(ulong chooser, int[] chosen)
        {
            _queue.SetAside.Remove(chooser, out var aside);
            aside.Action.State = GameActionState.Executing;
            aside.Answer.SetResult(chosen);
            return aside.Action.CompletionTask;
        }

        private async Task Drain()
        {
            await Frames(1);
            if (IsRunning)
            {
                return;
            }
            IsRunning = true;
            while (_queue.Waiting.TryDequeue(out var next))
            {
                GameAction action = CurrentlyRunningAction = next.Action ?? _queue.SetAside[next.Chooser].Action;
                Task running = next.Action?.Run() ?? GoOn(next.Chooser, next.Chosen);
                await (action.Arrived == null ? running : Until(() => running.IsCompleted || action.State == GameActionState.GatheringPlayerChoice));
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

        public event Action<GameAction>? ActionEnqueued;

        public bool IsEmpty => this.Read(Waiting.Count + SetAside.Count == 0);

        public GameAction? GetReadyAction() => this.Read(Waiting.FirstOrDefault()?.Action);

        public static bool IsGameActionPlayerDriven(GameAction action) => typeof(ActionQueueSet).Read(action is not ChainedAction);

        public void Reset() => this.Read(Waiting).Clear();

        internal Queue<Turn> Waiting { get; } = new();

        /// <summary>The action of each player who is choosing.</summary>
        internal Dictionary<ulong, (GameAction Action, TaskCompletionSource<int[]> Answer)> SetAside { get; } = [];

        internal void Add(GameAction action)
        {
            Waiting.Enqueue(new(action, 0, []));
            Access.AsAMod(() => ActionEnqueued?.Invoke(action));
        }

        /// <summary>An action to begin, or else a player's choice with which to resume that player's action.</summary>
        internal sealed record Turn(GameAction? Action, ulong Chooser, int[] Chosen);
    }

    public sealed class ActionQueueSynchronizer
    {
        private readonly ActionExecutor _executor;

        internal ActionQueueSynchronizer(ActionExecutor executor) => _executor = executor;

        /// <summary>
        /// In co-op the given object never runs. A copy does, once it is back from the host, and the queue stands empty
        /// until then. The real game does so on a client only.
        /// </summary>
        public void RequestEnqueue(GameAction action) => Request(action);

        internal void Request(GameAction action) => Input(AsTheGame(() => action.Input), () => () => Submit(action));

        internal void Submit(GameAction action)
        {
            if (RunManager.Instance.State is not { Coop: { } coop } run)
            {
                _executor.Enqueue(action);
                return;
            }
            Order order = action.ToOrder() with { Owner = run.Player.NetId, Fight = CombatManager.Instance.IsInProgress ? coop.Fights : 0 };
            coop.Send(new("action", Body: Message.Pack(order.Turn != 0 ? order : order with { Turn = run.Player.PlayerCombatState?.Turn ?? 0 })));
        }
    }
}
