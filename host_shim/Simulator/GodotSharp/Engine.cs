using Simulator;

namespace Godot;

public static class Engine
{
    internal static SceneTree Tree { get; private set; } = null!;

    public static double TimeScale { get => typeof(Engine).Read(field); set => field = Access.OnMain(value); } = 1;

    public static int MaxFps { get => typeof(Engine).Read(FrameCap); set => FrameCap = Access.OnMain(value); }

    internal static int FrameCap { get; private set; }

    public static MainLoop GetMainLoop() => typeof(Engine).Read(Tree);

    internal static void Start()
    {
        Access.Start();
        Time.Start();
        Tree = new SceneTree();
    }
}

public static class Time
{
    /// <summary>Real seconds since the start. The guards that drop early input use this clock.</summary>
    internal static double Real { get; private set; }

    /// <summary>Seconds since the start, multiplied by the time scale. Animations use this clock.</summary>
    internal static double OfTheGame { get; private set; }

    /// <summary>How much of the game's time the latest frame took.</summary>
    internal static double Delta { get; private set; }

    public static ulong GetTicksMsec() => typeof(Time).Read((ulong)(Real * 1000));

    internal static void Start() => (Real, OfTheGame, Delta) = (0, 0, 0);

    internal static void Advance(double seconds)
    {
        Delta = seconds * Engine.TimeScale;
        (Real, OfTheGame) = (Real + seconds, OfTheGame + Delta);
    }
}

public static class ProjectSettings
{
    internal static string UserData { get; set; } = "";

    public static string GlobalizePath(string path) => typeof(ProjectSettings).Read(path.Replace("user://", $"{Path.GetFullPath(UserData)}/"));
}

public static class OS
{
    public static string GetUserDataDir() => typeof(OS).Read(Path.GetFullPath(ProjectSettings.UserData));
}

public class MainLoop : GodotObject
{
    internal MainLoop() { }
}

public sealed class SceneTree : MainLoop
{
    internal SceneTree() { }

    [UsedBy(UsedByAttribute.Godot)]
    public event Action<Node>? NodeAdded;

    public event Action? ProcessFrame;

    public Window Root { get => Live(field); } = new();

    internal void Announce(Node node)
    {
        if (NodeAdded is { } handlers)
        {
            Access.AsAMod(() => handlers(node));
        }
    }

    /// <summary>Exceptions are not caught here, so an exception that escapes a mod ends the process and fails the test.</summary>
    internal void EmitFrame()
    {
        ProcessFrame?.Invoke();
        Node.DetachFreed();
    }
}
