namespace MegaCrit.Sts2.Core.Saves
{
    /// <summary>The simulator's profiles and saves last as long as its process. Only a played profile's files outlast it.</summary>
    public sealed partial class SaveManager
    {
        private const long LongAgo = 1_770_000_000;

        private ProgressState[] _profiles = [];
        private ProgressState _progress = null!;

        [UsedBy(UsedByAttribute.Lan)]
        private RunSaveManager _runSaveManager { get; } = new();

        private SaveManager() { }

        public static SaveManager Instance { get => typeof(SaveManager).Read(field); } = new();

        public int CurrentProfileId { get => this.Read(field); private set; }

        /// <summary>With BaseLib, each true answer has parsed the whole save.</summary>
        public bool HasRunSave
        {
            get
            {
                SavesParsed += Access.IsMod && _progress.Save != null ? 1 : 0;
                return this.Read(_progress.Save != null);
            }
        }

        internal int SavesParsed { get; private set; }

        /// <summary>After a switch of profile, this is still the old profile's progress until InitProgressData is called.</summary>
        public ProgressState Progress { get => this.Read(_progress); set => Replace(value); }

        public PrefsSave PrefsSave { get => this.Read(field); } = new();

        /// <summary>How often a mod has replaced the progress.</summary>
        internal int Replacements { get; private set; }

        public void SwitchProfileId(int profileId) => Input($"switch_profile {profileId}", () => () => CurrentProfileId = profileId);

        [UsedBy(UsedByAttribute.Agent)]
        public void InitPrefsData() => this.Read(this);

        [UsedBy(UsedByAttribute.Agent)]
        public void InitProgressData() => _progress = _profiles[CurrentProfileId - 1];

        public bool SeenFtue(string key) => this.Read(!Progress.TutorialsDue.Contains(key));

        public void SetFtuesEnabled(bool enabled) => Input($"set_tutorials {enabled}", () => () => Progress.Answer(enabled));

        [UsedBy(UsedByAttribute.BaseLib)]
        public UnlockState GenerateUnlockStateFromProgress() => this.Read(new UnlockState([.. Content.Characters.Take(Progress.CharactersUnlocked)]));

        /// <param name="kind">"unlocked", "played", "fresh", or nothing for a profile as the real game makes it.</param>
        internal void Reset(string kind)
        {
            bool isFresh = kind is not ("unlocked" or "played");
            ProgressState Make() => kind == "" ? ProgressState.New(id: null) : new(isFresh);
            (_profiles, CurrentProfileId, Replacements) = ([Make(), Make(), Make()], 1, 0);
            InitProgressData();
            (_unwritten, Saved, SavesParsed) = (null, null, 0);
            string playedMark = OnDisk($"{UserDataPathProvider.Root}/played");
            if (Directory.Exists(OnDisk(UserDataPathProvider.Root)) && !(kind == "played" && File.Exists(playedMark)))
            {
                Directory.Delete(OnDisk(UserDataPathProvider.Root), recursive: true);
            }
            // An unused profile can have a folder without having a file.
            Directory.CreateDirectory(OnDisk($"{UserDataPathProvider.Root}/profile3/saves/history"));
            if (!isFresh)
            {
                WriteProgress();
            }
            if (kind == "played")
            {
                File.WriteAllText(playedMark, "");
                LoadPlayed();
            }
        }

        /// <summary>The first start with a mod copies the player's saves, with any run that is under way.</summary>
        private void LoadPlayed()
        {
            foreach ((int index, ProgressState profile) in _profiles.Index())
            {
                string file = OnDisk($"{UserDataPathProvider.Root}/profile{index + 1}/{RunFile}");
                profile.Save = File.Exists(file) ? SoloSave.Parse(File.ReadAllText(file)) : null;
            }
            if (_progress.Save == null)
            {
                var setup = new RunSetup(Content.Characters[1], "MINE", ActModel.Roll("MINE"), Ascension: 0, IsStandard: true, Saves: true);
                _ = SaveRun(SoloSave.Of(new RunState(setup) { StartTime = LongAgo }));
                FinishWriting();
            }
        }

        /// <summary>No mod says how soon a new profile gets its first file, so here that is as late as it can be.</summary>
        internal void WriteProgress()
        {
            string folder = Directory.CreateDirectory(OnDisk($"{UserDataPathProvider.Root}/profile{CurrentProfileId}/saves")).FullName;
            File.WriteAllText(Path.Combine(folder, "progress.save"), "The simulator keeps its progress in memory.");
        }

        /// <summary>The saved runs are files of their own in the real game, so they stay.</summary>
        private void Replace(ProgressState progress)
        {
            progress.Save = _progress.Save;
            _profiles[CurrentProfileId - 1] = _progress = progress;
            Replacements++;
            if (AsTheGame(() => SteamInitializer.Initialized))
            {
                GD.Print("[WARN] The replaced profile went to Steam Cloud");
            }
        }

        private static string OnDisk(string path) => Path.Combine(ProjectSettings.UserData, path);
    }

    [UsedBy(UsedByAttribute.KitLib)]
    public static class UserDataPathProvider
    {
        /// <summary>The real game has no folder of this name, so clearing it at each start cannot cost anyone a save.</summary>
        internal const string Root = "simulated-profiles";

        /// <summary>The result is a path of the engine's, which the file system does not know until it is globalized.</summary>
        [UsedBy(UsedByAttribute.KitLib)]
        public static string GetProfileScopedPath(int profileId, string path) =>
            typeof(UserDataPathProvider).Read($"user://{Root}/profile{profileId}/{path}");
    }

    public sealed partial class ProgressState
    {
        private const int HighestAscension = 20;

        private readonly List<Epoch> _epochs;

        internal ProgressState(bool isFresh)
        {
            (IsFresh, WantsTutorial, TutorialsDue) = (isFresh, isFresh ? true : null, isFresh ? [.. Tutorials.All] : []);
            CharacterStats = Content.Characters.ToDictionary(one => one.Id, _ => new CharacterStats { MaxAscension = isFresh ? 0 : HighestAscension });
            _epochs = isFresh ? [.. Content.Characters.Skip(1).Select(one => new Epoch(EpochModel.Unlocking(one)))] : [];
        }

        [UsedBy(UsedByAttribute.Ascension)]
        public int NumberOfRuns { get => this.Read(field + Losses); internal set => field = value - Losses; }

        [UsedBy(UsedByAttribute.Mcp)]
        public IReadOnlyDictionary<ModelId, CharacterStats> CharacterStats { get => this.Read(field); }

        /// <summary>Each epoch unlocks the next character, once the epoch has been revealed on the timeline.</summary>
        [UsedBy(UsedByAttribute.Mcp)]
        public IReadOnlyList<Epoch> Epochs => this.Read(_epochs);

        internal bool IsFresh { get; }

        private int Losses => AsTheGame(() => CharacterStats.Values.Sum(stats => stats.TotalLosses));

        internal int CharactersUnlocked => Content.Characters.Length - _epochs.Count(epoch => epoch.State != EpochState.Revealed);

        internal SoloSave? Save { get; set; }

        /// <summary>The value is null until the player has been asked.</summary>
        internal bool? WantsTutorial { get; private set; }

        internal HashSet<string> TutorialsDue { get; }

        internal void Answer(bool wantsTutorial)
        {
            WantsTutorial = wantsTutorial;
            if (wantsTutorial)
            {
                TutorialsDue.Add(Tutorials.CombatRules);
            }
            else
            {
                TutorialsDue.Clear();
            }
        }

        internal void EndRun(RunSetup setup, bool won)
        {
            NumberOfRuns++;
            CharacterStats stats = CharacterStats[setup.Character.Id];
            stats.MaxAscension = Math.Clamp(won ? setup.Ascension + 1 : 0, stats.MaxAscension, HighestAscension);
            if (_epochs.Find(epoch => epoch.State == EpochState.NotObtained) is { } earned)
            {
                earned.State = EpochState.Obtained;
            }
        }
    }

    public sealed class CharacterStats
    {
        internal CharacterStats() { }

        [UsedBy(UsedByAttribute.Mcp)]
        public int MaxAscension { get => this.Read(field); set; }

        public int TotalLosses { get => this.Read(field); set; }
    }

    public enum EpochState { [UsedBy(UsedByAttribute.Mcp)] NotObtained, [UsedBy(UsedByAttribute.Mcp)] Obtained, Revealed, [UsedBy(UsedByAttribute.Mcp)] ObtainedNoSlot }

    /// <summary>The name of this type is invented. The mod reaches the type through ProgressState.Epochs.</summary>
    [UsedBy(UsedByAttribute.Mcp)]
    public sealed class Epoch
    {
        internal Epoch(string id) => Id = id;

        [UsedBy(UsedByAttribute.Mcp)]
        public string Id { get => this.Read(field); }

        [UsedBy(UsedByAttribute.Mcp)]
        public EpochState State { get => this.Read(field); internal set; }
    }
}

namespace MegaCrit.Sts2.Core.Unlocks
{
    [UsedBy(UsedByAttribute.BaseLib)]
    public sealed class UnlockState
    {
        internal UnlockState(CharacterModel[] characters) => Characters = characters;

        [UsedBy(UsedByAttribute.BaseLib)]
        public IEnumerable<CharacterModel> Characters { get => this.Read(field); }
    }
}
