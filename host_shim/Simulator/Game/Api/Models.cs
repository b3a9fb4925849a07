namespace MegaCrit.Sts2.Core.Debug
{
    public sealed class ReleaseInfoManager
    {
        private ReleaseInfoManager() { }

        public static ReleaseInfoManager Instance { get => typeof(ReleaseInfoManager).Read(field); } = new();

        public ReleaseInfo? ReleaseInfo { get => this.Read(field); } = new();
    }

    public sealed class ReleaseInfo
    {
        internal ReleaseInfo() { }

        public string Version => this.Read("simulator");
    }
}

namespace MegaCrit.Sts2.Core.Entities.Powers
{
    public enum PowerType { None, Buff, Debuff }
}

namespace MegaCrit.Sts2.Core.Entities.Relics
{
    [UsedBy(UsedByAttribute.Mcp)]
    public enum RelicRarity { [UsedBy(UsedByAttribute.Mcp)] Common, [UsedBy(UsedByAttribute.Mcp)] Rare }
}

namespace MegaCrit.Sts2.Core.Models
{
    public static class ModelDb
    {
        internal static bool IsLoaded { get; set; }

        public static IEnumerable<CharacterModel> AllCharacters => Loaded(Content.Characters);

        [UsedBy(UsedByAttribute.Agent)]
        public static IEnumerable<CardModel> AllCards => Loaded(World.Current.AllCards);

        [UsedBy(UsedByAttribute.Agent)]
        public static IEnumerable<RelicModel> AllRelics => Loaded(World.Current.AllRelics);

        [UsedBy(UsedByAttribute.Agent)]
        public static IEnumerable<PotionModel> AllPotions => Loaded(World.Current.AllPotions);

        [UsedBy(UsedByAttribute.Agent)]
        public static IEnumerable<PowerModel> AllPowers => Loaded(Glossary.Powers);

        [UsedBy(UsedByAttribute.Agent)]
        public static IEnumerable<MonsterModel> Monsters => Loaded(Array.ConvertAll(World.Current.Monsters, rule => new MonsterModel(rule)));

        public static IEnumerable<EncounterModel> AllEncounters => Loaded(AsTheGame(() => World.Current.AllEncounters));

        /// <summary>The event that follows a victory is in no list.</summary>
        [UsedBy(UsedByAttribute.KitLib)]
        public static IEnumerable<EventModel> AllEvents => Loaded(Simulator.Events.Entries.Select(entry => new EventModel(entry, text: null) { IsCanonical = true }));

        [UsedBy(UsedByAttribute.KitLib)]
        public static IEnumerable<EventModel> AllAncients => Loaded(Simulator.Events.Ancients.Select(entry => new EventModel(entry, text: null) { IsCanonical = true }));

        [UsedBy(UsedByAttribute.SlayTheHuman)]
        public static IEnumerable<ActModel> Acts => Loaded(World.Current.Acts.SelectMany(place => place));

        public static IReadOnlyList<IReadOnlyList<ActModel>> ActsByIndex => Loaded(World.Current.Acts);

        private static T Loaded<T>(T models, [System.Runtime.CompilerServices.CallerMemberName] string member = "") =>
            typeof(ModelDb).Read(IsLoaded, member) ? models : throw new InvalidOperationException("The models are not loaded yet");
    }

    public sealed class ModelId
    {
        private readonly string _whole;

        internal ModelId(string category, string entry) => (Entry, _whole) = (entry, $"{category}.{entry}");

        public string Entry { get => this.Read(field); }

        [UsedBy(UsedByAttribute.Mcp)]
        public sealed override string ToString() => _whole;
    }

    public abstract class AbstractModel
    {
        internal AbstractModel(string entry) => Id = new ModelId(GetType().Name.Replace("Model", "").ToUpperInvariant(), entry);

        public ModelId Id { get => this.Read(field); }
    }

    public sealed class CharacterModel : AbstractModel
    {
        internal CharacterModel(string entry, int hp, CardRule[] deck) : base(entry) => (Hp, Deck) = (hp, deck);

        public bool IsPlayable => this.Read(true);

        internal int Hp { get; }

        internal CardRule[] Deck { get; }
    }

    public sealed class ActModel : AbstractModel
    {
        internal ActModel(string entry) : base(entry) { }

        public LocString Title => this.Read(new LocString(Content.TitleOf(Id.Entry)));

        public EncounterModel BossEncounter =>
            this.Read(AsTheGame(() => new EncounterModel(RoomType.Boss, World.Current.EncountersOf(RoomType.Boss, RunManager.Instance.State!)[0])));

        public EncounterModel? SecondBossEncounter { get => this.Read(field); internal set; }

        [UsedBy(UsedByAttribute.Loadout)]
        public IEnumerable<EncounterModel> AllEncounters => this.Read(AsTheGame(() => RunManager.Instance.State!.Rooms.Pool));

        [UsedBy(UsedByAttribute.KitLib)]
        private RoomSet _rooms => this.Read(AsTheGame(() => RunManager.Instance.State!.Rooms));

        /// <summary>The result is lazy, and rolls the acts again each time it is enumerated.</summary>
        [UsedBy(UsedByAttribute.Pvp)]
        public static IEnumerable<ActModel> GetRandomList(Rng rng, UnlockState unlocks, bool isMultiplayer) =>
            typeof(ActModel).Read(World.Current.Acts).Select(rng.Dice.Pick);

        /// <summary>Returns the acts that the game's own lobby rolls for a seed.</summary>
        internal static ActModel[] Roll(string seed) => [.. GetRandomList(Rng.For(seed, "act_selection"), new([]), false)];
    }

    public sealed class EncounterModel : AbstractModel
    {
        internal EncounterModel(RoomType type, MonsterRule[] monsters, bool isWeak = false)
            : base($"{NameOf(monsters)}_{(isWeak ? "WEAK" : type == RoomType.Monster ? "NORMAL" : $"{type}".ToUpperInvariant())}") =>
            (RoomType, Monsters, IsWeak) = (type, monsters, isWeak);

        [UsedBy(UsedByAttribute.Ritsu)]
        public bool IsWeak { get => this.Read(field); }

        public LocString Title => this.Read(new LocString(Content.TitleOf(NameOf(Monsters))));

        [UsedBy(UsedByAttribute.KitLib)]
        public RoomType RoomType { get => this.Read(field); }

        internal MonsterRule[] Monsters { get; }

        internal bool IsMutable { get; private init; }

        [UsedBy(UsedByAttribute.KitLib)]
        public EncounterModel ToMutable() => this.Read(AsTheGame(() => new EncounterModel(RoomType, Monsters) { IsMutable = true }));

        private static string NameOf(MonsterRule[] monsters) => monsters.DistinctBy(rule => rule.Entry).Count() > 1
            ? string.Join("_AND_", monsters.Select(rule => rule.Entry.Split('_')[^1]))
            : monsters.Length switch { 1 => monsters[0].Entry, 2 => $"TWO_{monsters[0].Entry}S", _ => $"THREE_{monsters[0].Entry}S" };
    }

    /// <summary>A card belongs to a character if it is in the first deck of that one alone.</summary>
    [UsedBy(UsedByAttribute.Agent)]
    public sealed class CardPoolModel
    {
        private readonly CardRule _rule;

        internal CardPoolModel(CardRule rule) => _rule = rule;

        [UsedBy(UsedByAttribute.Agent)]
        public string Title => this.Read(AsTheGame(() =>
            Array.FindAll(Content.Characters, one => one.Deck.Any(card => card.Entry == _rule.Entry)) is [var only] ? only.Id.Entry.ToLowerInvariant() : "colorless"));
    }

    public sealed class ModifierModel : AbstractModel
    {
        internal ModifierModel(string entry) : base(entry) { }
    }

    public sealed class PowerModel : AbstractModel
    {
        internal PowerModel(string entry, PowerType type) : base(entry) => Type = type;

        public LocString Title => this.Read(new LocString(Id.Entry == Glossary.MockPower ? null : Content.TitleOf(Id.Entry)));

        [UsedBy(UsedByAttribute.Agent)]
        public LocString Description => this.Read(new LocString(Glossary.OfPower(Id.Entry)));

        public LocString SmartDescription => this.Read(new LocString(Glossary.OfPower(Id.Entry, $"{Amount}")));

        /// <summary>A power's own tip need not be the first, and Ticking has no tips.</summary>
        public IEnumerable<IHoverTip> HoverTips => this.Costly(AsTheGame<IHoverTip[]>(() => Id.Entry == Content.Ticking ? [] :
            [.. Glossary.TipsFor(Id.Entry == Content.Dented ? "[gold]Block" : ""), new HoverTip(Id.ToString(), Title.Text, SmartDescription.Text)]));

        public PowerType Type { get => this.Read(field); }

        public int Amount { get => this.Read(field); internal set; }

        public bool IsVisible => this.Read(Id.Entry != Content.HiddenPower);

        public int DisplayAmount => this.Read(Id.Entry == Content.Ticking ? Count : Amount);

        public PowerType TypeForCurrentAmount => this.Read(Amount < 0 ? PowerType.Debuff : Type);

        internal int Count { get; set; }
    }

    public sealed class OrbModel : AbstractModel
    {
        internal OrbModel(string entry) : base(entry) { }

        public LocString Title => this.Read(new LocString(Content.TitleOf(Id.Entry)));

        public decimal PassiveVal => this.Costly(1.0m);

        public decimal EvokeVal => this.Costly(0m);
    }

    public sealed class RelicModel : AbstractModel
    {
        internal RelicModel(RelicRule rule) : base(rule.Entry) => Rule = rule;

        public LocString Title => this.Read(new LocString(Content.TitleOf(Rule.Entry)));

        public LocString DynamicDescription => this.Read(new LocString(Rule.Text));

        public IEnumerable<IHoverTip> HoverTipsExcludingRelic => this.Costly(Glossary.TipsFor(Rule.Text));

        public Entities.Relics.RelicRarity Rarity => this.Read(Rule.OpensRewards ? Entities.Relics.RelicRarity.Rare : Entities.Relics.RelicRarity.Common);

        public bool IsMelted { get => this.Read(field); internal set; }

        public bool ShowCounter => this.Read(Rule.CountsFloors);

        public int DisplayAmount => this.Read(RunManager.Instance.State?.TotalFloor ?? 0);

        internal RelicRule Rule { get; }

        internal bool IsCanonical { get; init; }

        [UsedBy(UsedByAttribute.KitLib)]
        public RelicModel ToMutable() => this.Read(new RelicModel(Rule));
    }

    public sealed class MonsterModel : AbstractModel
    {
        internal MonsterModel(MonsterRule rule) : base(rule.Entry) => Rule = rule;

        [UsedBy(UsedByAttribute.Agent)]
        public LocString Title => this.Read(new LocString(Rule.Name));

        [UsedBy(UsedByAttribute.Agent)]
        public int MinInitialHp => this.Read(Rule.Hp);

        [UsedBy(UsedByAttribute.Agent)]
        public int MaxInitialHp => this.Read(Rule.Hp + 3);

        [UsedBy(UsedByAttribute.Ritsu)]
        public Rng Rng { get => this.Read(field); } = new(salt: null);

        public MoveState? NextMove { get => this.Read(field); internal set; }

#if SINCE_0_114
        [UsedBy(UsedByAttribute.Spirectl)]
        public bool IsInteractable => this.Read(ShowsHealth);
#else
        public bool IsHealthBarVisible => this.Read(ShowsHealth);
#endif

        internal bool ShowsHealth { get; init; } = true;

        internal MonsterRule Rule { get; }
    }
}
