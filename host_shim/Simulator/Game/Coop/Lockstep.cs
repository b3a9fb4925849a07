namespace Simulator;

/// <summary>
/// Keeps a co-op run the same in every game. In a fight each game carries out every player's actions in the host's
/// order, and the host compares checksums. Elsewhere each player changes only their own sheet, and sends it round.
/// </summary>
internal sealed class Lockstep
{
    private readonly Session _session;
    private readonly Dictionary<string, Dictionary<ulong, string>> _polls = [];
    private readonly Dictionary<ulong, Sheet> _laterSheets = [];
    private readonly Dictionary<int, Dictionary<ulong, string>> _checksums = [];
    private readonly Dictionary<string, int> _pollsOnThisFloor = [];
    private readonly Dictionary<PollKind, string> _open = [];
    private readonly List<Message> _early = [];
    private bool _isInFight, _hasBegun;
    private int _sharedMark;

    public Lockstep(Session session, RunState state) => (_session, State, state.Coop) = (session, state, this);

    public enum PollKind { Map, Event, Chest, NextAct, Arrival, Sheets }

    public RunState State { get; }

    public Session Session => _session;

    public ChecksumTracker Tracker { get; } = new();

    /// <summary>How many fights have begun in this game.</summary>
    public int Fights { get; private set; }

    /// <summary>Whether the run is won or lost, so that each player goes on alone.</summary>
    public bool IsOver { get; set; }

    public void Begin()
    {
        _hasBegun = true;
        _early.ForEach(Handle);
    }

    public void Send(Message message)
    {
        // An ally must know a player's sheet before anything that this player does with it.
        ShareChanges();
        _session.Send(message);
    }

    public void ShareChanges()
    {
        if (!_isInFight && Sheet.Mark(State.Player) is int mark && mark != _sharedMark)
        {
            _sharedMark = mark;
            _session.Send(new("sheet", Body: Message.Pack(Sheet.Of(State.Player))));
        }
    }

    /// <summary>
    /// Opens a poll, casts the vote once the player has chosen, and returns all votes in the party's order. The votes
    /// are gone in the frame in which the last one arrives, so the last voter never sees their own.
    /// </summary>
    public async Task<string[]> Vote(PollKind kind, Func<Task<string>> choose)
    {
        string place = $"{State.CurrentActIndex}/{State.TotalFloor}/{kind}";
        string key = _open[kind] = $"{place}/{_pollsOnThisFloor[place] = _pollsOnThisFloor.GetValueOrDefault(place) + 1}";
        Dictionary<ulong, string> votes = Poll(key);
        Send(new("vote", key, await choose()));
        await Until(() => votes.Count == State.Party.Length);
        _open.Remove(kind);
        _polls.Remove(key);
        return [.. State.Party.Select(player => votes[player.NetId])];
    }

    /// <summary>Holds a poll among numbered choices. The dice pick one of the votes, so even a majority can lose.</summary>
    public async Task<int> Elect(PollKind kind, Func<Task<int>> choose) =>
        int.Parse(State.Dice($"vote {kind}").Pick(await Vote(kind, async () => $"{await choose()}")));

    public bool IsOpen(PollKind kind) => _open.ContainsKey(kind);

    public int? VoteOf(PollKind kind, Player player) =>
        _open.TryGetValue(kind, out string? key) && Poll(key).TryGetValue(player.NetId, out string? vote) ? int.Parse(vote) : null;

    /// <summary>Waits for everybody, and then takes their sheets, so that all games start the fight alike.</summary>
    public async Task Gather()
    {
        await Vote(PollKind.Arrival, () => Task.FromResult(""));
        await Until(() => RunManager.Instance.ActionQueueSet!.IsEmpty && !RunManager.Instance.ActionExecutor!.IsRunning);
        _isInFight = true;
        string[] sheets = await Vote(PollKind.Sheets, () => Task.FromResult(Message.Pack(Sheet.Of(State.Player))));
        _laterSheets.Clear();
        Array.ForEach(sheets, sheet => Adopt(Message.Unpack<Sheet>(sheet)));
        Fights++;
    }

    public void Disperse()
    {
        (_isInFight, _sharedMark) = (false, 0);
        _laterSheets.Values.ToList().ForEach(Adopt);
    }

    /// <summary>Only the host saves, but the end of a run deletes the co-op save in every game.</summary>
    public void Save()
    {
        if (_session.IsHost || IsOver)
        {
            SaveManager.Instance.SaveCoopRun(IsOver ? null : SavedRun.Of(State) with { Mode = _session.Mode, Ascension = State.Setup.Ascension });
        }
    }

    /// <summary>Tells the host how the fight stands before the action with this number.</summary>
    public void Check(int number, Fight fight)
    {
        if (CoopFaults.TakeDivergence())
        {
            State.Player.Creature.Block++;
        }
        _session.Send(new("checksum", $"{number}", $"{Dice.Hash(fight.Summary())}"));
    }

    public void Compare(Message message)
    {
        int number = int.Parse(message.Key);
        Dictionary<ulong, string> sums = _checksums[number] = _checksums.GetValueOrDefault(number) ?? [];
        sums[message.From] = message.Body;
        if (!sums.TryGetValue(Session.HostId, out string? right))
        {
            return;
        }
        foreach (ulong player in sums.Keys.Where(player => sums[player] != right && _session.Seats.Any(seat => seat.Id == player)))
        {
            _session.Publish(new("diverged", $"{player}"));
            _session.Drop(player);
        }
        if (sums.Count == State.Party.Length)
        {
            _checksums.Remove(number);
        }
    }

    public void Handle(Message message)
    {
        if (!_hasBegun)
        {
            _early.Add(message);
            return;
        }
        switch (message.Kind)
        {
            case "vote": Poll(message.Key)[message.From] = message.Body; break;
            // An ally can be out of a fight that this game is still playing through.
            case "sheet" when _isInFight: _laterSheets[message.From] = Message.Unpack<Sheet>(message.Body); break;
            case "sheet": Adopt(Message.Unpack<Sheet>(message.Body)); break;
            case "mend" when message.Key == $"{_session.Me}": State.Player.Creature.Heal(int.Parse(message.Body)); break;
            case "action": RunManager.Instance.ActionExecutor!.Enqueue(Message.Unpack<Order>(message.Body).ToAction(State, message)); break;
            case "choice": RunManager.Instance.ActionExecutor!.Resume(message.From, Message.Unpack<int[]>(message.Body)); break;
            case "diverged" when _session.IsHost || message.Key == $"{_session.Me}":
                GD.Print($"[WARN] The game of player {message.Key} has diverged");
                Tracker.Report(ulong.Parse(message.Key));
                break;
        }
    }

    private Dictionary<ulong, string> Poll(string key) => _polls[key] = _polls.GetValueOrDefault(key) ?? [];

    private void Adopt(Sheet sheet)
    {
        if (sheet.Id != _session.Me)
        {
            sheet.CopyTo(State.Party.First(player => player.NetId == sheet.Id));
        }
    }
}

/// <summary>An action as it travels. Each game makes an object of its own from it, the sender's game included.</summary>
/// <param name="Place">A place in the hand or on the belt, or the number of a chained effect.</param>
internal sealed record Order(string Kind, int Place = 0, uint? Target = null)
{
    public ulong Owner { get; init; }

    /// <summary>The number of the fight in which it was given, or 0 outside a fight.</summary>
    public int Fight { get; init; }

    public int Turn { get; init; }

    public GameAction ToAction(RunState run, Message message)
    {
        Player owner = run.Party.First(player => player.NetId == Owner);
        GameAction action = Kind switch
        {
            nameof(PlayCardAction) => new PlayCardAction(),
            nameof(EndPlayerTurnAction) => new EndPlayerTurnAction(owner, Turn),
            nameof(UndoEndPlayerTurnAction) => new UndoEndPlayerTurnAction(owner, Turn),
            nameof(DiscardPotionGameAction) => new DiscardPotionGameAction(owner, (uint)Place, Fight != 0),
            nameof(UsePotionAction) => new UsePotionAction(Place),
            _ => new ChainedAction(() => CombatManager.Instance.Fight!.RunChained(Place)),
        };
        (action.Owner, action.Arrived) = (owner, (this, message.Number));
        return action;
    }

    public Creature? FindTarget(RunState run) => Target == null ? null
        : run.Party.Select(player => player.Creature).Concat(CombatManager.Instance.Fight?.State.Enemies ?? []).First(one => one.CombatId == Target);
}
