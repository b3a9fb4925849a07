namespace Simulator;

/// <summary>
/// A person who plays through the screens. They react to what has come up, hesitate, and take inputs back. Each of their inputs is a
/// line of person.log, which begins with "move", "cancelled", or "aside" if the input is only a part of a move, or none.
/// </summary>
internal static class Person
{
    private const int LookMs = 50, QuickestMs = 250, SlowestMs = 900;

    private static readonly Queue<Gesture> Planned = [];
    private static TextWriter _log = TextWriter.Null;
    private static double _due;
    private static int _movesLeft;
    private static bool _isPlaying, _isThinking, _hasBeenInARun;
    private static bool? _isAMove;

    internal static Random Dice { get; private set; } = null!;

    internal static void Reset() => (_isPlaying, _isAMove, _log, Dice) = (false, null, TextWriter.Null, new Random(1));

    /// <summary>Makes this many moves. The person also stops when they are back at the main menu after a run.</summary>
    internal static void Play(int moves)
    {
        _log = _log == TextWriter.Null ? OpenLog("person.log") : _log;
        (_movesLeft, _isPlaying, _isThinking, _hasBeenInARun, _due) = (moves, true, false, false, 0);
        Planned.Clear();
    }

    internal static bool Chance(double share) => Dice.NextDouble() < share;

    internal static T Any<T>(IReadOnlyList<T> things) => things[Dice.Next(things.Count)];

    internal static void NoteInput(string input)
    {
        if (_isAMove is { } isAMove)
        {
            _log.WriteLine($"{(isAMove ? "move" : "aside")} {input}");
        }
    }

    /// <summary>What the person has queued becomes a move only when its turn comes, and only if it is still possible.</summary>
    internal static void NoteItsTurn(string input, bool isCancelled)
    {
        _log.WriteLine($"{(isCancelled ? "cancelled" : "move")} {input}");
        _movesLeft -= isCancelled ? 0 : 1;
    }

    internal static void RunFrame()
    {
        if (!_isPlaying || Time.OfTheGame < _due)
        {
            return;
        }
        if (Planned.TryDequeue(out Gesture? gesture))
        {
            _isAMove = gesture.IsAMove;
            gesture.Make();
            (_isAMove, _movesLeft) = (null, _movesLeft - (gesture.IsAMove ? 1 : 0));
        }
        else
        {
            Look();
        }
        _due = Time.OfTheGame + ((Planned.TryPeek(out Gesture? next) ? next.AfterMs : _isThinking ? Dice.Next(QuickestMs, SlowestMs) : LookMs) / 1000.0);
    }

    /// <summary>Begins to think once there is something to do, and plans it at the next look.</summary>
    private static void Look()
    {
        _hasBeenInARun |= RunManager.Instance.State != null;
        if (_movesLeft <= 0 || (_hasBeenInARun && ActiveScreenContext.Instance.GetCurrentScreen() is NMainMenu && !SaveManager.Instance.HasRunSave))
        {
            _isPlaying = false;
            GD.Print("[INFO] The person has stopped");
            return;
        }
        Func<Gesture[]>? decide = Habits.ForTheScreen();
        if (decide != null && _isThinking)
        {
            Array.ForEach(decide(), Planned.Enqueue);
        }
        _isThinking = decide != null && !_isThinking;
    }
}

/// <summary>One thing that a person does with their hand, this long after the one before.</summary>
internal sealed record Gesture(Action Make, bool IsAMove = false, int AfterMs = 0);
