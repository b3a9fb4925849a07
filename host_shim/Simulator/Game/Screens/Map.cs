namespace MegaCrit.Sts2.Core.Nodes.Screens.Map;

public sealed class NMapScreen : Control, IScreenContext
{
    private const int TutorialDelayMs = 800;

    private readonly RunState _run;
    private readonly NMapPoint[] _points;
    private TaskCompletionSource<NMapPoint> _choice = new();
    private bool _isInputDisabled;

    [UsedBy(UsedByAttribute.Cat)]
    private readonly NBackButton _backButton;

    internal NMapScreen(RunState run)
    {
        _run = run;
        Control paper = Add(new Control());
        _points = [.. run.Map.Everything.Reverse().Select(point => paper.Add(new NMapPoint(point)))];
        (Visible, _backButton) = (false, Add(new NBackButton("Back") { Clicked = () => Visible = false }));
        Scenery.Fill(paper, 600);
    }

    public static NMapScreen? Instance => NGame.Instance?.Map;

    public bool IsOpen => Live(Visible);

    public bool IsTravelEnabled { get => Live(field); private set; }

    public bool IsTraveling { get => Live(field); private set; }

    internal NMapPoint[] Destinations => IsOpen && IsTravelEnabled && !IsTraveling && !_isInputDisabled && !Tutorials.IsDue(Tutorials.Map) && !_choice.Task.IsCompleted
        ? Array.FindAll(_points, point => point.State == MapPointState.Travelable)
        : [];

    public void OnMapPointSelectedLocally(NMapPoint point) => Input(
        AsTheGame(() => $"travel {point.Point.coord.row} {point.Point.coord.col}"),
        () => Destinations.Contains(point) ? () => _choice.SetResult(point) : null);

    /// <summary>A person can open the map in any room. It then hides the room's screens, and travel is off.</summary>
    [UsedBy(UsedByAttribute.Replays)]
    public void Open(bool isOpenedFromTopBar = false) => Input("open_map", () => Show);

    internal void Show() => _backButton.IsEnabled = Visible = true;

    internal void Close() => IsTravelEnabled = Visible = false;

    internal Task StayClosed() => Until(() => Visible);

    /// <summary>A person closes the map that a finished event has opened, and the event shows its way out again.</summary>
    internal async Task CloseOverAnEvent()
    {
        Visible = false;
        await ((NEventRoom)NGame.Instance!.Room!).LeaveAgain();
        Visible = true;
    }

    /// <summary>Opens the map, and closes it once the player has travelled.</summary>
    internal async Task<MapPoint> Choose()
    {
        (Visible, _backButton.IsEnabled) = (true, false);
        await Animation();
        HashSet<MapPoint> next = _run.Position?.Children ?? [_run.Map.StartingMapPoint];
        foreach (NMapPoint node in _points)
        {
            node.State = next.Contains(node.Point) ? MapPointState.Travelable
                : _run.Visited.Contains(node.Point.coord) ? MapPointState.Traveled
                : MapPointState.Untravelable;
        }
        (IsTravelEnabled, _backButton.IsEnabled, _choice) = (true, true, new());
        // The first map of an act looks ready while it scrolls into view, but ignores input.
        _isInputDisabled = World.Current.IsFull && _run.Position == null;
        await (_isInputDisabled ? LongAnimation() : Task.CompletedTask);
        _isInputDisabled = false;
        // The first row is locked until the map's tutorial has been seen, and that tutorial appears after a delay.
        await Delay(Tutorials.IsDue(Tutorials.Map) && _run.Position == null ? TutorialDelayMs : 0);
        await Tutorials.Show(Tutorials.Map);
        NMapPoint chosen = await (_run.Coop == null ? _choice.Task : Elect(_run.Coop));
        // Sources disagree on whether travel is switched off as it begins, so the campaigns differ.
        (IsTraveling, IsTravelEnabled) = (true, !World.Current.IsRare);
        await Animation();
        (chosen.State, IsTraveling, IsTravelEnabled, Visible) = (MapPointState.Traveled, false, false, false);
        return chosen.Point;
    }

    /// <summary>The map looks the same after the local player's vote, and the party may then go elsewhere.</summary>
    private async Task<NMapPoint> Elect(Lockstep coop)
    {
        List<MapPoint> places = [.. _run.Map.Everything];
        int place = await coop.Elect(Lockstep.PollKind.Map, async () => places.IndexOf((await _choice.Task).Point));
        coop.Save();
        return _points.First(node => node.Point == places[place]);
    }
}

public sealed class NMapPoint : NClickableControl
{
    internal NMapPoint(MapPoint point)
    {
        Point = point;
        Scenery.Fill(this, 8);
    }

    public MapPoint Point { get => Live(field); }

    public MapPointState State { get => Live(field); internal set; }
}
