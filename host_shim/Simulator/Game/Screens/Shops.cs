namespace MegaCrit.Sts2.Core.Nodes.Screens.Shops
{
    public sealed class NMerchantInventory : Control, IScreenContext
    {
        private readonly NBackButton _back;

        [UsedBy(UsedByAttribute.Strategist)]
        private bool _isInputBlocked { get => Live(field); set; }

        internal NMerchantInventory() => (_back, Visible) = (AddUnique(new NBackButton("BackButton")), false);

        public bool IsOpen => Visible;

        public MerchantInventory? Inventory { get => Live(field); internal set; }

        internal bool IsBlocked => _isInputBlocked;

        internal NMerchantInventory? IfOpen => IsOpen ? this : null;

        /// <summary>A relic takes the cards and relics one by one, while the shop looks ready in between.</summary>
        internal async Task TakeAll(NProceedButton proceed)
        {
            _isInputBlocked = true;
            Open(proceed);
            foreach (MerchantEntry entry in Inventory!.AllEntries.Where(one => one is MerchantCardEntry or MerchantRelicEntry))
            {
                await Delay(700);
                await entry.HandOver();
            }
            _isInputBlocked = false;
        }

        /// <summary>The proceed button is disabled while the inventory is open.</summary>
        internal void Open(NProceedButton proceed) => Spawn(async () =>
        {
            (Visible, proceed.IsEnabled) = (true, false);
            await Animation();
            await NClickableControl.NextClick(_back);
            (Visible, proceed.IsEnabled) = (false, true);
        });
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Rooms
{
    public class NMerchantRoom : Control, IScreenContext, IHasInnerScreen
    {
        internal NMerchantRoom() => ProceedButton = Add(new NProceedButton());

        /// <summary>The inventory is null just after the player enters the room.</summary>
        public NMerchantInventory? Inventory { get => Live(field); private set; }

        public NProceedButton ProceedButton { get => Live(field); }

        IScreenContext? IHasInnerScreen.Inner => Inventory?.IfOpen;

        public void OpenInventory() => ShowTheGoods();

        internal void ShowTheGoods() => Input("open_shop", () => () => Inventory!.Open(ProceedButton));

        internal async Task Run(MerchantInventory stock)
        {
            Task leaving = NClickableControl.NextClick(ProceedButton);
            await Animation();
            Inventory = Add(new NMerchantInventory { Inventory = stock });
            if (RunManager.Instance.State!.Player.Has(RareContent.DeepPockets))
            {
                await Inventory.TakeAll(ProceedButton);
            }
            else if (Tutorials.IsDue(Tutorials.Merchant))
            {
                await Tutorials.Show(Tutorials.Merchant);
                Inventory.Open(ProceedButton);
            }
            await leaving;
        }
    }

    /// <summary>Since v0.113 a merchant's room is always of a subclass.</summary>
    internal sealed class NStandardMerchantRoom : NMerchantRoom;
}

namespace MegaCrit.Sts2.Core.Nodes.Events.Custom
{
    public sealed class NFakeMerchant : Control, IScreenContext
    {
        internal NFakeMerchant() => (MerchantButton, Stall) = (Add(new NButton { Called = "MerchantButton" }), Add(new NMerchantInventory()));

        public NClickableControl MerchantButton { get => Live(field); }

        internal NMerchantInventory Stall { get; }

        internal async Task Run(MerchantInventory stock)
        {
            await Animation();
            NProceedButton proceed = Add(new NProceedButton());
            (Stall.Inventory, MerchantButton.IsEnabled, MerchantButton.Clicked) = (stock, true, () => Stall.Open(proceed));
            await NClickableControl.NextClick(proceed);
        }
    }
}
