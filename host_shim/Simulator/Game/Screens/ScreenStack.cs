namespace MegaCrit.Sts2.Core.Nodes.Screens.ScreenContext
{
    public interface IScreenContext;

    /// <summary>A room in which a part, such as a shop's inventory, can become the current screen.</summary>
    internal interface IHasInnerScreen
    {
        /// <summary>
        /// Sources disagree on whether some parts become the current screen, so here those parts do in the first act
        /// only.
        /// </summary>
        static bool DoubtfulPartsCount => RunManager.Instance.State?.CurrentActIndex == 0;

        IScreenContext? Inner { get; }
    }

    public sealed class ActiveScreenContext
    {
        private ActiveScreenContext() { }

        public static ActiveScreenContext Instance { get => typeof(ActiveScreenContext).Read(field); } = new();

        public IScreenContext? GetCurrentScreen() => this.Read(AsTheGame(Find));

        private static IScreenContext? Find() => NGame.Instance is not { } game ? null
            : game.Modals.OpenModal
            ?? game.MainMenu?.SubmenuStack.Top as IScreenContext
            ?? game.MainMenu
            ?? (game.InspectCardScreen.Visible ? game.InspectCardScreen : null)
            ?? (game.InspectRelicScreen.Visible ? game.InspectRelicScreen : null)
            ?? game.Capstones.Shown as IScreenContext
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
        private Control? _onTop;

        internal NOverlayStack() { }

        public static NOverlayStack? Instance => typeof(NOverlayStack).Read(RunManager.Instance.IsInProgress ? NGame.Instance?.Overlays : null);

        public IOverlayScreen? Peek() => (_onTop ?? Live(_screens).FirstOrDefault()) as IOverlayScreen;

        /// <summary>Shows a screen of a fault, which the game's own logic knows nothing of.</summary>
        internal async Task KeepOnTop<TScreen>(TScreen screen, Func<TScreen, Task> run) where TScreen : Control
        {
            _onTop = Add(screen);
            await run(screen);
            DropTheTop();
        }

        internal void DropTheTop()
        {
            _onTop?.Free();
            _onTop = null;
        }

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
