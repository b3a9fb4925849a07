namespace MegaCrit.Sts2.Core.Models
{
    public sealed class CardModel : AbstractModel
    {
        private int _previewedMuscle;
        private bool _isCopy;
        private DynamicVarSet? _vars;

        internal CardModel(CardRule rule) : base(rule.Entry) => Rule = rule;

        public string Title => this.Costly(Rule.Title);

        public CardRarity Rarity => this.Read(Rule.Rarity);

        public TargetType TargetType => this.Read(Rule.Target);

        public bool IsUpgraded => this.Read(Rule.IsUpgraded);

        public CardType Type => this.Read(Rule.Type);

        public CardEnergyCost EnergyCost => this.Read(new CardEnergyCost(Rule));

        public bool HasStarCostX => this.Read(false);

        [UsedBy(UsedByAttribute.Agent)]
        public int CanonicalStarCost => this.Read(Rule.StarCost);

        [UsedBy(UsedByAttribute.Agent)]
        public CardPoolModel Pool => this.Read(new CardPoolModel(Rule));

        public CardPile? Pile { get => this.Read(field); internal set; }

        public DynamicVarSet DynamicVars => this.Read(_vars ??= MakeVars());

        public bool IsUpgradable => this.Read(!Rule.IsUpgraded && Rule.Cost >= 0);

        /// <summary>The list can hold None, which is no keyword.</summary>
        public IEnumerable<CardKeyword> Keywords =>
            this.Read<CardKeyword[]>([Rule.Exhausts ? CardKeyword.Exhaust : CardKeyword.None]);

        public IEnumerable<IHoverTip> HoverTips => this.Costly(Glossary.TipsFor(Rule.Text));

        public EnchantmentModel? Enchantment => this.Read(Rule.Honed > 0 ? new EnchantmentModel(Rule.Honed) : null);

        public AfflictionModel? Affliction => this.Read(Rule.IsSmudged ? new AfflictionModel() : null);

        public Creature? CurrentTarget => this.Read<Creature?>(null);

        internal CardRule Rule { get; set => (field, _vars) = (value, null); }

        /// <summary>Whether a card's text tells the energy wherever it lies in a fight, as the text of a card with a calculated number could.</summary>
        internal static bool TellsTheEnergy { get; set; }

        /// <summary>Whether this is the game's definition of the card, which nothing may change.</summary>
        internal bool IsCanonical { get; init; }

        /// <summary>Whether a mod has had the run make this card.</summary>
        internal bool IsOfTheRun { get; init; }

        /// <summary>The copy lies in no pile.</summary>
        public AbstractModel MutableClone() => this.Costly(new CardModel(Rule) { _isCopy = true });

        public CardModel ToMutable() =>
            IsCanonical ? this.Costly(new CardModel(Rule) { _isCopy = true }) : throw new InvalidOperationException("The card is mutable already");

#if SINCE_0_114
        public void UpgradeInternal(bool silent = false)
#else
        public void UpgradeInternal()
#endif
        {
            if (!_isCopy)
            {
                GD.Print($"[ERROR] A mod upgraded the game's own {Rule.Entry}");
            }
            Rule = this.Read(Rule).IsUpgraded ? throw new InvalidOperationException("The card has no further upgrade") : Rule.Upgraded();
        }

        public int GetStarCostWithModifiers() => this.Costly(Rule.StarCost);

        public string GetDescriptionForPile(PileType pile, Creature? target = null) =>
            this.Costly(Rule.Damage > 0 && pile == PileType.Hand ? (Rule with { Damage = Math.Max(1, Rule.Damage + _previewedMuscle) }).Text : Rule.Text) + Reminder;

        /// <summary>In the full campaign a card's text includes Muscle, but only the amount at the last call of this method.</summary>
        public void UpdateDynamicVarPreview(CardPreviewMode mode, Creature? target, DynamicVarSet vars)
        {
            this.Costly(vars);
            Access.AsTheGame(() =>
            {
                Fight? fight = Pile?.Type == PileType.Hand ? CombatManager.Instance.Fight : null;
                _previewedMuscle = World.Current.IsFull && fight != null ? RunManager.Instance.State!.Player.Creature.Power(Content.Muscle) : 0;
                if (vars.All.Find(one => one.Key == "CalculatedHits") is { } hits)
                {
                    hits.Preview = fight?.Piles.Energy ?? 0;
                }
                if (vars.All.Find(one => one.Key == (DealsItAllAtOnce ? "CalculatedDamage" : "Damage")) is { } damage)
                {
                    damage.Preview = fight == null ? damage.Base : fight.DamageTo(RunManager.Instance.State!.Player, target, Rule.Damage * (DealsItAllAtOnce ? fight.Piles.Energy : 1)) + 0.75m;
                }
            });
        }

        public bool CanPlay() => CanPlay(out _, out _);

        public bool CanPlay(out UnplayableReason reason, out AbstractModel? preventer)
        {
            PlayerCombatState? mine = AsTheGame(() => Holder?.PlayerCombatState);
            preventer = null;
            reason = Rule.Cost < 0 ? UnplayableReason.HasUnplayableKeyword
                : (Rule.Cost > mine?.Energy ? UnplayableReason.EnergyCostTooHigh : 0) | (Rule.StarCost > mine?.Stars ? UnplayableReason.StarCostTooHigh : 0);
            return this.Costly(reason == UnplayableReason.None);
        }

        /// <summary>Only a card for an enemy or an ally takes a target. Even a Self card needs a null target.</summary>
        public bool CanPlayTargeting(Creature? target) => this.Read(TargetType switch
        {
            TargetType.AnyEnemy => target is { Monster: not null, IsAlive: true },
            TargetType.AnyAlly => target is { Monster: null, IsAlive: true } && target != Holder?.Creature,
            _ => target == null,
        } && CanPlay());

        private string Reminder => TellsTheEnergy ? AsTheGame(() => Pile is { Type: not PileType.Deck } ? $" (Energy: {CombatManager.Instance.Fight?.Piles.Energy}.)" : "") : "";

        private bool DealsItAllAtOnce => Rule is { CostsX: true, HitsForEachEnergy: false };

        private Player? Holder => Pile?.Owner ?? RunManager.Instance.State?.Player;

        private DynamicVarSet MakeVars()
        {
            var vars = new DynamicVarSet();
            (string Name, int Value)[] numbers = [("Damage", Rule.Damage), ("Block", Rule.Block), ("Cards", Rule.Draw), ("Heal", Rule.Heal), ("Energy", Rule.Energy), ("Stars", Rule.Stars), ("Repeat", Rule.Hits)];
            vars.All.AddRange(numbers.Where(one => one.Value > 0).Select(one => new DynamicVar(one.Name, one.Value)));
            vars.All.AddRange(Rule.CostsX ? [new DynamicVar(DealsItAllAtOnce ? "CalculatedDamage" : "CalculatedHits", 0)] : []);
            return vars;
        }
    }

    public sealed class EnchantmentModel : AbstractModel
    {
        private readonly int _amount;

        internal EnchantmentModel(int amount) : base("HONED") => _amount = amount;

        public LocString Title => this.Read(new LocString("Honed"));

        public LocString DynamicDescription => this.Read(new LocString($"This card deals [blue]{_amount}[/blue] more damage."));

        [UsedBy(UsedByAttribute.SayTheSpire)]
        public bool ShowAmount => this.Read(true);

        [UsedBy(UsedByAttribute.SayTheSpire)]
        public int DisplayAmount => this.Read(_amount);
    }

    public sealed class AfflictionModel : AbstractModel
    {
        internal AfflictionModel() : base("SMUDGED") { }

        [UsedBy(UsedByAttribute.SayTheSpire)]
        public LocString Title => this.Read(new LocString("Smudged"));

        [UsedBy(UsedByAttribute.SayTheSpire)]
        public LocString DynamicDescription => this.Read(new LocString("This card is hard to read."));

        /// <summary>An affliction that does not stack has an amount, which the player never sees.</summary>
        [UsedBy(UsedByAttribute.SayTheSpire)]
        public bool IsStackable => this.Read(false);

        [UsedBy(UsedByAttribute.SayTheSpire)]
        public int Amount => this.Read(1);
    }
}

namespace MegaCrit.Sts2.Core.Entities.Cards
{
    public enum TargetType { None, Self, AnyEnemy, AllEnemies, RandomEnemy, AnyPlayer, TargetedNoCreature, AnyAlly, AllAllies, Osty }

    public enum CardPreviewMode { Normal }

    [UsedBy(UsedByAttribute.Cli)]
    public enum CardKeyword { [UsedBy(UsedByAttribute.Cli)] None, [UsedBy(UsedByAttribute.Cli)] Exhaust }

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

        public bool CostsX => this.Read(_rule.CostsX);

        [UsedBy(UsedByAttribute.Agent)]
        public int Canonical => this.Read(_rule.Cost);

        public int GetWithModifiers(CostModifiers modifiers) => this.Costly(_rule.Cost);
    }

    public sealed class CardCreationResult
    {
        internal CardCreationResult(CardModel card) => Card = card;

        public CardModel Card { get => this.Read(field); }
    }

    public sealed class CardPile
    {
        [UsedBy(UsedByAttribute.AlphaSlayer)]
        private readonly List<CardModel> _cards = [];

        internal CardPile(PileType type) => Type = type;

        public IReadOnlyList<CardModel> Cards => this.Read(_cards);

        public PileType Type { get => this.Read(field); }

        /// <summary>Only a hand has an owner.</summary>
        internal Player? Owner { get; set; }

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
