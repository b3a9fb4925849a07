namespace Simulator;

/// <summary>The keys that a person presses. Each press is a line of inputs.log, and comes before the mods run in its frame.</summary>
internal static class Keyboard
{
    private const int LongestWaitFrames = 40;

    private static Random _dice = null!;
    private static int _stopsLeft;
    private static long _due;
    private static bool _hasStopped;

    internal static void Reset() => (_dice, _stopsLeft, _hasStopped) = (new Random(1), 0, false);

    /// <summary>Returns false if the words are no command of the keyboard.</summary>
    internal static bool Apply(string[] words)
    {
        switch (words)
        {
            case ["key", var name] when Enum.TryParse(name, ignoreCase: true, out Key key): Tap(key); break;
            case ["typing", "line"]: Tree.Root.Focus = new LineEdit(); break;
            case ["typing", "text"]: Tree.Root.Focus = new TextEdit(); break;
            case ["typing", "no"]: Tree.Root.Focus = null; break;
            case ["stop-and-go", var count] when int.TryParse(count, out _stopsLeft): break;
            default: return false;
        }
        return true;
    }

    /// <summary>Presses F9 and F7 in turn, each in a random frame.</summary>
    internal static void RunFrame()
    {
        if (_stopsLeft == 0 || FrameCount < _due)
        {
            return;
        }
        Tap(_hasStopped ? Key.F7 : Key.F9);
        (_hasStopped, _due) = (!_hasStopped, FrameCount + 1 + _dice.Next(LongestWaitFrames));
        if (!_hasStopped && --_stopsLeft == 0)
        {
            GD.Print("[INFO] The person has pressed the last key");
        }
    }

    internal static void PressTheKeyOf(NClickableControl button)
    {
        Tree.Root.Receive(new InputEventJoypadButton { IsDown = true });
        button.PressItsKey();
    }

    /// <summary>The key goes down, repeats and comes up within one frame, so a mod that polls would miss it.</summary>
    private static void Tap(Key key)
    {
        LogInput($"key {key}");
        Tree.Root.Receive(new InputEvent());
        Tree.Root.Receive(new InputEventKey { Keycode = key, IsDown = true });
        Tree.Root.Receive(new InputEventKey { Keycode = key, IsDown = true, Echo = true });
        Tree.Root.Receive(new InputEventKey { Keycode = key });
    }
}
