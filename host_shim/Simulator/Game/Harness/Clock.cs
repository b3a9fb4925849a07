using System.Diagnostics;

namespace Simulator;

/// <summary>The passing of frames and time, and what the game's logic can wait for.</summary>
internal static class Clock
{
    // As Godot does, a stalled frame counts for no more than eight sixtieths of a second.
    private const double LongestFrame = 8.0 / 60;

    // This tolerance absorbs the rounding error in sums of sixtieths of a second.
    private const double Rounding = 1e-7;

    private static readonly List<(Func<bool> IsDue, TaskCompletionSource Wait)> Waits = [];
    private static double _animationMs, _chainGapMs, _countedFps;
    private static long _frame, _lastFrameAt;

    internal static long FrameCount => _frame;

    /// <param name="countedFps">If this is not 0, every frame counts as 1/countedFps seconds, however long it really took.</param>
    internal static void Reset(double animationMs, double chainGapMs, double countedFps)
    {
        (_animationMs, _chainGapMs, _countedFps, _lastFrameAt) = (animationMs, chainGapMs, countedFps, Stopwatch.GetTimestamp());
        DropWaits();
    }

    /// <summary>Returns whether any logic ran.</summary>
    internal static bool RunFrame()
    {
        long now = Stopwatch.GetTimestamp();
        Time.Advance(_countedFps > 0 ? 1 / _countedFps : Math.Min(Stopwatch.GetElapsedTime(_lastFrameAt, now).TotalSeconds, LongestFrame));
        (_frame, _lastFrameAt) = (_frame + 1, now);
        NCardTrail.ProcessAll();
        bool moved = false;
        while (Waits.FindIndex(one => one.IsDue()) is int index and >= 0)
        {
            TaskCompletionSource wait = Waits[index].Wait;
            Waits.RemoveAt(index);
            wait.SetResult();
            moved = true;
        }
        return moved;
    }

    /// <summary>Drops all waiting logic, which then never resumes. This is how the game leaves a run halfway.</summary>
    internal static void DropWaits() => Waits.Clear();

    internal static Task Until(Func<bool> isDue)
    {
        if (isDue())
        {
            return Task.CompletedTask;
        }
        var wait = new TaskCompletionSource();
        Waits.Add((isDue, wait));
        return wait.Task;
    }

    internal static Task Frames(int count)
    {
        long due = _frame + count;
        return Until(() => _frame >= due);
    }

    /// <summary>Waits by the game's clock, which follows the time scale.</summary>
    internal static Task Delay(double milliseconds)
    {
        double due = Time.OfTheGame + (milliseconds / 1000) - Rounding;
        return Until(() => Time.OfTheGame >= due);
    }

    internal static Task Animation() => Faults.SpoilAnimation() ?? Delay(_animationMs * Pace.Share);

    /// <summary>In the full campaign this animation outlasts the mod's quiet window, so the game must show that it is busy.</summary>
    internal static Task LongAnimation() => Faults.SpoilAnimation() ?? Delay(_animationMs * Pace.Share * (World.Current.IsFull ? 4 : 1));

    /// <summary>The pause before a chained effect, in which nothing shows that more is coming.</summary>
    internal static Task ChainGap() => Faults.SpoilChainGap() ?? (Pace.IsNonInteractive && _chainGapMs > 0 ? Frames(1) : Delay(_chainGapMs));
}
