namespace MegaCrit.Sts2.Core.Nodes.GodotExtensions
{
    public class NClickableControl : Control
    {
        internal NClickableControl() { }

        public bool IsEnabled { get => Live(field); internal set; }

        internal Action? Clicked { get; set; }

        public void ForceClick()
        {
            string input = Live($"click {Name}");
            Simulation.CountInput(input);
            if (IsEnabled && IsVisibleInTree() && Clicked != null)
            {
                Clicked();
            }
            else
            {
                Simulation.Refuse(input);
            }
        }

        /// <summary>
        /// Enables the buttons and gives the one that is clicked. They stay enabled afterwards, and
        /// ignore clicks, so the screen looks ready while the effect of the click is still to come.
        /// </summary>
        internal static async Task<NClickableControl> NextClick(params NClickableControl[] buttons)
        {
            var click = new TaskCompletionSource<NClickableControl>();
            foreach (NClickableControl button in buttons)
            {
                (button.IsEnabled, button.Clicked) = (true, () => click.SetResult(button));
            }
            NClickableControl clicked = await click.Task;
            Array.ForEach(buttons, button => button.Clicked = null);
            await Simulation.Animation();
            return clicked;
        }
    }

    public class NButton : NClickableControl
    {
        internal NButton() { }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.CommonUi
{
    public sealed class NProceedButton : NButton
    {
        internal NProceedButton() => Name = "ProceedButton";
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Cards.Holders
{
    public abstract class NCardHolder : Control
    {
        internal NCardHolder(CardModel card) => (CardModel, Hitbox) = (card, Add(new NClickableControl { Name = "Hitbox" }));

        public CardModel? CardModel { get => Live(field); }

        public NClickableControl Hitbox { get => Live(field); }

        internal override void OnSignal(string signal, ReadOnlySpan<Variant> args)
        {
            string input = $"press {CardModel!.Id.Entry}";
            Simulation.CountInput(input);
            if (signal == SignalName.Pressed.Text && args is [var holder] && holder.Object == this && Hitbox.Clicked is { } pick)
            {
                pick();
            }
            else
            {
                Simulation.Refuse(input);
            }
        }

        public static class SignalName
        {
            public static readonly StringName Pressed = new("Pressed");
        }
    }

    public sealed class NGridCardHolder : NCardHolder
    {
        internal NGridCardHolder(CardModel card) : base(card) { }
    }

    public sealed class NHandCardHolder : NCardHolder
    {
        internal NHandCardHolder(CardModel card) : base(card) { }
    }
}
