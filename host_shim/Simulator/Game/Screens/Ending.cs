namespace MegaCrit.Sts2.Core.Events
{
    public sealed class EventOption
    {
        internal EventOption() { }

        public bool IsProceed { get => OnMain(field); internal init; }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Events
{
    public sealed class NEventOptionButton : NClickableControl
    {
        internal NEventOptionButton(EventOption option) => (Option, Name) = (option, "EventOption");

        public EventOption Option { get => Live(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Rooms
{
    /// <summary>The event that follows the last boss.</summary>
    public sealed class NEventRoom : Control, IScreenContext
    {
        internal NEventRoom() { }

        internal async Task Run()
        {
            await Simulation.Animation();
            await NClickableControl.NextClick(Add(new NEventOptionButton(new EventOption { IsProceed = true })));
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.GameOverScreen
{
    public sealed class NGameOverScreen : Control, IOverlayScreen
    {
        internal NGameOverScreen() { }

        /// <summary>Ends when the player leaves for the main menu.</summary>
        internal async Task Run()
        {
            NButton proceed = Add(new NButton { Name = "ContinueButton" }), leave = Add(new NButton { Name = "MainMenuButton" });
            await Simulation.Animation();
            await NClickableControl.NextClick(proceed);
            await Simulation.Animation();
            await NClickableControl.NextClick(leave);
        }
    }
}
