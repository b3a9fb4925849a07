namespace Simulator;

/// <summary>The rules of one fight. How long its animations last never changes what happens.</summary>
internal sealed class Fight
{
    private const int CardsPerTurn = 5, HandLimit = 10, OrbSlots = 3;
    private const uint PetId = 99;

    private readonly RunState _run;
    private readonly NPlayerHand _hand;
    private readonly Dice _dice;
    private readonly TaskCompletionSource<bool> _outcome = new();

    public Fight(RunState run, RoomType room, NPlayerHand hand)
    {
        (_run, _hand, _dice) = (run, hand, run.Dice("fight"));
        State = new CombatState(Me, [.. _dice.Pick(Content.Encounters(room, run.CurrentActIndex)).Select(MakeEnemy)]);
        run.Player.PlayerCombatState = Piles;
        Me.Apply(Content.HiddenPower, PowerType.Buff, 1);
        Piles.DrawPile.TakeAll(_dice.Shuffled(run.Player.Deck.Cards).Select(card => new CardModel(card.Rule)));
    }

    public CombatState State { get; }

    public PlayerCombatState Piles { get; } = new();

    public bool IsDealt { get; private set; }

    public bool IsTurnEnded { get; private set; }

    public bool IsEnding { get; private set; }

    public bool IsWon { get; private set; }

    public bool TakesInput => Piles.Stage == PlayerTurnPhase.Play && !IsTurnEnded && !IsEnding && Me.IsAlive;

    private Creature Me => _run.Player.Creature;

    private IEnumerable<Creature> Living => State.Enemies.Where(enemy => enemy.IsAlive);

    /// <summary>True if the player won.</summary>
    public async Task<bool> Run()
    {
        await Animation();
        await StartTurn();
        bool won = await _outcome.Task;
        Me.ClearPowers();
        return won;
    }

    public async Task Play(CardModel card, Creature? target)
    {
        CardRule rule = card.Rule;
        int spent = rule.CostsX ? Piles.Energy : rule.Cost;
        Piles.Energy -= spent;
        Piles.Stars += rule.Stars - Math.Max(rule.StarCost, 0);
        Piles.PlayPile.Take(card);
        _hand.Show(Piles.Hand.Cards);
        await Animation();

        await Apply(rule with { Damage = rule.Damage * (rule.CostsX ? spent : 1) }, target);
        (rule.Exhausts ? Piles.ExhaustPile : Piles.DiscardPile).Take(card);

        if (rule.Echoes && target!.IsAlive)
        {
            Chain(async () =>
            {
                await Animation();
                Strike(target, rule.Damage);
                EndIfWon();
            });
        }
        EndIfWon();
    }

    /// <summary>The effects of a card or a potion.</summary>
    public async Task Apply(CardRule rule, Creature? target)
    {
        foreach (Creature enemy in rule.Target switch
        {
            TargetType.AnyEnemy => [target!],
            TargetType.AllEnemies => [.. Living],
            TargetType.RandomEnemy => [_dice.Pick([.. Living])],
            _ => Array.Empty<Creature>(),
        })
        {
            Strike(enemy, rule.Damage);
            enemy.Apply(Content.Dented, PowerType.Debuff, rule.Dents);
        }
        Me.Block += rule.Block;
        Me.Heal(rule.Heal);
        Me.Apply(Content.Muscle, PowerType.Buff, rule.Muscle);
        if (rule.Channels)
        {
            Piles.OrbQueue.Capacity = OrbSlots;
            Piles.OrbQueue.Orbs = [.. Piles.OrbQueue.Orbs.Append(new OrbModel("SPARK")).TakeLast(OrbSlots)];
        }
        if (rule.Summons)
        {
            Piles.Pets = [new Creature("House Cat", 4) { CombatId = PetId, Monster = new MonsterModel(new("HOUSE_CAT", "House Cat", 4, [])) }];
        }
        await Draw(rule.Draw);
        if (rule.Choice != CardChoice.None)
        {
            await RunManager.Instance.ActionExecutor!.Gather(() => Choose(rule.Choice));
            _hand.Show(Piles.Hand.Cards);
        }
    }

    public async Task EndTurn()
    {
        IsTurnEnded = true;
        await Animation();
        Piles.Stage = PlayerTurnPhase.End;
        Piles.DiscardPile.TakeAll(Piles.Hand.Cards);
        _hand.Show(Piles.Hand.Cards);
        State.CurrentSide = CombatSide.Enemy;
        foreach (Creature enemy in Living)
        {
            await Animation();
            Act(enemy);
            if (!Me.IsAlive)
            {
                _outcome.SetResult(false);
                return;
            }
        }
        await StartTurn();
    }

    private Creature MakeEnemy(MonsterRule rule, int index) => new(rule.Name, rule.Hp + _dice.Below(4) + _run.AscensionLevel)
    {
        CombatId = (uint)index + 1,
        Monster = new MonsterModel(rule) { NextMove = new MoveState(_dice.Pick(rule.Moves)) },
    };

    private void Strike(Creature enemy, int damage) =>
        enemy.Hit(damage == 0 ? 0 : damage + Me.Power(Content.Muscle) + enemy.Power(Content.Dented) + Piles.OrbQueue.Orbs.Count);

    /// <summary>Returns whether there was anything to choose from.</summary>
    private async Task<bool> Choose(CardChoice choice)
    {
        CardModel[] hand = [.. Piles.Hand.Cards], discarded = [.. Piles.DiscardPile.Cards];
        switch (choice)
        {
            case CardChoice.DiscardTwo when hand.Length > 0:
                int count = Math.Min(2, hand.Length);
                Piles.DiscardPile.TakeAll(await _hand.Select(hand, "Discard 2 cards.", new(count, count), NPlayerHand.Mode.SimpleSelect));
                return true;
            case CardChoice.UpgradeOne when hand.Length > 0:
                Choices.Upgrade(await _hand.Select(hand, "Upgrade a card.", new(1, 1), NPlayerHand.Mode.UpgradeSelect));
                return true;
            case CardChoice.FetchDiscarded when discarded.Length > 0:
                Piles.Hand.TakeAll(await Choices.Grid(new NCombatPileCardSelectScreen(new(1, 1)), "Put a card into your hand.", discarded));
                return true;
            case CardChoice.Discover:
                CardModel? found = await Choices.Over(new NChooseACardSelectionScreen(), screen => screen.Choose(Content.Cards(_dice, 3)));
                Piles.Hand.TakeAll(found == null ? [] : [found]);
                return true;
            default:
                return false;
        }
    }

    private async Task StartTurn()
    {
        (State.CurrentSide, Piles.Stage, IsTurnEnded) = (CombatSide.Player, PlayerTurnPhase.Start, false);
        (Piles.Energy, Me.Block) = (Piles.MaxEnergy, 0);
        State.RoundNumber = ++Piles.Turn;
        await Draw(CardsPerTurn);
        (Piles.Stage, IsDealt) = (PlayerTurnPhase.Play, true);
    }

    private async Task Draw(int count)
    {
        for (int drawn = 0; drawn < count && Piles.Hand.Cards.Count < HandLimit; drawn++)
        {
            if (Piles.DrawPile.Cards.Count == 0)
            {
                await Animation();
                Piles.DrawPile.TakeAll(_dice.Shuffled(Piles.DiscardPile.Cards));
            }
            Piles.Hand.TakeAll(Piles.DrawPile.Cards.Take(1));
        }
        // The holders come late, and nothing else waits for them.
        Spawn(async () =>
        {
            await Animation();
            if (_hand is { IsFreed: false, IsInCardSelection: false })
            {
                _hand.Show(Piles.Hand.Cards);
            }
        });
    }

    private void Act(Creature enemy)
    {
        MonsterModel monster = enemy.Monster!;
        MoveRule move = monster.NextMove!.Rule;
        enemy.Block = move.Type == IntentType.Defend ? move.Amount : 0;
        switch (move.Type)
        {
            case IntentType.Attack: Me.Hit((move.Amount + enemy.Power(Content.Muscle)) * move.Hits); break;
            case IntentType.Buff: enemy.Apply(Content.Muscle, PowerType.Buff, move.Amount); break;
            case IntentType.CardDebuff: Piles.DiscardPile.TakeAll(Enumerable.Range(0, move.Amount).Select(_ => new CardModel(Content.Lint))); break;
        }
        MoveRule[] moves = monster.Rule.Moves;
        monster.NextMove = new MoveState(moves[(Array.IndexOf(moves, move) + 1) % moves.Length]);
    }

    public void EndIfWon()
    {
        if (Living.Any())
        {
            return;
        }
        Chain(async () =>
        {
            IsEnding = true;
            await Animation();
            IsWon = true;
            _outcome.TrySetResult(true);
        });
    }

    private static void Chain(Func<Task> effect) => Spawn(async () =>
    {
        await ChainGap();
        RunManager.Instance.ActionExecutor!.Enqueue(new ChainedAction(effect));
    });
}
