using System.Text.Json;
using System.Text.Json.Serialization;

namespace Simulator;

/// <summary>
/// What the game saves of a single-player run. As in the real game it holds nothing of a room in progress: a load
/// enters the room again, or resumes from <see cref="Finished"/>.
/// </summary>
internal sealed record SoloSave(bool IsFull, string[] Acts, int Ascension, bool IsStandard, SavedRun Run)
{
    private const int UnlockEntries = 1300;

    private static readonly JsonSerializerOptions Json = new()
    {
        IgnoreReadOnlyProperties = true,
        RespectRequiredConstructorParameters = true,
        WriteIndented = true,
    };

    /// <summary>The real save has the profile's unlocks. This stand-in brings ours to the same size, of 50 to 60 KB.</summary>
    private static readonly string[] Filler = [.. Enumerable.Range(0, UnlockEntries).Select(index => $"ENCOUNTER.SEEN_{Dice.Hash($"{index}/{index * index}/unlock"):X8}")];

    public bool IsRare { get; init; }

    /// <summary>The mode of a run that a person started in another mode than Standard or Custom.</summary>
    public string? Mode { get; init; }

    /// <summary>Whether the last visited node is still to be played. If not, a load opens the map.</summary>
    public bool IsInRoom { get; init; }

    /// <summary>The room that a test has put in place of the node's own.</summary>
    public string? NamedRoom { get; init; }

    /// <summary>The fight or the Ancient that is over, by the name that <see cref="Rooms.Resume"/> takes.</summary>
    public string? Finished { get; init; }

    /// <summary>What the profile has made of the run. The real save holds the unlock state for the same reason.</summary>
    public string Bend { get; init; } = "";

    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingNull)]
    public SavedFuture? Future { get; init; }

    /// <summary>Mods read this key of the real save, to tell one run from another.</summary>
    [JsonPropertyName("start_time")]
    public long StartTime { get; init; }

    public long SaveTime { get; init; } = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();

    public int NumReloads { get; init; }

    public string[] Unlocks { get; init; } = Filler;

    public static SoloSave Of(RunState run) => new(
        World.Current.IsFull, [.. run.Setup.Acts.Select(act => act.Id.Entry)], run.Setup.Ascension, run.Setup.IsStandard, SavedRun.Of(run))
    {
        IsRare = World.Current.IsRare,
        Mode = run.Setup.Mode,
        Bend = run.Setup.Bend,
        Future = SavedFuture.Of(run),
        StartTime = run.StartTime,
        NumReloads = run.Loaded?.NumReloads ?? 0,
    };

    public static SoloSave? Parse(string text)
    {
        try
        {
            return JsonSerializer.Deserialize<SoloSave>(text, Json);
        }
        catch (JsonException)
        {
            return null;
        }
    }

    public string ToJson() => JsonSerializer.Serialize(this, Json);

    /// <summary>Throws for a save of another campaign, as the real game does for one that names content which it lacks.</summary>
    public RunState Load()
    {
        if ((IsFull, IsRare) != (World.Current.IsFull, World.Current.IsRare))
        {
            throw new InvalidOperationException("The save has content that this game lacks");
        }
        ActModel[] acts = [.. Acts.Select(entry => World.Current.Acts.SelectMany(place => place).First(act => act.Id.Entry == entry))];
        Sheet sheet = Run.Players[0];
        var run = new RunState(new RunSetup(Content.Character(sheet.Character), Run.Seed, acts, Ascension, IsStandard, Saves: true) { Bend = Bend, Mode = Mode })
        {
            Loaded = this with { NumReloads = NumReloads + 1 },
            StartTime = StartTime,
            MapSalt = Future?.MapSalt,
        };
        sheet.CopyTo(run.Player);
        Run.Place(run);
        Future?.CopyTo(run);
        return run;
    }
}
