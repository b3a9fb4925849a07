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

        internal NPlayerHand() { }

        public enum Mode { Play = 1, SimpleSelect, UpgradeSelect }

        /// <summary>True while a person drags a card.</summary>
        public bool InCardPlay { get => Live(field); internal set; }

        public bool IsInCardSelection => CurrentMode != Mode.Play;

        public Mode CurrentMode { get => Live(field); internal set; } = Mode.Play;

        public IReadOnlyList<NHandCardHolder> ActiveHolders => Live(_holders);

        internal void Show(CardPile hand)
        {
            if (!IsFreed)
            {
                _holders.ForEach(holder => holder.Free());
                _holders = [.. hand.Cards.Select(card => Add(new NHandCardHolder(card)))];
            }
        }
    }
}
