namespace MegaCrit.Sts2.Core.Nodes.Ftue
{
    internal abstract class Tutorial : Control, IScreenContext
    {
        private readonly TaskCompletionSource _closed = new();

        internal Tutorial() => Scenery.Fill(this, 20);

        internal Task Closed => _closed.Task;

        private protected void Close()
        {
            NGame.Instance!.Modals.Close();
            _closed.SetResult();
        }

        private protected void CloseByMethod() => Input($"close {GetType().Name}", () => Close);
    }

    public sealed class NAcceptTutorialsFtue : Control, IScreenContext
    {
        internal NAcceptTutorialsFtue() { }

        internal Task<bool> Ask() => Add(new NVerticalPopup()).Ask("Tutorials", "Shall the game explain itself?");
    }

    public sealed class NFtueConfirmButton : NButton
    {
        internal NFtueConfirmButton() => Called = "FtueConfirmButton";
    }

    /// <summary>Like some of the real game's tutorials, this class has a name that does not end in Ftue.</summary>
    internal sealed class NFtueWithAButton : Tutorial
    {
        public NFtueWithAButton() => Spawn(async () =>
        {
            await NClickableControl.NextClick(Add(new NFtueConfirmButton()));
            Close();
        });
    }

    /// <summary>
    /// The forward arrow is not this tutorial's last button. Closing the tutorial through CloseFtue would leave the
    /// fight's cards undealt.
    /// </summary>
    internal sealed class NCombatRulesFtue : Tutorial
    {
        private const int Pages = 3;

        public NCombatRulesFtue() => Spawn(async () =>
        {
            NButton next = AddOwn(new NButton { Called = "RightArrow" }), back = AddOwn(new NButton { Called = "LeftArrow" });
            for (int page = 0; page < Pages;)
            {
                page += await NClickableControl.NextClick(page == 0 ? [next] : [back, next]) == next ? 1 : -1;
            }
            Close();
        });

        private void CloseFtue(NButton? _) => GD.Print($"[ERROR] {GetType().Name} was closed before its last page");
    }

    // The tutorials below have no button that a mod can use.

    internal sealed class NRestSiteFtue : Tutorial
    {
        private void CloseFtue(NButton? _) => CloseByMethod();
    }

    internal sealed class NMerchantFtue : Tutorial
    {
        private void CloseFtueAndOpenRug(NButton? _) => CloseByMethod();
    }

    internal sealed class NCanPlayCardsFtue : Tutorial
    {
        private void CloseFtueAndEndTurn(NButton? _) => CloseByMethod();
    }
}
