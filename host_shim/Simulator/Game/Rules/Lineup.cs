using System.Collections.ObjectModel;

namespace Simulator;

/// <summary>
/// Encounters, events or relics in the order in which they will come. The real game fixes that order when a run begins.
/// A seed's run here rolls each one as it comes, so the order counts only once a mod has written to the list.
/// </summary>
internal sealed class Lineup<T>(IEnumerable<T> items) : Collection<T>([.. items]) where T : AbstractModel
{
    public bool IsRewritten { get; private set; }

    /// <summary>How many have come. As in the real game, the list begins again after its end.</summary>
    public int Taken { get; private set; }

    /// <summary>Returns null if the order does not count.</summary>
    public T? Next()
    {
        int place = Taken++ % Count;
        return IsRewritten ? this[place] : null;
    }

    public SavedLineup? Save() => IsRewritten ? new([.. this.Select(one => one.Id.Entry)], Taken) : null;

    public void Load(SavedLineup? saved, IEnumerable<T> known)
    {
        foreach ((int place, string entry) in saved?.Entries.Index() ?? [])
        {
            (this[place], Taken) = (known.First(one => one.Id.Entry == entry), saved!.Taken);
        }
    }

    protected override void SetItem(int index, T item)
    {
        base.SetItem(index, Access.OnMain(item));
        IsRewritten = true;
    }
}

internal sealed record SavedLineup(string[] Entries, int Taken);

/// <summary>What a save holds of a future that a mod has changed. Like the real save, it lacks a changed RunRngSet.Seed.</summary>
internal sealed record SavedFuture(string? MapSalt, string?[] Salts, SavedLineup?[] Lineups)
{
    public static SavedFuture? Of(RunState run) => Streams(run).All(stream => stream.Salt == null) ? null : new(
        run.MapSalt,
        [.. Streams(run).Select(stream => stream.Salt)],
        [run.Rooms.Normal.Save(), run.Rooms.Elite.Save(), run.Rooms.Events.Save(), run.Player.RelicGrabBag.Relics.Save(), run.SharedRelicGrabBag.Relics.Save()]);

    public void CopyTo(RunState run)
    {
        Streams(run).Zip(Salts).ToList().ForEach(pair => pair.First.Salt = pair.Second);
        run.Rooms.Normal.Load(Lineups[0], run.Rooms.Pool);
        run.Rooms.Elite.Load(Lineups[1], run.Rooms.Pool);
        run.Rooms.Events.Load(Lineups[2], Events.Dealt);
        run.Player.RelicGrabBag.Relics.Load(Lineups[3], World.Current.AllRelics);
        run.SharedRelicGrabBag.Relics.Load(Lineups[4], World.Current.AllRelics);
    }

    private static IEnumerable<Rng> Streams(RunState run) => run.Rng.Streams.Values.Concat(run.Player.PlayerRng.Streams.Values);
}
