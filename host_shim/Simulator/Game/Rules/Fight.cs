namespace Simulator;

/// <summary>The rules of one fight. How long its animations last never changes what happens.</summary>
internal sealed class Fight
{
    private const int CardsPerTurn = 5, HandLimit = 10, OrbSlots = 3, CardsPerTick = 4, Unkillable = 999_999_999;
    private const uint PetId = 99;

    private readonly RunState _run;
    private readonly NPlayerHand _hand;
    private readonly Dice _dice;
    private readonly HashSet<Creature> _cameBack = [];
    private readonly List<Func<Task>> _chained = [];
    private readonly TaskCompletionSource<bool> _outcome = new();

    public Fight(RunState run, RoomType room, NPlayerHand hand, MonsterRule[]? monsters)
    {
        (_run, _hand, _dice) = (run, hand, run.Dice($"fight{run.Setup.Bend}"));
        State = new CombatState([.. run.Party.Select(player => player.Creature)], [.. (monsters ?? DiceOf(RunRngType.Niche).Pick(World.Current.EncountersOf(room, run))).Select(MakeEnemy)]);
        foreach (Player player in run.Party)
        {
            player.PlayerCombatState = new(player);
            player.Creature.Apply(Content.HiddenPower, PowerType.Buff, 1);
            player.Creature.Apply(Content.Muscle, PowerType.Buff, player.Shelf.Sum(relic => relic.Rule.Muscle));
            PilesOf(player).DrawPile.TakeAll(DiceOf(RunRngType.Shuffle).Shuffled(player.Deck.Cards).Select(card => new CardModel(card.Rule)));
        }
        Piles = PilesOf(run.Player);
    }

    public CombatState State { get; }

    /// <summary>The local player's piles.</summary>
    public PlayerCombatState Piles { get; }

    public bool IsDealt { get; private set; }

    /// <summary>True before the first deal, and from the last player's end of turn until the next deal.</summary>
    public bool IsBetweenTurns { get; private set; } = true;

    public bool IsEnding { get; private set; }

    public bool IsWon { get; private set; }

    public bool IsDecided => IsEnding || !Standing.Any();

    public bool HasEnemies => Living.Any();

    public bool TakesInput => TakesInputFrom(_run.Player);

    private static CombatHistory History => CombatManager.Instance.History;

    private static ActionExecutor Executor => RunManager.Instance.ActionExecutor!;

    private IEnumerable<Player> Standing => _run.Party.Where(player => player.Creature.IsAlive);

    private IEnumerable<Creature> Living => State.Enemies.Where(enemy => enemy.IsAlive);

    public bool TakesInputFrom(Player player) => PilesOf(player) is { Stage: PlayerTurnPhase.Play, HasEndedTurn: false } && !IsEnding && player.Creature.IsAlive;

    /// <summary>All that the games of a co-op run must agree on.</summary>
    public string Summary() => string.Join(' ', State.PlayerCreatures.Concat(State.Enemies)
        .Select(one => $"{one.CurrentHp}/{one.Block}/{one.Powers.Sum(power => power.Amount)}/{one.Monster?.NextMove!.Rule}")
        .Concat(_run.Party.Select(PilesOf).Select(piles => $"{piles.Energy}/{piles.HasEndedTurn}/{string.Join(',', piles.Hand.Cards.Concat(piles.DrawPile.Cards).Select(card => card.Rule.Title))}")));

    /// <summary>Returns true if the player won.</summary>
    public async Task<bool> Run()
    {
        await Animation();
        await StartTurn();
        IsBetweenTurns = false;
        bool won = await _outcome.Task;
        foreach (Player player in _run.Party)
        {
            player.Creature.ClearPowers();
            // An ally who fell gets up again after a victory.
            player.Creature.Heal(won && !player.Creature.IsAlive ? 1 : 0);
        }
        History.Clear();
        return won;
    }

    public async Task Play(Player player, CardModel card, Creature? target)
    {
        CardRule rule = card.Rule;
        int spent = rule.CostsX ? PilesOf(player).Energy : rule.Cost;
        PilesOf(player).Energy += rule.Energy - spent;
        PilesOf(player).Stars += rule.Stars - Math.Max(rule.StarCost, 0);
        PilesOf(player).PlayPile.Take(card);
        History.Add(new EnergySpentEntry(player.Creature));
        History.Add(new CardPlayStartedEntry(player.Creature, new CardPlay(card, target)));
        ShowHand(player);
        await Animation();

        Tick(player);
        PilesOf(player).Melodies.Add(rule.Melody);
        for (int hit = 0; hit < (rule.HitsForEachEnergy ? spent : Math.Max(rule.Hits, 1)); hit++)
        {
            await Apply(player, rule with { Damage = rule.Damage * (rule is { CostsX: true, HitsForEachEnergy: false } ? spent : 1) }, target, card);
        }
        if (rule.Exhausts)
        {
            Exhaust(player, card);
        }
        else
        {
            PilesOf(player).DiscardPile.Take(card);
        }

        if (rule.Echoes && target!.IsAlive)
        {
            Chain(player, async () =>
            {
                await Animation();
                Strike(player, target, rule.Damage, card);
                EndIfWon(player);
            });
        }
        EndIfWon(player);
    }

    /// <summary>Applies the effects of a card or a potion.</summary>
    public async Task Apply(Player player, CardRule rule, Creature? target, CardModel? card = null)
    {
        foreach (Creature enemy in rule.Target switch
        {
            TargetType.AnyEnemy => [target!],
            TargetType.AllEnemies => [.. Living],
            TargetType.RandomEnemy when Living.Any() => [DiceOf(RunRngType.CombatTargets).Pick([.. Living])],
            _ => Array.Empty<Creature>(),
        })
        {
            Strike(player, enemy, rule.Damage, card);
            enemy.Apply(Content.Dented, PowerType.Debuff, rule.Dents, player.Creature);
        }
        Creature helped = target is { Monster: null } ? target : player.Creature;
        GainBlock(helped, rule.Block);
        helped.Heal(rule.Heal);
        player.Creature.Apply(Content.Muscle, PowerType.Buff, rule.Muscle, player.Creature);
        player.Creature.Apply(Content.Ticking, PowerType.Buff, rule.Ticks, player.Creature);
        if (rule.Channels)
        {
            PilesOf(player).OrbQueue.Capacity = OrbSlots;
            PilesOf(player).OrbQueue.Orbs = [.. PilesOf(player).OrbQueue.Orbs.Append(new OrbModel("SPARK")).TakeLast(OrbSlots)];
        }
        if (rule.Summons)
        {
            PilesOf(player).Pets = [new Creature("House Cat", 4) { CombatId = PetId, Monster = new MonsterModel(new("HOUSE_CAT", "House Cat", 4, [])) }];
        }
        if (rule.SummonsMoth)
        {
            PilesOf(player).Pets = [new Creature("Tame Moth", 9999) { CombatId = PetId, Monster = new MonsterModel(new("TAME_MOTH", "Tame Moth", 9999, [])) { ShowsHealth = false } }];
        }
        await Draw(player, rule.Draw);
        if (rule.Choice != CardChoice.None)
        {
            await (_run.Coop == null ? Executor.Gather(() => Choose(player, rule.Choice)) : Choose(player, rule.Choice));
            ShowHand(player);
        }
    }

    public void VoteToEndTurn(Player player)
    {
        PilesOf(player).HasEndedTurn = true;
        if (Standing.All(one => PilesOf(one).HasEndedTurn))
        {
            Spawn(EndTurn);
        }
    }

    public async Task EndTurn()
    {
        IsBetweenTurns = true;
        Array.ForEach(_run.Party, player => PilesOf(player).HasEndedTurn = true);
        await Tutorials.Show(Tutorials.CanPlayCards);
        await Animation();
        foreach (PlayerCombatState piles in _run.Party.Select(PilesOf))
        {
            piles.Stage = PlayerTurnPhase.End;
            piles.DiscardPile.TakeAll(piles.Hand.Cards);
        }
        _hand.Show(Piles.Hand.Cards);
        State.CurrentSide = CombatSide.Enemy;
        foreach (Creature enemy in State.Enemies.Where(enemy => enemy.IsAlive || (enemy.Monster!.Rule.Revives && _cameBack.Add(enemy))))
        {
            await LongAnimation();
            Act(enemy);
            if (!Standing.Any())
            {
                _outcome.SetResult(false);
                return;
            }
        }
        if (Living.Any())
        {
            await StartTurn();
        }
        EndIfWon(_run.Party[0]);
        IsBetweenTurns = false;
    }

    private static PlayerCombatState PilesOf(Player player) => player.PlayerCombatState!;

    private Dice DiceOf(RunRngType stream) => _dice.With(_run.Rng.Streams[stream].Salt);

    private void ShowHand(Player player)
    {
        if (PilesOf(player) == Piles)
        {
            _hand.Show(Piles.Hand.Cards);
        }
    }

    private Creature MakeEnemy(MonsterRule rule, int index) => new(rule.Name, (rule.Hp + DiceOf(RunRngType.Niche).Below(4) + _run.AscensionLevel) * _run.Party.Length)
    {
        CombatId = (uint)index + 1,
        Monster = new MonsterModel(rule) { NextMove = new MoveState(DiceOf(RunRngType.MonsterAi).Pick(rule.Moves)) },
    };

    /// <summary>Returns what one of the player's hits deals. Without an enemy, only the player's side counts.</summary>
    public int DamageTo(Player player, Creature? enemy, int damage) =>
        damage == 0 ? 0 : Math.Max(0, damage + player.Creature.Power(Content.Muscle) + (enemy?.Power(Content.Dented) ?? 0) + PilesOf(player).OrbQueue.Orbs.Count);

    private void Strike(Player player, Creature enemy, int damage, CardModel? card) => Wound(enemy, DamageTo(player, enemy, damage), player.Creature, card);

    /// <summary>As in the real game, the blow that ends a fight has no entry in the history.</summary>
    private void Hit(Creature victim, int damage, Creature? dealer, CardModel? card = null)
    {
        DamageResult result = victim.Hit(damage);
        Pace.HitStop(damage);
        if (damage > 0 && Standing.Any() && Living.Any())
        {
            History.Add(new DamageReceivedEntry(result, dealer, card));
        }
    }

    private static void GainBlock(Creature creature, int amount)
    {
        creature.Block += amount;
        if (amount > 0)
        {
            History.Add(new BlockGainedEntry(creature, amount));
        }
    }

    private static void Discard(Player player, CardModel card)
    {
        PilesOf(player).DiscardPile.Take(card);
        History.Add(new CardDiscardedEntry(player.Creature, card));
    }

    private static void Exhaust(Player player, CardModel card)
    {
        PilesOf(player).ExhaustPile.Take(card);
        History.Add(new CardExhaustedEntry(player.Creature, card));
    }

    private static void Generate(Player player, CardModel card, CardPile pile)
    {
        pile.Take(card);
        History.Add(new CardGeneratedEntry(player.Creature, card));
    }

    private void Wound(Creature enemy, int damage, Creature? dealer = null, CardModel? card = null)
    {
        Hit(enemy, damage, dealer, card);
        if (enemy is { IsAlive: false, Monster.Rule.Bursts: > 0 and int burst } && _cameBack.Add(enemy))
        {
            (enemy.CurrentHp, enemy.MaxHp, enemy.Monster.NextMove) = (Unkillable, Unkillable, new MoveState(new(IntentType.DeathBlow, burst)));
            enemy.HpDisplay = enemy.Monster.Rule.ShowsInfinity ? HpDisplay.InfiniteWithoutNumbers : HpDisplay.Normal;
        }
    }

    /// <summary>The Ticking power displays its count of played cards instead of its amount.</summary>
    private void Tick(Player player)
    {
        if (player.Creature.Powers.FirstOrDefault(power => power.Id.Entry == Content.Ticking) is { } power && (power.Count = (power.Count + 1) % CardsPerTick) == 0)
        {
            Living.ToList().ForEach(enemy => Wound(enemy, power.Amount));
        }
    }

    /// <summary>Returns whether there was anything to choose from.</summary>
    private async Task<bool> Choose(Player player, CardChoice choice)
    {
        PlayerCombatState piles = PilesOf(player);
        CardModel[] hand = [.. piles.Hand.Cards], discarded = [.. piles.DiscardPile.Cards];
        switch (choice)
        {
            case CardChoice.DiscardTwo when hand.Length > 0:
                Array.ForEach(await FromHand("Discard 2 cards.", Math.Min(2, hand.Length)), card => Discard(player, card));
                return true;
            case CardChoice.DiscardThenExhaust when hand.Length > 1:
                // For a player who is alone, no frame passes between the two prompts.
                Array.ForEach(await FromHand("Discard a card.", 1), card => Discard(player, card));
                Array.ForEach(await FromHand("Exhaust a card.", 1), card => Exhaust(player, card));
                return true;
            case CardChoice.UpgradeOne when hand.Length > 0:
                Choices.Upgrade(await FromHand("Upgrade a card.", 1, NPlayerHand.Mode.UpgradeSelect));
                return true;
            case CardChoice.FetchDiscarded when discarded.Length > 0:
                piles.Hand.TakeAll(await Ask(discarded, cards => Choices.Grid(new NCombatPileCardSelectScreen(new(1, 1)), "Put a card into your hand.", cards)));
                return true;
            case CardChoice.Discover:
                CardModel[] found = await Ask(Content.Cards(DiceOf(RunRngType.CombatCardGeneration), 3), async cards =>
                    await Choices.Over(new NChooseACardSelectionScreen(), screen => screen.Choose(cards)) is { } card ? [card] : []);
                Array.ForEach(found, card => Generate(player, card, piles.Hand));
                return true;
            default:
                return false;
        }

        Task<CardModel[]> FromHand(string prompt, int count, NPlayerHand.Mode mode = NPlayerHand.Mode.SimpleSelect) =>
            Ask([.. piles.Hand.Cards], cards => _hand.Select(cards, prompt, new(count, count), mode));
    }

    private Task<CardModel[]> Ask(CardModel[] cards, Func<CardModel[], Task<CardModel[]>> ask) =>
        _run.Coop == null ? ask(cards) : Executor.GatherFromOwner(cards, () => ask(cards));

    private async Task StartTurn()
    {
        State.CurrentSide = CombatSide.Player;
        foreach (PlayerCombatState piles in _run.Party.Select(PilesOf))
        {
            (piles.Stage, piles.HasEndedTurn, piles.Energy, piles.Turn) = (PlayerTurnPhase.Start, false, piles.MaxEnergy, piles.Turn + 1);
            piles.Melodies.Clear();
        }
        foreach (Player player in Standing)
        {
            player.Creature.Block = 0;
            GainBlock(player.Creature, player.Shelf.Sum(relic => relic.Rule.Block));
            await Draw(player, CardsPerTurn);
        }
        Array.ForEach(_run.Party, player => PilesOf(player).Stage = PlayerTurnPhase.Play);
        IsDealt = true;
    }

    private async Task Draw(Player player, int count)
    {
        for (int drawn = 0; drawn < count && PilesOf(player).Hand.Cards.Count < HandLimit; drawn++)
        {
            if (PilesOf(player).DrawPile.Cards.Count == 0)
            {
                await (player == _run.Player ? Tutorials.Show(Tutorials.Shuffle) : Task.CompletedTask);
                await Animation();
                PilesOf(player).DrawPile.TakeAll(DiceOf(RunRngType.Shuffle).Shuffled(PilesOf(player).DiscardPile.Cards));
            }
            if (PilesOf(player).DrawPile.Cards is [var top, ..])
            {
                PilesOf(player).Hand.Take(top);
                History.Add(new CardDrawnEntry(player.Creature, top));
            }
        }
        // The card holders appear some time after the draw, and no other logic waits for them.
        Spawn(async () =>
        {
            await Animation();
            if (_hand is { IsFreed: false, IsInCardSelection: false })
            {
                ShowHand(player);
            }
        });
    }

    private void Act(Creature enemy)
    {
        if (!enemy.IsAlive)
        {
            enemy.Heal(enemy.MaxHp / 2);
            return;
        }
        MonsterModel monster = enemy.Monster!;
        MoveRule move = monster.NextMove!.Rule;
        // It is not known whether a move's entry comes before or after its hits, so the campaigns differ.
        var performed = new MonsterPerformedMoveEntry(enemy, monster.NextMove);
        if (!World.Current.IsFull)
        {
            History.Add(performed);
        }
        enemy.Block = 0;
        switch (move.Type)
        {
            case IntentType.Defend: GainBlock(enemy, move.Amount); break;
            case IntentType.Attack: Repeat(move.Hits, player => Hit(player.Creature, move.Amount + enemy.Power(Content.Muscle), enemy)); break;
            case IntentType.DeathBlow: Repeat(1, player => Hit(player.Creature, move.Amount + enemy.Power(Content.Muscle), enemy)); enemy.CurrentHp = 0; break;
            case IntentType.Debuff: Repeat(1, player => player.Creature.Apply(Content.Muscle, PowerType.Buff, -move.Amount, enemy)); break;
            case IntentType.Buff: enemy.Apply(Content.Muscle, PowerType.Buff, move.Amount, enemy); break;
            case IntentType.CardDebuff: Repeat(move.Amount, player => Generate(player, new CardModel(Content.Lint), PilesOf(player).DiscardPile)); break;
        }
        if (World.Current.IsFull)
        {
            History.Add(performed);
        }
        MoveRule[] moves = monster.Rule.Moves;
        monster.NextMove = new MoveState(moves[(Array.IndexOf(moves, move) + 1) % moves.Length]);
    }

    /// <summary>An enemy's move falls on every player who stands.</summary>
    private void Repeat(int times, Action<Player> effect) => Standing.SelectMany(player => Enumerable.Repeat(player, times)).ToList().ForEach(effect);

    public void EndIfWon(Player player)
    {
        if (Living.Any())
        {
            return;
        }
        Chain(player, async () =>
        {
            // The fight ends after the action of a player who is still choosing.
            if (_run.Coop != null && Executor.IsAnybodyChoosing)
            {
                return;
            }
            IsEnding = true;
            await Animation();
            IsWon = true;
            SaveManager.Instance.Progress.FightsWon++;
            _outcome.TrySetResult(true);
        });
    }

    public Task RunChained(int number) => _chained[number]();

    /// <summary>In co-op every game numbers the effect alike, and the host says when its turn has come.</summary>
    private void Chain(Player player, Func<Task> effect)
    {
        Lockstep? coop = _run.Coop;
        var order = new Order(nameof(ChainedAction), _chained.Count) { Owner = player.NetId, Fight = coop?.Fights ?? 0 };
        if (coop != null)
        {
            _chained.Add(effect);
        }
        Spawn(async () =>
        {
            await ChainGap();
            if (coop == null)
            {
                Executor.Enqueue(new ChainedAction(effect));
            }
            else if (coop.Session.IsHost)
            {
                coop.Send(new("action", Body: Message.Pack(order)));
            }
        });
    }
}
