namespace Simulator;

/// <summary>The events of the rare campaign. Each has a counterpart in the real game that has stopped a bot.</summary>
internal sealed class RareEvents(Rooms rooms, RunState run)
{
    private readonly Dice _dice = run.Dice("rare event");

    public Func<Task>[] All => [Wager, Engraver, Pruner, LostProperty, Hamper, Scuffle];

    private Player Player => run.Player;

    private Dice Dice => _dice.With(run.EventRng.Salt);

    public EventOption[] Gifts() => Dice.Shuffled(new[] { RareContent.JackInTheBox, RareContent.DryCork, RareContent.DeepPockets }.Select(rule =>
    {
        var relic = new RelicModel(rule);
        return new EventOption(rule.Entry, rule.Text, () => Player.Obtain(relic)) { Relic = relic };
    }));

    /// <summary>The dice never pick this event. It has what no other room of this campaign has: a choice of relics, and an affliction.</summary>
    public async Task Cabinet()
    {
        NEventRoom room = rooms.EnterEvent("CURIO_CABINET", "Nobody has dusted it, and nobody has locked it.");
        await room.Ask(
            new("PICK_ONE", "Choose a relic.", () => Choices.Relic(Player, Dice)),
            new("DUST_IT", "Smudge your first card.", () =>
            {
                CardModel card = Player.Deck.Cards[0];
                return Task.FromResult(card.Rule = card.Rule with { IsSmudged = true });
            }));
        await room.Leave();
    }

    /// <summary>The deadly option is marked as a way out, and asks whether to abandon the run.</summary>
    private async Task Wager()
    {
        NEventRoom room = rooms.EnterEvent("WAGER", "The judge is a teapot, and it has made up its mind.");
        for (bool isOver = false; !isOver;)
        {
            await room.Ask(
                new("PLEAD", "Gain 20 gold.", () =>
                {
                    (Player.Gold, isOver) = (Player.Gold + 20, true);
                    return room.Leave();
                }),
                new("STAKE_IT_ALL", "[red]Die.[/red]", async () =>
                {
                    isOver = await NGame.Instance!.Modals.Open(new NVerticalPopup()).Ask("Give up?", "This run will be [red]lost[/red].");
                    Player.Creature.CurrentHp = isOver ? 0 : Player.Creature.CurrentHp;
                }) { IsProceed = true, WillKillPlayer = _ => true });
        }
    }

    private Task Engraver() => Work("ENGRAVER", "Enchant up to 3 cards.", new NDeckEnchantSelectScreen(new(0, 3), honed: 2),
        card => card.Rule = card.Rule with { Damage = card.Rule.Damage > 0 ? card.Rule.Damage + 2 : 0, Honed = 2 });

    private Task Pruner() => Work("PRUNER", "Remove up to 2 cards.", new NDeckCardSelectScreen(new(0, 2)), Player.Deck.Remove);

    private async Task Work(string entry, string prompt, NCardGridSelectionScreen grid, Action<CardModel> change)
    {
        NEventRoom room = rooms.EnterEvent(entry, "It will not mind if you change your mind.");
        await room.Ask(new EventOption("LET_IT", prompt, async () => Array.ForEach(await Choices.Grid(grid, prompt, Player.Deck.Cards), change)));
        await room.Leave();
    }

    private Task LostProperty() => rooms.EnterEvent("LOST_PROPERTY", "Some of this looks like yours.").Ask(
        new EventOption("CLAIM_IT", "Take a card and a potion.", () => rooms.Offer([new SpecialCardReward(Content.Cards(Dice, 1)[0]), new PotionReward(Content.Potion(Dice))])));

    private async Task Hamper()
    {
        NEventRoom room = rooms.EnterEvent("HAMPER", "Both halves are tied with string.");
        await room.Ask(new EventOption("UNTIE", "Choose a bundle of cards.", async () => Array.ForEach(
            await Choices.Over(new NChooseABundleSelectionScreen(), screen => screen.Choose([Content.Cards(Dice, 2), Content.Cards(Dice, 2)], canSkip: true)), Player.Gain)));
        await room.Leave();
    }

    /// <summary>This fight gives no rewards, so its own room waits for the player to go on.</summary>
    private Task Scuffle() => rooms.EnterEvent("SCUFFLE", "It has nothing that you want, and it will not move.", isShared: true).Ask(
        new EventOption("PUSH_PAST", "Fight.", rooms.BattleForNothing));
}
