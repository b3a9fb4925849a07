namespace Simulator;

/// <summary>The kinds of run that have lobbies of their own.</summary>
internal enum Mode { Standard, Custom, Daily, Dread, Blitz }

internal interface ILobbyScreen
{
    void Seat(Session session);
}

internal static class LobbyScreens
{
    /// <summary>Opens the lobby that suits the session, as the game's own menus do.</summary>
    public static void Open(Session session)
    {
        NSubmenuStack stack = NGame.Instance!.MainMenu!.SubmenuStack;
        Control screen = stack.Submenu(For(session));
        ((ILobbyScreen)screen).Seat(session);
        stack.Open(screen);
    }

    /// <summary>Each screen makes a lobby of its own mode.</summary>
    public static void Host(ILobbyScreen screen, INetGameService service, Mode mode, SerializableRun? run = null) => Access.AsTheGame(() =>
    {
        Session session = ((NetHostGameService)service).Session!;
        session.Saved = run is { IsCanonical: false } ? throw new InvalidOperationException("The save has not been canonicalized") : run?.Saved;
        session.Mode = run?.Saved.Mode ?? mode;
        Seat(screen, session);
    });

    public static void Join(ILobbyScreen screen, INetGameService service) => Access.AsTheGame(() => Seat(screen, ((NetClientGameService)service).Session!));

    /// <summary>Where the game has no mode Custom, a custom run is a standard one with a flag.</summary>
    public static GameMode ToTheGames(this Mode mode) => Enum.TryParse($"{mode}", out GameMode named) ? named : GameMode.Standard;

    private static void Seat(ILobbyScreen screen, Session session) =>
        screen.Seat(screen.GetType() == For(session) ? session : throw new InvalidOperationException("That screen is for another kind of lobby"));

    private static Type For(Session session) => (session.Mode, IsNew: session.Saved == null) switch
    {
        (Mode.Custom, true) => typeof(NCustomRunScreen),
        (Mode.Custom, false) => typeof(NCustomRunLoadScreen),
        (Mode.Daily, true) => typeof(NDailyRunScreen),
        (Mode.Daily, false) => typeof(NDailyRunLoadScreen),
#if SINCE_0_114
        (Mode.Dread, true) => typeof(NDreadScreen),
        (Mode.Blitz, true) => typeof(NBlitzScreen),
#endif
        (_, true) => typeof(NCharacterSelectScreen),
        (_, false) => typeof(NMultiplayerLoadGameScreen),
    };
}

internal static class ReadyButtons
{
    public static (NButton Confirm, NButton Unready) AddTo(Control screen)
    {
        NButton confirm = screen.Add(new NButton { Called = "Confirm", IsEnabled = true }), unready = screen.Add(new NButton { Called = "Unready" });
        (confirm.Clicked, unready.Clicked) = (() => SetReady(true), () => SetReady(false));
        return (confirm, unready);

        void SetReady(bool isReady)
        {
            (confirm.IsEnabled, unready.IsEnabled) = (!isReady, isReady);
            Session.Current?.Sit(seat => seat with { IsReady = isReady });
        }
    }
}

/// <summary>A submenu that a person can open over a lobby. The mod does not know it.</summary>
internal sealed class NSettingsScreen : Control, IScreenContext
{
    public NSettingsScreen() => Add(new NButton { Called = "Back", IsEnabled = true, Clicked = () => NGame.Instance!.MainMenu!.SubmenuStack.Close() });
}
