using System.Net;
using System.Net.Sockets;

namespace Simulator;

internal sealed record Seat(ulong Id, string Character, bool IsReady, int MaxAscension);

/// <summary>
/// This game's link to the others, from the lobby to the end of the run. Every message goes to the host, which numbers
/// it and sends it to all, the sender included. So all games handle the same messages in the same order.
/// </summary>
internal sealed class Session
{
    public const ulong HostId = 1;

    private const int FramesBeforeSleeping = 30, SleepMs = 4;

    private readonly TcpListener? _listener;
    private readonly List<Wire> _wires = [];
    private readonly Queue<Message> _ownMessages = new();
    private readonly int _mostPlayers;
    private int _numbered, _idleFrames;

    private Session(ulong me, TcpListener? listener, int mostPlayers) => (Me, _listener, _mostPlayers, Current) = (me, listener, mostPlayers, this);

    public static Session? Current { get; private set; }

    public ulong Me { get; }

    public bool IsHost => _listener != null;

    public bool IsConnected => Current == this;

    /// <summary>The players who are connected.</summary>
    public List<Seat> Seats { get; private set; } = [];

    /// <summary>The run that the lobby continues, if any.</summary>
    public SavedRun? Saved { get; set; }

    public Mode Mode { get; set; }

    public string? Seed { get; set; }

    public int Ascension { get; private set; }

    /// <summary>The highest ascension that every player has unlocked.</summary>
    public int MaxAscension => Seats.Min(seat => seat.MaxAscension);

    /// <summary>The run, once the host has started it.</summary>
    public Lockstep? Run { get; private set; }

    public INetGameService Service { get; private set; } = null!;

    private static int OwnMaxAscension => AsTheGame(() => SaveManager.Instance.Progress.CharacterStats.Values.Max(stats => stats.MaxAscension));

    /// <summary>Returns null if the port is taken.</summary>
    public static Session? Host(INetGameService service, int port, int mostPlayers)
    {
        var listener = new TcpListener(IPAddress.Loopback, Wire.OnThisMachine(port));
        try
        {
            listener.Start();
        }
        catch (SocketException)
        {
            listener.Dispose();
            return null;
        }
        return new Session(HostId, listener, mostPlayers) { Service = service, Seats = [NewSeat(HostId, OwnMaxAscension)] };
    }

    /// <summary>Throws if there is no such host, or if it turns this player away. A host that does not answer is waited for.</summary>
    public static async Task<Session> Join(NetClientGameService service, ulong me, string address, int port, CancellationToken cancel)
    {
        Wire wire = Wire.Connect(address, port) ?? throw new ClientConnectionFailedException(NetError.Timeout);
        Session session = service.Session = new Session(me, null, 0) { Service = service };
        session._wires.Add(wire);
        session.Send(new("hello", $"{me}", $"{OwnMaxAscension}"));
        await Until(() => !session.IsConnected || session.Seats.Count > 0 || cancel.IsCancellationRequested);
        cancel.ThrowIfCancellationRequested();
        if (session.IsConnected && CoopFaults.TakeLostHandshake())
        {
            session.Close();
            throw new ClientConnectionFailedException(NetError.Timeout);
        }
        return session.IsConnected ? session : throw new ClientConnectionFailedException(NetError.InvalidJoin);
    }

    public void Send(Message message)
    {
        if (IsHost)
        {
            _ownMessages.Enqueue(message with { From = Me });
        }
        else
        {
            _wires[0].Send(message);
        }
    }

    public void Sit(Func<Seat, Seat> change) => Send(new("seat", Body: Message.Pack(change(Seats.First(seat => seat.Id == Me)))));

    public void SetAscension(int level) => Publish(new("ascension", $"{level}"));

    /// <summary>A live game answers heartbeats all the time.</summary>
    public ConnectionStats? StatsOf(ulong player) =>
        _wires.Find(wire => (IsHost ? wire.Player : HostId) == player) is { } found ? new(found.SilentSince ?? Time.GetTicksMsec()) : null;

    /// <summary>Handles what has arrived. An uncapped game that only waits for others sleeps a little, to leave them the processor.</summary>
    public void Pump(bool hasMoved)
    {
        Run?.ShareChanges();
        _idleFrames = hasMoved ? 0 : _idleFrames + 1;
        if (_idleFrames > FramesBeforeSleeping && _ownMessages.Count == 0 && IsUncapped)
        {
            Wire.Arrival.WaitOne(SleepMs);
        }
        while (_listener?.Pending() == true)
        {
            _wires.Add(new Wire(_listener.AcceptTcpClient()));
        }
        while (IsConnected && _ownMessages.TryDequeue(out Message? own))
        {
            Decide(own);
        }
        foreach (Wire wire in _wires.ToArray())
        {
            while (IsConnected && _wires.Contains(wire) && wire.Take() is { } message)
            {
                Receive(wire, message);
            }
        }
    }

    public void Close()
    {
        _listener?.Dispose();
        if (!IsHost && IsConnected)
        {
            Send(new(Wire.Farewell));
        }
        _wires.ForEach(wire => wire.Close());
        Current = IsConnected ? null : Current;
    }

    /// <summary>The connection is gone. After the run's last fight that no longer matters.</summary>
    public void Lose()
    {
        Close();
        if (Seats.Count > 0 && Run is not { IsOver: true })
        {
            Spawn(async () =>
            {
                NGame game = NGame.Instance!;
                game.Modals.Close();
                await game.LeaveRun();
                await NErrorPopup.Show("The connection was lost.");
            });
        }
    }

    public void Drop(ulong player)
    {
        _wires.FindAll(wire => wire.Player == player).ForEach(wire => wire.Close());
        _wires.RemoveAll(wire => wire.Player == player);
        Publish(new("seats", Body: Message.Pack(Seats.FindAll(seat => seat.Id != player))));
    }

    public void Publish(Message message)
    {
        message = message with { Number = ++_numbered };
        _wires.FindAll(wire => wire.Player != 0).ForEach(wire => wire.Send(message));
        Handle(message);
    }

    private static Seat NewSeat(ulong id, int maxAscension) => new(id, Content.Characters[0].Id.Entry, IsReady: false, maxAscension);

    private void Receive(Wire wire, Message message)
    {
        if (!IsHost)
        {
            Handle(message);
        }
        else if (wire.Player != 0 && message.Kind == Wire.Closed)
        {
            // Over ENet a host hears only of a polite quit. A player whose game has died keeps the seat.
            wire.SilentSince = Time.GetTicksMsec();
        }
        else if (wire.Player != 0)
        {
            Decide(message with { From = wire.Player });
        }
        else if (message.Kind == "hello" && ulong.TryParse(message.Key, out ulong id) && MayJoin(id))
        {
            wire.Player = id;
            wire.Send(new("mode", $"{Mode}"));
            wire.Send(new("saved", Body: Message.Pack(Saved)));
            Publish(new("seats", Body: Message.Pack(Seats.Append(NewSeat(id, int.Parse(message.Body))))));
            SetAscension(Math.Min(Ascension, MaxAscension));
        }
        else
        {
            wire.Close();
            _wires.Remove(wire);
        }
    }

    /// <summary>As in the real game, nobody can join a run that is under way, and only its own players can join a saved run.</summary>
    private bool MayJoin(ulong id) =>
        Run == null && id != 0 && Seats.Count < _mostPlayers && Seats.All(seat => seat.Id != id) && Saved?.Players.Any(sheet => sheet.Id == id) != false;

    private void Decide(Message message)
    {
        switch (message.Kind)
        {
            case Wire.Farewell: Drop(message.From); break;
            case "checksum": Run?.Compare(message); break;
            case "seat" when Run == null:
                Publish(new("seats", Body: Message.Pack(Seats.Select(seat => seat.Id == message.From ? Message.Unpack<Seat>(message.Body) : seat))));
                StartIfAllAreReady();
                break;
            case not "seat": Publish(message); break;
        }
    }

    /// <summary>The run starts with whoever is there, so a host who gets ready too early plays without the rest.</summary>
    private void StartIfAllAreReady()
    {
        if (Seats.All(seat => seat.IsReady))
        {
            string seed = Seed ?? $"M{SaveManager.Instance.Progress.NumberOfRuns}";
            Publish(new("start", Body: Message.Pack(Saved ?? new SavedRun(seed, 0, 0, [], [.. Seats.Select(seat => Sheet.First(seat.Id, seat.Character))]) { Mode = Mode, Ascension = Ascension })));
        }
    }

    private void Handle(Message message)
    {
        _idleFrames = 0;
        switch (message.Kind)
        {
            case Wire.Closed: Lose(); break;
            case "ascension": Ascension = int.Parse(message.Key); break;
            case "mode": Mode = Enum.Parse<Mode>(message.Key); break;
            case "saved": Saved = Message.Unpack<SavedRun?>(message.Body); break;
            case "seats": Seats = Message.Unpack<List<Seat>>(message.Body); break;
            case "start":
                Run = new Lockstep(this, Message.Unpack<SavedRun>(message.Body).Load(Me));
                Spawn(() => NGame.Instance!.BeginRun(Run.State));
                break;
            default: Run!.Handle(message); break;
        }
    }
}
