namespace MegaCrit.Sts2.Core.Entities.Creatures
{
    public sealed class Creature
    {
        private readonly List<PowerModel> _powers = [];

        internal Creature(string name, int hp) => (Name, CurrentHp, MaxHp) = (name, hp, hp);

        public string Name { get => Costly(field); }

        public int CurrentHp { get => OnMain(field); internal set; }

        public int MaxHp { get => OnMain(field); internal set; }

        public int Block { get => OnMain(field); internal set; }

        public bool IsAlive => CurrentHp > 0;

        public bool IsHittable => IsAlive;

        public uint? CombatId { get => OnMain(field); internal init; }

        public MonsterModel? Monster { get => OnMain(field); internal init; }

        public IReadOnlyList<PowerModel> Powers => OnMain(_powers);

        internal int Power(string entry) => _powers.Find(power => power.Id.Entry == entry)?.Amount ?? 0;

        internal void Apply(string entry, PowerType type, int amount)
        {
            if (amount > 0 && Power(entry) == 0)
            {
                _powers.Add(new PowerModel(entry, type));
            }
            _powers.FindAll(power => power.Id.Entry == entry).ForEach(power => power.Amount += amount);
        }

        internal void ClearPowers() => _powers.Clear();

        internal void Hit(int damage)
        {
            int blocked = Math.Min(Block, damage);
            Block -= blocked;
            CurrentHp = Math.Max(0, CurrentHp - (damage - blocked));
        }

        internal void Heal(int amount) => CurrentHp = Math.Min(MaxHp, CurrentHp + amount);
    }
}

namespace MegaCrit.Sts2.Core.Entities.Players
{
    public sealed class Player
    {
        internal Player(CharacterModel character)
        {
            (Character, Creature) = (character, new Creature(character.Id.Entry, character.Hp));
            Deck.TakeAll(character.Deck.Select(rule => new CardModel(rule)));
        }

        public CharacterModel Character { get => OnMain(field); }

        public Creature Creature { get => OnMain(field); }

        public int Gold { get => OnMain(field); internal set; } = 50;

        public CardPile Deck { get => OnMain(field); } = new(PileType.Deck);

        public IReadOnlyList<RelicModel> Relics => OnMain(Shelf);

        /// <summary>Null for an empty slot.</summary>
        public IReadOnlyList<PotionModel?> PotionSlots => OnMain(Belt);

#if LATER
        public bool CanUseOrRemovePotions => Creature.IsAlive;
#else
        public bool CanRemovePotions => Creature.IsAlive;
#endif

        internal List<RelicModel> Shelf { get; } = [];

        internal PotionModel?[] Belt { get; } = new PotionModel?[3];

        internal bool HasFreeSlot => Belt.Contains(null);

        /// <summary>Lingers after a fight, with that fight's last hand and energy.</summary>
        public PlayerCombatState? PlayerCombatState { get => OnMain(field); internal set; }

        internal void Gain(AbstractModel thing)
        {
            switch (thing)
            {
                case CardModel card: Deck.Take(card); break;
                case RelicModel relic: Shelf.Add(relic); break;
                case PotionModel potion: Belt[Array.IndexOf(Belt, null)] = potion; break;
            }
        }
    }

    public sealed class PlayerCombatState
    {
        internal PlayerCombatState() { }

#if !EARLIER
        public PlayerTurnPhase Phase => OnMain(Stage);

        public int TurnNumber => OnMain(Turn);
#endif

        public int MaxEnergy => OnMain(3);

        public int Stars { get => OnMain(field); internal set; }

        public OrbQueue OrbQueue { get => OnMain(field); } = new();

        public IReadOnlyList<Creature> Pets { get => OnMain(field); internal set; } = [];

        public int Energy { get => OnMain(field); internal set; }

        public CardPile Hand { get => OnMain(field); } = new(PileType.Hand);

        public CardPile DrawPile { get => OnMain(field); } = new(PileType.Draw);

        public CardPile DiscardPile { get => OnMain(field); } = new(PileType.Discard);

        public CardPile ExhaustPile { get => OnMain(field); } = new(PileType.Exhaust);

        internal PlayerTurnPhase Stage { get; set; }

        internal int Turn { get; set; }

        internal CardPile PlayPile { get; } = new(PileType.Play);
    }
}

namespace MegaCrit.Sts2.Core.Entities.Orbs
{
    public sealed class OrbQueue
    {
        internal OrbQueue() { }

        public IReadOnlyList<OrbModel> Orbs { get => OnMain(field); internal set; } = [];

        public int Capacity { get => OnMain(field); internal set; }
    }
}
