using Simulator;

namespace Godot;

[UsedBy(UsedByAttribute.Godot)]
public enum Key
{
    [UsedBy(UsedByAttribute.Godot)] F1,
    [UsedBy(UsedByAttribute.Godot)] F2,
    [UsedBy(UsedByAttribute.Godot)] F3,
    [UsedBy(UsedByAttribute.Godot)] F4,
    [UsedBy(UsedByAttribute.Godot)] F5,
    [UsedBy(UsedByAttribute.Godot)] F6,
    [UsedBy(UsedByAttribute.Godot)] F7,
    [UsedBy(UsedByAttribute.Godot)] F8,
    [UsedBy(UsedByAttribute.Godot)] F9,
    [UsedBy(UsedByAttribute.Godot)] F10,
    [UsedBy(UsedByAttribute.Godot)] F11,
    [UsedBy(UsedByAttribute.Godot)] F12,
    [UsedBy(UsedByAttribute.Godot)] Insert,
    [UsedBy(UsedByAttribute.Godot)] Delete,
    [UsedBy(UsedByAttribute.Godot)] Home,
    [UsedBy(UsedByAttribute.Godot)] End,
    [UsedBy(UsedByAttribute.Godot)] Pageup,
    [UsedBy(UsedByAttribute.Godot)] Pagedown,
    [UsedBy(UsedByAttribute.Godot)] Pause,
}

/// <summary>By itself it stands for a move of the mouse, of which a window gets many in a frame.</summary>
[UsedBy(UsedByAttribute.Godot)]
public class InputEvent : GodotObject
{
    internal InputEvent() { }

    internal bool IsDown { get; init; }

    [UsedBy(UsedByAttribute.Godot)]
    public bool IsPressed() => Live(IsDown);
}

[UsedBy(UsedByAttribute.Godot)]
public sealed class InputEventJoypadButton : InputEvent
{
    internal InputEventJoypadButton() { }
}

[UsedBy(UsedByAttribute.Godot)]
public sealed class InputEventKey : InputEvent
{
    internal InputEventKey() { }

    [UsedBy(UsedByAttribute.Godot)]
    public Key Keycode { get => Live(field); internal init; }

    /// <summary>A key that is held down repeats.</summary>
    [UsedBy(UsedByAttribute.Godot)]
    public bool Echo { get => Live(field); internal init; }
}

[UsedBy(UsedByAttribute.Agent)]
public sealed class LineEdit : Control
{
    internal LineEdit() { }
}

[UsedBy(UsedByAttribute.Agent)]
public sealed class TextEdit : Control
{
    internal TextEdit() { }
}

[UsedBy(UsedByAttribute.Agent)]
public static class DisplayServer
{
    internal static bool IsHeadless { get; set; }

    [UsedBy(UsedByAttribute.Agent)]
    public static string GetName() => typeof(DisplayServer).Read(IsHeadless ? "headless" : "X11");
}
