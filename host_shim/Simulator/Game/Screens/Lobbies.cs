namespace MegaCrit.Sts2.Core.Nodes.Screens.MainMenu
{
    public sealed class NJoinFriendScreen : Control, IScreenContext
    {
        private const ulong DefaultId = 1000;

        internal NJoinFriendScreen() { }

        /// <summary>A join that fails does not fault its task. It shows a popup over this screen.</summary>
        public Task JoinGameAsync(IClientConnectionInitializer initializer) => Input("join", () => Join((ENetClientConnectionInitializer)initializer));

        /// <summary>Without Steam, opening this screen dials the default port of this machine.</summary>
        internal void Opened()
        {
            if (CoopFaults.CheckedId == null)
            {
                Spawn(() => Join(new ENetClientConnectionInitializer(DefaultId, "127.0.0.1", Wire.DefaultPort)));
            }
        }

        private static async Task<bool> Join(ENetClientConnectionInitializer initializer)
        {
            try
            {
                LobbyScreens.Open(await initializer.Connect(NetClientGameService.Create(), default));
            }
            catch (ClientConnectionFailedException)
            {
                Spawn(() => NErrorPopup.Show("The game could not be joined."));
            }
            return true;
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.CharacterSelect
{
    [UsedBy(UsedByAttribute.Lan)]
    public sealed class NMultiplayerLoadGameScreen : Control, IScreenContext, ILobbyScreen
    {
        private readonly NButton _confirmButton, _unreadyButton;
        private LoadRunLobby? _runLobby;

        internal NMultiplayerLoadGameScreen() => (_confirmButton, _unreadyButton) = ReadyButtons.AddTo(this);

        [UsedBy(UsedByAttribute.Lan)]
        public void InitializeAsHost(INetGameService service, SerializableRun run) => LobbyScreens.Host(this, service, Mode.Standard, run);

        [UsedBy(UsedByAttribute.Lan)]
        public void InitializeAsClient(INetGameService service, ClientLoadJoinResponseMessage response) => LobbyScreens.Join(this, service);

        void ILobbyScreen.Seat(Session session) => _runLobby = new LoadRunLobby(session);
    }
}

namespace MegaCrit.Sts2.Core.Nodes.CommonUi
{
    internal sealed class NErrorPopup : Control, IScreenContext
    {
        internal static Task Show(string text) => NGame.Instance!.Modals.Open(new NErrorPopup()).Add(new NVerticalPopup()).Ask("Network error", text, hasNo: false);
    }
}
