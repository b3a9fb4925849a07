namespace MegaCrit.Sts2.Core.Nodes
{
    public sealed class NGame : Control
    {
        internal NGame() => (Overlays, Modals) = (Add(new NOverlayStack()), Add(new NModalContainer()));

        public static NGame? Instance { get => OnMain(field); internal set; }

        public NMainMenu? MainMenu { get => Live(field); internal set; }

        internal NOverlayStack Overlays { get; }

        internal NModalContainer Modals { get; }

        internal NMapScreen? Map { get; private set; }

        internal NTopBarPauseButton? PauseButton { get; private set; }

        internal NCapstoneSubmenuStack? Paused { get; set; }

        internal Control? Room { get; private set; }

        public async Task<RunState> StartNewSingleplayerRun(
            CharacterModel character, bool shouldSave, IReadOnlyList<ActModel> acts, IReadOnlyList<ModifierModel> modifiers,
            string seed, GameMode gameMode, int ascensionLevel = 0, DateTimeOffset? dailyTime = null)
        {
            var taken = new TaskCompletionSource();
            Input($"start_run {character.Id.Entry} {seed}", () => taken.SetResult);
            await taken.Task;
            if (MainMenu == null || acts.Count != Content.Acts.Count || acts.Where((act, index) => !Content.Acts[index].Contains(act)).Any())
            {
                throw new InvalidOperationException("A run starts from the main menu, with one act for each place");
            }
            return await BeginRun(new RunState(new RunSetup(character, seed, ascensionLevel, gameMode == GameMode.Standard, shouldSave)));
        }

        [UsedBy(UsedByAttribute.Agent)]
        public void ReloadMainMenu() => Spawn(OpenMainMenu);

        internal async Task<RunState> BeginRun(RunState run)
        {
            await Animation();
            CloseMainMenu();
            RunManager.Instance.Begin(run);
            PauseButton = Add(new NTopBarPauseButton());
            await Animation();
            Spawn(new Campaign(this, run).Play);
            return run;
        }

        internal async Task LeaveRun()
        {
            DropWaits();
            Enter(null);
            ShowMap(null);
            PauseButton?.Free();
            Paused?.Free();
            (PauseButton, Paused) = (null, null);
            RunManager.Instance.Reset();
            await OpenMainMenu();
        }

        internal async Task OpenMainMenu()
        {
            CloseMainMenu();
            await Animation();
            MainMenu = Add(new NMainMenu());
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
        }

        private void CloseMainMenu()
        {
            MainMenu?.Free();
            MainMenu = null;
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.ScreenContext
{
    public interface IScreenContext;

    /// <summary>A room in which a part, such as a shop's inventory, can become the current screen.</summary>
    internal interface IHasInnerScreen
    {
        /// <summary>Sources differ on whether some parts do, so here they do in the first act only.</summary>
        static bool DoubtfulPartsCount => RunManager.Instance.State?.CurrentActIndex == 0;

        IScreenContext? Inner { get; }
    }

    public sealed class ActiveScreenContext
    {
        private ActiveScreenContext() { }

        public static ActiveScreenContext Instance { get => OnMain(field); } = new();

        public IScreenContext? GetCurrentScreen() => NGame.Instance is not { } game ? null
            : game.Modals.OpenModal
            ?? game.MainMenu?.SubmenuStack.Top as IScreenContext
            ?? game.MainMenu
            ?? game.Paused
            ?? (game.Map is { IsOpen: true } ? game.Map : null)
            ?? game.Overlays.Peek()
            ?? (game.Room as IHasInnerScreen)?.Inner
            ?? game.Room as IScreenContext;
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.Overlays
{
    public interface IOverlayScreen : IScreenContext;

    public sealed class NOverlayStack : Control
    {
        private readonly Stack<Control> _screens = new();

        internal NOverlayStack() { }

        public static NOverlayStack? Instance => RunManager.Instance.IsInProgress ? NGame.Instance?.Overlays : null;

        public IOverlayScreen? Peek() => Live(_screens).FirstOrDefault() as IOverlayScreen;

        internal T Push<T>(T screen) where T : Control, IOverlayScreen
        {
            ShowTop(false);
            _screens.Push(Add(screen));
            return screen;
        }

        internal void Pop()
        {
            _screens.Pop().Free();
            ShowTop(true);
        }

        internal void Clear()
        {
            while (_screens.Count > 0)
            {
                Pop();
            }
        }

        private void ShowTop(bool visible)
        {
            if (_screens.TryPeek(out Control? top))
            {
                top.Visible = visible;
            }
        }
    }
}
