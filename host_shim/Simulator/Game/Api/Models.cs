namespace MegaCrit.Sts2.Core.Localization
{
    public sealed class LocString
    {
        private readonly string _text;

        internal LocString(string text) => _text = text;

        public string GetFormattedText() => Costly(_text);
    }
}

namespace MegaCrit.Sts2.Core.Debug
{
    public sealed class ReleaseInfoManager
    {
        private ReleaseInfoManager() { }

        public static ReleaseInfoManager Instance { get => OnMain(field); } = new();

        public ReleaseInfo? ReleaseInfo { get => OnMain(field); } = new();
    }

    public sealed class ReleaseInfo
    {
        internal ReleaseInfo() { }

        public string Version => OnMain("simulator");
    }
}

namespace MegaCrit.Sts2.Core.Entities.Powers
{
    public enum PowerType { None, Buff, Debuff }
}

namespace MegaCrit.Sts2.Core.Models
{
    public static class ModelDb
    {
        internal static bool IsLoaded { get; set; }

        public static IEnumerable<CharacterModel> AllCharacters => Loaded(Content.Characters);

        [UsedBy(UsedByAttribute.Agent)]
        public static IEnumerable<CardModel> AllCards => Loaded(Content.AllCards);

        [UsedBy(UsedByAttribute.Agent)]
        public static IEnumerable<RelicModel> AllRelics => Loaded(Content.AllRelics);

        [UsedBy(UsedByAttribute.Agent)]
        public static IEnumerable<PotionModel> AllPotions => Loaded(Content.AllPotions);

#if !EARLIER
        public static IReadOnlyList<IReadOnlyList<ActModel>> ActsByIndex => Loaded(Content.Acts);
#endif

        private static T Loaded<T>(T models) =>
            OnMain(IsLoaded) ? models : throw new InvalidOperationException("The models are not loaded yet");
    }

    public sealed class ModelId
    {
        internal ModelId(string entry) => Entry = entry;

        public string Entry { get => OnMain(field); }
    }

    public abstract class AbstractModel
    {
        internal AbstractModel(string entry) => Id = new ModelId(entry);

        public ModelId Id { get => OnMain(field); }
    }

    public sealed class CharacterModel : AbstractModel
    {
        internal CharacterModel(string entry, int hp, CardRule[] deck) : base(entry) => (Hp, Deck) = (hp, deck);

        internal int Hp { get; }

        internal CardRule[] Deck { get; }
    }

    public sealed class ActModel : AbstractModel
    {
        internal ActModel(string entry) : base(entry) { }
    }

    public sealed class ModifierModel : AbstractModel
    {
        internal ModifierModel(string entry) : base(entry) { }
    }

    public sealed class PowerModel : AbstractModel
    {
        internal PowerModel(string entry, PowerType type) : base(entry) => Type = type;

        public LocString Title => new(Content.TitleOf(Id.Entry));

        public PowerType Type { get => OnMain(field); }

        public int Amount { get => OnMain(field); internal set; }

        public bool IsVisible => OnMain(Id.Entry != Content.HiddenPower);
    }

    public sealed class OrbModel : AbstractModel
    {
        internal OrbModel(string entry) : base(entry) { }
    }

    public sealed class RelicModel : AbstractModel
    {
        internal RelicModel(RelicRule rule) : base(rule.Entry) => Rule = rule;

        public LocString Title => new(Content.TitleOf(Rule.Entry));

        public LocString DynamicDescription => new(Rule.Text);

        public bool ShowCounter => OnMain(Rule.CountsFloors);

        public int DisplayAmount => RunManager.Instance.State?.TotalFloor ?? 0;

        internal RelicRule Rule { get; }
    }

    public sealed class MonsterModel : AbstractModel
    {
        internal MonsterModel(MonsterRule rule) : base(rule.Entry) => Rule = rule;

        public MoveState? NextMove { get => OnMain(field); internal set; }

        internal MonsterRule Rule { get; }
    }
}

namespace MegaCrit.Sts2.Core.MonsterMoves.MonsterMoveStateMachine
{
    public sealed class MoveState
    {
        internal MoveState(MoveRule rule) => Rule = rule;

        public IReadOnlyList<AbstractIntent> Intents =>
            OnMain<AbstractIntent[]>([Rule.Type == IntentType.Attack ? new AttackIntent(Rule) : new PlainIntent(Rule)]);

        internal MoveRule Rule { get; }
    }
}

namespace MegaCrit.Sts2.Core.MonsterMoves.Intents
{
    public enum IntentType { Attack, DeathBlow, Defend, Buff, Debuff, DebuffStrong, CardDebuff }

    public abstract class AbstractIntent
    {
        internal AbstractIntent(MoveRule rule) => Rule = rule;

        public IntentType IntentType => OnMain(Rule.Type);

        internal MoveRule Rule { get; }
    }

    public sealed class AttackIntent : AbstractIntent
    {
        internal AttackIntent(MoveRule rule) : base(rule) { }

        /// <summary>Zero for a single hit, which callers must read as one.</summary>
        public int Repeats => OnMain(Rule.Hits == 1 ? 0 : Rule.Hits);

        public int GetSingleDamage(IEnumerable<Creature> targets, Creature owner) => targets.Any()
            ? Costly(Rule.Amount + owner.Power(Content.Muscle))
            : throw new InvalidOperationException("An attack needs a target");
    }

    internal sealed class PlainIntent(MoveRule rule) : AbstractIntent(rule);
}
