namespace Simulator;

/// <summary>The faults and commands that concern other players.</summary>
internal static class CoopFaults
{
    private const ulong SteamId = 76_561_190_000_000_001;

    private static bool _diverges, _losesAHandshake;

    internal static bool IsMultiplayer { get; private set; }

    /// <summary>In a game with Steam and BaseLib, the id against which each new main menu checks the co-op save.</summary>
    internal static ulong? CheckedId { get; private set; }

    /// <summary>Whether an ended turn cannot be taken back, as after some cards.</summary>
    internal static bool AreTurnsFinal { get; private set; }

    internal static void Reset() => (IsMultiplayer, _diverges, _losesAHandshake, CheckedId, AreTurnsFinal) = (false, false, false, null, false);

    /// <summary>Returns true once after the command to lose a handshake, as a headless game does now and then.</summary>
    internal static bool TakeLostHandshake() => Interlocked.Exchange(ref _losesAHandshake, false);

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
            case "lose-handshake": _losesAHandshake = true; break;
            case "final-turns": AreTurnsFinal = true; break;
            case "steam-with-baselib": CheckedId = SteamId; break;
            case "latency": Wire.LatencyMs = int.Parse(words[^1]); break;
            case "person-hosts": HostAsAPerson(words[^1].Split(' ')); break;
            case "network-error": Spawn(() => NErrorPopup.Show("A player could not join.")); break;
            case "settings": NGame.Instance!.MainMenu!.SubmenuStack.Open(new NSettingsScreen()); break;
            default: return false;
        }
        return true;
    }

    /// <summary>Opens a lobby without the mod, and gets ready once somebody has joined.</summary>
    /// <param name="words">The port, and then perhaps a mode and the word "saved".</param>
    private static void HostAsAPerson(string[] words) => Spawn(async () =>
    {
        var service = NetHostGameService.Create();
        service.StartENetHost(ushort.Parse(words[0]), 2);
        Session session = service.Session!;
        session.Mode = words.Length > 1 ? Enum.Parse<Mode>(words[1], ignoreCase: true) : Mode.Standard;
        string character = Content.Characters[0].Id.Entry;
        session.Saved = words[^1] == "saved" ? new SavedRun("THEIRS", 0, 0, [], [Sheet.First(Session.HostId, character), Sheet.First(2, character)]) { Mode = session.Mode } : null;
        LobbyScreens.Open(session);
        await Until(() => session.Seats.Count > 1);
        session.Sit(seat => seat with { IsReady = true });
    });
}
