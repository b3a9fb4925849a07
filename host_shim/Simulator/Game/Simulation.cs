using System.Diagnostics;

namespace Simulator;

/// <summary>What the launcher calls, and the options, time and input log that the rest shares.</summary>
internal static class Simulation
{
    private const int LoadingFrames = 5;

    private static readonly PriorityQueue<TaskCompletionSource, (long Frame, long Order)> Waits = new();
    private static long _frame, _waitsMade;
    private static int _animationFrames, _chainGapFrames;
    private static TimeSpan _getterCost;
    private static TextWriter _inputs = TextWriter.Null;

    internal static string UserData { get; private set; } = "";

    /// <summary>Starts the game afresh, on the calling thread.</summary>
    internal static void Boot(string gameFolder, string[] arguments)
    {
        var options = arguments.Select(option => option.Split('=', 2)).ToDictionary(pair => pair[0], pair => pair[1]);
        UserData = options["user-data"];
        _animationFrames = int.Parse(options["animation-frames"]);
        _chainGapFrames = int.Parse(options["chain-gap-frames"]);
        _getterCost = TimeSpan.FromMicroseconds(int.Parse(options["getter-cost-us"]));
        GD.LogFile = OpenLog("godot.log");
        _inputs = OpenLog("inputs.log");

        Waits.Clear();
        Start();
        RunManager.Instance.Reset();
        ModelDb.IsLoaded = false;
        NGame.Instance = null;
        // As in the real game, mods start before the models and the menu exist.
        ModLoader.LoadAll(Path.Combine(gameFolder, "mods"));
        Spawn(async () =>
        {
            await Frames(LoadingFrames);
            ModelDb.IsLoaded = true;
            NGame.Instance = Tree.Root.Add(new NGame());
            await NGame.Instance.OpenMainMenu();
        });
    }

    internal static void Frame()
    {
        _frame++;
        while (Waits.TryPeek(out _, out var due) && due.Frame <= _frame)
        {
            Waits.Dequeue().SetResult();
        }
        Tree.EmitFrame();
    }

    internal static Task Frames(int count)
    {
        if (count == 0)
        {
            return Task.CompletedTask;
        }
        var wait = new TaskCompletionSource();
        Waits.Enqueue(wait, (_frame + count, _waitsMade++));
        return wait.Task;
    }

    internal static Task Animation() => Frames(_animationFrames);

    /// <summary>The pause before a chained effect, in which nothing shows that more is coming.</summary>
    internal static Task ChainGap() => Frames(_chainGapFrames);

    /// <summary>Runs game logic that nobody awaits.</summary>
    internal static async void Spawn(Func<Task> logic)
    {
        try
        {
            await logic();
        }
        catch (Exception error)
        {
            GD.Print($"[ERROR] {error}");
        }
    }

    /// <summary>Writes one line to inputs.log for every input, whether or not the game takes it.</summary>
    internal static void CountInput(string input) => _inputs.WriteLine(OnMain(input));

    /// <summary>The caller is told nothing, as in the real game. Only the log knows.</summary>
    internal static void Refuse(string input) => GD.Print($"[WARN] Refused input: {input}");

    /// <summary>Text and rule getters pass through here, to cost as much as the real game's may.</summary>
    internal static T Costly<T>(T value)
    {
        long began = Stopwatch.GetTimestamp();
        while (Stopwatch.GetElapsedTime(began) < _getterCost)
        {
            Thread.SpinWait(1);
        }
        return OnMain(value);
    }

    private static StreamWriter OpenLog(string name)
    {
        string folder = Directory.CreateDirectory(Path.Combine(UserData, "logs")).FullName;
        var file = new FileStream(Path.Combine(folder, name), FileMode.Create, FileAccess.Write, FileShare.ReadWrite);
        return new StreamWriter(file) { AutoFlush = true };
    }
}
