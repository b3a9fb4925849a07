namespace MegaCrit.Sts2.Core.Models
{
    public sealed class CardModel : AbstractModel
    {
        internal CardModel(CardRule rule) : base(rule.Entry) => Rule = rule;

        public string Title => Costly(Rule.Title);

        public CardRarity Rarity => OnMain(Rule.Rarity);

        public TargetType TargetType => OnMain(Rule.Target);

        public bool IsUpgraded => OnMain(Rule.IsUpgraded);

        public CardType Type => OnMain(Rule.Type);

        public CardEnergyCost EnergyCost => OnMain(new CardEnergyCost(Rule));

        public bool HasStarCostX => OnMain(false);

        [UsedBy(UsedByAttribute.Agent)]
        public int CanonicalStarCost => OnMain(Rule.StarCost);

        public CardPile? Pile { get => OnMain(field); internal set; }

        internal CardRule Rule { get; set; }

        public int GetStarCostWithModifiers() => Costly(Rule.StarCost);

        public string GetDescriptionForPile(PileType pile, Creature? target = null) => Costly(Rule.Text);

        public bool CanPlay() => CanPlay(out _, out _);

        public bool CanPlay(out UnplayableReason reason, out AbstractModel? preventer)
        {
            PlayerCombatState? mine = RunManager.Instance.State?.Player.PlayerCombatState;
            preventer = null;
            reason = Rule.Cost < 0 ? UnplayableReason.HasUnplayableKeyword
                : (Rule.Cost > mine?.Energy ? UnplayableReason.EnergyCostTooHigh : 0) | (Rule.StarCost > mine?.Stars ? UnplayableReason.StarCostTooHigh : 0);
            return Costly(reason == UnplayableReason.None);
        }

        /// <summary>Only AnyEnemy takes a target. Even Self wants null.</summary>
        public bool CanPlayTargeting(Creature? target) =>
            (TargetType == TargetType.AnyEnemy ? target is { Monster: not null, IsAlive: true } : target == null) && CanPlay();
    }
}

namespace MegaCrit.Sts2.Core.Entities.Cards
{
    public enum TargetType { None, Self, AnyEnemy, AllEnemies, RandomEnemy, AnyPlayer, TargetedNoCreature }

    public enum CardType { None, Attack, Skill, Power, Status }

    public enum PileType { None, Draw, Hand, Discard, Exhaust, Play, Deck }

    public enum CardRarity { Basic, Common, Uncommon, Rare, Status }

    public enum CostModifiers { All = -1 }

    [Flags]
    public enum UnplayableReason { None = 0, EnergyCostTooHigh = 1, HasUnplayableKeyword = 2, StarCostTooHigh = 4 }

    public sealed class CardEnergyCost
    {
        private readonly CardRule _rule;

        internal CardEnergyCost(CardRule rule) => _rule = rule;

        public bool CostsX => OnMain(_rule.CostsX);

        [UsedBy(UsedByAttribute.Agent)]
        public int Canonical => OnMain(_rule.Cost);

        public int GetWithModifiers(CostModifiers modifiers) => Costly(_rule.Cost);
    }

    public sealed class CardCreationResult
    {
        internal CardCreationResult(CardModel card) => Card = card;

        public CardModel Card { get => OnMain(field); }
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

        internal void Remove(CardModel card) => _cards.Remove(card);

        internal void TakeAll(IEnumerable<CardModel> cards) => cards.ToList().ForEach(Take);
    }
}
