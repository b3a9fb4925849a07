namespace MegaCrit.Sts2.Core.Nodes.Screens.MainMenu
{
    public sealed class NMainMenu : Control, IScreenContext
    {
        internal NMainMenu()
        {
            SubmenuStack = Add(new NSubmenuStack());
            Control buttons = AddOwn(new Control { Called = "MainMenuTextButtons" });
            NButton resume = AddOwn(new NButton { Called = "ContinueButton" }, buttons), abandon = AddOwn(new NButton { Called = "AbandonRunButton" }, buttons);
            AddOwn(new NButton { Called = "TimelineButton", IsEnabled = true, Clicked = SubmenuStack.OpenTimeline }, buttons);
            resume.Visible = abandon.Visible = SaveManager.Instance.HasRunSave;
            if (CoopFaults.CheckedId is { } id)
            {
                SaveManager.Instance.ValidateCoopRun(id);
            }
            Scenery.Fill(this, 120);
            Spawn(async () =>
            {
                while (await NClickableControl.NextClick(resume, abandon) == abandon)
                {
                    if (await NGame.Instance!.Modals.Open(new NAbandonRunConfirmPopup()).Ask())
                    {
                        SaveManager.Instance.DeleteRun();
                        SaveManager.Instance.Progress.NumberOfRuns++;
                        resume.Visible = abandon.Visible = false;
                    }
                }
                await NGame.Instance!.BeginRun(SaveManager.Instance.Progress.Save!.Load());
            });
        }

        public NSubmenuStack SubmenuStack { get => Live(field); }

        private sealed class NAbandonRunConfirmPopup : Control, IScreenContext
        {
            public Task<bool> Ask() => Add(new NVerticalPopup()).Ask("Give up?", "The saved run will be [red]lost[/red].");
        }
    }

    public sealed class NLogoAnimation : Control, IScreenContext
    {
        internal NLogoAnimation() { }
    }

    public sealed class NSubmenuStack : Control
    {
        [UsedBy("YuWan886/AiTeammate")]
        private readonly Stack<Control> _submenus = new();
        private readonly List<Control> _made = [];

        internal NSubmenuStack() { }

        internal Control? Top => _submenus.FirstOrDefault();

        public Control? Peek() => Live(Top);

        public T GetSubmenuType<T>() where T : Control => Live(AsTheGame(() => (T)Submenu(typeof(T))));

        public void Push(Control screen) => Access.AsTheGame(() => Open(screen));

        public T PushSubmenuType<T>() where T : Control => Open(GetSubmenuType<T>());

        public void Pop() => Input("close_submenu", () => Top == null ? null : Close);

        internal Control Submenu(Type type)
        {
            _made.RemoveAll(one => one.IsFreed);
            if (!_made.Exists(type.IsInstanceOfType))
            {
                _made.Add((Control)Activator.CreateInstance(type, nonPublic: true)!);
            }
            return _made.Single(type.IsInstanceOfType);
        }

        internal T Open<T>(T submenu) where T : Control
        {
            _submenus.Push(Add(submenu));
            (submenu as NJoinFriendScreen)?.Opened();
            return submenu;
        }

        internal void OpenTimeline() => Spawn(() => Open(new NTimelineScreen()).Run(this));

        /// <summary>Closing a lobby disconnects. A client is then back on the screen from which it joined.</summary>
        internal void Close()
        {
            if (Top is ILobbyScreen)
            {
                Session.Current?.Close();
            }
            _submenus.Pop().Free();
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.CharacterSelect
{
    public sealed class NCharacterSelectScreen : Control, IScreenContext, ILobbyScreen
    {
        internal NCharacterSelectScreen() { }

        public StartRunLobby? Lobby { get => Live(field); private set; }

        public void InitializeSingleplayer() => Lobby = new StartRunLobby(null);

        public void InitializeMultiplayerAsHost(INetGameService service, int maxPlayers) => LobbyScreens.Host(this, service, Mode.Standard);

        [UsedBy(UsedByAttribute.Lan)]
        public void InitializeMultiplayerAsClient(INetGameService service, ClientLobbyJoinResponseMessage response) => LobbyScreens.Join(this, service);

        void ILobbyScreen.Seat(Session session) => Lobby = new StartRunLobby(session);
    }
}

namespace MegaCrit.Sts2.Core.Multiplayer.Game.Lobby
{
    public sealed class StartRunLobby
    {
        private CharacterModel _character = Content.Characters[0];
        private int _ascension;

        private readonly Session? _session;

        internal StartRunLobby(Session? session) => (_session, NetService) = (session, session?.Service ?? new NetSingleplayerGameService());

        public INetGameService NetService { get => this.Read(field); }

        public List<StartRunLobbyPlayer> Players => this.Read(AsTheGame(() => _session!.Seats.ConvertAll(
            seat => new StartRunLobbyPlayer { id = seat.Id, isReady = seat.IsReady, character = Content.Character(seat.Character) })));

        [UsedBy(UsedByAttribute.Mcp)]
        public int Ascension => this.Read(_session?.Ascension ?? _ascension);

        public int MaxAscension => this.Read(_session?.MaxAscension ?? AsTheGame(() => SaveManager.Instance.Progress.CharacterStats[_character.Id].MaxAscension));

        public void SetSeed(string? seed) =>
            (_session is { Mode: Mode.Custom } ? _session : throw new NotImplementedException("A standard lobby takes no seed")).Seed = this.Read(seed);

        public void SetLocalCharacter(CharacterModel character)
        {
            _character = this.Read(character);
            if (_session != null)
            {
                string entry = AsTheGame(() => character.Id.Entry);
                Input($"character {entry}", () => () => _session.Sit(seat => seat with { Character = entry }));
            }
        }

        public void SyncAscensionChange(int level)
        {
            _ascension = Math.Min(this.Read(level), AsTheGame(() => MaxAscension));
            _session?.SetAscension(_ascension);
        }

        public void SetReady(bool ready) => Input(_session == null ? $"start_run {_character.Id.Entry}" : $"ready {ready}", () =>
            NGame.Instance!.MainMenu!.SubmenuStack.Top is not ILobbyScreen ? null
            : _session != null ? () => _session.Sit(seat => seat with { IsReady = ready })
            : ready ? () => Spawn(Begin)
            : null);

        private async Task Begin()
        {
            ProgressState profile = SaveManager.Instance.Progress;
            if (profile.WantsTutorial == null)
            {
                profile.Answer(await NGame.Instance!.Modals.Open(new NAcceptTutorialsFtue()).Ask());
            }
            // The seed is not random, so that a test of standard runs can be repeated.
            string seed = $"P{SaveManager.Instance.CurrentProfileId}R{profile.NumberOfRuns + SaveManager.Instance.Replacements}";
            await NGame.Instance!.BeginRun(new RunState(new RunSetup(_character, seed, ActModel.Roll(seed), _ascension, IsStandard: true, Saves: true) { Bend = profile.Bend }));
        }
    }
}
