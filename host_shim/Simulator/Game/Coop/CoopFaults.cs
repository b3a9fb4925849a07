namespace Simulator;

/// <summary>The faults and commands that concern other players.</summary>
internal static class CoopFaults
{
    private static bool _diverges;

    internal static bool IsMultiplayer { get; private set; }

    internal static void Reset() => (IsMultiplayer, _diverges) = (false, false);

    /// <summary>Returns true once after the command to diverge.</summary>
    internal static bool TakeDivergence() => Interlocked.Exchange(ref _diverges, false);

    /// <summary>Returns false for a command that is none of these.</summary>
    internal static bool Apply(string[] words)
    {
        switch (words[0])
        {
            case "multiplayer": IsMultiplayer = true; break;
            case "drop": Session.Current?.Lose(); break;
            case "diverge": _diverges = true; break;
            case "latency": Wire.LatencyMs = int.Parse(words[^1]); break;
            case "person-hosts": HostAsAPerson(int.Parse(words[^1])); break;
            default: return false;
        }
        return true;
    }

    /// <summary>Opens a lobby without the mod, and gets ready once somebody has joined.</summary>
    private static void HostAsAPerson(int port) => Spawn(async () =>
    {
        var service = new NetHostGameService();
        service.StartENetHost((ushort)port, 2);
        NSubmenuStack stack = NGame.Instance!.MainMenu!.SubmenuStack;
        stack.Open(stack.Submenu<NCharacterSelectScreen>().Seat(service.Session!));
        await Until(() => service.Session!.Seats.Count > 1);
        service.Session!.Sit(seat => seat with { IsReady = true });
    });
}
