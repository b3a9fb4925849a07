namespace MegaCrit.Sts2.Core.Models
{
    public sealed class EventModel : AbstractModel
    {
        internal EventModel(string entry, string text) : base(entry) => Description = new LocString(text);

        public LocString Title => new(Content.TitleOf(Id.Entry));

        public LocString? Description { get => OnMain(field); }
    }
}

namespace MegaCrit.Sts2.Core.Events
{
    public sealed class EventOption
    {
        internal EventOption(string key, string text, Func<Task> effect) =>
            (TextKey, Title, Description, Effect) = ($"EVENT.pages.INITIAL.options.{key}", new(Content.TitleOf(key)), new(text), effect);

        public string TextKey { get => OnMain(field); }

        public LocString Title { get => OnMain(field); }

        public LocString Description { get => OnMain(field); }

        public bool IsLocked { get => OnMain(field); internal init; }

        public bool IsProceed { get => OnMain(field); internal init; }

        public bool WasChosen { get => OnMain(field); internal set; }

        internal Func<Task> Effect { get; }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Events
{
    public sealed class NEventOptionButton : NClickableControl
    {
        internal NEventOptionButton(EventOption option) => (Option, Name) = (option, option.TextKey.Split('.')[^1]);

        public EventOption Option { get => Live(field); }
    }

    public sealed class NAncientEventLayout : Control
    {
        internal NAncientEventLayout() { }

        /// <summary>Nothing that a mod can read changes from one line to the next.</summary>
        internal async Task Talk(int lines)
        {
            NClickableControl hitbox = Add(new NClickableControl { Name = "DialogueHitbox" });
            for (int line = 0; line < lines; line++)
            {
                await NClickableControl.NextClick(hitbox);
            }
            hitbox.Visible = false;
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Rooms
{
    public sealed class NEventRoom : Control, IScreenContext, IHasInnerScreen
    {
        internal NEventRoom() { }

        IScreenContext? IHasInnerScreen.Inner => GetChildren().OfType<NFakeMerchant>().FirstOrDefault() is not { } merchant ? null
            : merchant.Stall.IfOpen as IScreenContext ?? (IHasInnerScreen.DoubtfulPartsCount ? merchant : null);

        /// <summary>A locked option's button is enabled like the others, and ignores clicks.</summary>
        internal async Task Ask(params EventOption[] options)
        {
            await Animation();
            Control page = Add(new Control());
            NEventOptionButton[] buttons = [.. options.Select(option => page.Add(new NEventOptionButton(option) { IsEnabled = true }))];
            var clicked = (NEventOptionButton)await NClickableControl.NextClick([.. buttons.Where(button => !button.Option.IsLocked)]);
            EventOption chosen = clicked.Option;
            chosen.WasChosen = true;
            page.Free();
            await chosen.Effect();
        }

        internal Task Leave() => Ask(new EventOption("PROCEED", "", () => Task.CompletedTask) { IsProceed = true });
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Events.Custom.CrystalSphere
{
    public sealed class NCrystalSphereScreen : Control, IOverlayScreen
    {
        private const int Side = 4;

        internal NCrystalSphereScreen() { }

        internal async Task Run(int tries, Action<int> reward)
        {
            int reach = 1;
            Add(new NButton { Name = "BigDivinationButton", IsEnabled = true, Clicked = () => reach = 1 });
            Add(new NButton { Name = "SmallDivinationButton", IsEnabled = true, Clicked = () => reach = 0 });
            NProceedButton proceed = Add(new NProceedButton());
            NCrystalSphereCell[] cells = [.. Enumerable.Range(0, Side * Side).Select(index => Add(new NCrystalSphereCell(index % Side, index / Side)))];
            for (; tries > 0 && cells.Any(cell => cell.Entity.IsHidden); tries--)
            {
                CrystalSphereCell at = ((NCrystalSphereCell)await NClickableControl.NextClick([.. cells.Where(cell => cell.Entity.IsHidden)])).Entity;
                CrystalSphereCell[] near = [.. cells.Select(cell => cell.Entity).Where(cell => Math.Abs(cell.X - at.X) + Math.Abs(cell.Y - at.Y) <= reach)];
                reward(near.Count(cell => cell.IsHidden));
                Array.ForEach(near, cell => cell.IsHidden = false);
            }
            await NClickableControl.NextClick(proceed);
        }
    }

    public sealed class NCrystalSphereCell : NClickableControl
    {
        internal NCrystalSphereCell(int x, int y) => (Entity, Name) = (new CrystalSphereCell(x, y), $"cell {x} {y}");

        public CrystalSphereCell Entity { get => Live(field); }
    }

    /// <summary>Its name is ours; the mod reaches it through NCrystalSphereCell.Entity.</summary>
    [UsedBy(UsedByAttribute.Mcp)]
    public sealed class CrystalSphereCell
    {
        internal CrystalSphereCell(int x, int y) => (X, Y) = (x, y);

        [UsedBy(UsedByAttribute.Mcp)]
        public int X { get => OnMain(field); }

        [UsedBy(UsedByAttribute.Mcp)]
        public int Y { get => OnMain(field); }

        [UsedBy(UsedByAttribute.Mcp)]
        public bool IsHidden { get => OnMain(field); internal set; } = true;
    }
}
