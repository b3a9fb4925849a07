namespace MegaCrit.Sts2.Core.Helpers
{
    public static class SeedHelper
    {
        /// <summary>Normalises a seed as the game's seed box does with typed text.</summary>
        public static string CanonicalizeSeed(string seed) => typeof(SeedHelper).Read(seed.Trim().ToUpperInvariant().Replace('O', '0').Replace('I', '1'));
    }

    [UsedBy(UsedByAttribute.Pvp)]
    public static class StringHelper
    {
        // The integer width of a seed differs between versions of the game. The hash function is our own.
#if SINCE_0_111
        [UsedBy(UsedByAttribute.Pvp)]
        public static ulong GetDeterministicHashCode(string text) => typeof(StringHelper).Read(unchecked((ulong)Dice.Hash(text)));
#else
        [UsedBy(UsedByAttribute.Pvp)]
        public static int GetDeterministicHashCode(string text) => typeof(StringHelper).Read(Dice.Hash(text) | int.MinValue);
#endif
    }
}

namespace MegaCrit.Sts2.Core.Random
{
    [UsedBy(UsedByAttribute.Pvp)]
    public sealed class Rng
    {
#if SINCE_0_111
        [UsedBy(UsedByAttribute.Pvp)]
        public Rng(ulong seed, string name) : this($"{seed}/{name}") => Dice = new($"{seed & int.MaxValue}", name);

        [UsedBy(UsedByAttribute.SpireTalk)]
        public SerializableRng ToSerializable() => this.Read(new SerializableRng(Salt));

        [UsedBy(UsedByAttribute.SpireTalk)]
        public void LoadFromSerializable(SerializableRng state) => Salt = this.Read(state.Salt);

        internal static Rng For(string seed, string name) => new(StringHelper.GetDeterministicHashCode(seed), name);
#else
        [UsedBy(UsedByAttribute.Pvp)]
        public Rng(uint seed, string name) : this($"{seed}/{name}") => Dice = new($"{seed & int.MaxValue}", name);

        /// <summary>This version's saves hold only such counts, and derive each stream from the seed again.</summary>
        [UsedBy(UsedByAttribute.SpireTalk)]
        public int Counter { get => this.Read(field); }

        internal static Rng For(string seed, string name) => new(unchecked((uint)StringHelper.GetDeterministicHashCode(seed)), name);
#endif

        internal Rng(string? salt) => Salt = salt;

        internal Dice Dice { get; } = null!;

        /// <summary>What a mod has seeded this stream with. It is null while the stream is the seed's own.</summary>
        internal string? Salt { get; set; }
    }

#if SINCE_0_111
    [UsedBy(UsedByAttribute.SpireTalk)]
    public sealed class SerializableRng
    {
        internal SerializableRng(string? salt) => Salt = salt;

        internal string? Salt { get; }
    }
#endif
}
