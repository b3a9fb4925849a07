namespace Godot;

public static class Engine
{
    internal static SceneTree Tree { get; private set; } = null!;

    private static int _mainThread;

    /// <summary>How often a public member has been used.</summary>
    internal static long Touches { get; private set; }

    public static MainLoop GetMainLoop() => OnMain(Tree);

    internal static void Start()
    {
        _mainThread = Environment.CurrentManagedThreadId;
        Tree = new SceneTree();
    }

    /// <summary>Every public member passes through here, so that a touch from another thread throws.</summary>
    internal static T OnMain<T>(T value)
    {
        if (Environment.CurrentManagedThreadId != _mainThread)
        {
            const string Message = "The game was touched from another thread";
            GD.Print($"[ERROR] {Message}");
            throw new InvalidOperationException(Message);
        }
        Touches++;
        return value;
    }
}

public class MainLoop : GodotObject
{
    internal MainLoop() { }
}

public sealed class SceneTree : MainLoop
{
    internal SceneTree() { }

    public event Action? ProcessFrame;

    public Window Root { get => Live(field); } = new();

    /// <summary>Does not catch: an exception that a mod lets through ends the process, and its test.</summary>
    internal void EmitFrame()
    {
        ProcessFrame?.Invoke();
        Node.DetachFreed();
    }
}

public static class GD
{
    private static readonly Lock Writing = new();

    internal static TextWriter LogFile { get; set; } = TextWriter.Null;

    public static void Print(string what)
    {
        lock (Writing)
        {
            LogFile.WriteLine(what);
            Console.WriteLine(what);
        }
    }
}
