namespace MegaCrit.Sts2.Core.Runs
{
#if SINCE_0_114
    public enum GameMode { Standard = 1, Daily, [UsedBy(UsedByAttribute.Mate)] Dread, [UsedBy(UsedByAttribute.Mate)] Blitz }
#else
    public enum GameMode { Standard = 1, Daily, Custom }
#endif

    public interface IPlayerCollection;

    public sealed class RunManager
    {
        private readonly INetGameService _alone = new NetSingleplayerGameService(), _pretended = NetHostGameService.Create();

        private RunManager() { }

        /// <summary>The second at which the latest run began. It is 0 before the first, and outlasts its run.</summary>
        [UsedBy(UsedByAttribute.Lens)]
        private long _startTime { get => this.Read(field); set; }

        public static RunManager Instance { get => typeof(RunManager).Read(field); } = new();

        public bool IsInProgress => this.Read(State != null);

        public RunHistory? History { get => this.Read(field); internal set; }

        public ActionQueueSet? ActionQueueSet { get => this.Read(field); private set; }

        public ActionExecutor? ActionExecutor { get => this.Read(field); private set; }

        public ActionQueueSynchronizer? ActionQueueSynchronizer { get => this.Read(field); private set; }

#if SINCE_0_114
        public MerchantSynchronizer? MerchantSynchronizer => this.Read(State == null ? null : new MerchantSynchronizer());

        public bool IsChangingRooms => this.Read(NGame.Instance?.Transition.IsFading == true);

        [UsedBy(UsedByAttribute.Cat)]
        public bool IsPotionUseLocked => this.Read(LocksPotions);
#endif

        internal bool LocksPotions { get; set; }

        public INetGameService NetService => this.Read(State?.Coop?.Session.Service ?? (CoopFaults.IsMultiplayer ? _pretended : _alone));

        [UsedBy(UsedByAttribute.Agent)]
        public RunLobby? RunLobby => this.Read(State?.Coop is { } coop ? new RunLobby(coop.Session, State) : null);

        public ChecksumTracker? ChecksumTracker => this.Read(State?.Coop?.Tracker);

        public MapSelectionSynchronizer? MapSelectionSynchronizer { get => this.Read(field); private set; }

        public EventSynchronizer? EventSynchronizer { get => this.Read(field); private set; }

        public TreasureRoomRelicSynchronizer? TreasureRoomRelicSynchronizer { get => this.Read(field); private set; }

        [UsedBy(UsedByAttribute.Replays)]
        public ActChangeSynchronizer? ActChangeSynchronizer { get => this.Read(field); private set; }

        internal RunState? State { get; private set; }

        [UsedBy(UsedByAttribute.Lan)]
        public static SerializableRun CanonicalizeSave(SerializableRun save, ulong localPlayerId) =>
            save.Saved.Players.Any(sheet => sheet.Id == localPlayerId) ? new(save.Saved) { IsCanonical = true } : throw new InvalidOperationException("The save is another player's");

        public RunState? DebugOnlyGetState() => this.Read(State);

        /// <summary>Ends the run without a result. Its scene stays up until another takes its place.</summary>
        public void CleanUp(bool graceful = true) => Input("clean_up", () => () =>
        {
            if (SaveManager.Instance.CurrentRunSaveTask != null)
            {
                GD.Print("[ERROR] The run was cleaned up while its save was being written");
            }
            NGame.Instance!.StopRun();
        });

        /// <summary>A load writes the save again, with a higher count of reloads.</summary>
        public Task SetUpSavedSingleplayer(RunState state, SerializableRun save) => Input("set_up_saved_run", async () =>
        {
            if (State != null)
            {
                throw new InvalidOperationException("A run is in progress");
            }
            Begin(state);
            await SaveManager.Instance.SaveRun(state.Loaded!);
            return true;
        });

        /// <summary>Leaves whatever is going on for a room that is on no node of the map. The game does not save as it enters.</summary>
        [UsedBy(UsedByAttribute.KitLib)]
        public Task<AbstractRoom> EnterRoomDebug(RoomType roomType, MapPointType pointType = MapPointType.Unassigned, AbstractModel? model = null, bool showTransition = true) =>
            Input(AsTheGame(() => $"enter_room {model?.Id.Entry ?? $"{roomType}"}"), async () =>
            {
                NGame game = NGame.Instance!;
                Command.Require(game.Map != null, "The run's nodes are not ready");
                Command.Require(model is null or EncounterModel { IsMutable: true } or EventModel { IsCanonical: true }, "An encounter must be a copy, and an event a definition");
                SaveManager.Instance.FinishWriting();
                DropWaits();
                game.Transition.Stop();
                game.Enter(null);
                game.Map!.Close();
                await Animation();
                State!.TotalFloor++;
                Spawn(new Campaign(game, State, finished: null) { Detour = rooms => rooms.Visit(roomType, model) }.Play);
                return State.CurrentRoom!;
            });

        internal void Begin(RunState state)
        {
            (State, _startTime) = (state, state.StartTime);
            ActionQueueSet = new ActionQueueSet();
            ActionExecutor = new ActionExecutor(ActionQueueSet);
            ActionQueueSynchronizer = new ActionQueueSynchronizer(ActionExecutor);
            (MapSelectionSynchronizer, EventSynchronizer) = (new(state), new(state));
            (TreasureRoomRelicSynchronizer, ActChangeSynchronizer) = (new(state), new(state));
            state.Coop?.Begin();
        }

        internal void Reset()
        {
            (State, History, ActionQueueSet, ActionExecutor, ActionQueueSynchronizer) = (null, null, null, null, null);
            (MapSelectionSynchronizer, EventSynchronizer, TreasureRoomRelicSynchronizer, ActChangeSynchronizer) = (null, null, null, null);
            (CombatManager.Instance.Fight, CombatManager.Instance.IsPaused) = (null, false);
            CombatManager.Instance.History.Clear();
            LocksPotions = false;
        }
    }

    public sealed class RunState : IPlayerCollection
    {
        private static long _latestStartTime;

        private Player? _pretendedAlly;
        private RelicGrabBag? _sharedRelics;
        private (int Act, RoomSet? Rooms) _rooms;
        private (int Floor, Rng? Stream) _event;

        internal RunState(RunSetup setup, Player? local = null, Player[]? party = null)
        {
            (Setup, Player, Rng) = (setup, local ?? new Player(setup.Character), new RunRngSet(setup.Seed));
            Party = party ?? [Player];
            Map = new ActMap(this);
        }

        public IReadOnlyList<Player> Players => this.Read<Player[]>(CoopFaults.IsMultiplayer ? [Player, _pretendedAlly ??= new(Setup.Character, 2)] : Party);

        public RunRngSet Rng { get => this.Read(field); }

        [UsedBy(UsedByAttribute.Training)]
        public RelicGrabBag SharedRelicGrabBag => this.Read(_sharedRelics ??= AsTheGame(() => new RelicGrabBag()));

        public ActMap Map { get => this.Read(field); internal set; }

        public AbstractRoom? CurrentRoom { get => this.Read(field); internal set; }

        public int CurrentActIndex { get => this.Read(field); internal set; }

        public ActModel Act => this.Read(Setup.Acts[CurrentActIndex]);

        public int TotalFloor { get => this.Read(field); internal set; }

#if SINCE_0_114
        [UsedBy(UsedByAttribute.Agent)]
        public GameMode GameMode => this.Read(Enum.Parse<GameMode>(Setup.Mode ?? "Standard"));

        [UsedBy(UsedByAttribute.Agent)]
        public bool IsCustomGame => this.Read(!Setup.IsStandard);
#else
        [UsedBy(UsedByAttribute.Agent)]
        public GameMode GameMode => this.Read(Enum.Parse<GameMode>(Setup.Mode ?? (Setup.IsStandard ? "Standard" : "Custom")));
#endif

        public int AscensionLevel => this.Read(Setup.Ascension);

        public IReadOnlyList<MapCoord> VisitedMapCoords => this.Read(Visited);

        public MapCoord? CurrentMapCoord => this.Read(Visited.Count == 0 ? (MapCoord?)null : Visited[^1]);

        [UsedBy(UsedByAttribute.KitLib)]
        public CardModel CreateCard(CardModel canonical, Player owner) =>
            canonical.IsCanonical ? this.Read(new CardModel(canonical.Rule) { IsOfTheRun = true }) : throw new InvalidOperationException("The card is no definition");

        public static RunState FromSerializable(SerializableRun save) => typeof(RunState).Read(AsTheGame(save.Solo!.Load));

        internal RunSetup Setup { get; set; }

        /// <summary>In Unix seconds. No two runs of the real game begin within a second, so ours get one each.</summary>
        internal long StartTime
        {
            get => field != 0 ? field : field = _latestStartTime = Math.Max(_latestStartTime + 1, DateTimeOffset.UtcNow.ToUnixTimeSeconds());
            init;
        }

        /// <summary>The save from which this run was loaded, if any.</summary>
        internal SoloSave? Loaded { get; init; }

        /// <summary>What Save and Quit writes while the map of the short campaign is open.</summary>
        internal SoloSave? OnTheMap { get; set; }

        /// <summary>The local player, who is the first of the party only on the host.</summary>
        internal Player Player { get; }

        internal Player[] Party { get; }

        internal Lockstep? Coop { get; set; }

        internal List<MapCoord> Visited { get; } = [];

        internal MapPoint? Position => Map.Everything.FirstOrDefault(point => point.coord.Equals(CurrentMapCoord));

        /// <summary>What RunRngSet.Seed had been changed to when this act's map was made. The real save holds the map.</summary>
        internal string? MapSalt { get; set; }

        internal RoomSet Rooms => (_rooms = (CurrentActIndex, _rooms.Act == CurrentActIndex && _rooms.Rooms != null ? _rooms.Rooms : new(this))).Rooms!;

        /// <summary>The stream of this floor's event, which derives from RunRngSet.Seed when the event begins.</summary>
        internal Rng EventRng => (_event = (TotalFloor, _event.Floor == TotalFloor && _event.Stream != null ? _event.Stream : new(Rng.Salt))).Stream!;

        /// <summary>Returns dice for one purpose on this floor. They derive from the seed, so a save needs no random state.</summary>
        internal Dice Dice(string purpose) => new(Setup.Seed, $"{CurrentActIndex}/{TotalFloor}/{purpose}");

        internal Dice Dice(string purpose, RunRngType stream) => Dice(purpose).With(Rng.Streams[stream].Salt);

        internal Dice Dice(string purpose, PlayerRngType stream) => Dice(purpose).With(Player.PlayerRng.Streams[stream].Salt);
    }

    public sealed class RunHistory
    {
        internal RunHistory(bool win) => Win = win;

        public bool Win { get => this.Read(field); }
    }
}

namespace MegaCrit.Sts2.Core.Rooms
{
    public enum RoomType { Unassigned, Monster, Elite, Boss, Event, Shop, RestSite, Treasure }

    public abstract class AbstractRoom
    {
        internal AbstractRoom() { }

        public RoomType RoomType { get => this.Read(field); internal init; }

        public bool IsVictoryRoom { get => this.Read(field); internal init; }
    }

    public sealed class EventRoom : AbstractRoom
    {
        internal EventRoom(EventModel model) => (LocalMutableEvent, RoomType) = (model, RoomType.Event);

        public EventModel LocalMutableEvent { get => this.Read(field); }
    }

    internal sealed class Room : AbstractRoom;
}

namespace MegaCrit.Sts2.Core.Context
{
    public static class LocalContext
    {
        public static Player? GetMe(CombatState? combat) => typeof(LocalContext).Read(combat == null ? null : RunManager.Instance.State?.Player);

        [UsedBy(UsedByAttribute.Mcp)]
        public static bool IsMe(Player? player) => typeof(LocalContext).Read(player == RunManager.Instance.State?.Player);

        public static Player? GetMe(IPlayerCollection? players) => typeof(LocalContext).Read((players as RunState)?.Player);
    }
}

namespace MegaCrit.Sts2.Core.Helpers
{
    public static class AscensionHelper
    {
#if SINCE_0_114
        public static LocString GetTitle(int level, GameMode mode) => typeof(AscensionHelper).Read(Title(level));

        public static LocString GetDescription(int level, GameMode mode) => typeof(AscensionHelper).Read(Description(level));
#else
        public static LocString GetTitle(int level) => typeof(AscensionHelper).Read(Title(level));

        public static LocString GetDescription(int level) => typeof(AscensionHelper).Read(Description(level));
#endif

        private static LocString Title(int level) => new($"Stair {level}");

        private static LocString Description(int level) => new($"Enemies have [blue]{level}[/blue] more HP in all.");
    }
}
