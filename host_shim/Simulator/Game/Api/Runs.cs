namespace MegaCrit.Sts2.Core.Runs
{
    public enum GameMode { Standard, Daily, Custom }

    public interface IPlayerCollection;

    public sealed class RunManager
    {
        private RunManager() { }

        public static RunManager Instance { get => OnMain(field); } = new();

        public bool IsInProgress => OnMain(State != null);

        public RunHistory? History { get => OnMain(field); internal set; }

        public ActionQueueSet? ActionQueueSet { get => OnMain(field); private set; }

        public ActionExecutor? ActionExecutor { get => OnMain(field); private set; }

        public ActionQueueSynchronizer? ActionQueueSynchronizer { get => OnMain(field); private set; }

        internal RunState? State { get; private set; }

        public RunState? DebugOnlyGetState() => OnMain(State);

        internal void Begin(RunState state)
        {
            State = state;
            ActionQueueSet = new ActionQueueSet();
            ActionExecutor = new ActionExecutor(ActionQueueSet);
            ActionQueueSynchronizer = new ActionQueueSynchronizer(ActionExecutor);
        }

        internal void Reset()
        {
            (State, History, ActionQueueSet, ActionExecutor, ActionQueueSynchronizer) = (null, null, null, null, null);
            CombatManager.Instance.Fight = null;
        }
    }

    public sealed class RunState : IPlayerCollection
    {
        internal RunState(CharacterModel character, string seed)
        {
            (Player, Rng) = (new Player(character), new RunRngSet(seed));
            Map = new ActMap(Rng.Map);
        }

        public IReadOnlyList<Player> Players => OnMain<Player[]>([Player]);

        public RunRngSet Rng { get => OnMain(field); }

        public ActMap Map { get => OnMain(field); }

        public AbstractRoom? CurrentRoom { get => OnMain(field); internal set; }

        public int TotalFloor { get => OnMain(field); internal set; }

        public MapCoord? CurrentMapCoord => OnMain(Position?.coord);

        internal Player Player { get; }

        internal MapPoint? Position { get; set; }
    }

    /// <summary>A stream for each purpose, so that how one fight goes does not change the next.</summary>
    public sealed class RunRngSet
    {
        internal RunRngSet(string seed)
        {
            StringSeed = seed;
            (Map, Encounters, Shuffles, Rewards) = (new(seed, "map"), new(seed, "encounters"), new(seed, "shuffles"), new(seed, "rewards"));
        }

        public string StringSeed { get => OnMain(field); }

        internal Dice Map { get; }

        internal Dice Encounters { get; }

        internal Dice Shuffles { get; }

        internal Dice Rewards { get; }
    }

    public sealed class RunHistory
    {
        internal RunHistory(bool win) => Win = win;

        public bool Win { get => OnMain(field); }
    }
}

namespace MegaCrit.Sts2.Core.Rooms
{
    public abstract class AbstractRoom
    {
        internal AbstractRoom() { }

        public bool IsVictoryRoom { get => OnMain(field); internal init; }
    }

    internal sealed class Room : AbstractRoom;
}

namespace MegaCrit.Sts2.Core.Context
{
    public static class LocalContext
    {
        public static Player? GetMe(CombatState? combat) => OnMain(combat == null ? null : RunManager.Instance.State?.Player);

        public static Player? GetMe(IPlayerCollection? players) => OnMain((players as RunState)?.Player);
    }
}

namespace MegaCrit.Sts2.Core.Saves
{
    public sealed class SaveManager
    {
        private SaveManager() { }

        public static SaveManager Instance { get => OnMain(field); } = new();

        public bool HasRunSave => OnMain(File.Exists(Path.Combine(Simulation.UserData, "modded/profile1/saves/current_run.save")));
    }
}
