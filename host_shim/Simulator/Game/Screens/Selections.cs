namespace MegaCrit.Sts2.Core.Entities.CardRewardAlternatives
{
    [UsedBy(UsedByAttribute.Replays)]
    public sealed class CardRewardAlternative
    {
        internal CardRewardAlternative(string id) => OptionId = id;

        [UsedBy(UsedByAttribute.Replays)]
        public string OptionId { get => this.Read(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.CardSelection
{
    public sealed class NCardRewardAlternativeButton : NClickableControl
    {
        internal NCardRewardAlternativeButton(string id, int place)
        {
            // A language that is written from right to left turns the row round.
            (Called, GlobalPosition) = (id, new Vector2 { X = (World.Current.IsRare ? -200 : 200) * place });
            AddOwn(new Label { Called = "Label", Text = Content.TitleOf(id) });
        }
    }

    public sealed class NCardRewardSelectionScreen : Control, IOverlayScreen
    {
        [UsedBy(UsedByAttribute.Replays)]
        private IReadOnlyList<CardRewardAlternative> _extraOptions = [];

        internal NCardRewardSelectionScreen() => Scenery.Fill(this, 30);

        /// <summary>The screen can ask again with other cards, and stays open in between.</summary>
        internal async Task<(CardModel? Card, string? Alternative)> Choose(CardModel[] cards, string[] alternatives)
        {
            Children.Where(child => child is NCardHolder or NCardRewardAlternativeButton).ToList().ForEach(child => child.Free());
            _extraOptions = [.. alternatives.Select(id => new CardRewardAlternative(id))];
            NClickableControl[] buttons = [.. _extraOptions.Select((one, place) => Add(new NCardRewardAlternativeButton(one.OptionId, place)))];
            NClickableControl clicked = await CardRow.Choose(this, cards, buttons, () => true);
            return clicked.Parent is NCardHolder holder ? (holder.CardModel, null) : (null, clicked.Called);
        }
    }

    /// <summary>This screen drops presses for its first moments. It measures them in real time, however fast the game runs.</summary>
    public sealed class NChooseACardSelectionScreen : Control, IOverlayScreen
    {
        private const ulong DeafMs = 350;

        private readonly ulong _openedTicks = Time.GetTicksMsec();
        private bool _screenComplete;

        internal NChooseACardSelectionScreen()
        {
            AddUnique(new NPeekButton());
            AddOwn(new NCommonBanner("Choose a [gold]card[/gold]"));
            Scenery.Fill(this, 30);
        }

        internal async Task<CardModel?> Choose(CardModel[] cards)
        {
            NButton skip = AddOwn(new NButton { Called = "SkipButton" });
            NClickableControl clicked = await CardRow.Choose(this, cards, [skip], () => !_screenComplete && Time.GetTicksMsec() - _openedTicks > DeafMs);
            _screenComplete = true;
            return (clicked.Parent as NCardHolder)?.CardModel;
        }
    }

    internal static class CardRow
    {
        private const int HolderDelayMs = 400;

        /// <summary>Returns the clicked button or card hitbox. The hitboxes look enabled before the cards can be pressed.</summary>
        public static async Task<NClickableControl> Choose(Control screen, CardModel[] cards, NClickableControl[] buttons, Func<bool> hears)
        {
            Array.ForEach(buttons, button => button.IsEnabled = true);
            await Delay(HolderDelayMs);
            // The holders' order among the children differs from their order on screen, as after a hover in the real game.
            NGridCardHolder[] holders = [.. cards
                .Select((card, index) => new NGridCardHolder(card) { GlobalPosition = new Vector2 { X = 300 * index } })
                .Reverse()
                .Select(holder => screen.Add(holder))];
            NClickableControl[] all = [.. buttons, .. holders.Select(holder => holder.Hitbox)];
            Array.ForEach(all, button => (button.IsEnabled, button.Hears) = (true, hears));
            Array.ForEach(holders, holder => holder.SetClickable(false));
            await LongAnimation();
            Array.ForEach(holders, holder => holder.SetClickable(true));
            return await NClickableControl.NextClick(all, stayEnabled: true);
        }
    }

    public sealed class NChooseABundleSelectionScreen : Control, IOverlayScreen
    {
        internal NChooseABundleSelectionScreen() { }

        internal async Task<CardModel[]> Choose(CardModel[][] bundles, bool canSkip = false)
        {
#if SINCE_0_114
            NClickableControl[] skip = canSkip ? [AddUnique(new NButton { Called = "SkipButton" })] : [];
#else
            NClickableControl[] skip = [];
#endif
            NConfirmButton confirm = AddUnique(new NConfirmButton("Confirm"));
            NBackButton cancel = Add(new NBackButton("Cancel"));
            await Animation();
            NClickableControl[] hitboxes = [.. bundles.Select(cards => Add(new NCardBundle(cards)).Hitbox)];
            while (true)
            {
                if ((await NClickableControl.NextClick([.. hitboxes, .. skip])).Parent is not NCardBundle bundle)
                {
                    return [];
                }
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
            (Bundle, Hitbox) = (cards, Add(new NClickableControl { Called = string.Join('-', cards.Select(card => card.Id.Entry)) }));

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
                [AddOwn(new NButton { Called = "SkipButton" }), .. relics.Select(relic => Add(new NRelicBasicHolder(relic)))]);
            return (clicked as NRelicBasicHolder)?.Relic.Model;
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.CommonUi
{
    /// <summary>The text is in the banner's label, and not in the banner itself.</summary>
    [UsedBy(UsedByAttribute.Platform)]
    public sealed class NCommonBanner : Control
    {
        [UsedBy(UsedByAttribute.Platform)]
        public readonly Label label;

        internal NCommonBanner(string text) => (Called, label) = ("Banner", Add(new Label { Text = text }));
    }
}
