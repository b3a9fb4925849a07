using System.Globalization;
using System.Text;

namespace GameMod.Bridge;

/// <summary>
/// JSON in a reused buffer. Unlike Utf8JsonWriter it can take back a field that failed halfway,
/// and it passes a lone surrogate on instead of throwing.
/// </summary>
internal sealed class JsonBuffer
{
    private readonly StringBuilder _text = new();

    public int Length
    {
        get => _text.Length;
        set => _text.Length = value;
    }

    public void Raw(string json) => _text.Append(json);

    public void Number(long number) => _text.Append(CultureInfo.InvariantCulture, $"{number}");

    /// <summary>Ends an object or array whose every entry was followed by a comma.</summary>
    public void Close(char bracket)
    {
        if (_text[^1] == ',')
        {
            _text.Length--;
        }
        _text.Append(bracket);
    }

    public void Value(object? value)
    {
        switch (value)
        {
            case null: Raw("null"); break;
            case bool flag: Raw(flag ? "true" : "false"); break;
            case int number: Number(number); break;
            case string text: Text(text); break;
            case Enum: Text(value.ToString()!); break;
            case float or double or decimal or long or ulong or uint or short or ushort or byte or sbyte:
                _text.Append(CultureInfo.InvariantCulture, $"{value}");
                break;
            default: throw new InvalidCastException($"a {value.GetType().Name} is not a plain value");
        }
    }

    public void Text(string text)
    {
        _text.Append('"');
        foreach (char unit in text)
        {
            if (unit is < ' ' or '"' or '\\' || char.IsSurrogate(unit))
            {
                _text.Append(CultureInfo.InvariantCulture, $"\\u{(int)unit:x4}");
            }
            else
            {
                _text.Append(unit);
            }
        }
        _text.Append('"');
    }

    public bool Holds(string json) => _text.Equals(json.AsSpan());

    public override string ToString() => _text.ToString();
}
