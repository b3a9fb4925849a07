namespace MegaCrit.Sts2.Core.Modding;

[UsedBy(UsedByAttribute.Ritsu)]
public static class ModManager
{
    internal static List<Mod> Loaded { get; } = [];

    [UsedBy(UsedByAttribute.Ritsu)]
    public static IEnumerable<Mod> GetLoadedMods() => typeof(ModManager).Read(Loaded.Select(mod => mod));
}

[UsedBy(UsedByAttribute.Ritsu)]
public sealed class Mod
{
    [UsedBy(UsedByAttribute.Ritsu)]
    public ModManifest? manifest;

    internal Mod() { }
}

[UsedBy(UsedByAttribute.Ritsu)]
public sealed class ModManifest
{
    [UsedBy(UsedByAttribute.Ritsu)]
    public string? id, version;

    [UsedBy(UsedByAttribute.Ritsu)]
    public bool affectsGameplay;

    internal ModManifest() { }
}
