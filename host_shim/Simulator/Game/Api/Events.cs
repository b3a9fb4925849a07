namespace MegaCrit.Sts2.Core.Models
{
    public sealed class EventModel : AbstractModel
    {
        private readonly string? _text;

        internal EventModel(string entry, string? text) : base(entry) => _text = text;

        public LocString Title => this.Read(new LocString(Content.TitleOf(Id.Entry)));

        /// <summary>Each read returns a new object, which lacks the event's variables.</summary>
        public LocString? Description => this.Read(new LocString(_text));

        public DynamicVarSet DynamicVars { get => this.Read(field); } = new();

        [UsedBy(UsedByAttribute.Loadout)]
        public Rng Rng => this.Read(AsTheGame(() => RunManager.Instance.State!.EventRng));

        /// <summary>Whether the players of a co-op run vote on this event's options.</summary>
        internal bool IsShared { get; init; }

        internal bool IsCanonical { get; init; }

        public Player? Owner => this.Read(RunManager.Instance.State?.Player);
    }
}

namespace MegaCrit.Sts2.Core.Events
{
    public sealed class EventOption
    {
        internal EventOption(string key, string text, Func<Task> effect) =>
            (TextKey, Title, Description, Effect) = ($"EVENT.pages.INITIAL.options.{key}", new(Content.TitleOf(key)), new(text), effect);

        public string TextKey { get => this.Read(field); }

        public LocString Title { get => this.Read(field); }

        public LocString Description { get => this.Read(field); }

        public bool IsLocked { get => this.Read(field); internal init; }

        public bool IsProceed { get => this.Read(field); internal init; }

        public bool WasChosen { get => this.Read(field); internal set; }

        /// <summary>An option for which this is false can be chosen again.</summary>
        [UsedBy(UsedByAttribute.C163q)]
        private bool DisableOnChosen => this.Read(!IsProceed);

        public RelicModel? Relic { get => this.Read(field); internal init; }

        public IEnumerable<IHoverTip> HoverTips => this.Costly(Glossary.TipsFor(Description.Text));

        /// <summary>Most options have no such function.</summary>
        public Func<Player, bool>? WillKillPlayer { get => this.Read(field); internal init; }

        internal Func<Task> Effect { get; }
    }
}
