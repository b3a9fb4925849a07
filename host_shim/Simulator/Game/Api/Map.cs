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

    public MapPointType PointType { get => this.Read(field); }

    public HashSet<MapPoint> Children { get => this.Read(field); } = [];
}

public sealed class ActMap
{
    private const int NarrowColumns = 3, WideColumns = 7;

    private readonly List<MapPoint> _points = [];

    internal ActMap(RunState run)
    {
        var dice = new Dice(run.Setup.Seed, $"map/{run.CurrentActIndex}").With(run.MapSalt);
        bool ancient = run.CurrentActIndex > 0 || run.Setup.IsStandard || World.Current.IsRare;
        StartingMapPoint = new MapPoint(1, 0, ancient ? MapPointType.Ancient : MapPointType.Monster);
        MapPointType[][] rows = World.Current.Rows;
        BossMapPoint = new MapPoint(1, rows.Length + 1, MapPointType.Boss);
        MapPoint[] above = [BossMapPoint];
        for (int row = rows.Length; row > 0; row--)
        {
            above = World.Current.IsFull ? WideRow(dice, row, rows[row - 1], above) : NarrowRow(dice, row, rows[row - 1], above);
            _points.AddRange(above);
        }
        StartingMapPoint.Children.UnionWith(above);
    }

    public MapPoint StartingMapPoint { get => this.Read(field); }

    public MapPoint BossMapPoint { get => this.Read(field); }

    public MapPoint? SecondBossMapPoint => this.Read<MapPoint?>(null);

    internal IEnumerable<MapPoint> Everything => [.. _points, StartingMapPoint, BossMapPoint];

    /// <summary>Returns every point except the start and the boss.</summary>
    public IEnumerable<MapPoint> GetAllMapPoints() => this.Read(_points);

    private static MapPoint[] NarrowRow(Dice dice, int row, MapPointType[] types, MapPoint[] above)
    {
        var points = new MapPoint[NarrowColumns];
        for (int col = 0; col < NarrowColumns; col++)
        {
            points[col] = new MapPoint(col, row, dice.Pick(types));
            points[col].Children.UnionWith([above[col % above.Length], dice.Pick(above)]);
        }
        return points;
    }

    /// <summary>
    /// Makes a row of four points, or sometimes five. Every point has a path up, every point above is reachable, and
    /// some paths fork.
    /// </summary>
    private static MapPoint[] WideRow(Dice dice, int row, MapPointType[] types, MapPoint[] above)
    {
        IEnumerable<int> columns = dice.Shuffled(Enumerable.Range(0, WideColumns)).Take(dice.Below(7) == 0 ? 5 : 4).Order();
        MapPoint[] points = [.. columns.Select(col => new MapPoint(col, row, dice.Pick(types)))];
        int paths = Math.Max(points.Length, above.Length);
        for (int path = 0; path < paths; path++)
        {
            int up = path * above.Length / paths, fork = Math.Min(up + (dice.Below(3) == 0 ? 1 : 0), above.Length - 1);
            points[path * points.Length / paths].Children.UnionWith([above[up], above[fork]]);
        }
        return points;
    }
}
