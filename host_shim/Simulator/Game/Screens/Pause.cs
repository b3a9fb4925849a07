namespace MegaCrit.Sts2.Core.Nodes.TopBar
{
    public sealed class NTopBarPauseButton : NClickableControl
    {
        internal NTopBarPauseButton() => (Called, IsEnabled, Clicked) = ("Pause", true, Pause);

        private static void Pause() => NGame.Instance!.Capstones.OpenIfFree(() => new NCapstoneSubmenuStack());
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens
{
    [UsedBy(UsedByAttribute.Agent)]
    public sealed class NCapstoneSubmenuStack : Control, IScreenContext
    {
        internal NCapstoneSubmenuStack() => Add(new NPauseMenu());
    }

    /// <summary>Stands for the deck, a pile and whatever else a person opens from the top bar.</summary>
    internal sealed class NDeckViewScreen : Control, IScreenContext
    {
        public NDeckViewScreen() => Add(new NBackButton("BackButton") { IsEnabled = true, Clicked = NGame.Instance!.Capstones.Clear });
    }

    /// <summary>The one capstone that the game opens by itself. It shows the cards that a relic has made.</summary>
    [UsedBy(UsedByAttribute.Bridge)]
    public sealed class NSimpleCardsViewScreen : Control, IScreenContext
    {
        internal NSimpleCardsViewScreen() { }

        internal async Task Run(CardModel[] cards)
        {
            NConfirmButton confirm = AddOwn(new NConfirmButton("ConfirmButton"));
            Add(new NCardGrid(cards)).ShowHolders(_ => { });
            await LongAnimation();
            await NClickableControl.NextClick(confirm);
            NGame.Instance!.Capstones.Clear();
        }
    }

    /// <summary>A card that a person looks at closely. It is no capstone, and can lie over one.</summary>
    [UsedBy(UsedByAttribute.Ritsu)]
    public sealed class NInspectCardScreen : Control, IScreenContext
    {
        internal NInspectCardScreen() => Visible = false;

        [UsedBy(UsedByAttribute.Agent)]
        public void Close() => Input("close_card", () => () => Visible = false);
    }

    [UsedBy(UsedByAttribute.Ritsu)]
    public sealed class NInspectRelicScreen : Control, IScreenContext
    {
        internal NInspectRelicScreen() => Visible = false;

        [UsedBy(UsedByAttribute.Agent)]
        public void Close() => Input("close_relic", () => () => Visible = false);
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.Capstones
{
    /// <summary>Holds the screens that open over a run, one at a time.</summary>
    [UsedBy(UsedByAttribute.Ritsu)]
    public sealed class NCapstoneContainer : Control
    {
        internal NCapstoneContainer() { }

        [UsedBy(UsedByAttribute.Ritsu)]
        public static NCapstoneContainer? Instance => typeof(NCapstoneContainer).Read(RunManager.Instance.IsInProgress ? NGame.Instance?.Capstones : null);

        [UsedBy(UsedByAttribute.Ritsu)]
        public bool InUse => Live(Shown != null);

        [UsedBy(UsedByAttribute.C163q)]
        public Control? CurrentCapstoneScreen => Live(Shown);

        internal Control? Shown { get; private set; }

        [UsedBy(UsedByAttribute.Ritsu)]
        public void Close() => Input("resume", () => InUse ? Clear : null);

        internal T Open<T>(T screen) where T : Control
        {
            Clear();
            (Shown, CombatManager.Instance.IsPaused) = (Add(screen), true);
            return screen;
        }

        internal void OpenIfFree(Func<Control> make) => _ = Shown ?? Open(make());

        internal void Clear()
        {
            Shown?.Free();
            (Shown, CombatManager.Instance.IsPaused) = (null, false);
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.PauseMenu
{
    public sealed class NPauseMenu : Control
    {
        private readonly NButton _saveAndQuitButton;

        internal NPauseMenu()
        {
            Add(new NButton { Called = "GiveUp", IsEnabled = true });
            _saveAndQuitButton = Add(new NButton { Called = "SaveAndQuit" });
            Spawn(async () =>
            {
                await Animation();
                await NClickableControl.NextClick(_saveAndQuitButton);
                if (RunManager.Instance.State?.OnTheMap is { } save)
                {
                    _ = SaveManager.Instance.SaveRun(save);
                }
                await NGame.Instance!.LeaveRun();
            });
        }
    }
}
