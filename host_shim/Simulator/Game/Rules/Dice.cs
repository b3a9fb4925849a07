namespace Simulator;

/// <summary>
/// Seeded random numbers that are the same in every process. string.GetHashCode is avoided, because it differs between
/// processes.
/// </summary>
internal sealed class Dice(string seed, string purpose)
{
    private readonly Random _random = new(Hash($"{seed}/{purpose}"));
    private Dictionary<string, Dice>? _salted;

    public static int Hash(string text) => text.Aggregate(17, (hash, unit) => unchecked(hash * 31 + unit));

    /// <summary>Returns these dice, or others for the same purpose if a mod has given their stream a salt.</summary>
    public Dice With(string? salt) => salt == null ? this : (_salted ??= []).GetValueOrDefault(salt) ?? (_salted[salt] = new(salt, purpose));

    public int Below(int limit) => _random.Next(limit);

    public T Pick<T>(IReadOnlyList<T> items) => items[Below(items.Count)];

    public T[] Shuffled<T>(IEnumerable<T> items)
    {
        T[] shuffled = [.. items];
        _random.Shuffle(shuffled);
        return shuffled;
    }
}
