namespace MegaCrit.Sts2.Core.Nodes.GodotExtensions
{
    public class NClickableControl : Control
    {
        internal NClickableControl() { }

        public bool IsEnabled { get => Live(field); internal set; }

        internal Action? Clicked { get; set; }

        public void ForceClick() => Input(Live($"click {Name}"), () => IsEnabled && IsVisibleInTree() ? Clicked : null);

        /// <summary>Enables the buttons, gives the one that is clicked, and disables them again.</summary>
        internal static Task<NClickableControl> NextClick(params NClickableControl[] buttons) => NextClick(buttons, stayEnabled: false);

        /// <summary>If they stay enabled they ignore clicks, and look ready while the effect is still to come.</summary>
        internal static async Task<NClickableControl> NextClick(NClickableControl[] buttons, bool stayEnabled)
        {
            var click = new TaskCompletionSource<NClickableControl>();
            foreach (NClickableControl button in buttons)
            {
                (button.IsEnabled, button.Clicked) = (true, () => click.SetResult(button));
            }
            NClickableControl clicked = await click.Task;
            Array.ForEach(buttons, button => (button.IsEnabled, button.Clicked) = (stayEnabled, null));
            await Animation();
            return clicked;
        }

        internal override void OnSignal(string signal, ReadOnlySpan<Variant> args)
        {
            bool isMine = signal == SignalName.Released.Text && args is [var control] && control.Object == this;
            Input($"release {Name}", () => isMine ? Clicked : null);
        }

        public static class SignalName
        {
            public static readonly StringName Released = new("Released");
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

    public sealed class NConfirmButton : NButton
    {
        internal NConfirmButton(string name) => Name = name;
    }

    public sealed class NBackButton : NButton
    {
        internal NBackButton(string name) => Name = name;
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
            bool isMine = signal == SignalName.Pressed.Text && args is [var holder] && holder.Object == this;
            Input($"press {CardModel!.Id.Entry}", () => isMine ? Hitbox.Clicked : null);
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
