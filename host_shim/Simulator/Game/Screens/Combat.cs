namespace MegaCrit.Sts2.Core.Nodes.Rooms
{
    public sealed class NCombatRoom : Control, IScreenContext
    {
        internal NCombatRoom()
        {
            Ui = Add(new NCombatUi());
            Scenery.Fill(this, 400);
        }

        public static NCombatRoom? Instance => NGame.Instance?.Room as NCombatRoom ?? (NGame.Instance?.Room as NEventRoom)?.EmbeddedCombatRoom;

        public NCombatUi? Ui { get => Live(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Combat
{
    public sealed class NCombatUi : Control
    {
        internal NCombatUi() => Hand = Add(new NPlayerHand());

        public NPlayerHand Hand { get => Live(field); }
    }

    /// <summary>While a person holds this button, the card choice is hidden so that they can see the fight.</summary>
    [UsedBy(UsedByAttribute.Platform)]
    public sealed class NPeekButton : NButton
    {
        internal NPeekButton() => Called = "PeekButton";

        [UsedBy(UsedByAttribute.Platform)]
        public bool IsPeeking { get => Live(field); internal set; }

        [UsedBy(UsedByAttribute.Cat)]
        public void SetPeeking(bool isPeeking) => Input($"peek {isPeeking}", () => () => IsPeeking = isPeeking);
    }

    public sealed class NPlayerHand : Control
    {
        private List<NHandCardHolder> _holders = [];
        private readonly List<CardModel> _selectedCards = [];
        private readonly Label _header;
        private readonly NConfirmButton _confirm;
        private CardSelectorPrefs _prefs;
        private TaskCompletionSource? _selectionCompletionSource;

        internal NPlayerHand() => (_header, _confirm) = (AddUnique(new Label { Called = "SelectionHeader" }), Add(new NConfirmButton("SelectModeConfirmButton")));

        public enum Mode { Play = 1, SimpleSelect, UpgradeSelect }

        /// <summary>True while a person drags a card.</summary>
        public bool InCardPlay { get => Live(field); internal set; }

        public bool IsInCardSelection => Live(CurrentMode != Mode.Play);

        public NPeekButton PeekButton { get => Live(field); } = new();

        public Mode CurrentMode { get => Live(field); internal set; } = Mode.Play;

        public IReadOnlyList<NHandCardHolder> ActiveHolders => Live(_holders);

        internal bool WantsOneCard => _prefs is { MinSelect: 1, MaxSelect: 1 };

        /// <summary>A picked card leaves the holders until the choice is confirmed.</summary>
        internal async Task<CardModel[]> Select(CardModel[] cards, string prompt, CardSelectorPrefs prefs, Mode mode)
        {
            (_prefs, _header.Text, CurrentMode, _selectionCompletionSource) = (prefs, prompt, mode, new());
            NClickableControl? clicked = null;
            while (clicked != _confirm)
            {
                Show(cards.Except(_selectedCards));
                IEnumerable<NClickableControl> picks = _holders.Select(holder => holder.Hitbox).Where(_ => _selectedCards.Count < _prefs.MaxSelect);
                clicked = await NClickableControl.NextClick([.. _selectedCards.Count < _prefs.MinSelect ? picks : picks.Append(_confirm)]);
                if (clicked.Parent is NCardHolder { CardModel: { } card })
                {
                    _selectedCards.Add(card);
                }
            }
            CardModel[] chosen = [.. _selectedCards];
            _selectedCards.Clear();
            CurrentMode = Mode.Play;
            _selectionCompletionSource.SetResult();
            return chosen;
        }

        internal void Show(IEnumerable<CardModel> cards)
        {
            if (!IsFreed)
            {
                _holders.ForEach(holder => holder.Free());
                _holders = [.. cards.Select(card => Add(new NHandCardHolder(card)))];
                NCardTrail.Fly(this);
            }
        }
    }
}
