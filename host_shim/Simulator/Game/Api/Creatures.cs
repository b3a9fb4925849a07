namespace MegaCrit.Sts2.Core.Entities.Creatures
{
    public sealed class Creature
    {
        internal Creature(string name, int hp) => (Name, CurrentHp, MaxHp) = (name, hp, hp);

        public string Name { get => Simulation.Costly(field); }

        public int CurrentHp { get => OnMain(field); private set; }

        public int MaxHp { get => OnMain(field); }

        public int Block { get => OnMain(field); internal set; }

        public bool IsAlive => CurrentHp > 0;

        public bool IsHittable => IsAlive;

        public uint? CombatId { get => OnMain(field); internal init; }

        public MonsterModel? Monster { get => OnMain(field); internal init; }

        internal int Strength { get; set; }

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

        /// <summary>Lingers after a fight, with that fight's last hand and energy.</summary>
        public PlayerCombatState? PlayerCombatState { get => OnMain(field); internal set; }
    }

    public sealed class PlayerCombatState
    {
        internal PlayerCombatState() { }

        public PlayerTurnPhase Phase { get => OnMain(field); internal set; }

        public int TurnNumber { get => OnMain(field); internal set; }

        public int Energy { get => OnMain(field); internal set; }

        public CardPile Hand { get => OnMain(field); } = new(PileType.Hand);

        public CardPile DrawPile { get => OnMain(field); } = new(PileType.Draw);

        public CardPile DiscardPile { get => OnMain(field); } = new(PileType.Discard);

        public CardPile ExhaustPile { get => OnMain(field); } = new(PileType.Exhaust);

        internal CardPile PlayPile { get; } = new(PileType.Play);
    }
}
