namespace MegaCrit.Sts2.Core.Nodes.CommonUi;

public sealed class NModalContainer : Control
{
    internal NModalContainer() { }

    public static NModalContainer? Instance => typeof(NModalContainer).Read(NGame.Instance?.Modals);

    public IScreenContext? OpenModal { get => Live(field); private set; }

    /// <summary>Closes the modal without an answer, so any logic that awaits the answer waits for ever.</summary>
    public void Clear() => Input("clear_modal", () => Close);

    /// <summary>As in the real game, opening a second modal throws. The exception ends the logic that opened it, such as a fight.</summary>
    internal T Open<T>(T modal) where T : Control, IScreenContext =>
        OpenModal == null ? (T)(OpenModal = Add(modal)) : throw new InvalidOperationException("Another modal is open");

    internal void Close()
    {
        (OpenModal as Node)?.Free();
        OpenModal = null;
    }
}

public sealed class NPopupYesNoButton : NButton
{
    internal NPopupYesNoButton(string name) => Called = name;
}

/// <summary>This popup is either the child of a modal or the modal itself.</summary>
public sealed class NVerticalPopup : Control, IScreenContext
{
    internal NVerticalPopup() => (Called, YesButton, NoButton) = ("VerticalPopup", Add(new NPopupYesNoButton("YesButton")), Add(new NPopupYesNoButton("NoButton")));

    public NPopupYesNoButton YesButton { get => Live(field); }

    public NPopupYesNoButton NoButton { get => Live(field); }

    internal async Task<bool> Ask(string header, string description, bool hasNo = true)
    {
        AddOwn(new Label { Called = "Header", Text = header });
        AddOwn(new Label { Called = "Description", Text = description });
        await Animation();
        // A popup that was cleared away is never answered.
        await (IsFreed ? new TaskCompletionSource().Task : Task.CompletedTask);
        bool yes = await NClickableControl.NextClick(hasNo ? [YesButton, NoButton] : [YesButton]) == YesButton;
        NGame.Instance!.Modals.Close();
        return yes;
    }
}
