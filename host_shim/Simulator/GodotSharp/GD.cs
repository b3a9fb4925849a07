using Simulator;

namespace Godot;

/// <summary>Writes the log. As in a release build of Godot, a line waits in a buffer until that is full or an error follows.</summary>
public static class GD
{
    private static readonly Lock Writing = new();

    private static TextWriter _file = TextWriter.Null;
    private static bool _isWatched;

    /// <summary>The game's own logger prints its errors as errors.</summary>
    public static void Print(string what) => Write(what, isError: what.StartsWith("[ERROR]", StringComparison.Ordinal));

    [UsedBy(UsedByAttribute.Godot)]
    public static void PrintErr(string what) => Write(what, isError: true);

    /// <param name="isWatched">
    /// Whoever sends the simulator commands waits for their lines. So each line is flushed, as a Godot project can ask,
    /// and the whole log goes to standard output.
    /// </param>
    internal static void Start(StreamWriter file, bool isWatched)
    {
        file.AutoFlush = isWatched;
        (_file, _isWatched) = (file, isWatched);
    }

    internal static void Flush()
    {
        lock (Writing)
        {
            _file.Flush();
        }
    }

    private static void Write(string what, bool isError)
    {
        lock (Writing)
        {
            _file.WriteLine(what);
            if (isError)
            {
                _file.Flush();
            }
            (isError && !_isWatched ? Console.Error : Console.Out).WriteLine(what);
        }
    }
}
