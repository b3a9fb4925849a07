namespace MegaCrit.Sts2.Core.Nodes.Screens.Map;

public sealed class NMapScreen : Control, IScreenContext
{
    private readonly RunState _run;
    private readonly NMapPoint[] _points;
    private TaskCompletionSource<NMapPoint> _choice = new();

    internal NMapScreen(RunState run)
    {
        _run = run;
        Control paper = Add(new Control());
        _points = [.. run.Map.Everything.Reverse().Select(point => paper.Add(new NMapPoint(point)))];
        Visible = false;
    }

    public static NMapScreen? Instance => NGame.Instance?.Map;

    public bool IsOpen => Visible;

    public bool IsTravelEnabled { get => Live(field); private set; }

    public bool IsTraveling { get => Live(field); private set; }

    public void OnMapPointSelectedLocally(NMapPoint point) => Input(
        $"travel {point.Point.coord.row} {point.Point.coord.col}",
        () => IsOpen && IsTravelEnabled && !IsTraveling && point.State == MapPointState.Travelable ? () => _choice.SetResult(point) : null);

    /// <summary>Opens the map, and closes it once the player has travelled.</summary>
    internal async Task<MapPoint> Choose()
    {
        Visible = true;
        await Animation();
        HashSet<MapPoint> next = _run.Position?.Children ?? [_run.Map.StartingMapPoint];
        foreach (NMapPoint node in _points)
        {
            node.State = next.Contains(node.Point) ? MapPointState.Travelable
                : _run.Visited.Contains(node.Point.coord) ? MapPointState.Traveled
                : MapPointState.Untravelable;
        }
        (IsTravelEnabled, _choice) = (true, new());
        NMapPoint chosen = await _choice.Task;
        IsTraveling = true;
        await Animation();
        (chosen.State, IsTraveling, IsTravelEnabled, Visible) = (MapPointState.Traveled, false, false, false);
        return chosen.Point;
    }
}

public sealed class NMapPoint : NClickableControl
{
    internal NMapPoint(MapPoint point) => Point = point;

    public MapPoint Point { get => Live(field); }

    public MapPointState State { get => Live(field); internal set; }
}
