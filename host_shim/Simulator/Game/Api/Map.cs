namespace MegaCrit.Sts2.Core.Map;

public enum MapPointType { Unassigned, Monster, Elite, Boss }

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
    private const int Rows = 6, Columns = 3, FirstEliteRow = 3;

    private readonly List<MapPoint> _points = [];

    internal ActMap(Dice dice)
    {
        StartingMapPoint = new MapPoint(1, 0, MapPointType.Monster);
        BossMapPoint = new MapPoint(1, Rows + 1, MapPointType.Boss);
        MapPoint[] above = [BossMapPoint];
        for (int row = Rows; row > 0; row--)
        {
            var points = new MapPoint[Columns];
            for (int col = 0; col < Columns; col++)
            {
                bool elite = row >= FirstEliteRow && dice.Below(4) == 0;
                points[col] = new MapPoint(col, row, elite ? MapPointType.Elite : MapPointType.Monster);
                points[col].Children.UnionWith([above[col % above.Length], dice.Pick(above)]);
            }
            _points.AddRange(above = points);
        }
        StartingMapPoint.Children.UnionWith(above);
    }

    public MapPoint StartingMapPoint { get => OnMain(field); }

    public MapPoint BossMapPoint { get => OnMain(field); }

    /// <summary>All but the start and the boss.</summary>
    public IEnumerable<MapPoint> GetAllMapPoints() => OnMain(_points);
}
