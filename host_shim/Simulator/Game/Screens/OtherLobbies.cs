global using MegaCrit.Sts2.Core.Nodes.Screens.CustomRun;
global using MegaCrit.Sts2.Core.Nodes.Screens.DailyRun;
#if SINCE_0_114
global using MegaCrit.Sts2.Core.Nodes.Screens.Blitz;
global using MegaCrit.Sts2.Core.Nodes.Screens.Dread;
#endif

// Each mode but the standard one has screens of its own for its lobbies, and they share no member.

namespace MegaCrit.Sts2.Core.Nodes.Screens.CustomRun
{
    [UsedBy(UsedByAttribute.Lan)]
    public sealed class NCustomRunScreen : Control, IScreenContext, ILobbyScreen
    {
        internal NCustomRunScreen() { }

        [UsedBy(UsedByAttribute.SayTheSpire)]
        public StartRunLobby? Lobby { get => Live(field); private set; }

        [UsedBy(UsedByAttribute.Lan)]
        public void InitializeMultiplayerAsHost(INetGameService service, int maxPlayers) => LobbyScreens.Host(this, service, Mode.Custom);

        [UsedBy(UsedByAttribute.Lan)]
        public void InitializeMultiplayerAsClient(INetGameService service, ClientLobbyJoinResponseMessage response) => LobbyScreens.Join(this, service);

        void ILobbyScreen.Seat(Session session) => Lobby = new StartRunLobby(session);
    }

    [UsedBy(UsedByAttribute.Lan)]
    public sealed class NCustomRunLoadScreen : Control, IScreenContext, ILobbyScreen
    {
        private readonly NButton _confirmButton, _unreadyButton;
        private LoadRunLobby? _lobby;

        internal NCustomRunLoadScreen() => (_confirmButton, _unreadyButton) = ReadyButtons.AddTo(this);

        [UsedBy(UsedByAttribute.Lan)]
        public void InitializeAsHost(INetGameService service, SerializableRun run) => LobbyScreens.Host(this, service, Mode.Custom, run);

        [UsedBy(UsedByAttribute.Lan)]
        public void InitializeAsClient(INetGameService service, ClientLoadJoinResponseMessage response) => LobbyScreens.Join(this, service);

        void ILobbyScreen.Seat(Session session) => _lobby = new LoadRunLobby(session);
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.DailyRun
{
    [UsedBy(UsedByAttribute.Lan)]
    public sealed class NDailyRunScreen : Control, IScreenContext, ILobbyScreen
    {
        private StartRunLobby? _lobby;

        internal NDailyRunScreen() => ReadyButtons.AddTo(this);

        void ILobbyScreen.Seat(Session session) => _lobby = new StartRunLobby(session);
    }

    [UsedBy(UsedByAttribute.Lan)]
    public sealed class NDailyRunLoadScreen : Control, IScreenContext, ILobbyScreen
    {
        private LoadRunLobby? _lobby;

        internal NDailyRunLoadScreen() => ReadyButtons.AddTo(this);

        void ILobbyScreen.Seat(Session session) => _lobby = new LoadRunLobby(session);
    }
}

#if SINCE_0_114
namespace MegaCrit.Sts2.Core.Nodes.Screens.Blitz
{
    [UsedBy(UsedByAttribute.Agent)]
    public sealed class NBlitzScreen : Control, IScreenContext, ILobbyScreen
    {
        internal NBlitzScreen() => ReadyButtons.AddTo(this);

        [UsedBy(UsedByAttribute.Agent)]
        public StartRunLobby? Lobby { get => Live(field); private set; }

        void ILobbyScreen.Seat(Session session) => Lobby = new StartRunLobby(session);
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.Dread
{
    [UsedBy(UsedByAttribute.Agent)]
    public sealed class NDreadScreen : Control, IScreenContext, ILobbyScreen
    {
        internal NDreadScreen() => ReadyButtons.AddTo(this);

        [UsedBy(UsedByAttribute.Agent)]
        public StartRunLobby? Lobby { get => Live(field); private set; }

        void ILobbyScreen.Seat(Session session) => Lobby = new StartRunLobby(session);
    }
}
#endif
