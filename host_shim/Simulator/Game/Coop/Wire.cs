using System.Collections.Concurrent;
using System.Net;
using System.Net.Sockets;
using System.Text.Json;

namespace Simulator;

internal sealed record Message(string Kind, string Key = "", string Body = "")
{
    private static readonly JsonSerializerOptions Json = new() { IgnoreReadOnlyProperties = true };

    /// <summary>The sender, which the host fills in.</summary>
    public ulong From { get; init; }

    /// <summary>The message's place in the one order in which every game handles messages.</summary>
    public int Number { get; init; }

    public static string Pack<T>(T value) => JsonSerializer.Serialize(value, Json);

    public static T Unpack<T>(string text) => JsonSerializer.Deserialize<T>(text, Json)!;
}

/// <summary>
/// A connection to one other game. It carries lines of JSON over TCP, where the real game uses ENet, and it never
/// leaves this machine. A thread of its own reads, and the game thread takes what is due.
/// </summary>
internal sealed class Wire
{
    public const string Closed = "closed", Farewell = "farewell";

    /// <summary>The port that the real game uses unless it is told another.</summary>
    public const ushort DefaultPort = 33771;

    /// <summary>This is set whenever anything arrives, so that a game with nothing to do can sleep.</summary>
    public static readonly AutoResetEvent Arrival = new(false);

    private readonly TcpClient _socket;
    private readonly StreamWriter _writer;
    private readonly ConcurrentQueue<(long Arrived, Message Message)> _inbox = new();

    public Wire(TcpClient socket)
    {
        socket.NoDelay = true;
        (_socket, _writer) = (socket, new StreamWriter(socket.GetStream()) { AutoFlush = true });
        var reader = new StreamReader(socket.GetStream());
        new Thread(() => Read(reader)) { IsBackground = true }.Start();
    }

    /// <summary>How long each message to this game is held back, in real time. A change applies to the waiting messages too.</summary>
    public static int LatencyMs { get; set; }

    /// <summary>On the host, the player at the other end. It is 0 until that player has been admitted.</summary>
    public ulong Player { get; set; }

    /// <summary>When the other end fell silent without a farewell, by the clock of Time.GetTicksMsec.</summary>
    public ulong? SilentSince { get; set; }

    /// <summary>The option default-port moves the default port, so that games which run side by side need not share it.</summary>
    public static int OnThisMachine(int port) => port == DefaultPort && Options.Has("default-port") ? (int)Options.Number("default-port") : port;

    /// <summary>Returns null if nobody listens there, or if the address is not this machine's.</summary>
    public static Wire? Connect(string address, int port)
    {
        if (address is not ("127.0.0.1" or "localhost"))
        {
            return null;
        }
        var socket = new TcpClient(AddressFamily.InterNetwork);
        try
        {
            socket.Connect(IPAddress.Loopback, OnThisMachine(port));
            return new Wire(socket);
        }
        catch (SocketException)
        {
            socket.Dispose();
            return null;
        }
    }

    public void Send(Message message)
    {
        try
        {
            _writer.WriteLine(Message.Pack(message));
        }
        catch (Exception error) when (error is IOException or ObjectDisposedException)
        {
            // The reading thread reports the closed connection.
        }
    }

    public Message? Take() =>
        _inbox.TryPeek(out var next) && next.Arrived + LatencyMs <= Environment.TickCount64 && _inbox.TryDequeue(out next) ? next.Message : null;

    /// <summary>Ends the connection after all that was sent. Closing the socket outright could lose the last messages.</summary>
    public void Close()
    {
        try
        {
            _socket.Client?.Shutdown(SocketShutdown.Send);
        }
        catch (Exception error) when (error is SocketException or ObjectDisposedException)
        {
            // The other end has closed already.
        }
    }

    private void Read(StreamReader reader)
    {
        try
        {
            while (reader.ReadLine() is { } line)
            {
                Deliver(Message.Unpack<Message>(line) ?? throw new JsonException());
            }
        }
        catch (Exception error) when (error is IOException or JsonException)
        {
            // A killed game resets its connection, and whatever is no game is dropped likewise.
        }
        _socket.Dispose();
        Deliver(new Message(Closed));
    }

    private void Deliver(Message message)
    {
        _inbox.Enqueue((Environment.TickCount64, message));
        Arrival.Set();
    }
}
