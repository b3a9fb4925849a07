using System.Text.Json.Nodes;

namespace Simulator;

/// <summary>The user data folder, and what its settings.save says. The defaults are those of a game that never ran.</summary>
internal sealed record UserSettings(string Folder, bool AllowsMods = false, bool HasSeenDisclaimer = false, bool SkipsLogo = false, int FpsLimit = 60)
{
    /// <summary>The mods that mod_list switches off. An entry counts only for its own source, and a mod without one is on.</summary>
    internal (string? Id, string? Source)[] DisabledMods { get; private init; } = [];

    /// <summary>With the option user-data, the simulator stands for a game that its player has already set up.</summary>
    internal static UserSettings Find(CommandLine options)
    {
        if (options.Has("user-data"))
        {
            return new(options["user-data"], AllowsMods: true);
        }
        if (options["--force-steam"] != "off")
        {
            throw new InvalidOperationException("Steam is not running");
        }
        // The real game would fall back on the player's own folder, which the simulator must not write to.
        string variable = OperatingSystem.IsWindows() ? "APPDATA" : "XDG_DATA_HOME";
        string folder = Path.Combine(Environment.GetEnvironmentVariable(variable) ?? throw new InvalidOperationException($"Set {variable}"), "SlayTheSpire2");
        string file = Path.Combine(folder, "default/1/settings.save");
        JsonNode? saved = File.Exists(file) ? JsonNode.Parse(File.ReadAllText(file)) : null;
        return (int?)saved?["schema_version"] != 8 ? new(folder) : new(
            folder,
            AllowsMods: (bool?)saved["mod_settings"]?["mods_enabled"] ?? false,
            // Whoever asks for a fresh profile wants a whole first start, whatever the launcher has written.
            HasSeenDisclaimer: options["profile"] != "fresh" && ((bool?)saved["seen_ea_disclaimer"] ?? false),
            SkipsLogo: (bool?)saved["skip_intro_logo"] ?? false,
            FpsLimit: (int?)saved["fps_limit"] ?? 60)
        {
            DisabledMods =
            [
                .. from entry in saved["mod_settings"]?["mod_list"]?.AsArray() ?? []
                   where (bool?)entry["is_enabled"] == false
                   select ((string?)entry["id"], (string?)entry["source"]),
            ],
        };
    }
}
