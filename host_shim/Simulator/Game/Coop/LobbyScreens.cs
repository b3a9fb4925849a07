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

    public static Type For(Session session) => (session.Mode, IsNew: session.Saved == null) switch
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
