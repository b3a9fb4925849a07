namespace MegaCrit.Sts2.Core.Localization
{
    /// <summary>The command "language" changes only this code. All text stays English.</summary>
    [UsedBy(UsedByAttribute.Ritsu)]
    public sealed class LocManager
    {
        private static readonly LocManager One = new();

        private LocManager() { }

        /// <summary>Until the game has started there is none.</summary>
        [UsedBy(UsedByAttribute.Ritsu)]
        public static LocManager? Instance => typeof(LocManager).Read(AsTheGame(() => NGame.Instance) == null ? null : One);

        [UsedBy(UsedByAttribute.Ritsu)]
        public string Language => this.Read(Code);

        internal static string Code { get; set; } = "";

        /// <summary>Mods guard against the error that a missing table gives.</summary>
        [UsedBy(UsedByAttribute.Ritsu)]
        public LocTable GetTable(string name) => new(this.Read(AsTheGame(() => TextTables.KeysOf(name)?.ToArray())) ?? throw new KeyNotFoundException($"There is no table {name}"));
    }

    [UsedBy(UsedByAttribute.Saki)]
    public sealed class LocTable
    {
        private readonly string[] _keys;

        internal LocTable(string[] keys) => _keys = keys;

        [UsedBy(UsedByAttribute.Saki)]
        public IReadOnlyList<LocString> GetLocStringsWithPrefix(string prefix) =>
            [.. this.Read(_keys).Where(key => key.StartsWith(prefix, StringComparison.Ordinal)).Select(key => new LocString(Content.TitleOf(key.Split('.')[^2])) { LocEntryKey = key })];
    }

    public sealed class LocString
    {
        private readonly bool _exists;

        /// <param name="text">Null stands for a key that the game's tables lack. Formatting it throws.</param>
        internal LocString(string? text) => (Text, _exists) = (text ?? "", text != null);

        internal string Text { get; set; }

        [UsedBy(UsedByAttribute.Agent)]
        public string LocEntryKey { get => this.Read(field); internal init; } = "";

        [UsedBy(UsedByAttribute.Agent)]
        public bool Exists() => this.Read(_exists);

        [UsedBy(UsedByAttribute.BaseLib)]
        public string GetRawText() => this.Read(Text);

        /// <summary>As in the real game, a placeholder that no variable has filled stays in the text, and an error is logged.</summary>
        public string GetFormattedText()
        {
            if (Text.Contains('{'))
            {
                GD.Print($"[ERROR] Localization formatting error: {Text}");
            }
            return _exists ? this.Costly(Text) : throw new KeyNotFoundException("The table has no such text");
        }
    }
}

namespace MegaCrit.Sts2.Core.Localization.DynamicVars
{
    public sealed class DynamicVarSet
    {
        internal DynamicVarSet() { }

        [UsedBy(UsedByAttribute.Agent)]
        public IEnumerable<DynamicVar> Values => this.Read(All);

        internal List<DynamicVar> All { get; } = [];

        public DynamicVarSet Clone(AbstractModel owner)
        {
            var copy = new DynamicVarSet();
            copy.All.AddRange(this.Read(All).Select(one => new DynamicVar(one.Key, one.Base)));
            return copy;
        }

        public void AddTo(LocString text) =>
            text.Text = this.Read(All).Aggregate(text.Text, (filled, one) => filled.Replace($"{{{one.Key}}}", $"{one.Base}"));
    }

    public sealed class DynamicVar
    {
        internal DynamicVar(string name, int value) => (Key, Base, Preview) = (name, value, value);

        public string Name => this.Read(Key);

        public decimal BaseValue => this.Read(Base);

        /// <summary>The value can have a fraction, which the game drops when it shows or uses the number.</summary>
        public decimal PreviewValue => this.Read(Preview);

        internal string Key { get; }

        internal int Base { get; }

        internal decimal Preview { get; set; }
    }
}
