namespace MegaCrit.Sts2.Core.Nodes.Screens.MainMenu
{
    public sealed class NJoinFriendScreen : Control, IScreenContext
    {
        internal NJoinFriendScreen() { }

        /// <summary>A join that fails does not fault its task. It shows a popup over this screen.</summary>
        public Task JoinGameAsync(IClientConnectionInitializer initializer) => Input("join", async () =>
        {
            NSubmenuStack stack = NGame.Instance!.MainMenu!.SubmenuStack;
            Session? session = stack.Top == this ? await ((ENetClientConnectionInitializer)initializer).Connect() : throw new InvalidOperationException("The screen is not open");
            if (session == null)
            {
                Spawn(() => NErrorPopup.Show("The game could not be joined."));
            }
            else
            {
                LobbyScreens.Open(session);
            }
            return true;
        });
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
        public void InitializeAsHost(INetGameService service, SerializableRun run)
        {
            Session session = ((NetHostGameService)service).Session!;
            session.Saved = run.IsCanonical ? run.Saved : throw new InvalidOperationException("The save has not been canonicalized");
            Access.AsTheGame(() => ((ILobbyScreen)this).Seat(session));
        }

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
