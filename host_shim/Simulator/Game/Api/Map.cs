namespace MegaCrit.Sts2.Core.Map;

public enum MapPointType { Unassigned, Unknown, Monster, Elite, Shop, RestSite, Ancient, Treasure, Boss }

public enum MapPointState { Untravelable, Travelable, Traveled }

public struct MapCoord
{
    public int col;
    public int row;
}

public sealed class MapPoint
{
    public MapCoord coord;

    internal MapPoint(int col, int row, MapPointType type) => (coord, PointType) = (new() { col = col, row = row }, type);

    public MapPointType PointType { get => OnMain(field); }

    public HashSet<MapPoint> Children { get => OnMain(field); } = [];
}

public sealed class ActMap
{
    private const int Columns = 3;

    // What each row between the start and the boss can hold.
    private static readonly MapPointType[][] Rows =
    [
        [MapPointType.Monster, MapPointType.Unknown],
        [MapPointType.Unknown, MapPointType.Treasure],
        [MapPointType.Elite, MapPointType.Shop, MapPointType.Unknown],
        [MapPointType.RestSite],
    ];

    private readonly List<MapPoint> _points = [];

    internal ActMap(RunState run)
    {
        var dice = new Dice(run.Setup.Seed, $"map/{run.CurrentActIndex}");
        bool ancient = run.CurrentActIndex > 0 || run.Setup.IsStandard;
        StartingMapPoint = new MapPoint(1, 0, ancient ? MapPointType.Ancient : MapPointType.Monster);
        BossMapPoint = new MapPoint(1, Rows.Length + 1, MapPointType.Boss);
        MapPoint[] above = [BossMapPoint];
        for (int row = Rows.Length; row > 0; row--)
        {
            var points = new MapPoint[Columns];
            for (int col = 0; col < Columns; col++)
            {
                points[col] = new MapPoint(col, row, dice.Pick(Rows[row - 1]));
                points[col].Children.UnionWith([above[col % above.Length], dice.Pick(above)]);
            }
            _points.AddRange(above = points);
        }
        StartingMapPoint.Children.UnionWith(above);
    }

    public MapPoint StartingMapPoint { get => OnMain(field); }

    public MapPoint BossMapPoint { get => OnMain(field); }

    public MapPoint? SecondBossMapPoint => OnMain<MapPoint?>(null);

    internal IEnumerable<MapPoint> Everything => [.. _points, StartingMapPoint, BossMapPoint];

    /// <summary>All but the start and the boss.</summary>
    public IEnumerable<MapPoint> GetAllMapPoints() => OnMain(_points);
}
