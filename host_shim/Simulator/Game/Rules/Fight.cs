namespace Simulator;

/// <summary>The rules of one fight. How long its animations last never changes what happens.</summary>
internal sealed class Fight
{
    private const int CardsPerTurn = 5, EnergyPerTurn = 3, HandLimit = 10;

    private readonly RunState _run;
    private readonly NPlayerHand _hand;
    private readonly TaskCompletionSource<bool> _outcome = new();

    public Fight(RunState run, MapPointType room, NPlayerHand hand)
    {
        (_run, _hand) = (run, hand);
        State = new CombatState(Me, [.. run.Rng.Encounters.Pick(Content.Encounters(room)).Select(MakeEnemy)]);
        run.Player.PlayerCombatState = Piles;
        Piles.DrawPile.TakeAll(run.Rng.Shuffles.Shuffled(run.Player.Deck.Cards).Select(card => new CardModel(card.Rule)));
    }

    public CombatState State { get; }

    public PlayerCombatState Piles { get; } = new();

    public bool IsDealt { get; private set; }

    public bool IsTurnEnded { get; private set; }

    public bool IsEnding { get; private set; }

    public bool IsWon { get; private set; }

    public bool TakesInput => Piles.Phase == PlayerTurnPhase.Play && !IsTurnEnded && !IsEnding && Me.IsAlive;

    private Creature Me => _run.Player.Creature;

    private IEnumerable<Creature> Living => State.Enemies.Where(enemy => enemy.IsAlive);

    /// <summary>True if the player won.</summary>
    public async Task<bool> Run()
    {
        await Simulation.Animation();
        await StartTurn();
        return await _outcome.Task;
    }

    public async Task Play(CardModel card, Creature? target)
    {
        CardRule rule = card.Rule;
        int spent = rule.CostsX ? Piles.Energy : rule.Cost;
        Piles.Energy -= spent;
        Piles.PlayPile.Take(card);
        _hand.Show(Piles.Hand);
        await Simulation.Animation();

        foreach (Creature enemy in target == null ? Living : [target])
        {
            enemy.Hit(rule.Damage * (rule.CostsX ? spent : 1));
        }
        Me.Block += rule.Block;
        Me.Heal(rule.Heal);
        await Draw(rule.Draw);
        (rule.Exhausts ? Piles.ExhaustPile : Piles.DiscardPile).Take(card);

        if (rule.Echoes && target!.IsAlive)
        {
            Chain(async () =>
            {
                await Simulation.Animation();
                target.Hit(rule.Damage);
                EndIfWon();
            });
        }
        EndIfWon();
    }

    public async Task EndTurn()
    {
        IsTurnEnded = true;
        await Simulation.Animation();
        Piles.Phase = PlayerTurnPhase.End;
        Piles.DiscardPile.TakeAll(Piles.Hand.Cards);
        _hand.Show(Piles.Hand);
        State.CurrentSide = CombatSide.Enemy;
        foreach (Creature enemy in Living)
        {
            await Simulation.Animation();
            Act(enemy);
            if (!Me.IsAlive)
            {
                _outcome.SetResult(false);
                return;
            }
        }
        await StartTurn();
    }

    private Creature MakeEnemy(MonsterRule rule, int index) => new(rule.Name, rule.Hp + _run.Rng.Encounters.Below(4))
    {
        CombatId = (uint)index + 1,
        Monster = new MonsterModel(rule) { NextMove = new MoveState(_run.Rng.Encounters.Pick(rule.Moves)) },
    };

    private async Task StartTurn()
    {
        (State.CurrentSide, Piles.Phase, IsTurnEnded) = (CombatSide.Player, PlayerTurnPhase.Start, false);
        (Piles.Energy, Me.Block) = (EnergyPerTurn, 0);
        Piles.TurnNumber++;
        await Draw(CardsPerTurn);
        (Piles.Phase, IsDealt) = (PlayerTurnPhase.Play, true);
    }

    private async Task Draw(int count)
    {
        for (int drawn = 0; drawn < count && Piles.Hand.Cards.Count < HandLimit; drawn++)
        {
            if (Piles.DrawPile.Cards.Count == 0)
            {
                await Simulation.Animation();
                Piles.DrawPile.TakeAll(_run.Rng.Shuffles.Shuffled(Piles.DiscardPile.Cards));
            }
            Piles.Hand.TakeAll(Piles.DrawPile.Cards.Take(1));
        }
        // The holders come late, and nothing else waits for them.
        Simulation.Spawn(async () =>
        {
            await Simulation.Animation();
            _hand.Show(Piles.Hand);
        });
    }

    private void Act(Creature enemy)
    {
        MonsterModel monster = enemy.Monster!;
        MoveRule move = monster.NextMove!.Rule;
        enemy.Block = move.Type == IntentType.Defend ? move.Amount : 0;
        switch (move.Type)
        {
            case IntentType.Attack: Me.Hit((move.Amount + enemy.Strength) * move.Hits); break;
            case IntentType.Buff: enemy.Strength += move.Amount; break;
            case IntentType.CardDebuff: Piles.DiscardPile.TakeAll(Enumerable.Range(0, move.Amount).Select(_ => new CardModel(Content.Lint))); break;
        }
        MoveRule[] moves = monster.Rule.Moves;
        monster.NextMove = new MoveState(moves[(Array.IndexOf(moves, move) + 1) % moves.Length]);
    }

    private void EndIfWon()
    {
        if (Living.Any())
        {
            return;
        }
        Chain(async () =>
        {
            IsEnding = true;
            await Simulation.Animation();
            IsWon = true;
            _outcome.TrySetResult(true);
        });
    }

    private static void Chain(Func<Task> effect) => Simulation.Spawn(async () =>
    {
        await Simulation.ChainGap();
        RunManager.Instance.ActionExecutor!.Enqueue(new ChainedAction(effect));
    });
}
