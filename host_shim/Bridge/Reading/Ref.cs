namespace GameMod.Bridge;

/// <summary>
/// An object of the game, as Python holds it. Given the object itself, pythonnet would reflect
/// over its whole class on the game thread, and show only the declared interface of a result.
/// </summary>
public sealed class Ref
{
    internal Ref(object target) => Target = target;

    internal object Target { get; }

    /// <summary>With these, pythonnet need not reflect .NET's numbers and arrays, which would cost a frame and hundreds of handles.</summary>
    public static Ref OfNumber(long number) => number == (int)number ? new Ref((int)number) : new Ref(number);

    public static Ref OfList(object?[] items) => new(items);

    public byte[] AsBytes() => (byte[])Target;
}
