namespace MegaCrit.Sts2.Core.Nodes.CommonUi
{
    public sealed class NModalContainer : Control
    {
        internal NModalContainer() { }

        public static NModalContainer? Instance => NGame.Instance?.Modals;

        public IScreenContext? OpenModal { get => Live(field); private set; }

        internal T Open<T>(T modal) where T : Control, IScreenContext => (T)(OpenModal = Add(modal));

        internal void Close()
        {
            (OpenModal as Node)?.Free();
            OpenModal = null;
        }
    }

    public sealed class NPopupYesNoButton : NButton
    {
        internal NPopupYesNoButton(string name) => Name = name;
    }

    public sealed class NVerticalPopup : Control
    {
        internal NVerticalPopup() => (Name, YesButton, NoButton) = ("VerticalPopup", Add(new NPopupYesNoButton("YesButton")), Add(new NPopupYesNoButton("NoButton")));

        public NPopupYesNoButton YesButton { get => Live(field); }

        public NPopupYesNoButton NoButton { get => Live(field); }

        internal static async Task<bool> Ask(Control modal)
        {
            NVerticalPopup popup = modal.Add(new NVerticalPopup());
            await Animation();
            bool yes = await NClickableControl.NextClick(popup.YesButton, popup.NoButton) == popup.YesButton;
            NGame.Instance!.Modals.Close();
            return yes;
        }
    }

    internal abstract class YesNoModal : Control, IScreenContext
    {
        public Task<bool> Ask() => NVerticalPopup.Ask(this);
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Ftue
{
    public sealed class NAcceptTutorialsFtue : Control, IScreenContext
    {
        internal NAcceptTutorialsFtue() { }

        internal Task<bool> Ask() => NVerticalPopup.Ask(this);
    }

    internal sealed class NCombatRulesFtue : Control, IScreenContext
    {
        private const int Pages = 3;

        public async Task Run()
        {
            NButton back = Add(new NButton { Name = "PreviousPage" }), next = Add(new NButton { Name = "NextPage" });
            for (int page = 0; page < Pages;)
            {
                page += await NClickableControl.NextClick(page == 0 ? [next] : [back, next]) == next ? 1 : -1;
            }
            NGame.Instance!.Modals.Close();
        }
    }
}
