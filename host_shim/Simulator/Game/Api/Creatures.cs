namespace MegaCrit.Sts2.Core.Entities.Creatures
{
    [UsedBy(UsedByAttribute.KitLib)]
    public enum HpDisplay { [UsedBy(UsedByAttribute.Cat)] Normal, [UsedBy(UsedByAttribute.Cat)] InfiniteWithNumbers, [UsedBy(UsedByAttribute.KitLib)] InfiniteWithoutNumbers }

    public sealed class Creature
    {
        private readonly List<PowerModel> _powers = [];

        internal Creature(string name, int hp) => (Name, CurrentHp, MaxHp) = (name, hp, hp);

        public string Name { get => this.Costly(field); }

        public int CurrentHp { get => this.Read(field); internal set; }

        public int MaxHp { get => this.Read(field); internal set; }

        public int Block { get => this.Read(field); internal set; }

        [UsedBy(UsedByAttribute.Cat)]
        public HpDisplay HpDisplay { get => this.Read(field); internal set; }

        public bool IsAlive => this.Read(CurrentHp > 0);

        public bool IsHittable => this.Read(IsAlive);

        public uint? CombatId { get => this.Read(field); internal set; }

        public MonsterModel? Monster { get => this.Read(field); internal init; }

        public IReadOnlyList<PowerModel> Powers => this.Read(_powers);

        internal int Power(string entry) => _powers.Find(power => power.Id.Entry == entry)?.Amount ?? 0;

        internal void Apply(string entry, PowerType type, int amount, Creature? applier = null)
        {
            if (amount != 0 && Power(entry) == 0)
            {
                _powers.Add(new PowerModel(entry, type));
            }
            if (amount != 0 && _powers.Find(one => one.Id.Entry == entry) is { } changed)
            {
                changed.Amount += amount;
                CombatManager.Instance.History.Add(new PowerReceivedEntry(this, changed, amount, applier));
            }
            _powers.RemoveAll(power => power.Amount == 0);
        }

        internal void ClearPowers() => _powers.Clear();

        internal DamageResult Hit(int damage)
        {
            int blocked = Math.Min(Block, damage), lost = Math.Min(CurrentHp, damage - blocked);
            Block -= blocked;
            CurrentHp -= lost;
            return new DamageResult(this, blocked, lost);
        }

        internal void Heal(int amount) => CurrentHp = Math.Min(MaxHp, CurrentHp + amount);
    }
}

namespace MegaCrit.Sts2.Core.Entities.Players
{
    public sealed class Player
    {
        private RelicGrabBag? _relicBag;

        internal Player(CharacterModel character, ulong netId = Session.HostId)
        {
            (Character, Creature, NetId) = (character, new Creature(character.Id.Entry, character.Hp), netId);
            Deck.TakeAll(character.Deck.Select(rule => new CardModel(rule)));
        }

        [UsedBy(UsedByAttribute.Mate)]
        public static Player CreateForNewRun(CharacterModel character, UnlockState unlocks, ulong netId) =>
            typeof(Player).Read(AsTheGame(() => unlocks != null && netId == Session.HostId ? new Player(character) : throw new ArgumentException("That is not the local player")));

        public ulong NetId { get => this.Read(field); }

        public CharacterModel Character { get => this.Read(field); }

        public Creature Creature { get => this.Read(field); }

        public int Gold { get => this.Read(field); internal set; } = 50;

        public CardPile Deck { get => this.Read(field); } = new(PileType.Deck);

        public IReadOnlyList<RelicModel> Relics => this.Read(Shelf);

        [UsedBy(UsedByAttribute.AlphaSlayer)]
        public PlayerRngSet PlayerRng { get => this.Read(field); } = new();

        [UsedBy(UsedByAttribute.Training)]
        public RelicGrabBag RelicGrabBag => this.Read(_relicBag ??= AsTheGame(() => new RelicGrabBag()));

        /// <summary>An empty slot holds null.</summary>
        public IReadOnlyList<PotionModel?> PotionSlots => this.Read(Belt);

#if SINCE_0_111
        public bool CanUseOrRemovePotions => this.Read(Creature.IsAlive);
#else
        public bool CanRemovePotions => this.Read(Creature.IsAlive);
#endif

        internal List<RelicModel> Shelf { get; } = [];

        internal PotionModel?[] Belt { get; set; } = new PotionModel?[3];

        internal bool TakesPotions => Belt.Contains(null) && !this.Has(RareContent.DryCork);

        /// <summary>This state remains after a fight, with that fight's last hand and energy.</summary>
        public PlayerCombatState? PlayerCombatState { get => this.Read(field); internal set; }

        /// <summary>The relic does not do what it does upon pickup.</summary>
        [UsedBy(UsedByAttribute.Loadout)]
        public void AddRelicInternal(RelicModel relic, int index = -1, bool silent = false) => Input(AsTheGame(() => $"add_relic {relic.Id.Entry}"), () => () =>
        {
            Command.Require(!relic.IsCanonical, "A definition cannot be owned");
            Gain(relic);
        });

        /// <summary>Gives the thing to the player, and waits for any screen that gaining it opens.</summary>
        internal async Task Obtain(AbstractModel thing)
        {
            Gain(thing);
            if (thing is not RelicModel relic)
            {
                return;
            }
            await Tutorials.Show(Tutorials.Relic);
            await (relic.Rule.Entry == RareContent.JackInTheBox.Entry ? RareContent.OpenTheBox(this) : Task.CompletedTask);
            if (relic.Rule.OpensRewards)
            {
                Dice dice = RunManager.Instance.State!.Dice($"gift {Shelf.Count}", PlayerRngType.Rewards);
                await Animation();
                await Choices.Rewards(new CardReward(Content.Cards(dice, 3)), new CardReward(Content.Cards(dice, 3)));
            }
        }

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
        internal PlayerCombatState(Player owner) => Hand.Owner = owner;

        public PlayerTurnPhase Phase => this.Read(Stage);

        public int TurnNumber => this.Read(Turn);

        public int MaxEnergy => this.Read(3);

        public int Stars { get => this.Read(field); internal set; }

#if SINCE_0_114
        public IReadOnlyList<FoolArrows.ArrowSlot> Arrows => this.Read<FoolArrows.ArrowSlot[]>([new(true), new(false)]);
#endif

        public OrbQueue OrbQueue { get => this.Read(field); } = new();

        public IReadOnlyList<Creature> Pets { get => this.Read(field); internal set; } = [];

        public int Energy { get => this.Read(field); internal set; }

        public CardPile Hand { get => this.Read(field); } = new(PileType.Hand);

        public CardPile DrawPile { get => this.Read(field); } = new(PileType.Draw);

        public CardPile DiscardPile { get => this.Read(field); } = new(PileType.Discard);

        public CardPile ExhaustPile { get => this.Read(field); } = new(PileType.Exhaust);

        internal PlayerTurnPhase Stage { get; set; }

        internal int Turn { get; set; }

        internal bool HasEndedTurn { get; set; }

        /// <summary>The melodies of the cards that were played this turn.</summary>
        internal HashSet<string?> Melodies { get; } = [];

        internal CardPile PlayPile { get; } = new(PileType.Play);
    }
}

namespace MegaCrit.Sts2.Core.Entities.Orbs
{
    public sealed class OrbQueue
    {
        internal OrbQueue() { }

        public IReadOnlyList<OrbModel> Orbs { get => this.Read(field); internal set; } = [];

        public int Capacity { get => this.Read(field); internal set; }
    }
}

#if SINCE_0_114
namespace MegaCrit.Sts2.Core.Entities.FoolArrows
{
    [UsedBy(UsedByAttribute.Agent)]
    public sealed class ArrowSlot
    {
        internal ArrowSlot(bool isAvailable) => IsAvailable = isAvailable;

        [UsedBy(UsedByAttribute.Agent)]
        public bool IsAvailable { get => this.Read(field); }
    }
}

namespace MegaCrit.Sts2.Core.Commands
{
    [UsedBy(UsedByAttribute.Agent)]
    public static class MelodyCmd
    {
        [UsedBy(UsedByAttribute.Agent)]
        public static bool PlayedWahThisTurn(Player player) => typeof(MelodyCmd).Read(HasPlayed(player, "Wah"));

        [UsedBy(UsedByAttribute.Agent)]
        public static bool PlayedChoThisTurn(Player player) => typeof(MelodyCmd).Read(HasPlayed(player, "Cho"));

        [UsedBy(UsedByAttribute.Agent)]
        public static bool PlayedKiThisTurn(Player player) => typeof(MelodyCmd).Read(HasPlayed(player, "Ki"));

        private static bool HasPlayed(Player player, string melody) => AsTheGame(() => player.PlayerCombatState!.Melodies.Contains(melody));
    }
}
#endif
