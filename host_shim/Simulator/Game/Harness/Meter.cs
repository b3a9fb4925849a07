using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Reflection;

namespace Simulator;

/// <summary>Measures any loaded mods from the game's side. Times are in monotonic nanoseconds.</summary>
internal static class Meter
{
    private const int MostFrames = 1_000_000;

    private static List<(long Began, long Cost, long Touches, int Inputs, bool Moved)>? _frames;
    private static long _loadingBegan, _loadingCost, _longestFrame;

    internal static int Inputs { get; set; }

    /// <summary>How many frames in a row have had neither an input nor any of the game's own logic.</summary>
    internal static long IdleFrames { get; private set; }

    private static long Now => (long)(Stopwatch.GetTimestamp() * (1e9 / Stopwatch.Frequency));

    internal static void TimeLoading(Action load)
    {
        _loadingBegan = Now;
        load();
        _loadingCost = Now - _loadingBegan;
    }

    /// <param name="moved">Whether the game's own logic ran in this frame.</param>
    internal static void RunMods(bool moved)
    {
        (long touches, int inputs, long began) = (Access.Touches, Inputs, Now);
        Tree.EmitFrame();
        long cost = Now - began;
        IdleFrames = moved || Inputs > inputs ? 0 : IdleFrames + 1;
        _longestFrame = Math.Max(_longestFrame, cost);
        if (_frames is { Count: < MostFrames })
        {
            _frames.Add((began, cost, Access.Touches - touches, Inputs - inputs, moved));
        }
    }

    internal static void Start() => _frames = new(capacity: 16_384);

    /// <summary>Writes one line with the mods' loading time and longest frame, and then one line for each frame since Start.</summary>
    internal static void Report()
    {
        using StreamWriter file = OpenLog("frames.log");
        file.AutoFlush = false;
        file.WriteLine($"{_loadingBegan} {_loadingCost} {_longestFrame}");
        foreach (var frame in _frames ?? [])
        {
            file.WriteLine($"{frame.Began} {frame.Cost} {frame.Touches} {frame.Inputs} {(frame.Moved ? 1 : 0)}");
        }
        _frames = null;
    }

    internal static void TakeCensus()
    {
        // Whatever is let go in batches would hide a leak: the fight's history, free memory, and the handles of dead objects.
        CombatManager.Instance.History.Clear();
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        AppDomain.CurrentDomain.GetAssemblies().Single(one => one.GetName().Name == "GameMod.Bridge")
            .GetType("GameMod.Bridge.Handles", throwOnError: true)!
            .GetMethod("Sweep", BindingFlags.Static | BindingFlags.NonPublic)!
            .Invoke(null, null);
        using var listener = new HandleCounter();
        long bytes = GC.GetTotalMemory(forceFullCollection: true);
        GD.Print($"[INFO] Census: {listener.Handles.Task.WaitAsync(TimeSpan.FromSeconds(20)).Result} handles, {bytes} bytes");
    }

    /// <summary>The runtime reports the number of GC handles only in an event after a collection.</summary>
    private sealed class HandleCounter : EventListener
    {
        private const EventKeywords Collections = (EventKeywords)1;

        public TaskCompletionSource<uint> Handles { get; } = new();

        protected override void OnEventSourceCreated(EventSource source)
        {
            if (source.Name == "Microsoft-Windows-DotNETRuntime")
            {
                EnableEvents(source, EventLevel.Informational, Collections);
            }
        }

        protected override void OnEventWritten(EventWrittenEventArgs written)
        {
            if (written.PayloadNames?.IndexOf("GCHandleCount") is int index and >= 0)
            {
                Handles.TrySetResult((uint)written.Payload![index]!);
            }
        }
    }
}
