namespace GameMod.Bridge;

/// <summary>
/// Numbers the parts of answers that Python has been given, so that Python decodes each part once.
/// A part is written as {"&amp;":number}. A new part is first defined by a line that holds its
/// number, a space and its JSON.
/// </summary>
internal sealed class SharedParts
{
    // Most parts describe cards that are gone, and each costs Python some kilobytes. So after this
    // many new parts, those that were not used meanwhile give up their numbers.
    private const int NewPartsPerSweep = 64;

    private readonly Dictionary<string, int> _numbers = [];
    private readonly HashSet<int> _used = [];
    private readonly Stack<int> _free = [];
    private int _sweepAt = NewPartsPerSweep;

    /// <summary>The definitions that Python has not had yet.</summary>
    public JsonBuffer Lines { get; } = new();

    /// <summary>Call this after each whole answer. The parts of that answer keep their numbers.</summary>
    public void SweepIfDue()
    {
        if (_numbers.Count < _sweepAt)
        {
            return;
        }
        foreach ((string part, int number) in _numbers)
        {
            if (!_used.Contains(number))
            {
                _numbers.Remove(part);
                _free.Push(number);
            }
        }
        _used.Clear();
        _sweepAt = _numbers.Count + NewPartsPerSweep;
    }

    /// <summary>Replaces what the buffer holds from <paramref name="start"/> on by its number.</summary>
    public void Replace(JsonBuffer json, int start)
    {
        ReadOnlySpan<char> part = json.From(start);
        if (!_numbers.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(part, out int number))
        {
            _numbers[part.ToString()] = number = _free.Count > 0 ? _free.Pop() : _numbers.Count;
            Lines.Number(number);
            Lines.Raw(' ');
            Lines.Raw(part);
            Lines.Raw('\n');
        }
        _used.Add(number);
        json.Length = start;
        json.Raw("{\"&\":");
        json.Number(number);
        json.Raw('}');
    }
}
