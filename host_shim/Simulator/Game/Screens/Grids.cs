namespace MegaCrit.Sts2.Core.CardSelection
{
    public readonly struct CardSelectorPrefs
    {
        internal CardSelectorPrefs(int least, int most) => (MinSelect, MaxSelect) = (least, most);

        public int MinSelect { get; }

        public int MaxSelect { get; }

        public bool RequireManualConfirmation => this.Read(MinSelect != MaxSelect);
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Cards
{
    [UsedBy(UsedByAttribute.Ascension)]
    public sealed class NCardGrid : Control
    {
        private const int VisibleCards = 10;

        private readonly List<CardModel> _cards;

        internal NCardGrid(CardModel[] cards) => (_cards, Called) = ([.. cards], "CardGrid");

        /// <summary>Only the rows near the scroll position get holders.</summary>
        internal void ShowHolders(Action<CardModel> clicked)
        {
            foreach (CardModel card in _cards.Take(VisibleCards).Reverse())
            {
                NClickableControl hitbox = Add(new NGridCardHolder(card)).Hitbox;
                (hitbox.IsEnabled, hitbox.Clicked) = (true, () => clicked(card));
            }
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.CardSelection
{
    /// <summary>
    /// On a screen with a preview, the last pick opens the preview, whose own button confirms the choice. Without a
    /// preview, a choice of a fixed size closes by itself, and any other choice needs the confirm button.
    /// </summary>
    public abstract class NCardGridSelectionScreen : Control, IOverlayScreen
    {
        private readonly TaskCompletionSource<CardModel[]> _chosen = new();
        private readonly NConfirmButton _confirm, _previewConfirm;
        private readonly Control _preview, _front;
        private (CardSelectorPrefs Prefs, HashSet<CardModel> Picked, bool HasPreview) _choice;

        internal NCardGridSelectionScreen()
        {
            (_front, _preview) = (Add(new Control()), new Control { Visible = false });
            Scenery.Fill(this, 60);
            _confirm = _front.Add(new NConfirmButton("Confirm") { Clicked = Confirm });
            _previewConfirm = _preview.Add(new NConfirmButton("PreviewConfirm") { Clicked = () => Finish(_choice.Picked) });
            _preview.Add(new NBackButton("Cancel") { IsEnabled = true, Clicked = LeaveThePreview });
        }

        internal CardSelectorPrefs Prefs => _choice.Prefs;

        internal IReadOnlySet<CardModel> Picked => _choice.Picked;

        internal bool HasPreview => _choice.HasPreview;

        internal async Task<CardModel[]> Choose(CardModel[] cards, string prompt, bool canCancel)
        {
            AddUnique(new NPeekButton());
            AddUnique(new Label { Called = "BottomLabel", Text = prompt });
            AddUnique(new NBackButton("Close") { IsEnabled = canCancel, Clicked = () => Finish([]) }, _front);
            NCardGrid grid = _front.Add(new NCardGrid(cards));
            await Animation();
            grid.ShowHolders(Toggle);
            _confirm.IsEnabled = _choice.Prefs.MinSelect == 0;
            CardModel[] chosen = await _chosen.Task;
            await Animation();
            return chosen;
        }

        private protected void Use(CardSelectorPrefs prefs, HashSet<CardModel> picked, string? preview)
        {
            (_choice, _preview.Called) = ((prefs, picked, preview != null), preview ?? "");
            AddUnique(_preview);
        }

        [UsedBy(UsedByAttribute.Agent)]
        private protected void OnCardClicked(CardModel card) => Input($"press {card.Id.Entry}", () => _front.Visible ? () => Toggle(card) : null);

        private protected void CloseWithNothing() => Input("close_selection", () => _front.Visible ? () => Finish([]) : null);

        /// <summary>The screens that enchant and remove keep the button enabled while nothing is picked, and ignore it.</summary>
        private void Confirm()
        {
            if (_choice.Picked.Count > 0 || this is not (NDeckEnchantSelectScreen or NDeckCardSelectScreen))
            {
                Finish(_choice.Picked);
            }
        }

        private void LeaveThePreview()
        {
            _choice.Picked.Clear();
            (_front.Visible, _preview.Visible, _previewConfirm.IsEnabled, _confirm.IsEnabled) = (true, false, false, _choice.Prefs.MinSelect == 0);
        }

        private void Toggle(CardModel card)
        {
            (CardSelectorPrefs prefs, HashSet<CardModel> picked, bool hasPreview) = _choice;
            if (!picked.Remove(card) && picked.Count < prefs.MaxSelect)
            {
                picked.Add(card);
            }
            _confirm.IsEnabled = prefs.MinSelect < prefs.MaxSelect && picked.Count >= prefs.MinSelect;
            if (picked.Count == prefs.MaxSelect && hasPreview)
            {
                (_front.Visible, _preview.Visible) = (false, true);
                Spawn(async () =>
                {
                    await Animation();
                    _previewConfirm.IsEnabled = true;
                });
            }
            else if (picked.Count == prefs.MaxSelect && prefs.MinSelect == prefs.MaxSelect)
            {
                Finish(picked);
            }
        }

        private void Finish(IEnumerable<CardModel> cards)
        {
            (_front.Visible, _preview.Visible) = (false, false);
            _chosen.SetResult([.. cards]);
        }
    }

    // In the real game each of these screens declares its own _prefs and _selectedCards, and the base class has neither.

    public sealed class NDeckCardSelectScreen : NCardGridSelectionScreen
    {
        private readonly CardSelectorPrefs _prefs;
        private readonly HashSet<CardModel> _selectedCards = [];

        internal NDeckCardSelectScreen(CardSelectorPrefs prefs) => Use(_prefs = prefs, _selectedCards, "PreviewContainer");

        [UsedBy(UsedByAttribute.Strategist)]
        private void CloseSelection(NButton? _) => CloseWithNothing();
    }

    public sealed class NDeckUpgradeSelectScreen : NCardGridSelectionScreen
    {
        private readonly CardSelectorPrefs _prefs;
        private readonly HashSet<CardModel> _selectedCards = [];

        internal NDeckUpgradeSelectScreen(CardSelectorPrefs prefs) => Use(_prefs = prefs, _selectedCards, prefs.MaxSelect == 1 ? "UpgradeSinglePreviewContainer" : "UpgradeMultiPreviewContainer");
    }

    public sealed class NDeckTransformSelectScreen : NCardGridSelectionScreen
    {
        private readonly CardSelectorPrefs _prefs;
        private readonly HashSet<CardModel> _selectedCards = [];

        internal NDeckTransformSelectScreen(CardSelectorPrefs prefs) => Use(_prefs = prefs, _selectedCards, "PreviewContainer");
    }

    public sealed class NDeckEnchantSelectScreen : NCardGridSelectionScreen
    {
        private readonly CardSelectorPrefs _prefs;
        private readonly HashSet<CardModel> _selectedCards = [];

        /// <summary>This is the game's definition of the enchantment, which has no amount of its own.</summary>
        [UsedBy(UsedByAttribute.Strategist)]
        private readonly EnchantmentModel _enchantment = new(0);

        [UsedBy(UsedByAttribute.C163q)]
        private readonly int _enchantmentAmount;

        internal NDeckEnchantSelectScreen(CardSelectorPrefs prefs, int honed = 1)
        {
            _enchantmentAmount = honed;
            Use(_prefs = prefs, _selectedCards, prefs.MaxSelect == 1 ? "EnchantSinglePreviewContainer" : "EnchantMultiPreviewContainer");
        }

        [UsedBy(UsedByAttribute.Strategist)]
        private void CloseSelection(NButton? _) => CloseWithNothing();
    }

    public sealed class NSimpleCardSelectScreen : NCardGridSelectionScreen
    {
        private readonly CardSelectorPrefs _prefs;
        private readonly HashSet<CardModel> _selectedCards = [];

        internal NSimpleCardSelectScreen(CardSelectorPrefs prefs) => Use(_prefs = prefs, _selectedCards, null);
    }

    public sealed class NCombatPileCardSelectScreen : NCardGridSelectionScreen
    {
        private readonly CardSelectorPrefs _prefs;
        private readonly HashSet<CardModel> _selectedCards = [];

        internal NCombatPileCardSelectScreen(CardSelectorPrefs prefs) => Use(_prefs = prefs, _selectedCards, null);
    }
}
