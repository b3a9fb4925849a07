// Stands in for the engine: loads the game into a context of its own and runs its frames.
//
//   SimulatedGame.dll user-data=DIR fps=N animation-frames=N chain-gap-frames=N getter-cost-us=N
//
// The lines "freeze" and "thaw" on standard input stop and resume the frames. The end of
// standard input quits, so the game cannot outlive the process that started it.

using System.Diagnostics;
using System.Reflection;
using System.Runtime.Loader;

Dictionary<string, string> options = args.Select(option => option.Split('=', 2)).ToDictionary(pair => pair[0], pair => pair[1]);
string gameFolder = AppContext.BaseDirectory;

var context = new AssemblyLoadContext("game");
var log = context.LoadFromAssemblyPath(Path.Combine(gameFolder, "data", "GodotSharp.dll"))
    .GetType("Godot.GD")!.GetMethod("Print")!.CreateDelegate<Action<string>>();
Type simulation = context.LoadFromAssemblyPath(Path.Combine(gameFolder, "data", "sts2.dll")).GetType("Simulator.Simulation")!;
const BindingFlags Internal = BindingFlags.Static | BindingFlags.NonPublic;
simulation.GetMethod("Boot", Internal)!.Invoke(null, [gameFolder, args]);
var runFrame = simulation.GetMethod("Frame", Internal)!.CreateDelegate<Action>();

var thawed = new ManualResetEventSlim(true);
var quit = new CancellationTokenSource();
new Thread(ReadCommands) { IsBackground = true }.Start();

int fps = int.Parse(options["fps"]);
TimeSpan period = fps == 0 ? TimeSpan.Zero : TimeSpan.FromSeconds(1.0 / fps);
var clock = Stopwatch.StartNew();
TimeSpan due = TimeSpan.Zero;
while (!quit.IsCancellationRequested)
{
    if (!thawed.IsSet)
    {
        log("Frames frozen");
        thawed.Wait();
    }
    runFrame();
    // Sleep's error is made up on the next frame, but a long stall earns no burst of frames.
    due = clock.Elapsed - due > period ? clock.Elapsed + period : due + period;
    if (due - clock.Elapsed is { Ticks: > 0 } rest)
    {
        quit.Token.WaitHandle.WaitOne(rest);
    }
    else
    {
        Thread.Yield();
    }
}

void ReadCommands()
{
    using var input = new StreamReader(Console.OpenStandardInput());
    while (input.ReadLine() is { } command)
    {
        switch (command)
        {
            case "freeze": thawed.Reset(); break;
            case "thaw": thawed.Set(); break;
            default: Console.Error.WriteLine($"Unknown command \"{command}\". Use freeze or thaw."); break;
        }
    }
    quit.Cancel();
    thawed.Set();
}
