using System.Reflection;
using System.Runtime.Loader;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Simulator;

/// <summary>Loads mods by the real loader's rules, and logs the same messages as the real loader.</summary>
internal static class ModLoader
{
    // The second folder is read even while Steam is off, and its mods count as the Workshop's.
    private static readonly (string Folder, string Source)[] Places = [("mods", "mods_directory"), ("mods_STEAMTEST", "steam_workshop")];

    private const string Subscriptions = "../../workshop/content/2868840";

    // No source says how strict the real loader is. A lenient one runs more mods, which is the harder case for a launcher.
    private static readonly JsonDocumentOptions Lenient = new() { CommentHandling = JsonCommentHandling.Skip, AllowTrailingCommas = true };

    internal static void LoadAll(string gameFolder, UserSettings settings)
    {
        ModManager.Loaded.Clear();
        // The real game asks Steam for the items. Here they are all those in the game's own library.
        (string Folder, string Source)[] places = AsTheGame(() => SteamInitializer.Initialized) ? [.. Places, (Subscriptions, "steam_workshop")] : Places;
        (string Path, string Source)[] manifests =
        [
            .. from place in places
               let folder = Path.GetFullPath(Path.Combine(gameFolder, place.Folder))
               where Directory.Exists(folder)
               from path in Directory.EnumerateFiles(folder, "*.json", SearchOption.AllDirectories).Order()
               select (path, place.Source),
        ];
        if (manifests.Length > 0 && !settings.AllowsMods)
        {
            GD.Print("[INFO] Skipping the mods: user has not yet seen the mods warning");
            return;
        }
        foreach ((string path, string source) in manifests)
        {
            try
            {
                Load(path, source, settings);
            }
            catch (Exception error)
            {
                GD.Print($"[ERROR] Exception thrown while loading mod {path}: {error}");
            }
        }
        if (ModManager.Loaded.Count > 0)
        {
            GD.Print("[INFO] RUNNING MODDED!");
        }
    }

    private static void Load(string manifestPath, string source, UserSettings settings)
    {
        GD.Print($"[INFO] Found mod manifest file {manifestPath}");
        JsonNode? manifest = JsonNode.Parse(File.ReadAllText(manifestPath), documentOptions: Lenient);
        if ((string?)manifest?["id"] is not { } id)
        {
            GD.Print($"[ERROR] Mod manifest {manifestPath} is missing the id field");
            return;
        }
        if (settings.DisabledMods.Contains((id, source)))
        {
            GD.Print($"[INFO] Skipping loading mod {id}, it is set to disabled in settings");
            return;
        }
        if (source == "steam_workshop" && ModManager.Loaded.Exists(mod => mod.manifest!.id == id))
        {
            // No source gives the real loader's words for this.
            GD.Print($"[INFO] Skipping the Workshop's copy of {id}, since another copy is loaded");
            return;
        }
        if ((bool?)manifest["has_dll"] ?? false)
        {
            Initialize(Path.Combine(Path.GetDirectoryName(manifestPath)!, $"{id}.dll"));
        }
        bool affectsGameplay = (bool?)manifest["affects_gameplay"] ?? true;
        ModManager.Loaded.Add(new() { manifest = new() { id = id, version = (string?)manifest["version"], affectsGameplay = affectsGameplay } });
        GD.Print($"[INFO] Finished mod initialization for {id}");
    }

    private static void Initialize(string assemblyPath)
    {
        GD.Print($"[INFO] Loading assembly DLL {assemblyPath}");
        AssemblyLoadContext context = AssemblyLoadContext.GetLoadContext(typeof(ModLoader).Assembly)!;
        foreach (Type type in context.LoadFromAssemblyPath(assemblyPath).GetTypes())
        {
            if (type.GetCustomAttribute<ModInitializerAttribute>() is { } initializer)
            {
                GD.Print($"[INFO] Calling initializer method of type {type}");
                const BindingFlags Static = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
                type.GetMethod(initializer.InitializerMethod, Static, Type.EmptyTypes)!.Invoke(null, null);
            }
        }
    }
}
