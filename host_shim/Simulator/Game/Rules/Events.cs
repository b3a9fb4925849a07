namespace Simulator;

/// <summary>The simulator's events. Between them they open every kind of screen that an event can.</summary>
internal sealed class Events(Rooms rooms, RunState run)
{
    public static readonly string[] Ancients = ["NEOW", "GRANDFATHER_CLOCK"];

    // These give the name of each event's method, by the event's id.
    private static readonly Dictionary<string, string> OfEveryCampaign = new()
    {
        ["DUSTY_LIBRARY"] = nameof(Library), ["CREAKING_STAIRS"] = nameof(Ambush), ["CRYSTAL_SPHERE"] = nameof(FortuneTeller), ["FAKE_MERCHANT"] = nameof(Pedlar),
    }, OfTheFullCampaign = new()
    {
        ["TOLLBOOTH"] = "Tollbooth", ["SPARRING_MATCH"] = "Sparring", ["BARE_CUPBOARD"] = "BareCupboard", ["INSISTENT_AUNT"] = "Aunt", ["MOUSE_TAILOR"] = "Tailor",
        ["GRINDSTONE"] = "Grindstone", ["PUNCH_OFF"] = "PunchOff",
    }, OfTheRareCampaign = new()
    {
        ["WAGER"] = "Wager", ["ENGRAVER"] = "Engraver", ["PRUNER"] = "Pruner", ["LOST_PROPERTY"] = "LostProperty", ["HAMPER"] = "Hamper", ["SCUFFLE"] = "Scuffle",
        ["CURIO_CABINET"] = "Cabinet",
    };

    private readonly Dice _dice = run.Dice("event");

    public static IEnumerable<string> Entries => Methods.Select(one => one.Key);

    /// <summary>The events that a run can meet on its map.</summary>
    public static EventModel[] Dealt => [.. Entries.Except(["GRINDSTONE", "PUNCH_OFF", "CURIO_CABINET"]).Select(entry => new EventModel(entry, text: null))];

    private static IEnumerable<KeyValuePair<string, string>> Methods =>
        OfEveryCampaign.Concat(World.Current.IsFull ? OfTheFullCampaign : []).Concat(World.Current.IsRare ? OfTheRareCampaign : []);

    private Player Player => run.Player;

    private Dice Dice => _dice.With(run.EventRng.Salt);

    private Func<Task>[] Usual => [Library, Library, Ambush, FortuneTeller, Pedlar, .. World.Current.IsFull ? new FullEvents(rooms, run).All : []];

    private Func<Task>[] Rare => new RareEvents(rooms, run).All;

    public Task Any() => run.Rooms.Events.Next() is { } next ? WithEntry(next.Id.Entry) : Dice.Pick(World.Current.IsRare && Dice.Below(4) > 0 ? Rare : Usual)();

    public Task Named(string name) =>
        Usual.Concat(Rare).Concat(new FullEvents(rooms, run).NeverDealt).Append(new RareEvents(rooms, run).Cabinet).First(one => one.Method.Name == name)();

    public Task WithEntry(string entry) => Ancients.Contains(entry) ? Ancient(entry) : Named(Methods.First(one => one.Key == entry).Value);

    public async Task Ancient(string? entry = null)
    {
        NEventRoom room = await MeetAncient(entry, lines: 3);
        await (World.Current.IsRare ? room.Ask(new RareEvents(rooms, run).Gifts()) : room.Ask(
            new("BUNDLE", "Choose a bundle of cards.", async () => Array.ForEach(
                await Choices.Over(new NChooseABundleSelectionScreen(), screen => screen.Choose([Content.Cards(Dice, 2), Content.Cards(Dice, 2)])), Player.Gain)),
            new("RELIC", "Choose a relic.", () => Choices.Relic(Player, Dice)),
            new("GOLD", "Gain 60 gold.", () => Task.FromResult(Player.Gold += 60))));
        rooms.SaveFinished(nameof(Ancient));
        await room.Leave();
    }

    public async Task FinishedAncient() => await (await MeetAncient(entry: null, lines: 0)).Leave();

    private async Task<NEventRoom> MeetAncient(string? entry, int lines)
    {
        // In the real game, the first ancient's description has no text.
        NEventRoom room = rooms.EnterEvent(entry ?? Ancients[Math.Min(run.CurrentActIndex, 1)], World.Current.IsRare ? null : "Take [wave]one[/wave] gift.");
        await room.Add(new NAncientEventLayout()).Talk(lines);
        return room;
    }

    /// <summary>This event has a locked first option and a second page.</summary>
    private async Task Library()
    {
        NEventRoom room = rooms.EnterEvent("DUSTY_LIBRARY", "Shelves, as far as the lamp shows.");
        await room.Ask(
            new("BRIBE", "Requires 999 gold.", () => Task.CompletedTask) { IsLocked = true },
            new("BROWSE", "Take up to 2 of 27 cards.", async () => Array.ForEach(
                await Choices.Grid(new NSimpleCardSelectScreen(new(0, 2)), "Take up to 2 cards.", Content.Cards(Dice, 27)), Player.Gain)),
            new("GO_DEEPER", "Walk on.", () => room.Ask(
                new("TRANSFORM", "Transform a card.", async () => Array.ForEach(
                    await Choices.Grid(new NDeckTransformSelectScreen(new(1, 1)), "Transform a card.", Player.Deck.Cards),
                    card => card.Rule = card.Rule with { Draw = card.Rule.Draw + 1 })),
                new("ENCHANT", "Enchant a card.", async () => Choices.Upgrade(
                    await Choices.Grid(new NDeckEnchantSelectScreen(new(1, 1)), "Enchant a card.", Player.Deck.Cards))))));
        await room.Leave();
    }

    private Task Ambush() => rooms.EnterEvent("CREAKING_STAIRS", "Something is under the third step.", isShared: true).Ask(
        new("FIGHT", "Face it.", () => rooms.Battle(RoomType.Monster)),
        new("SNEAK", "Take what it dropped.", () => rooms.Offer(
            [new SpecialCardReward(Content.Cards(Dice, 1)[0]), new CardRemovalReward(), new PotionReward(Content.Potion(Dice)), new PotionReward(Content.Potion(Dice))])));

    /// <summary>This event's screen stays on the overlay stack after the map has opened.</summary>
    private Task FortuneTeller() => rooms.EnterEvent("CRYSTAL_SPHERE", "The fog waits to be wiped away.").Ask(
        new EventOption("GAZE", "Uncover three places.", async () =>
        {
            NCrystalSphereScreen screen = NOverlayStack.Instance!.Push(new NCrystalSphereScreen());
            (int width, int height) = World.Current.IsFull ? (Dice.Pick([9, 11]), 11) : (4, 4);
            await screen.Run(width, height, tries: 3, uncovered => Player.Gold += uncovered, World.Current.IsFull ? Loot : () => Task.CompletedTask);
        }));

    private async Task Loot()
    {
        await LongAnimation();
        await Choices.Rewards(new GoldReward(10), new PotionReward(Content.Potion(Dice)));
    }

    private Task Pedlar() => rooms.EnterEvent("FAKE_MERCHANT", "His moustache is slipping.").Add(new NFakeMerchant()).Run(rooms.Stock());
}
