using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace GameMod.Bridge;

/// <summary>Starts the C library, pumps it on every frame and stops it when the game quits.</summary>
public static class Shim
{
    internal static readonly AssemblyLoadContext Context = AssemblyLoadContext.GetLoadContext(typeof(Shim).Assembly)!;

    private static Action<string> _log = _ => { };
    private static Library? _library;
    private static string? _attachFailure;

    /// <summary>The folder that the mod was loaded from.</summary>
    public static string Folder { get; private set; } = "";

    /// <summary>
    /// The entry assembly calls this on the game thread, and logs what it throws.
    /// </summary>
    public static void Start(string folder, Action<string> log)
    {
        if (_library != null)
        {
            log("already_started: the mod is running, and this second start is ignored. Remove any second copy.");
            return;
        }
        (Folder, _log) = (folder, log);
        // All copies of the game write one log, and `game-mod doctor` must know whose it reads.
        log($"Loaded from {folder}");
        var library = new Library(Path.Combine(folder, OperatingSystem.IsWindows() ? "game_mod.dll" : "libgame_mod.so"));
        // The frame event comes first: a mod that is never pumped must not start to listen.
        SubscribeToEngine();
        string? failure = library.FindMismatch() ?? StartLibrary(library);
        if (failure != null)
        {
            log($"The mod is off. {failure}");
            return;
        }
        _library = library;
        // This covers a game that is ended through .NET. Godot itself never raises this event.
        AppDomain.CurrentDomain.ProcessExit += (_, _) => library.Stop();
    }

    private static unsafe string? StartLibrary(Library library)
    {
        // Each line of python.paths is "key=path". A relative path starts at the mod's folder.
        // The Workshop's item has the lines of both platforms, each of which has a folder of its own.
        string otherPlatform = OperatingSystem.IsWindows() ? "linux-64/" : "win-64/";
        ILookup<string, string> paths = File.ReadLines(Path.Combine(Folder, "python.paths"))
            .Select(line => line.Split('=', 2))
            .Where(parts => parts.Length == 2 && !parts[1].StartsWith(otherPlatform, StringComparison.Ordinal))
            .ToLookup(parts => parts[0], parts => Path.GetFullPath(parts[1], Folder));
        IntPtr[] texts = Array.ConvertAll<string, IntPtr>(
            ["library", "home", "path"],
            key => Marshal.StringToCoTaskMemUTF8(string.Join('\n', paths[key])));
        Result result = library.Start(new Host
        {
            Descriptor = Descriptor.OfHost,
            PythonLibrary = texts[0],
            PythonHome = texts[1],
            PythonPath = texts[2],
            Log = &Log,
            AttachClr = &AttachClr,
        });
        Array.ForEach(texts, Marshal.FreeCoTaskMem);
        return result == Result.Ok ? null : library.LastError();
    }

    private static void SubscribeToEngine()
    {
        object tree = Context.LoadFromAssemblyName(new AssemblyName("GodotSharp"))
            .GetType("Godot.Engine", throwOnError: true)!
            .GetMethod("GetMainLoop", Type.EmptyTypes)!
            .Invoke(null, null)!;
        tree.GetType().GetEvent("ProcessFrame")!.AddEventHandler(tree, new Action(OnFrame));
        object root = tree.GetType().GetProperty("Root")!.GetValue(tree)!;
        root.GetType().GetEvent("TreeExiting")!.AddEventHandler(root, new Action(OnQuit));
    }

    private static void OnQuit()
    {
        _library?.Stop();
        _library = null;
    }

    private static void OnFrame()
    {
        if (_library?.Pump() == Result.Failed)
        {
            _log($"The mod is off. {_library.LastError()}{_attachFailure}");
            _library = null;
        }
    }

    // An exception that left either callback below would cross C frames and end the process.

    [UnmanagedCallersOnly]
    private static void Log(IntPtr line)
    {
        try
        {
            _log(Marshal.PtrToStringUTF8(line)!);
        }
        catch (Exception error)
        {
            Console.Error.WriteLine($"[game-mod] The game's log failed: {error.Message}");
        }
    }

    [UnmanagedCallersOnly]
    private static Result AttachClr()
    {
        try
        {
            PythonNet.Attach(Context, Path.Combine(Folder, "Python.Runtime.dll"));
            return Result.Ok;
        }
        catch (Exception error)
        {
            _attachFailure = $" ({error.GetBaseException().Message.ReplaceLineEndings(" ").Trim()})";
            return Result.Failed;
        }
    }
}
