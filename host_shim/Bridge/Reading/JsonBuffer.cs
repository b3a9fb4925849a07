using System.Buffers;
using System.Globalization;

namespace GameMod.Bridge;

/// <summary>
/// JSON in a reused buffer. Unlike Utf8JsonWriter it can take back a field that failed halfway,
/// and it passes a lone surrogate on instead of throwing.
/// </summary>
internal sealed class JsonBuffer
{
    // A decimal has up to 29 digits, a sign and a point.
    private const int LongestNumber = 32;

    private static readonly SearchValues<char> Escaped = SearchValues.Create(
        [.. Enumerable.Range(0, ' ').Concat(Enumerable.Range(0xD800, 0x800)).Select(unit => (char)unit), '"', '\\']);

    // The array is pinned, so that Python can read it in place.
    private char[] _text = GC.AllocateArray<char>(256, pinned: true);

    public int Length { get; set; }

    /// <summary>The names to write for some enum values, in place of their own.</summary>
    public Dictionary<object, string>? EnumNames { get; init; }

    public ReadOnlySpan<char> From(int start) => _text.AsSpan(start, Length - start);

    public void Raw(ReadOnlySpan<char> json)
    {
        json.CopyTo(Room(json.Length));
        Length += json.Length;
    }

    public void Raw(char json)
    {
        Room(1)[0] = json;
        Length++;
    }

    public void Number<T>(T number) where T : ISpanFormattable
    {
        number.TryFormat(Room(LongestNumber), out int written, default, CultureInfo.InvariantCulture);
        Length += written;
    }

    /// <summary>Ends an object or array whose every entry was followed by a comma.</summary>
    public void Close(char bracket)
    {
        if (_text[Length - 1] == ',')
        {
            Length--;
        }
        Raw(bracket);
    }

    public void Value(object? value)
    {
        switch (value)
        {
            case null: Raw("null"); break;
            case bool flag: Raw(flag ? "true" : "false"); break;
            case int number: Number(number); break;
            case string text: Text(text); break;
            case Enum: Text(EnumNames?.GetValueOrDefault(value) ?? value.ToString()!); break;
            case float or double or decimal or long or ulong or uint or short or ushort or byte or sbyte:
                Number((ISpanFormattable)value);
                break;
            default: throw new InvalidCastException($"a {value.GetType().Name} is not a plain value");
        }
    }

    public void Text(ReadOnlySpan<char> text)
    {
        Raw('"');
        while (text.IndexOfAny(Escaped) is int next and >= 0)
        {
            Raw(text[..next]);
            Raw($"\\u{(int)text[next]:x4}");
            text = text[(next + 1)..];
        }
        Raw(text);
        Raw('"');
    }

    /// <summary>Returns the zero-terminated text, which is valid until the next write.</summary>
    public unsafe IntPtr Terminated()
    {
        Room(1)[0] = '\0';
        fixed (char* start = _text)
        {
            return (IntPtr)start;
        }
    }

    private Span<char> Room(int size)
    {
        if (Length + size > _text.Length)
        {
            char[] larger = GC.AllocateArray<char>(2 * (Length + size), pinned: true);
            _text.CopyTo(larger, 0);
            _text = larger;
        }
        return _text.AsSpan(Length);
    }
}
