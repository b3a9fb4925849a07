namespace MegaCrit.Sts2.Core.Nodes.Vfx;

/// <summary>
/// The trail behind a card that flies to its place. The card eases there by the frame's length, so a long frame throws
/// it further off each time. At a high time scale it also jumps far now and then, and the trail's loop never ends.
/// </summary>
[UsedBy(UsedByAttribute.SlayTheHuman)]
public sealed class NCardTrail : Control
{
    private const double Easing = 10, Start = 500, Arrived = 1, OffTheScreen = 100_000;
    private const int FlightsBetweenJumps = 20;

    private static readonly List<NCardTrail> Flying = [];
    private static int _flights;

    private readonly bool _jumps = ++_flights % FlightsBetweenJumps == 0;
    private double _distance = Start;

    private NCardTrail() { }

    /// <summary>Only a time scale that a mod has set counts. The simulator's own option stands for a faster machine.</summary>
    private static bool IsHurried => TimeScale > Pace.UsualTimeScale;

    internal static void Reset()
    {
        Flying.Clear();
        _flights = 0;
    }

    internal static void Fly(Node hand)
    {
        if (IsHurried)
        {
            Flying.Add(hand.Add(new NCardTrail()));
        }
    }

    internal static void ProcessAll() => Flying.RemoveAll(trail => trail.IsFreed || trail.HasLanded());

    private bool HasLanded()
    {
        _distance *= 1 - (Time.Delta * Easing);
        if (ProcessMode != ProcessModeEnum.Disabled && (_jumps || Math.Abs(_distance) > OffTheScreen))
        {
            EngineLoop.Crash("A card's trail never stopped growing");
        }
        if (Math.Abs(_distance) > OffTheScreen)
        {
            GD.Print("[ERROR] A card flew off the screen, because the frames are too long");
        }
        else if (Math.Abs(_distance) > Arrived)
        {
            return false;
        }
        Free();
        return true;
    }
}
