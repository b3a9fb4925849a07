namespace MegaCrit.Sts2.Core.Nodes.Screens.GameOverScreen
{
    public sealed class NGameOverScreen : Control, IOverlayScreen
    {
        internal NGameOverScreen() { }

        /// <summary>Ends when the player leaves for the main menu.</summary>
        internal async Task Run()
        {
            NButton proceed = Add(new NButton { Name = "ContinueButton" }), leave = Add(new NButton { Name = "MainMenuButton" });
            await Animation();
            await NClickableControl.NextClick([proceed], stayEnabled: true);
            await Animation();
            await NClickableControl.NextClick(leave);
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.Timeline
{
    public sealed class NTimelineScreen : Control, IScreenContext
    {
        internal NTimelineScreen() { }
    }

    [UsedBy(UsedByAttribute.Agent)]
    public sealed class NUnlockConfirmButton : NButton
    {
        internal NUnlockConfirmButton() => Name = "UnlockConfirm";
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.Timeline.UnlockScreens
{
    public abstract class NUnlockScreen : Control, IScreenContext
    {
        internal NUnlockScreen() { }

        internal async Task Run(NSubmenuStack stack)
        {
            await Animation();
            await NClickableControl.NextClick(Add(new NUnlockConfirmButton()));
            stack.Close();
        }
    }

    internal sealed class NUnlockCardsScreen : NUnlockScreen;
}
