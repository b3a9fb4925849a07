namespace MegaCrit.Sts2.Core.Platform.Steam;

/// <summary>While Steam is on, saves go to the account's cloud, whichever folder they are in. The option steam switches it on.</summary>
[UsedBy(UsedByAttribute.Mcp)]
public static class SteamInitializer
{
    [UsedBy(UsedByAttribute.Mcp)]
    public static bool Initialized { get => typeof(SteamInitializer).Read(field); internal set; }
}
