namespace MegaCrit.Sts2.Core.Saves
{
    /// <summary>The save of a co-op run, which is only a file.</summary>
    public sealed partial class SaveManager
    {
        private const int LatestSchema = 0;

        private string CoopPath => AsTheGame(() => ProjectSettings.GlobalizePath(GetProfileScopedPath("saves/current_run_mp.save")));

        [UsedBy(UsedByAttribute.Ritsu)]
        public int GetLatestSchemaVersion<T>() => this.Read(LatestSchema);

        internal void SaveCoopRun(SavedRun? run)
        {
            Directory.CreateDirectory(Path.GetDirectoryName(CoopPath)!);
            if (run == null)
            {
                File.Delete(CoopPath);
            }
            else
            {
                run = run with { StartTime = RunManager.Instance.State!.StartTime };
                File.WriteAllText(CoopPath, new SoloSave(World.Current.IsFull, [], run.Ascension, IsStandard: true, run) { Unlocks = [], StartTime = run.StartTime }.ToJson());
            }
        }

        /// <summary>Any load renames a save that a newer version of the game has written.</summary>
        internal SavedRun? LoadCoopRun()
        {
            SavedRun? run = File.Exists(CoopPath) ? SoloSave.Parse(File.ReadAllText(CoopPath))?.Run : null;
            return run?.Schema > LatestSchema ? SetAside("FUT") : run;
        }

        /// <summary>The game's own Load does this, and with BaseLib so does the question whether there is a save.</summary>
        internal void ValidateCoopRun(ulong localPlayer)
        {
            if (LoadCoopRun()?.Players.All(sheet => sheet.Id != localPlayer) == true)
            {
                SetAside("VAL");
            }
        }

        private SavedRun? SetAside(string reason)
        {
            File.Move(CoopPath, Path.ChangeExtension(CoopPath, $"{DateTimeOffset.UtcNow.ToUnixTimeMilliseconds()}.{reason}.corrupt"));
            return null;
        }
    }

    [UsedBy(UsedByAttribute.Lan)]
    public sealed class RunSaveManager
    {
        internal RunSaveManager() { }

        [UsedBy(UsedByAttribute.Lan)]
        public ReadSaveResult<SerializableRun> LoadMultiplayerRunSave() =>
            this.Read(new ReadSaveResult<SerializableRun>(AsTheGame(() => SaveManager.Instance.LoadCoopRun()) is { } saved ? new(saved) : null));
    }
}
