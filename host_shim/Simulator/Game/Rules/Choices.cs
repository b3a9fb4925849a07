namespace Simulator;

/// <summary>Asks the player to choose, on a screen that opens above the current screen.</summary>
internal static class Choices
{
    private static CardPile Deck => RunManager.Instance.State!.Player.Deck;

    public static async Task<TResult> Over<TScreen, TResult>(TScreen screen, Func<TScreen, Task<TResult>> ask)
        where TScreen : Control, IOverlayScreen
    {
        NOverlayStack overlays = NOverlayStack.Instance!;
        TResult result = await ask(overlays.Push(screen));
        overlays.Pop();
        return result;
    }

    /// <summary>Returns no cards if the player cancels.</summary>
    public static Task<CardModel[]> Grid(NCardGridSelectionScreen screen, string prompt, IEnumerable<CardModel> cards, bool canCancel = false) =>
        Over(screen, grid => grid.Choose([.. cards], prompt, canCancel));

    public static async Task<bool> RemoveCards(int count)
    {
        CardModel[] cards = await Grid(new NDeckCardSelectScreen(new(count, count)), "Choose what to [red]remove[/red].", Deck.Cards, canCancel: true);
        Array.ForEach(cards, Deck.Remove);
        return cards.Length > 0;
    }

    /// <summary>Shows rewards above the current screen. The interrupted logic waits until the player proceeds.</summary>
    public static Task Rewards(params Reward[] rewards) => Over(new NRewardsScreen(), async screen =>
    {
        await screen.Run(rewards);
        return true;
    });

    public static void Upgrade(CardModel[] cards) => Array.ForEach(cards, card => card.Rule = card.Rule.Upgraded());

    public static async Task Relic(Player player, Dice dice)
    {
        if (await Over(new NChooseARelicSelection(), screen => screen.Choose([Content.Relic(dice), Content.Relic(dice)])) is { } relic)
        {
            await player.Obtain(relic);
        }
    }
}
