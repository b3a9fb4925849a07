namespace MegaCrit.Sts2.Core.Saves;

/// <summary>The simulator's profiles and saves last as long as its process.</summary>
public sealed class SaveManager
{
    private ProgressState[] _profiles = [];

    private SaveManager() { }

    public static SaveManager Instance { get => OnMain(field); } = new();

    public int CurrentProfileId { get => OnMain(field); private set; }

    public bool HasRunSave => Progress.Save != null;

    /// <summary>Still the old profile's after a switch, until InitProgressData.</summary>
    [UsedBy(UsedByAttribute.Ascension)]
    public ProgressState Progress { get => OnMain(field); private set; } = null!;

    public void SwitchProfileId(int profileId) => Input($"switch_profile {profileId}", () => () => CurrentProfileId = profileId);

    [UsedBy(UsedByAttribute.Agent)]
    public void InitPrefsData() => OnMain(this);

    [UsedBy(UsedByAttribute.Agent)]
    public void InitProgressData() => Progress = _profiles[CurrentProfileId - 1];

    internal void Reset()
    {
        (_profiles, CurrentProfileId) = ([new(), new(), new()], 1);
        InitProgressData();
    }
}

/// <summary>Its name is ours; the mod reaches it through SaveManager.Progress.</summary>
[UsedBy(UsedByAttribute.Ascension)]
public sealed class ProgressState
{
    internal ProgressState() { }

    [UsedBy(UsedByAttribute.Ascension)]
    public int NumberOfRuns { get => OnMain(field); internal set; }

    internal Func<RunState>? Save { get; set; }

    /// <summary>Null until the player has been asked.</summary>
    internal bool? WantsTutorial { get; set; }
}
