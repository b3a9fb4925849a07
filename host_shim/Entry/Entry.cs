using System.Reflection;
using System.Runtime.Loader;
using MegaCrit.Sts2.Core.Modding;

namespace GameMod;

/// <summary>
/// The game's mod loader starts here. It calls GetTypes() before any mod code runs and looks for no
/// dependencies, so this assembly names no type of the bridge and loads the bridge by path.
/// </summary>
[ModInitializer(nameof(Initialize))]
public static class Entry
{
    public static void Initialize()
    {
        Assembly self = typeof(Entry).Assembly;
        // Use the game's own load context. Any other would hold a second, empty copy of the game.
        AssemblyLoadContext context = AssemblyLoadContext.GetLoadContext(self)!;
        Action<string> log = FindLog(context);
        try
        {
            string folder = Path.GetDirectoryName(self.Location)!;
            context.LoadFromAssemblyPath(Path.Combine(folder, "GameMod.Bridge.dll"))
                .GetType("GameMod.Bridge.Shim", throwOnError: true)!
                .GetMethod("Start")!
                .Invoke(null, [folder, log]);
        }
        catch (Exception error)
        {
            string cause = error.GetBaseException().Message.ReplaceLineEndings(" ").TrimEnd(' ', '.');
            log($"The mod is off. shim_failed: {cause}. Reinstall the mod with `game-mod install`.");
        }
    }

    private static Action<string> FindLog(AssemblyLoadContext context)
    {
        Action<string> print = Console.WriteLine;
        try
        {
            // A release build of Godot flushes only errors, and the launcher and `game-mod doctor` read our few lines while the game runs.
            print = context.LoadFromAssemblyName(new AssemblyName("GodotSharp"))
                .GetType("Godot.GD", throwOnError: true)!
                .GetMethod("PrintErr", [typeof(string)])!
                .CreateDelegate<Action<string>>();
        }
        catch (Exception error)
        {
            print($"[game-mod] The game's log is out of reach, so this is the log: {error.Message}");
        }
        return line => print($"[game-mod] {line}");
    }
}
