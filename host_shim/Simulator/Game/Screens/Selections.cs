namespace MegaCrit.Sts2.Core.Nodes.Screens.CardSelection
{
    public sealed class NCardRewardAlternativeButton : NClickableControl
    {
        internal NCardRewardAlternativeButton() => Name = "Skip";
    }

    public sealed class NCardRewardSelectionScreen : Control, IOverlayScreen
    {
        internal NCardRewardSelectionScreen() { }

        internal Task<CardModel?> Choose(CardModel[] cards) => CardRow.Choose(this, cards, new NCardRewardAlternativeButton());
    }

    public sealed class NChooseACardSelectionScreen : Control, IOverlayScreen
    {
        internal NChooseACardSelectionScreen() { }

        internal Task<CardModel?> Choose(CardModel[] cards) => CardRow.Choose(this, cards, new NButton { Name = "SkipButton" });
    }

    internal static class CardRow
    {
        private const int HolderDelayFrames = 24;

        /// <summary>Null if the player skips.</summary>
        public static async Task<CardModel?> Choose(Control screen, CardModel[] cards, NClickableControl skip)
        {
            screen.Add(skip).IsEnabled = true;
            await Frames(HolderDelayFrames);
            // Siblings are not in the order that the player sees, as after a hover in the real game.
            NGridCardHolder[] holders = [.. cards
                .Select((card, index) => new NGridCardHolder(card) { GlobalPosition = new Vector2 { X = 300 * index } })
                .Reverse()
                .Select(holder => screen.Add(holder))];
            await Animation();
            NClickableControl clicked = await NClickableControl.NextClick([skip, .. holders.Select(holder => holder.Hitbox)], stayEnabled: true);
            return (clicked.Parent as NCardHolder)?.CardModel;
        }
    }

    public sealed class NChooseABundleSelectionScreen : Control, IOverlayScreen
    {
        internal NChooseABundleSelectionScreen() { }

        internal async Task<CardModel[]> Choose(CardModel[][] bundles)
        {
            NConfirmButton confirm = Add(new NConfirmButton("Confirm"));
            NBackButton cancel = Add(new NBackButton("Cancel"));
            await Animation();
            NClickableControl[] hitboxes = [.. bundles.Select(cards => Add(new NCardBundle(cards)).Hitbox)];
            while (true)
            {
                var bundle = (NCardBundle)(await NClickableControl.NextClick(hitboxes)).Parent!;
                if (await NClickableControl.NextClick(confirm, cancel) == confirm)
                {
                    return [.. bundle.Bundle];
                }
            }
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Cards
{
    public sealed class NCardBundle : Control
    {
        internal NCardBundle(CardModel[] cards) =>
            (Bundle, Hitbox) = (cards, Add(new NClickableControl { Name = string.Join('-', cards.Select(card => card.Id.Entry)) }));

        public IReadOnlyList<CardModel> Bundle { get => Live(field); }

        public NClickableControl Hitbox { get => Live(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens
{
    public sealed class NChooseARelicSelection : Control, IOverlayScreen
    {
        internal NChooseARelicSelection() { }

        internal async Task<RelicModel?> Choose(RelicModel[] relics)
        {
            await Animation();
            NClickableControl clicked = await NClickableControl.NextClick(
                [Add(new NButton { Name = "SkipButton" }), .. relics.Select(relic => Add(new NRelicBasicHolder(relic)))]);
            return (clicked as NRelicBasicHolder)?.Relic.Model;
        }
    }
}
