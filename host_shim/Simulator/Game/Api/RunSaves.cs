namespace MegaCrit.Sts2.Core.Saves
{
    /// <summary>The save of a single-player run. It reaches the disk some frames after it was taken, while play goes on.</summary>
    public sealed partial class SaveManager
    {
        private const string RunFile = "saves/current_run.save";

        // A slow write outlasts the mod's quiet window, so the next decision is due before the file is there.
        private const int QuickWriteFrames = 1, SlowWriteFrames = 90;

        private (SoloSave Save, TaskCompletionSource Done)? _unwritten;

        /// <summary>Fires after the write, and not on the game's thread.</summary>
        public event Action? Saved;

        public Task? CurrentRunSaveTask => this.Read(_unwritten?.Done.Task);

        [UsedBy(UsedByAttribute.Lens)]
        public static ReadSaveResult<T> FromJson<T>(string json) where T : class =>
            typeof(SaveManager).Read(new ReadSaveResult<T>(SoloSave.Parse(json) is { } save ? new SerializableRun(save) as T : null));

        public string GetProfileScopedPath(string relativePath) => this.Read(AsTheGame(() => UserDataPathProvider.GetProfileScopedPath(CurrentProfileId, relativePath)));

        [UsedBy(UsedByAttribute.Loadout)]
        public Task SaveRun(AbstractRoom? preFinishedRoom, bool saveProgress = true) => Input("save_run", async () =>
        {
            await SaveRun(RunManager.Instance.State!, save => save);
            return true;
        });

        /// <summary>Saves the run as it is now, unless it is a co-op run or one that is not to be saved.</summary>
        internal Task SaveRun(RunState run, Func<SoloSave, SoloSave> where) =>
            run is { Setup.Saves: true, Coop: null } ? SaveRun(where(SoloSave.Of(run)), run.TotalFloor % 3 == 1 ? SlowWriteFrames : QuickWriteFrames) : Task.CompletedTask;

        internal Task SaveRun(SoloSave save, int frames = QuickWriteFrames)
        {
            FinishWriting();
            var done = new TaskCompletionSource();
            _unwritten = (save, done);
            Spawn(async () =>
            {
                await Frames(frames);
                if (_unwritten?.Done == done)
                {
                    FinishWriting();
                }
            });
            return done.Task;
        }

        internal void FinishWriting()
        {
            if (_unwritten is not var (save, done))
            {
                return;
            }
            string path = RunPath();
            // The frame waits for this thread, so that a run stays repeatable.
            var writer = new Thread(() =>
            {
                try
                {
                    Directory.CreateDirectory(Path.GetDirectoryName(path)!);
                    File.WriteAllText(path, save.ToJson());
                    Saved?.Invoke();
                }
                catch (Exception error) when (error is IOException or UnauthorizedAccessException)
                {
                    GD.Print($"[WARN] The run could not be saved: {error.Message}");
                }
            });
            writer.Start();
            writer.Join();
            (Progress.Save, _unwritten) = (save, null);
            done.SetResult();
        }

        internal void DeleteRun()
        {
            FinishWriting();
            Progress.Save = null;
            if (File.Exists(RunPath()))
            {
                File.Delete(RunPath());
            }
        }

        private string RunPath() => ProjectSettings.GlobalizePath(GetProfileScopedPath(RunFile));
    }

    /// <summary>The name of this type is inferred. Mods only pass it from the save to LoadRun.</summary>
    [UsedBy(UsedByAttribute.Lens)]
    public sealed class SerializableRoom
    {
        internal SerializableRoom(string name) => Name = name;

        internal string Name { get; }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Reaction
{
    public sealed class NReactionContainer
    {
        internal NReactionContainer() { }

        /// <summary>The run for which the container was last given a service.</summary>
        internal RunState? ReadyFor { get; private set; }

        public void InitializeNetworking(INetGameService service) => ReadyFor = this.Read(RunManager.Instance.State);
    }
}
