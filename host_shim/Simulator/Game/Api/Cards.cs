namespace MegaCrit.Sts2.Core.Models
{
    public sealed class CardModel : AbstractModel
    {
        internal CardModel(CardRule rule) : base(rule.Entry) => (Rule, EnergyCost) = (rule, new CardEnergyCost(rule));

        public string Title => Simulation.Costly(Rule.Title);

        public CardRarity Rarity => OnMain(Rule.Rarity);

        public TargetType TargetType => OnMain(Rule.Target);

        public bool IsUpgraded => OnMain(Rule.IsUpgraded);

        public CardEnergyCost EnergyCost { get => OnMain(field); }

        public CardPile? Pile { get => OnMain(field); internal set; }

        internal CardRule Rule { get; }

        public string GetDescriptionForPile(PileType pile, Creature? target = null) => Simulation.Costly(Rule.Text);

        public bool CanPlay() => CanPlay(out _, out _);

        public bool CanPlay(out UnplayableReason reason, out AbstractModel? preventer)
        {
            int energy = RunManager.Instance.State?.Player.PlayerCombatState?.Energy ?? 0;
            preventer = null;
            reason = Rule.Cost < 0 ? UnplayableReason.HasUnplayableKeyword
                : Rule.Cost > energy ? UnplayableReason.EnergyCostTooHigh
                : UnplayableReason.None;
            return Simulation.Costly(reason == UnplayableReason.None);
        }

        /// <summary>Only AnyEnemy takes a target. Even Self wants null.</summary>
        public bool CanPlayTargeting(Creature? target) =>
            (TargetType == TargetType.AnyEnemy ? target is { Monster: not null, IsAlive: true } : target == null) && CanPlay();
    }
}

namespace MegaCrit.Sts2.Core.Entities.Cards
{
    public enum TargetType { None, Self, AnyEnemy, AllEnemies }

    public enum PileType { None, Draw, Hand, Discard, Exhaust, Play, Deck }

    public enum CardRarity { Basic, Common, Uncommon, Rare, Status }

    public enum CostModifiers { All = -1 }

    [Flags]
    public enum UnplayableReason { None = 0, EnergyCostTooHigh = 1, HasUnplayableKeyword = 2 }

    public sealed class CardEnergyCost
    {
        private readonly CardRule _rule;

        internal CardEnergyCost(CardRule rule) => _rule = rule;

        public bool CostsX => OnMain(_rule.CostsX);

        public int GetWithModifiers(CostModifiers modifiers) => Simulation.Costly(_rule.Cost);
    }

    public sealed class CardPile
    {
        private readonly List<CardModel> _cards = [];

        internal CardPile(PileType type) => Type = type;

        public IReadOnlyList<CardModel> Cards => OnMain(_cards);

        public PileType Type { get => OnMain(field); }

        internal void Take(CardModel card)
        {
            card.Pile?._cards.Remove(card);
            card.Pile = this;
            _cards.Add(card);
        }

        internal void TakeAll(IEnumerable<CardModel> cards) => cards.ToList().ForEach(Take);
    }
}
