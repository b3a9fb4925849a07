namespace Simulator;

/// <summary>What happens in each kind of room. A visit ends when the player proceeds, or dies.</summary>
internal sealed class Rooms(NGame game, RunState run)
{
    private const int CardsOffered = 3, Mended = 20, ChestsPerEmptyOne = 6, EvolvingMs = 6000;

    private Player Player => run.Player;

    public EventModel Event => ((EventRoom)run.CurrentRoom!).LocalMutableEvent;

    /// <summary>Visits a room by its name, so that a test can ask for the room that it needs.</summary>
    public Task Visit(string name) => Enum.TryParse(name, out MapPointType point) ? Visit(point) : name switch
    {
        "EmptyChest" => OpenChest(null),
        "Arcade" => Enter(RoomType.Event, new NMinigame()).Run(),
        _ => new Events(this, run).Named(name),
    };

    /// <summary>The model decides what the room is, whatever type is asked for.</summary>
    public Task Visit(RoomType type, AbstractModel? model) => model switch
    {
        EncounterModel encounter => Battle(encounter.RoomType, encounter.Monsters),
        EventModel { Id.Entry: var entry } => new Events(this, run).WithEntry(entry),
        _ => Visit($"{type}"),
    };

    public Task Visit(MapPointType point) => point switch
    {
        MapPointType.Monster => Battle(RoomType.Monster, run.Rooms.Normal.Next()?.Monsters),
        MapPointType.Elite => Battle(RoomType.Elite, run.Rooms.Elite.Next()?.Monsters),
        MapPointType.Boss => Battle(RoomType.Boss),
        MapPointType.RestSite => Enter(RoomType.RestSite, new NRestSiteRoom()).Run(RestOptions()),
        MapPointType.Shop => Enter(RoomType.Shop, new NStandardMerchantRoom()).Run(Stock()),
        MapPointType.Treasure => OpenChest(FillChest()),
        MapPointType.Ancient => new Events(this, run).Ancient(),
        _ => new Events(this, run).Any(),
    };

    /// <summary>Saves after a won fight or a finished Ancient, under a name that <see cref="Resume"/> takes.</summary>
    public void SaveFinished(string name) => _ = SaveManager.Instance.SaveRun(run, save => save with { IsInRoom = true, Finished = name });

    /// <summary>Goes on from a save that was made in the middle of a room.</summary>
    public Task Resume(string finished)
    {
        if (Enum.TryParse(finished, out RoomType type))
        {
            Enter(type, new NCombatRoom());
            return GiveRewards(type);
        }
        return finished == nameof(Events.Ancient) ? new Events(this, run).FinishedAncient() : new FullEvents(this, run).WonSparring();
    }

    public Task Celebrate() => EnterEvent("THE_ROOF", "There is nothing above you.", isVictory: true).Leave();

    public NEventRoom EnterEvent(string entry, string? text, bool isVictory = false, bool isShared = false)
    {
        run.CurrentRoom = new EventRoom(new EventModel(entry, text) { IsShared = isShared }) { IsVictoryRoom = isVictory };
        var room = new NEventRoom();
        game.Enter(room);
        return room;
    }

    /// <summary>Returns true if the player won.</summary>
    public async Task<bool> Fight(RoomType type, NCombatRoom room, MonsterRule[]? monsters = null)
    {
        await (run.Coop?.Gather() ?? Task.CompletedTask);
        Fight fight = CombatManager.Instance.Fight = new Fight(run, type, room.Ui!.Hand, monsters);
        await Tutorials.Show(Tutorials.CombatRules);
        bool won = await fight.Run();
        run.Coop?.Disperse();
        return won;
    }

    public async Task Battle(RoomType type, MonsterRule[]? monsters = null)
    {
        if (!await Fight(type, Enter(type, new NCombatRoom()), monsters))
        {
            return;
        }
        Player.Creature.Heal(World.Current.HealAfterFight + Player.Shelf.Sum(relic => relic.Rule.Heal));
        SaveFinished($"{type}");
        await GiveRewards(type);
    }

    public async Task BattleForNothing()
    {
        NCombatRoom room = Enter(RoomType.Monster, new NCombatRoom());
        if (await Fight(RoomType.Monster, room))
        {
            await NClickableControl.NextClick(room.Add(new NProceedButton()));
        }
    }

    private async Task GiveRewards(RoomType type)
    {
        await Animation();
        Dice dice = run.Dice("rewards", PlayerRngType.Rewards);
        Reward[] rewards = [new GoldReward(15 + dice.Below(11)), new CardReward(Content.Cards(dice, CardsOffered)), new PotionReward(Content.Potion(dice))];
        Task leaving = Offer(type == RoomType.Monster ? rewards : [.. rewards, new RelicReward(Content.Relic(dice))]);
        // After a boss, proceeding is a vote for the next act, and the rewards stay on the screen until all have voted.
        await (type != RoomType.Boss || run.Coop == null ? leaving : run.Coop.Elect(Lockstep.PollKind.NextAct, async () =>
        {
            await leaving;
            return 0;
        }));
    }

    /// <summary>The screen stays on the stack until the next room.</summary>
    public Task Offer(Reward[] rewards) => game.Overlays.Push(new NRewardsScreen()).Run(rewards);

    public MerchantInventory Stock()
    {
        Dice dice = run.Dice("shop", PlayerRngType.Shops);
        return new([
            .. Content.Cards(dice, 3).Select((card, place) => new MerchantCardEntry(25 + dice.Below(30), card) { IsOnSale = place == 1 }),
            new MerchantRelicEntry(60, Content.Relic(dice)),
            new MerchantPotionEntry(15, Content.Potion(dice)),
            new MerchantPotionEntry(15, Content.Potion(dice)),
            new MerchantCardRemovalEntry(30),
            .. World.Current.IsFull ? [new MerchantRaffleEntry()] : Array.Empty<MerchantEntry>(),
        ]);
    }

    private Task OpenChest(RelicModel? relic)
    {
        NTreasureRoom room = Enter(RoomType.Treasure, new NTreasureRoom());
        Dice dice = run.Dice("more relics");
        return relic == null || run.Coop == null ? room.Run(relic) : room.Share(run.Coop, [relic, .. run.Party.Skip(1).Select(_ => Content.Relic(dice))]);
    }

    private async Task<bool> Mend()
    {
        if ((await NTargetManager.Instance.Select() as NRestSiteCharacter)?.Player is not { } ally || ally == Player)
        {
            return false;
        }
        run.Coop!.Send(new("mend", $"{ally.NetId}", $"{Mended}"));
        return true;
    }

    private RelicModel? FillChest() =>
        World.Current.IsFull && run.Dice("empty chest", RunRngType.TreasureRoomRelics).Below(ChestsPerEmptyOne) == 0
            ? null
            : Content.Relic(run.Dice("chest"), run.SharedRelicGrabBag);

    private T Enter<T>(RoomType type, T room) where T : Control
    {
        run.CurrentRoom = new Room { RoomType = type };
        game.Enter(room);
        return room;
    }

    private RestSiteOption[] RestOptions()
    {
        Dice dice = run.Dice("rest", RunRngType.Niche);
        CardModel[] blunt = [.. Player.Deck.Cards.Where(card => !card.IsUpgraded)];
        int count = Math.Min(Player.Shelf.Any(relic => relic.Id.Entry == Content.TwinAnvil) ? 2 : 1, blunt.Length);
        RestSiteOption[] extras =
        [
            new("DIG", isEnabled: true, async () =>
            {
                await Player.Obtain(Content.Relic(dice));
                return true;
            }),
            Always("CLONE", () => Player.Gain(new CardModel(Player.Deck.Cards[0].Rule))),
            Always("LIFT", () => Player.Creature.MaxHp++),
            new("COOK", Player.Deck.Cards.Count > 5, () => Choices.RemoveCards(2)),
        ];
        return
        [
            new("MEND", isEnabled: run.Coop != null, Mend),
            Always("HEAL", () => Player.Creature.Heal(25)),
            new("SMITH", count > 0, async () =>
            {
                CardModel[] cards = await Choices.Grid(new NDeckUpgradeSelectScreen(new(count, count)), "Choose what to upgrade.", blunt, canCancel: true);
                await Animation();
                Choices.Upgrade(cards);
                return cards.Length > 0;
            }),
            dice.Pick(extras),
#if SINCE_0_114
            .. World.Current.IsRare ? [new("EVOLVE", isEnabled: true, () => Choices.Over(new NByrdEvolutionVfx(), screen => screen.Pass(EvolvingMs)))] : Array.Empty<RestSiteOption>(),
#endif
        ];

        static RestSiteOption Always(string id, Action effect) => new(id, isEnabled: true, () =>
        {
            effect();
            return Task.FromResult(true);
        });
    }
}
