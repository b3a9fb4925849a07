namespace GameMod.Bridge;

/// <summary>
/// Parts of answers that Python has been given, so that it decodes each once. A part is written
/// as {"&amp;":number}, and a new one is first defined in a line of its number, a space and its JSON.
/// </summary>
internal sealed class SharedParts
{
    // The cards of several fights. Then numbering starts anew.
    private const int Most = 4096;

    private readonly Dictionary<string, int> _numbers = [];

    /// <summary>The definitions that Python has not had yet.</summary>
    public JsonBuffer Lines { get; } = new();

    /// <summary>Call it between answers. Returns whether the numbers have lost their meaning.</summary>
    public bool ForgetIfFull()
    {
        if (_numbers.Count < Most)
        {
            return false;
        }
        _numbers.Clear();
        Lines.Length = 0;
        return true;
    }

    /// <summary>Replaces what the buffer holds from <paramref name="start"/> on by its number.</summary>
    public void Replace(JsonBuffer json, int start)
    {
        ReadOnlySpan<char> part = json.From(start);
        if (!_numbers.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(part, out int number))
        {
            _numbers[part.ToString()] = number = _numbers.Count;
            Lines.Number(number);
            Lines.Raw(' ');
            Lines.Raw(part);
            Lines.Raw('\n');
        }
        json.Length = start;
        json.Raw("{\"&\":");
        json.Number(number);
        json.Raw('}');
    }
}
