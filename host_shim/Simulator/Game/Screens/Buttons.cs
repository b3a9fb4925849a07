namespace MegaCrit.Sts2.Core.Nodes.GodotExtensions
{
    public class NClickableControl : Control
    {
        internal NClickableControl() { }

        public bool IsEnabled { get => Live(field); internal set; }

        internal Action? Clicked { get; set; }

        /// <summary>Returns false while the game drops clicks, although the button looks enabled.</summary>
        internal Func<bool> Hears { get; set; } = () => true;

        /// <summary>It comes after whatever the click does at once, and also for a click that the game drops.</summary>
        [UsedBy(UsedByAttribute.Replays)]
        public event Action<NClickableControl>? Released;

        internal bool TakesAClick => IsEnabled && Clicked != null && IsVisibleInTree() && Hears() && !IsBehindAFade();

        public void ForceClick()
        {
            PressItsKey();
            Access.AsAMod(() => Released?.Invoke(this));
        }

        /// <summary>No source says whether a button's key emits Released, so here it does not.</summary>
        internal void PressItsKey() => Input(Live($"click {Called}"), () => TakesAClick ? Clicked : null);

        /// <summary>Enables the buttons, waits for a click, disables them again, and returns the clicked button.</summary>
        internal static Task<NClickableControl> NextClick(params NClickableControl[] buttons) => NextClick(buttons, stayEnabled: false);

        /// <summary>With stayEnabled, the buttons ignore further clicks but look ready while the effect is still to come.</summary>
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
            Input($"release {Called}", () => isMine ? Clicked : null);
        }

        private bool IsBehindAFade() => NGame.Instance is { Transition.IsFading: true } game && IsWithin(this, game.Room);

        private static bool IsWithin(Node? node, Node? room) => node != null && (node == room || IsWithin(node.Parent, room));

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
        internal NProceedButton() => Called = "ProceedButton";

        public bool IsSkip { get => Live(field); internal set; }
    }

    public sealed class NConfirmButton : NButton
    {
        internal NConfirmButton(string name) => Called = name;
    }

    public sealed class NBackButton : NButton
    {
        internal NBackButton(string name) => Called = name;
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Cards.Holders
{
    public abstract class NCardHolder : Control
    {
        private bool _isClickable = true;

        internal NCardHolder(CardModel card)
        {
            (CardModel, Hitbox) = (card, Add(new NClickableControl { Called = "Hitbox" }));
            Scenery.Fill(this, 25);
        }

        public CardModel? CardModel { get => Live(field); }

        public NClickableControl Hitbox { get => Live(field); }

        [UsedBy(UsedByAttribute.KitLib)]
        public event Action<NCardHolder>? Pressed;

        internal void Press() => EmitSignal(SignalName.Pressed, Variant.CreateFrom(this));

        internal void SetClickable(bool isClickable) => _isClickable = isClickable;

        internal override void OnSignal(string signal, ReadOnlySpan<Variant> args)
        {
            bool isMine = signal == SignalName.Pressed.Text && args is [var holder] && holder.Object == this;
            Input(AsTheGame(() => $"press {CardModel!.Id.Entry}"), () => isMine && _isClickable && Hitbox.Hears() ? Hitbox.Clicked : null);
            Access.AsAMod(() => Pressed?.Invoke(this));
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
