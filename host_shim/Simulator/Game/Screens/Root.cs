namespace MegaCrit.Sts2.Core.Nodes
{
    public sealed class NGame : Control
    {
        internal NGame() => (Overlays, Modals) = (Add(new NOverlayStack()), Add(new NModalContainer()));

        public static NGame? Instance { get => OnMain(field); internal set; }

        public NMainMenu? MainMenu { get => Live(field); private set; }

        internal NOverlayStack Overlays { get; }

        internal NModalContainer Modals { get; }

        internal NMapScreen? Map { get; set; }

        internal Control? Room { get; private set; }

        public async Task<RunState> StartNewSingleplayerRun(
            CharacterModel character, bool shouldSave, IReadOnlyList<ActModel> acts, IReadOnlyList<ModifierModel> modifiers,
            string seed, GameMode gameMode, int ascensionLevel = 0, DateTimeOffset? dailyTime = null)
        {
            Simulation.CountInput($"start_run {character.Id.Entry} {seed}");
            if (MainMenu is not { } menu || !acts.SequenceEqual(Content.Acts.Select(choices => choices[0])) || modifiers.Count > 0)
            {
                throw new InvalidOperationException("A run starts from the main menu, with the first of each act and no modifiers");
            }
            await Simulation.Animation();
            menu.Free();
            MainMenu = null;
            var run = new RunState(character, seed);
            RunManager.Instance.Begin(run);
            await Simulation.Animation();
            Simulation.Spawn(new Campaign(this, run).Play);
            return run;
        }

        internal async Task OpenMainMenu()
        {
            await Simulation.Animation();
            MainMenu = Add(new NMainMenu());
        }

        internal void Enter(Control? room)
        {
            Overlays.Clear();
            Room?.Free();
            Room = room == null ? null : Add(room);
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.ScreenContext
{
    public interface IScreenContext;

    public sealed class ActiveScreenContext
    {
        private ActiveScreenContext() { }

        public static ActiveScreenContext Instance { get => OnMain(field); } = new();

        public IScreenContext? GetCurrentScreen() => NGame.Instance is not { } game ? null
            : game.Modals.OpenModal
            ?? game.MainMenu
            ?? (game.Map is { IsOpen: true } ? game.Map : null)
            ?? game.Overlays.Peek()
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

namespace MegaCrit.Sts2.Core.Nodes.CommonUi
{
    public sealed class NModalContainer : Control
    {
        internal NModalContainer() { }

        public static NModalContainer? Instance => NGame.Instance?.Modals;

        public IScreenContext? OpenModal { get => Live(field); internal set; }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.MainMenu
{
    public sealed class NMainMenu : Control, IScreenContext
    {
        internal NMainMenu() { }
    }
}
