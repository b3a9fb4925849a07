global using MegaCrit.Sts2.Core.Multiplayer.Messages.Lobby;
global using MegaCrit.Sts2.Core.Multiplayer.Quality;

namespace MegaCrit.Sts2.Core.Multiplayer.Game
{
    public enum NetGameType { [UsedBy(UsedByAttribute.Mcp)] Singleplayer, Host, Client }

    public interface INetGameService
    {
        NetGameType Type { get; }

        [UsedBy(UsedByAttribute.Ascension)]
        ulong NetId { get; }

        [UsedBy(UsedByAttribute.Ascension)]
        bool IsConnected { get; }

        [UsedBy(UsedByAttribute.Lan)]
        void Disconnect(NetError reason, bool now = false);

        /// <summary>There are figures only for a game at the other end of a connection, so a client has only the host's.</summary>
        [UsedBy(UsedByAttribute.Pvp)]
        ConnectionStats? GetStatsForPeer(ulong peerId);
    }

    [UsedBy(Lan2)]
    public struct JoinResult
    {
        [UsedBy(Lan2)]
        public GameMode gameMode;

#if SINCE_0_114
        [UsedBy("sohamsaha99/SpireParty")]
        public bool isCustom;
#endif

        [UsedBy(Lan2)]
        public ClientLobbyJoinResponseMessage? joinResponse;

        [UsedBy(Lan2)]
        public ClientLoadJoinResponseMessage? loadJoinResponse;

        internal const string Lan2 = "murongyueyu/sts2-lan-coop";
    }

    /// <summary>Connects to a host and opens no screen. A join that fails faults its task.</summary>
    [UsedBy(JoinResult.Lan2)]
    public sealed class JoinFlow
    {
#if SINCE_0_114
        private readonly IClientConnectionInitializer _initializer;

        [UsedBy(JoinResult.Lan2)]
        public JoinFlow(NetClientGameService service, IClientConnectionInitializer initializer) => (NetService, _initializer) = (service, initializer);

        [UsedBy(JoinResult.Lan2)]
        public Task<JoinResult> Begin(SceneTree? tree) => Input("join", () => Connect(_initializer, tree));
#elif SINCE_0_111
        [UsedBy(JoinResult.Lan2)]
        public JoinFlow(NetClientGameService service) => NetService = service;

        [UsedBy(JoinResult.Lan2)]
        public Task<JoinResult> Begin(IClientConnectionInitializer initializer, SceneTree? tree) => Input("join", () => Connect(initializer, tree));
#else
        [UsedBy(JoinResult.Lan2)]
        public JoinFlow() { }

        [UsedBy(JoinResult.Lan2)]
        public Task<JoinResult> Begin(IClientConnectionInitializer initializer, SceneTree? tree)
        {
            NetService = new NetClientGameService();
            return Input("join", () => Connect(initializer, tree));
        }
#endif

        [UsedBy(JoinResult.Lan2)]
        public NetClientGameService? NetService { get => this.Read(field); private set; }

        [UsedBy(JoinResult.Lan2)]
        public CancellationTokenSource CancelToken { get => this.Read(field); } = new();

        private async Task<JoinResult> Connect(IClientConnectionInitializer initializer, SceneTree? tree)
        {
            // Without the tree nothing would read the connection while the flow waits.
            ArgumentNullException.ThrowIfNull(tree);
            Session session = await ((ENetClientConnectionInitializer)initializer).Connect(NetService!, CancelToken.Token);
            return new JoinResult
            {
                gameMode = session.Mode.ToTheGames(),
#if SINCE_0_114
                isCustom = session.Mode == Mode.Custom,
#endif
                joinResponse = session.Saved == null ? new() : null,
                loadJoinResponse = session.Saved == null ? null : new(),
            };
        }
    }
}

namespace MegaCrit.Sts2.Core.Multiplayer.Messages.Lobby
{
    [UsedBy(UsedByAttribute.Lan)]
    public struct ClientLobbyJoinResponseMessage;

    [UsedBy(UsedByAttribute.Lan)]
    public struct ClientLoadJoinResponseMessage;
}

namespace MegaCrit.Sts2.Core.Multiplayer.Quality
{
    [UsedBy(UsedByAttribute.Pvp)]
    public sealed class ConnectionStats
    {
        internal ConnectionStats(ulong heardAt) => LastReceivedTime = heardAt;

        /// <summary>By the clock of Time.GetTicksMsec.</summary>
        [UsedBy(UsedByAttribute.Pvp)]
        public ulong? LastReceivedTime { get => this.Read(field); }
    }
}

namespace MegaCrit.Sts2.Core.Entities.Multiplayer
{
    [UsedBy(UsedByAttribute.Lan)]
    public enum NetError
    {
        [UsedBy(UsedByAttribute.Lan)] Quit,
        [UsedBy(UsedByAttribute.Lan)] Timeout,
        [UsedBy(UsedByAttribute.Pvp)] InvalidJoin,
    }

    public struct NetErrorInfo
    {
        internal NetError Reason;

        [UsedBy(UsedByAttribute.Lan)]
        public readonly NetError GetReason() => Reason;
    }
}

namespace MegaCrit.Sts2.Core.Multiplayer
{
#if SINCE_0_111
    [UsedBy(UsedByAttribute.Lan)]
    public struct PeerVersionInfo
    {
        [UsedBy(UsedByAttribute.Lan)]
        public static PeerVersionInfo LocalDefault() => typeof(PeerVersionInfo).Read(new PeerVersionInfo());
    }
#endif

    public sealed class NetHostGameService : INetGameService
    {
#if SINCE_0_111
        [UsedBy(UsedByAttribute.Lan)]
        public NetHostGameService(PeerVersionInfo version) { }

        internal static NetHostGameService Create() => new(default);
#else
        internal static NetHostGameService Create() => new();
#endif

        NetGameType INetGameService.Type => this.Read(NetGameType.Host);

        ulong INetGameService.NetId => this.Read(Session.HostId);

        bool INetGameService.IsConnected => this.Read(Session?.IsConnected ?? CoopFaults.IsMultiplayer);

        internal Session? Session { get; private set; }

        /// <summary>Unlike the real game, the simulator listens on this machine only.</summary>
        public NetErrorInfo? StartENetHost(ushort port, int maxPlayers)
        {
            Input($"host {maxPlayers}", () => Session.Current == null ? () => Session = Session.Host(this, port, maxPlayers) : null);
            return Session == null ? new NetErrorInfo() : null;
        }

        void INetGameService.Disconnect(NetError reason, bool now) => Input("disconnect", () => () => Session?.Close());

        ConnectionStats? INetGameService.GetStatsForPeer(ulong peerId) => this.Read(AsTheGame(() => Session?.StatsOf(peerId)));
    }

    [UsedBy(UsedByAttribute.Lan)]
    public sealed class NetClientGameService : INetGameService
    {
#if SINCE_0_111
        [UsedBy(UsedByAttribute.Pvp)]
        public NetClientGameService(PeerVersionInfo version) { }

        internal static NetClientGameService Create() => new(default);
#else
        internal NetClientGameService() { }

        internal static NetClientGameService Create() => new();
#endif

        NetGameType INetGameService.Type => this.Read(NetGameType.Client);

        ulong INetGameService.NetId => this.Read(Session!.Me);

        bool INetGameService.IsConnected => this.Read(Session is { IsConnected: true });

        internal Session? Session { get; set; }

        void INetGameService.Disconnect(NetError reason, bool now) => Input("disconnect", () => () => Session?.Close());

        ConnectionStats? INetGameService.GetStatsForPeer(ulong peerId) => this.Read(AsTheGame(() => Session?.StatsOf(peerId)));
    }

    public sealed class NetSingleplayerGameService : INetGameService
    {
        NetGameType INetGameService.Type => this.Read(NetGameType.Singleplayer);

        ulong INetGameService.NetId => this.Read(Session.HostId);

        bool INetGameService.IsConnected => this.Read(true);

        void INetGameService.Disconnect(NetError reason, bool now) { }

        ConnectionStats? INetGameService.GetStatsForPeer(ulong peerId) => null;
    }
}

namespace MegaCrit.Sts2.Core.Multiplayer.Connection
{
    public interface IClientConnectionInitializer;

    public sealed class ENetClientConnectionInitializer(ulong netId, string host, ushort port) : IClientConnectionInitializer
    {
        internal Task<Session> Connect(NetClientGameService service, CancellationToken cancel) => Session.Join(service, netId, host, port, cancel);
    }

    [UsedBy(UsedByAttribute.Lan)]
    public sealed class ClientConnectionFailedException : Exception
    {
        [UsedBy(UsedByAttribute.Lan)]
        public NetErrorInfo info;

        internal ClientConnectionFailedException(NetError reason) => info = new NetErrorInfo { Reason = reason };
    }
}
