using System.Runtime.CompilerServices;

namespace Simulator;

/// <summary>Starts the game, runs its frames and ends it. Also holds the options and the input log that the other classes share.</summary>
internal static class Simulation
{
    private const int LoadingFrames = 5;

    private static TimeSpan _getterCost;
    private static TextWriter _inputs = TextWriter.Null, _screens = TextWriter.Null;

    private static string _logs = "";

    private static bool _hasMoved;

    internal static CommandLine Options { get; private set; } = null!;

    /// <summary>As in Godot, --fixed-fps also switches off every wait between frames.</summary>
    internal static bool IsUncapped => FrameCap == 0 || Options.Has("--fixed-fps");

    /// <summary>Starts the game afresh, on the calling thread.</summary>
    internal static void Boot(string gameFolder, string[] arguments)
    {
        CommandLine options = Options = new(arguments);
        double Number(string name) => options.Number(name);

        UserSettings settings = UserSettings.Find(options);
        settings = options.Has("fps") ? settings with { FpsLimit = (int)Number("fps") } : settings;
        ProjectSettings.UserData = settings.Folder;
        string log = options.Has("--log-file") ? options["--log-file"] : Path.Combine(settings.Folder, "logs/godot.log");
        _logs = Path.GetDirectoryName(log)!;
        _getterCost = TimeSpan.FromMicroseconds(Number("getter-cost-us"));
        Access.EngineCallCost = TimeSpan.FromMicroseconds(Number("engine-call-ns") / 1000);
        GD.Start(OpenLog(Path.GetFileName(log)), isWatched: options.Has("user-data"));
        (_inputs, _screens) = (OpenLog("inputs.log"), OpenLog("screens.log"));

        Session.Current?.Close();
        Wire.LatencyMs = (int)Number("latency-ms");
        Engine.Start();
        Pace.Reset(options);
        NCardTrail.Reset();
        Clock.Reset(Number("animation-ms"), Number("chain-gap-ms"), Number(options.Has("--fixed-fps") ? "--fixed-fps" : "counted-fps"));
        World.Current = options["campaign"] switch { "full" => FullContent.World, "rare" => RareContent.World, _ => Content.World };
        Tree.Root.Painter = options.IsHeadless ? null : Health;
        DisplayServer.IsHeadless = options.IsHeadless;
        Person.Reset();
        Keyboard.Reset();
        Faults.Reset(options["faults"]);
        SaveManager.Instance.Reset(options["profile"]);
        RunManager.Instance.Reset();
        SteamInitializer.Initialized = options.Has("steam");
        ModelDb.IsLoaded = false;
        NGame.Instance = null;
        Access.Throwing = options["throwing"].Split(',', StringSplitOptions.RemoveEmptyEntries);
        Node.Renamed = [.. options["without"].Split(',').Where(name => name.StartsWith("node:")).Select(name => name["node:".Length..])];
        // As in the real game, mods start before the models and the menu exist.
        Meter.TimeLoading(() => ModLoader.LoadAll(gameFolder, settings));
        Spawn(async () =>
        {
            await Frames(LoadingFrames);
            ModelDb.IsLoaded = true;
            NGame.Instance = Tree.Root.Add(new NGame());
            int arena = (int)Number("arena");
            if (arena != 0)
            {
                NGame.Instance.Started.SetResult();
            }
            await (arena == 0 ? NGame.Instance.StartUp(settings) : Arena.Open(NGame.Instance, arena, Number("chain-gap-ms") > 0));
        });
    }

    internal static void Frame()
    {
        bool allowed = false;
        Access.AsTheGame(() =>
        {
            if (allowed = Faults.AllowFrame())
            {
                Session.Current?.Pump(_hasMoved);
                Keyboard.RunFrame();
                Person.RunFrame();
                _hasMoved = Clock.RunFrame();
            }
        });
        if (allowed)
        {
            Meter.RunMods(_hasMoved);
        }
    }

    /// <summary>On an orderly quit, Godot tells a mod only that the tree is exiting. Godot never shuts .NET down.</summary>
    internal static void Quit()
    {
        Tree.Root.ExitTree();
        GD.Flush();
    }

    /// <summary>Queues a command, which is carried out before the next frame. Any thread may call this method.</summary>
    internal static void Send(string command) => Faults.Commands.Add(command);

    /// <summary>Runs game logic that nobody awaits.</summary>
    internal static async void Spawn(Func<Task> logic)
    {
        try
        {
            await AsTheGame(logic);
        }
        catch (Exception error)
        {
            GD.Print($"[ERROR] {error}");
        }
    }

    /// <summary>Runs the game's own logic inside a method that a mod calls, so that its reads are not treated as the mod's.</summary>
    internal static T AsTheGame<T>(Func<T> logic)
    {
        T result = default!;
        Access.AsTheGame(() => result = logic());
        return result;
    }

    /// <summary>Every input passes through here. Even a refused input is logged in inputs.log, and its screen in screens.log.</summary>
    internal static void Input(string input, Func<Action?> effectIfAllowed) => Access.AsTheGame(() =>
    {
        LogInput(input);
        Person.NoteInput(input);
        Meter.Inputs++;
        if (!Faults.AllowInput())
        {
            return;
        }
        if (effectIfAllowed() is { } effect)
        {
            effect();
        }
        else
        {
            Refuse(input);
        }
    });

    internal static void LogInput(string input)
    {
        _inputs.WriteLine(Access.OnMain(input));
        IScreenContext? screen = ActiveScreenContext.Instance.GetCurrentScreen();
        _screens.WriteLine(NCombatRoom.Instance is { Ui.Hand.IsInCardSelection: true } ? nameof(NPlayerHand) : screen?.GetType().Name);
    }

    /// <summary>Handles an input whose caller gets a task. If the input is dropped, the task never ends.</summary>
    internal static Task<T> Input<T>(string input, Func<Task<T>> logic)
    {
        Task<T> task = new TaskCompletionSource<T>().Task;
        Input(input, () => () => task = logic());
        return task;
    }

    /// <summary>Logs a refused input. As in the real game, the caller is told nothing.</summary>
    internal static void Refuse(string input) => GD.Print($"[WARN] Refused input: {input}");

    /// <summary>Text and rule getters pass through here, so that they can be made as slow as the real game's may be.</summary>
    internal static T Costly<T>(this object owner, T value, [CallerMemberName] string member = "")
    {
        Access.Charge(_getterCost);
        return owner.Read(value, member);
    }

    private static double Health() =>
        RunManager.Instance.State?.Player.Creature is { } player ? (double)player.CurrentHp / player.MaxHp : 0;

    internal static StreamWriter OpenLog(string name)
    {
        string folder = Directory.CreateDirectory(_logs).FullName;
        var file = new FileStream(Path.Combine(folder, name), FileMode.Create, FileAccess.Write, FileShare.ReadWrite);
        return new StreamWriter(file) { AutoFlush = true };
    }
}
