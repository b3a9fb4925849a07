namespace Simulator;

/// <summary>A screen that a patch might bring, and that the mod does not know. Each of its pages has two buttons.</summary>
internal sealed class NMinigame : Control, IScreenContext
{
    public async Task Run()
    {
        NButton spin = Add(new NButton { Called = "Spin" }), collect = Add(new NButton { Called = "Collect" });
        spin.Add(new Label { Called = "Label", Text = "Spin the [gold]wheel[/gold]" });
        Add(new NButton { Called = "Rules", IsEnabled = true });
        await NClickableControl.NextClick(spin);
        await NClickableControl.NextClick(collect);
    }
}

/// <summary>An overlay that a patch might bring. It has no button, and goes away by itself.</summary>
internal class NInterlude : Control, IOverlayScreen
{
    public async Task<bool> Pass(int milliseconds)
    {
        await Delay(milliseconds);
        return true;
    }
}

internal sealed class NByrdEvolutionVfx : NInterlude;

/// <summary>An overlay that a patch might bring, which waits for its only button.</summary>
internal sealed class NAnnouncement : Control, IOverlayScreen
{
    public Task<NClickableControl> Run() => NClickableControl.NextClick(Add(new NButton { Called = "Okay" }));
}
