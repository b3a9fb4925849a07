namespace MegaCrit.Sts2.Core.Nodes.Rooms
{
    public sealed class NCombatRoom : Control, IScreenContext
    {
        internal NCombatRoom() => Ui = Add(new NCombatUi());

        public static NCombatRoom? Instance => NGame.Instance?.Room as NCombatRoom;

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

    public sealed class NPlayerHand : Control
    {
        private List<NHandCardHolder> _holders = [];
        private readonly List<CardModel> _selectedCards = [];
        private readonly Label _header;
        private readonly NConfirmButton _confirm;
        private CardSelectorPrefs _prefs;

        internal NPlayerHand() => (_header, _confirm) = (Add(new Label { Name = "SelectionHeader" }), Add(new NConfirmButton("SelectModeConfirmButton")));

        public enum Mode { Play = 1, SimpleSelect, UpgradeSelect }

        /// <summary>True while a person drags a card.</summary>
        public bool InCardPlay { get => Live(field); internal set; }

        public bool IsInCardSelection => CurrentMode != Mode.Play;

        public Mode CurrentMode { get => Live(field); internal set; } = Mode.Play;

        public IReadOnlyList<NHandCardHolder> ActiveHolders => Live(_holders);

        /// <summary>A picked card leaves the holders until the choice is confirmed.</summary>
        internal async Task<CardModel[]> Select(CardModel[] cards, string prompt, CardSelectorPrefs prefs, Mode mode)
        {
            (_prefs, _header.Text, CurrentMode) = (prefs, prompt, mode);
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
            return chosen;
        }

        internal void Show(IEnumerable<CardModel> cards)
        {
            if (!IsFreed)
            {
                _holders.ForEach(holder => holder.Free());
                _holders = [.. cards.Select(card => Add(new NHandCardHolder(card)))];
            }
        }
    }
}
