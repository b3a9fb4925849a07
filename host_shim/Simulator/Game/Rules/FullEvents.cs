namespace Simulator;

/// <summary>The events that only the full campaign has. Each does something awkward that an event of the real game does.</summary>
internal sealed class FullEvents(Rooms rooms, RunState run)
{
    private readonly Dice _dice = run.Dice("full event");

    private Dice Dice => _dice.With(run.EventRng.Salt);

    public Func<Task>[] All => [Tollbooth, Sparring, BareCupboard, Aunt, Tailor];

    public Func<Task>[] NeverDealt => [Grindstone, PunchOff];

    private Player Player => run.Player;

    /// <summary>This event's texts have placeholders that the event's variables fill.</summary>
    private async Task Tollbooth()
    {
        int toll = 20 + Dice.Below(20);
        NEventRoom room = rooms.EnterEvent("TOLLBOOTH",
            "A [gold]woodlouse[/gold] in a peaked cap has set up a barrier across the landing. It is made of a pencil and two thimbles, "
            + "and you could step over it without noticing.\n\n[jitter]\"{Toll} gold,\"[/jitter] it says, [sine]\"and I will see to those bruises.\"[/sine]");
        rooms.Event.DynamicVars.All.Add(new("Toll", toll));
        await room.Ask(
            new("PAY", "Pay [red]{Toll}[/red] gold. Heal [green]12[/green] HP.", () =>
            {
                Player.Gold -= toll;
                Player.Creature.Heal(12);
                return Task.CompletedTask;
            }) { IsLocked = Player.Gold < toll },
            new("STEP_OVER", "Keep your {Toll} gold.", () => Task.CompletedTask));
        await room.Leave();
    }

    /// <summary>The fight takes place inside the event, which goes on afterwards.</summary>
    private async Task Sparring()
    {
        NEventRoom room = EnterSparring();
        NCombatRoom ring = room.Embed(new NCombatRoom());
        await room.Ask(new EventOption("STEP_IN", "Fight for a prize.", () => rooms.Fight(RoomType.Monster, ring)));
        if (Player.Creature.IsAlive)
        {
            rooms.SaveFinished(nameof(Sparring));
            await TakePrize(room);
        }
    }

    public Task WonSparring() => TakePrize(EnterSparring());

    private NEventRoom EnterSparring() => rooms.EnterEvent("SPARRING_MATCH",
        "Chalk marks a ring on the floorboards. Whatever waits in it has [red]taken off its watch[/red], and is holding it out for somebody to mind.",
        isShared: true);

    private async Task TakePrize(NEventRoom room)
    {
        await room.Ask(new EventOption("PRIZE", "Take the box.", () => Player.Obtain(new RelicModel(FullContent.GiftBox))));
        await room.Leave();
    }

    /// <summary>This event's options show a relic, name a card, enchant, and can kill.</summary>
    private async Task Grindstone()
    {
        const int Cut = 10;
        var relic = new RelicModel(World.Current.Relics.First(rule => rule.Muscle > 0));
        NEventRoom room = rooms.EnterEvent("GRINDSTONE", "It turns by itself, and something glints beneath it.");
        await room.Ask(
            new("HONE", "Enchant your first card. Gain a [gold]Lint[/gold].", () =>
            {
                CardModel card = Player.Deck.Cards[0];
                card.Rule = card.Rule with { Damage = card.Rule.Damage + 2, Honed = 2 };
                return Player.Obtain(new CardModel(Content.Lint));
            }),
            new("REACH_UNDER", $"Lose [red]{Cut}[/red] HP.", () =>
            {
                Player.Creature.Hit(Cut);
                return Player.Obtain(relic);
            }) { Relic = relic, WillKillPlayer = player => player.Creature.CurrentHp <= Cut });
        if (Player.Creature.IsAlive)
        {
            await room.Leave();
        }
    }

    /// <summary>This is the event that the real game cannot run without waits.</summary>
    private async Task PunchOff()
    {
        NEventRoom room = rooms.EnterEvent("PUNCH_OFF", "Two wind-up toys are boxing, and neither tires.");
        Task choice = room.Ask(new EventOption("WATCH", "Let them get on with it.", () => Task.CompletedTask));
        Pace.PunchEachOther(() => choice.IsCompleted);
        await choice;
        await room.Leave();
    }

    private Task BareCupboard() => rooms.EnterEvent("BARE_CUPBOARD", "The door is labelled [gold]Treasure[/gold], in a hopeful hand.").Ask(
        new EventOption("OPEN_IT", "Take all that is inside.", () => rooms.Offer([])));

    private Task Aunt() => rooms.EnterEvent("INSISTENT_AUNT", "She has brought presents, and she will [shake]not[/shake] hear no.").Ask(
        new EventOption("THANK_HER", "Take a card and a box.", () => rooms.Offer(
            [new CardReward(Content.Cards(Dice, 3)) { CanSkip = false }, new RelicReward(new RelicModel(FullContent.GiftBox))])));

    /// <summary>This event's card grid is a child of the room, and is not on the overlay stack.</summary>
    private async Task Tailor()
    {
        NEventRoom room = rooms.EnterEvent("MOUSE_TAILOR", "With a mouth full of pins, he asks what needs taking in.");
        await room.Ask(new EventOption("MEND_ONE", "Upgrade a card.", async () =>
        {
            NDeckEnchantSelectScreen grid = room.Add(new NDeckEnchantSelectScreen(new(1, 1)));
            Choices.Upgrade(await grid.Choose([.. Player.Deck.Cards], "Upgrade a card.", canCancel: false));
            grid.Free();
        }));
        await room.Leave();
    }
}
