using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Simulator;

/// <summary>
/// Paces the frames, for whatever stands in for the engine: the launcher, or a C program that hosts .NET.
/// With the option user-data, each line on standard input is a command for <see cref="Faults"/>, and the end of
/// standard input quits. Without it the game is as deaf as the real one, and runs until it is killed.
/// </summary>
internal static class EngineLoop
{
    private static readonly CancellationTokenSource Quitting = new();
    private static readonly Stopwatch Watch = new();

    // Godot sleeps this long between the frames of a game that cannot draw.
    private static readonly TimeSpan HeadlessPeriod = TimeSpan.FromMicroseconds(6900);

    // Tests set this, so that an uncapped game that waits for input leaves its core to the others. No benchmark does.
    private static readonly bool Dozes = Environment.GetEnvironmentVariable("SIMULATOR_DOZES") == "1";
    private const int IdleFramesBeforeDozing = 64;

    private static TimeSpan _shortestPeriod, _due;

    internal static void Start(string gameFolder, string[] arguments)
    {
        Boot(gameFolder, arguments);
        _shortestPeriod = Options.Has("--headless") && !Options.Has("--fixed-fps") ? HeadlessPeriod : TimeSpan.Zero;
        if (Options.Has("user-data"))
        {
            new Thread(ReadCommands) { IsBackground = true }.Start();
        }
        Watch.Start();
    }

    /// <summary>Ends the process as a native fault does. Inside a test's own process it only throws.</summary>
    internal static void Crash(string cause)
    {
        if (Watch.IsRunning)
        {
            GD.Print($"[ERROR] {cause}");
            Process.GetCurrentProcess().Kill();
        }
        throw new InvalidOperationException(cause);
    }

    /// <summary>Runs a frame and waits for the next. Returns false once the game has quit.</summary>
    internal static bool Iterate()
    {
        if (Quitting.IsCancellationRequested)
        {
            Quit();
            return false;
        }
        Frame();
        // The next frame makes up for an inexact sleep, but a long stall is not followed by a burst of frames.
        TimeSpan period = TimeSpan.FromSeconds(Math.Max(IsUncapped ? 0 : 1.0 / FrameCap, _shortestPeriod.TotalSeconds));
        _due = Watch.Elapsed - _due > period ? Watch.Elapsed + period : _due + period;
        if (_due - Watch.Elapsed is { Ticks: > 0 } rest)
        {
            Quitting.Token.WaitHandle.WaitOne(rest);
        }
        else if (Dozes && IsUncapped && Meter.IdleFrames > IdleFramesBeforeDozing)
        {
            Thread.Sleep(1);
        }
        else
        {
            Thread.Yield();
        }
        return true;
    }

    [UnmanagedCallersOnly]
    private static void StartFromC(int count, IntPtr arguments) => Start(
        Environment.CurrentDirectory,
        [.. Enumerable.Range(0, count).Select(index => Marshal.PtrToStringAuto(Marshal.ReadIntPtr(arguments, index * IntPtr.Size))!)]);

    [UnmanagedCallersOnly]
    private static int IterateFromC() => Iterate() ? 1 : 0;

    private static void ReadCommands()
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        while (input.ReadLine() is { } command)
        {
            Send(command);
        }
        Quitting.Cancel();
    }
}
