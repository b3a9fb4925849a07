namespace MegaCrit.Sts2.Core.Entities.Rngs
{
    internal enum RunRngType { Shuffle, CombatCardGeneration, CombatTargets, MonsterAi, Niche, TreasureRoomRelics }

    internal enum PlayerRngType { Rewards, Shops }
}

namespace MegaCrit.Sts2.Core.Random
{
    [UsedBy(UsedByAttribute.AlphaSlayer)]
    public sealed class PlayerRngSet
    {
        internal PlayerRngSet() { }

        internal Dictionary<PlayerRngType, Rng> Streams { get; } = Enum.GetValues<PlayerRngType>().ToDictionary(type => type, _ => new Rng(salt: null));

        [UsedBy(UsedByAttribute.AlphaSlayer)]
        private Dictionary<PlayerRngType, Rng> _rngs => this.Read(Streams);
    }
}

namespace MegaCrit.Sts2.Core.Runs
{
    public sealed class RunRngSet
    {
        private readonly ulong _first;

        internal RunRngSet(string seed) => (StringSeed, Seed, _first) = (seed, unchecked((uint)Dice.Hash(seed)), unchecked((uint)Dice.Hash(seed)));

        public string StringSeed { get => this.Read(field); }

        /// <summary>Maps and events take their dice from this. It has no setter, so mods write its backing field.</summary>
        [UsedBy(UsedByAttribute.Training)]
        public ulong Seed { get => this.Read(field); }

        internal string? Salt => Seed == _first ? null : $"{Seed}";

        internal Dictionary<RunRngType, Rng> Streams { get; } = Enum.GetValues<RunRngType>().ToDictionary(type => type, _ => new Rng(salt: null));

        [UsedBy(UsedByAttribute.Bank)]
        private Dictionary<RunRngType, Rng> _rngs => this.Read(Streams);
    }

    [UsedBy(UsedByAttribute.Loadout)]
    public sealed class RelicGrabBag
    {
        internal RelicGrabBag() { }

        internal Lineup<RelicModel> Relics { get; } = new(World.Current.AllRelics);

        [UsedBy(UsedByAttribute.Loadout)]
        private Dictionary<Entities.Relics.RelicRarity, Lineup<RelicModel>> _deques => this.Read<Dictionary<Entities.Relics.RelicRarity, Lineup<RelicModel>>>(new()
        {
            [Entities.Relics.RelicRarity.Common] = Relics,
            [Entities.Relics.RelicRarity.Rare] = new([]),
        });
    }
}

namespace MegaCrit.Sts2.Core.Rooms
{
    [UsedBy(UsedByAttribute.KitLib)]
    public sealed class RoomSet
    {
        private const int WeakFights = 2, NormalFights = 12, EliteFights = 4;

        internal RoomSet(RunState run)
        {
            Pool =
            [
                .. from type in new[] { RoomType.Monster, RoomType.Elite, RoomType.Boss }
                   from monsters in World.Current.EncountersOf(type, run)
                   from isWeak in type == RoomType.Monster ? new[] { true, false } : [false]
                   select new EncounterModel(type, monsters, isWeak),
            ];
            Normal = new([.. Some(RoomType.Monster, isWeak: true, WeakFights), .. Some(RoomType.Monster, isWeak: false, NormalFights)]);
            Elite = new(Some(RoomType.Elite, isWeak: false, EliteFights));
        }

        [UsedBy(UsedByAttribute.KitLib)]
        public IList<EncounterModel> normalEncounters => this.Read(Normal);

        [UsedBy(UsedByAttribute.KitLib)]
        public int normalEncountersVisited => this.Read(Normal.Taken);

        [UsedBy(UsedByAttribute.KitLib)]
        public IList<EncounterModel> eliteEncounters => this.Read(Elite);

        [UsedBy(UsedByAttribute.KitLib)]
        public int eliteEncountersVisited => this.Read(Elite.Taken);

        [UsedBy(UsedByAttribute.KitLib)]
        public IList<EventModel> events => this.Read(Events);

        [UsedBy(UsedByAttribute.KitLib)]
        public int eventsVisited => this.Read(Events.Taken);

        /// <summary>Each ordinary fight is listed as a weak one too, so that the first fights of an act have a pool of their own.</summary>
        internal EncounterModel[] Pool { get; }

        internal Lineup<EncounterModel> Normal { get; }

        internal Lineup<EncounterModel> Elite { get; }

        internal Lineup<EventModel> Events { get; } = new(Simulator.Events.Dealt);

        private IEnumerable<EncounterModel> Some(RoomType type, bool isWeak, int count) =>
            Enumerable.Repeat(Pool.Where(one => one.RoomType == type && one.IsWeak == isWeak), count).SelectMany(pool => pool).Take(count);
    }
}
