namespace MegaCrit.Sts2.Core.Multiplayer.Game
{
    public struct MapVote
    {
        public MapCoord coord;

        [UsedBy(UsedByAttribute.Bots)]
        public int mapGenerationCount;
    }

    public sealed class MapSelectionSynchronizer
    {
        private readonly RunState _run;

        internal MapSelectionSynchronizer(RunState run) => _run = run;

        [UsedBy(UsedByAttribute.Bots)]
        public int MapGenerationCount => this.Read(AsTheGame(() => _run.CurrentActIndex));

        /// <summary>This method throws while the map is closed. On a new act's map, a vote for the old map lingers.</summary>
        public MapVote? GetVote(Player player) => this.Read(AsTheGame<MapVote?>(() =>
            _run.Coop == null || NGame.Instance!.Map is not { IsOpen: true } ? throw new ArgumentOutOfRangeException(nameof(player))
            : _run.Coop.VoteOf(Lockstep.PollKind.Map, player) is int place ? new MapVote { coord = _run.Map.Everything.ElementAt(place).coord, mapGenerationCount = _run.CurrentActIndex }
            : _run is { CurrentActIndex: > 0, Position: null } ? new MapVote { mapGenerationCount = _run.CurrentActIndex - 1 }
            : null));
    }

    public sealed class EventSynchronizer
    {
        private readonly RunState _run;

        internal EventSynchronizer(RunState run) => _run = run;

        public bool IsShared => this.Read(AsTheGame(() =>
            (_run.CurrentRoom as EventRoom ?? throw new InvalidOperationException("No event is in progress")).LocalMutableEvent.IsShared));

        public uint? GetPlayerVote(Player player) => this.Read(AsTheGame(() => (uint?)_run.Coop?.VoteOf(Lockstep.PollKind.Event, player)));
    }

    public sealed class TreasureRoomRelicSynchronizer
    {
        internal const int Skip = -1;

        private readonly RunState _run;

        internal TreasureRoomRelicSynchronizer(RunState run) => _run = run;

        /// <summary>In co-op the relics are known from the moment that the room is entered, before the chest is open.</summary>
        public IReadOnlyList<RelicModel>? CurrentRelics { get => this.Read(field); internal set; }

        public PlayerVote GetPlayerVote(Player player) =>
            this.Read(new PlayerVote { voteReceived = VoteOf(player) != null, index = VoteOf(player) is >= 0 and int index ? index : null });

        public sealed class PlayerVote
        {
            public bool voteReceived;

            [UsedBy(UsedByAttribute.Bots)]
            public int? index;

            internal PlayerVote() { }
        }

        private int? VoteOf(Player player) => AsTheGame(() => _run.Coop?.VoteOf(Lockstep.PollKind.Chest, player));
    }

    [UsedBy(UsedByAttribute.Replays)]
    public sealed class ActChangeSynchronizer
    {
        private readonly RunState _run;

        internal ActChangeSynchronizer(RunState run) => _run = run;

        [UsedBy(UsedByAttribute.DirectConnect)]
        private List<bool> _readyPlayers =>
            this.Read(AsTheGame(() => _run.Party.Select(player => _run.Coop?.VoteOf(Lockstep.PollKind.NextAct, player) != null).ToList()));
    }

    public sealed class ChecksumTracker
    {
        internal ChecksumTracker() { }

#if SINCE_0_111
        public event Action<ulong, NetFullCombatState>? StateDiverged;

        internal void Report(ulong player) => Access.AsAMod(() => StateDiverged?.Invoke(player, new()));
#else
        public event Action<NetFullCombatState>? StateDiverged;

        internal void Report(ulong player) => Access.AsAMod(() => StateDiverged?.Invoke(new()));
#endif
    }
}

namespace MegaCrit.Sts2.Core.Entities.Multiplayer
{
    public sealed class NetFullCombatState
    {
        internal NetFullCombatState() { }
    }

    /// <summary>A copy, which does not follow later changes.</summary>
    public struct StartRunLobbyPlayer
    {
        public ulong id;
        public bool isReady;
        public CharacterModel character;
    }
}

namespace MegaCrit.Sts2.Core.Multiplayer.Game.Lobby
{
    [UsedBy(UsedByAttribute.KitLib)]
    public sealed class RunLobby
    {
        private readonly ulong[] _connected;

        /// <summary>Working mods take an empty list to mean that nothing is known. Here it is empty until a new run has its first room.</summary>
        internal RunLobby(Session session, RunState run) =>
            _connected = AsTheGame(() => run is { CurrentRoom: null, TotalFloor: 0 }) ? [] : [.. session.Seats.Select(seat => seat.Id)];

#if SINCE_0_111
        [UsedBy(UsedByAttribute.KitLib)]
        public IEnumerable<ulong> PlayerIds => this.Read(_connected);
#else
        [UsedBy(UsedByAttribute.KitLib)]
        public IEnumerable<ulong> ConnectedPlayerIds => this.Read(_connected);
#endif
    }

    [UsedBy(UsedByAttribute.Mcp)]
    public sealed class LoadRunLobby
    {
        private readonly Session _session;

        internal LoadRunLobby(Session session) => (_session, Run) = (session, new SerializableRun(session.Saved!));

        [UsedBy(UsedByAttribute.Mcp)]
        public INetGameService NetService => this.Read(_session.Service);

        [UsedBy(UsedByAttribute.Mcp)]
        public SerializableRun Run { get => this.Read(field); }

#if SINCE_0_111
        [UsedBy(UsedByAttribute.Mcp)]
        public IEnumerable<ulong> PlayerIds => this.Read(_session.Seats.Select(seat => seat.Id));

        /// <summary>A working mod catches an exception here. In this version it comes for a player who has not joined.</summary>
        [UsedBy(UsedByAttribute.Mcp)]
        public bool IsPlayerReady(ulong id) => this.Read(_session.Seats.First(seat => seat.Id == id).IsReady);
#else
        [UsedBy(UsedByAttribute.Mcp)]
        public IEnumerable<ulong> ConnectedPlayerIds => this.Read(_session.Seats.Select(seat => seat.Id));

        [UsedBy(UsedByAttribute.Mcp)]
        public bool IsPlayerReady(ulong id) => this.Read(_session.Seats.Any(seat => seat.Id == id && seat.IsReady));
#endif
    }
}

namespace MegaCrit.Sts2.Core.Saves
{
    public sealed class SerializableRun
    {
        internal SerializableRun(SavedRun saved) => Saved = saved;

        internal SerializableRun(SoloSave solo) => (Saved, Solo) = (solo.Run, solo);

        public SerializableRoom? PreFinishedRoom => this.Read(Solo?.Finished is { } name ? new SerializableRoom(name) : null);

        [UsedBy(UsedByAttribute.Lan)]
        public IReadOnlyList<SerializablePlayer> Players => this.Read<SerializablePlayer[]>([.. Saved.Players.Select(sheet => new SerializablePlayer(sheet))]);

        [UsedBy(UsedByAttribute.Mcp)]
        public int Ascension => this.Read(Solo?.Ascension ?? Saved.Ascension);

        [UsedBy("xingfanxia/StS2-Launcher_Mod_Manager")]
        public int SchemaVersion => this.Read(Saved.Schema);

        [UsedBy(JoinResult.Lan2)]
        public GameMode GameMode => this.Read(Saved.Mode.ToTheGames());

#if SINCE_0_114
        [UsedBy("sohamsaha99/SpireParty")]
        public bool IsCustomGame => this.Read(Saved.Mode == Mode.Custom);
#endif

        internal SavedRun Saved { get; }

        internal SoloSave? Solo { get; }

        internal bool IsCanonical { get; init; }
    }

    [UsedBy(UsedByAttribute.Lan)]
    public sealed class SerializablePlayer
    {
        private readonly Sheet _sheet;

        internal SerializablePlayer(Sheet sheet) => _sheet = sheet;

        [UsedBy(UsedByAttribute.Lan)]
        public ulong NetId => this.Read(_sheet.Id);

        [UsedBy(UsedByAttribute.Lan)]
        public ModelId? CharacterId => this.Read(AsTheGame(() => Content.Character(_sheet.Character).Id));
    }

    public sealed class ReadSaveResult<T> where T : class
    {
        internal ReadSaveResult(T? data) => SaveData = data;

        public bool Success => this.Read(SaveData != null);

        public T? SaveData { get => this.Read(field); }
    }
}
