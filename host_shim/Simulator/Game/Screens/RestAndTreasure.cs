namespace MegaCrit.Sts2.Core.Entities.RestSite
{
    public sealed class RestSiteOption
    {
        /// <param name="effect">Gives false if the player backs out, which leaves the options on offer.</param>
        internal RestSiteOption(string id, bool isEnabled, Func<Task<bool>> effect) => (OptionId, IsEnabled, Effect) = (id, isEnabled, effect);

        public string OptionId { get => OnMain(field); }

        public LocString Title => new(Content.TitleOf(OptionId));

        public bool IsEnabled { get => OnMain(field); }

        internal Func<Task<bool>> Effect { get; }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.RestSite
{
    public sealed class NRestSiteButton : NClickableControl
    {
        internal NRestSiteButton(RestSiteOption option) => (Option, Name) = (option, option.OptionId);

        public RestSiteOption Option { get => Live(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Relics
{
    public sealed class NRelic : Control
    {
        internal NRelic(RelicModel model) => Model = model;

        public RelicModel Model { get => Live(field); }
    }

    public sealed class NRelicBasicHolder : NClickableControl
    {
        internal NRelicBasicHolder(RelicModel model) => (Relic, Name) = (Add(new NRelic(model)), model.Id.Entry);

        public NRelic Relic { get => Live(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.TreasureRoomRelic
{
    public sealed class NTreasureRoomRelicCollection : Control, IScreenContext
    {
        internal NTreasureRoomRelicCollection() => (Name, Visible) = ("RelicCollection", false);
    }

    public sealed class NTreasureRoomRelicHolder : NClickableControl
    {
        internal NTreasureRoomRelicHolder(RelicModel? model) => (Relic, Name) = (model == null ? null : Add(new NRelic(model)), model?.Id.Entry ?? "");

        public NRelic? Relic { get => Live(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Rooms
{
    public sealed class NRestSiteRoom : Control, IScreenContext
    {
        internal NRestSiteRoom() => ProceedButton = Add(new NProceedButton());

        public NProceedButton ProceedButton { get => Live(field); }

        /// <summary>The button of an option that is not enabled is itself enabled, and ignores clicks.</summary>
        internal async Task Run(RestSiteOption[] options)
        {
            await Animation();
            Control list = Add(new Control());
            NRestSiteButton[] buttons = [.. options.Select(option => list.Add(new NRestSiteButton(option) { IsEnabled = true }))];
            NRestSiteButton clicked;
            do
            {
                clicked = (NRestSiteButton)await NClickableControl.NextClick([.. buttons.Where(button => button.Option.IsEnabled)]);
            }
            while (!await clicked.Option.Effect());
            list.Free();
            await Animation();
            await NClickableControl.NextClick(ProceedButton);
        }
    }

    public sealed class NTreasureRoom : Control, IScreenContext, IHasInnerScreen
    {
        private readonly NTreasureRoomRelicCollection _collection;

        internal NTreasureRoom() => (ProceedButton, _collection) = (Add(new NProceedButton()), Add(new NTreasureRoomRelicCollection()));

        public NProceedButton ProceedButton { get => Live(field); }

        IScreenContext? IHasInnerScreen.Inner => _collection.Visible && IHasInnerScreen.DoubtfulPartsCount ? _collection : null;

        /// <summary>The relic is in the tree, hidden, before the chest opens, and so is an empty holder.</summary>
        internal async Task Run(RelicModel relic)
        {
            _collection.Add(new NTreasureRoomRelicHolder(null));
            NTreasureRoomRelicHolder holder = _collection.Add(new NTreasureRoomRelicHolder(relic));
            await Animation();
            await NClickableControl.NextClick(Add(new NButton { Name = "Chest" }));
            _collection.Visible = true;
            await Animation();
            await NClickableControl.NextClick(holder);
            _collection.Visible = false;
            RunManager.Instance.State!.Player.Gain(relic);
            await NClickableControl.NextClick(ProceedButton);
        }
    }
}
