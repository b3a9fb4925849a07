namespace MegaCrit.Sts2.Core.Nodes
{
    public sealed class NGame : Control
    {
        private const int FramesToFreeARun = 5;

        private long _menuOpenedAt;

        internal NGame() => (Overlays, Modals, Capstones) = (Add(new NOverlayStack()), Add(new NModalContainer()), Add(new NCapstoneContainer()));

        public static NGame? Instance { get => typeof(NGame).Read(field); internal set; }

        public NMainMenu? MainMenu { get => Live(field); internal set; }

        public NTransition Transition { get => Live(field); } = new();

#if SINCE_0_111
        public Task GameStartupComplete => Live(Started.Task);
#endif

        internal NInspectCardScreen InspectCardScreen { get; } = new();

        internal NInspectRelicScreen InspectRelicScreen { get; } = new();

        internal TaskCompletionSource Started { get; } = new();

        public NReactionContainer ReactionContainer { get => Live(field); } = new();

        internal NOverlayStack Overlays { get; }

        internal NModalContainer Modals { get; }

        internal NMapScreen? Map { get; private set; }

        internal NTopBarPauseButton? PauseButton { get; private set; }

        internal NCapstoneContainer Capstones { get; }

        internal Control? Room { get; private set; }

        /// <summary>This method takes the seed and the acts unchanged. Only the lobby normalises the seed and rolls the acts.</summary>
#if SINCE_0_114
        [UsedBy(UsedByAttribute.Mate)]
        public Task<RunState> StartNewSingleplayerRun(
            Player player, bool shouldSave, IReadOnlyList<ActModel> acts, IReadOnlyList<ModifierModel> modifiers,
            string seed, GameMode gameMode, bool isCustomGame, int ascensionLevel = 0, DateTimeOffset? dailyTime = null) =>
            Start(new RunSetup(player.Character, seed, acts, ascensionLevel, gameMode == GameMode.Standard && !isCustomGame, shouldSave));
#else
        public Task<RunState> StartNewSingleplayerRun(
            CharacterModel character, bool shouldSave, IReadOnlyList<ActModel> acts, IReadOnlyList<ModifierModel> modifiers,
            string seed, GameMode gameMode, int ascensionLevel = 0, DateTimeOffset? dailyTime = null) =>
            Start(new RunSetup(character, seed, acts, ascensionLevel, gameMode == GameMode.Standard, shouldSave));
#endif

        internal Task<RunState> Start(RunSetup setup) => Input($"start_run {setup.Character.Id.Entry} {setup.Seed}", async () =>
        {
            IReadOnlyList<IReadOnlyList<ActModel>> places = World.Current.Acts;
            if (MainMenu == null || setup.Acts.Count != places.Count || setup.Acts.Where((act, index) => !places[index].Contains(act)).Any())
            {
                throw new InvalidOperationException("A run starts from the main menu, with one act for each place");
            }
            return await BeginRun(new RunState(setup with { Bend = SaveManager.Instance.Progress.Bend }));
        });

        /// <summary>Without the finished room, the save's last node is played again from its start.</summary>
        public Task LoadRun(RunState state, SerializableRoom? preFinishedRoom) => Input("load_run", async () =>
        {
            if (RunManager.Instance.State != state || ReactionContainer.ReadyFor != state || SaveManager.Instance.CurrentRunSaveTask != null)
            {
                throw new InvalidOperationException("The run has not been set up");
            }
            // Leaving a run frees a scene a few frames later, which the next run's scene then loads.
            if (MainMenu == null || FrameCount - _menuOpenedAt < FramesToFreeARun)
            {
                EngineLoop.Crash("A run was loaded before the last one was freed");
            }
            await Animation();
            CloseMainMenu();
            ClearScene();
            return await ShowRun(state, preFinishedRoom?.Name);
        });

        public Task ReturnToMainMenu() => Input("return_to_menu", async () =>
        {
            await LeaveRun();
            return true;
        });

        [UsedBy(UsedByAttribute.Agent)]
        public void ReloadMainMenu() => Input("reload_menu", () => () => Spawn(OpenMainMenu));

        /// <summary>The logo is a screen of its own. A fresh profile is then greeted by a popup that has no modal around it.</summary>
        internal async Task StartUp(UserSettings settings)
        {
            Room = Add(new NLogoAnimation());
            await (settings.SkipsLogo ? Frames(1) : LongAnimation());
            Enter(null);
            await OpenMainMenu();
            Pace.ApplySettings(settings.FpsLimit);
            Started.SetResult();
            if (SaveManager.Instance.Progress.IsFresh && !settings.HasSeenDisclaimer)
            {
                await Modals.Open(new NVerticalPopup()).Ask("Welcome", "This game is not finished.", hasNo: false);
            }
        }

        internal async Task<RunState> BeginRun(RunState run)
        {
            ProgressState profile = SaveManager.Instance.Progress;
            if (Array.IndexOf(Content.Characters, run.Setup.Character) >= profile.CharactersUnlocked
                || run.Setup.Ascension > profile.CharacterStats[run.Setup.Character.Id].MaxAscension)
            {
                GD.Print("[ERROR] A run was started that the profile has not unlocked");
            }
            SaveManager.Instance.WriteProgress();
            await Animation();
            CloseMainMenu();
            RunManager.Instance.Begin(run);
            _ = SaveManager.Instance.SaveRun(run, created => run.Loaded ?? created);
            SaveManager.Instance.FinishWriting();
            return await ShowRun(run, run.Loaded?.Finished);
        }

        private async Task<RunState> ShowRun(RunState run, string? finished)
        {
            PauseButton = Add(new NTopBarPauseButton());
            await Animation();
            Spawn(new Campaign(this, run, finished).Play);
            return run;
        }

        internal async Task LeaveRun()
        {
            Session.Current?.Close();
            SaveManager.Instance.FinishWriting();
            ClearScene();
            StopRun();
            await OpenMainMenu();
        }

        internal void StopRun()
        {
            DropWaits();
            Transition.Stop();
            NTargetManager.Instance.Stop();
            Faults.LeaveRun();
            RunManager.Instance.Reset();
        }

        private void ClearScene()
        {
            Enter(null);
            ShowMap(null);
            PauseButton?.Free();
            PauseButton = null;
            Capstones.Clear();
            Overlays.DropTheTop();
            InspectCardScreen.Visible = InspectRelicScreen.Visible = false;
        }

        internal async Task OpenMainMenu()
        {
            Session.Current?.Close();
            CloseMainMenu();
            await Animation();
            (MainMenu, _menuOpenedAt) = (Add(new NMainMenu()), FrameCount);
        }

        internal void ShowMap(RunState? run)
        {
            Map?.Free();
            Map = run == null ? null : Add(new NMapScreen(run));
        }

        internal void Enter(Control? room)
        {
            Overlays.Clear();
            Room?.Free();
            Room = room == null ? null : Add(room);
            if (room != null && World.Current.IsFull)
            {
                Spawn(Transition.FadeIn);
            }
        }

        private void CloseMainMenu()
        {
            MainMenu?.Free();
            MainMenu = null;
        }
    }

    /// <summary>A room looks ready while it fades in, but drops clicks.</summary>
    public sealed class NTransition
    {
        private const int FadeMs = 600;

        private int _fades;

        internal NTransition() { }

        public bool InTransition => this.Read(IsFading);

        internal bool IsFading => _fades > 0;

        internal async Task FadeIn()
        {
            _fades++;
            await Delay(FadeMs);
            _fades--;
        }

        internal void Stop() => _fades = 0;
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Rooms
{
    public sealed class NMapRoom : Control, IScreenContext
    {
        internal NMapRoom() { }
    }
}
