using System.Collections.Concurrent;

namespace Simulator;

/// <summary>Injects faults, either at a numbered input or on a command between frames.</summary>
internal static class Faults
{
    private const int SlowFrameMilliseconds = 200, StoppedFrameMilliseconds = 50, SlowLoadFrames = 30, InterludeMs = 10_000, LongGapMs = 500;
    private static readonly TimeSpan StopTime = TimeSpan.FromSeconds(10);

    private static readonly List<byte[]> Hoard = [];
    private static readonly HashSet<string> HangingEvents = [];

    private static ILookup<int, string> _planned = null!;
    private static int _inputs;
    private static string? _nextInput, _nextAnimation;
    private static DateTime _stoppedUntil;
    private static bool _slow, _throwsInThisRun, _lengthensAGap;

    internal static BlockingCollection<string> Commands { get; } = [];

    /// <summary>The kind of map point, or the event, that replaces the next room on the map.</summary>
    internal static string? NextRoom { get; set; }

    /// <param name="plan">Each fault with the number of the input that triggers it, such as "hang@3,slow-frames@1". One without a number is in force at once.</param>
    internal static void Reset(string plan)
    {
        _planned = plan.Split(',', StringSplitOptions.RemoveEmptyEntries)
            .Select(fault => fault.Split('@'))
            .ToLookup(parts => parts.Length > 1 ? int.Parse(parts[1]) : 0, parts => parts[0]);
        (_inputs, _nextInput, _nextAnimation, _stoppedUntil, _slow) = (0, null, null, default, false);
        (_throwsInThisRun, _lengthensAGap, NextRoom) = (false, false, null);
        LocManager.Code = "eng";
        CoopFaults.Reset();
        HangingEvents.Clear();
        _planned[0].ToList().ForEach(Apply);
    }

    internal static bool AllowFrame()
    {
        while (Commands.TryTake(out string? command, DateTime.UtcNow < _stoppedUntil ? StoppedFrameMilliseconds : 0))
        {
            Apply(command);
        }
        bool stopped = DateTime.UtcNow < _stoppedUntil;
        if (_slow && !stopped)
        {
            Thread.Sleep(SlowFrameMilliseconds);
        }
        return !stopped;
    }

    internal static bool AllowInput()
    {
        foreach (string planned in _planned[++_inputs])
        {
            Apply(planned);
        }
        (string? fault, _nextInput) = (_nextInput, null);
        if (fault == "person")
        {
            ActAsAPerson();
        }
        _nextAnimation = fault is "hang" or "throw" or "tutorial" or "slow-load" ? fault : _nextAnimation;
        NoteStrike(fault == "ignore" ? fault : null);
        return fault != "ignore";
    }

    internal static Task? SpoilAnimation()
    {
        (string? fault, _nextAnimation) = (_nextAnimation, null);
        NoteStrike(fault);
        return fault switch
        {
            "hang" => new TaskCompletionSource().Task,
            "slow-load" => Frames(SlowLoadFrames),
            "throw" => Task.FromException(new InvalidOperationException("A fault was switched on")),
            "tutorial" when NGame.Instance!.Modals.OpenModal == null => Tutorials.Show(new NFtueWithAButton()),
            _ => null,
        };
    }

    /// <summary>Gives a task that never ends if this event hangs, and otherwise null.</summary>
    internal static Task? SpoilEvent(EventModel? model)
    {
        bool hangs = model != null && HangingEvents.Contains(model.Id.Entry);
        NoteStrike(hangs ? "hang-event" : null);
        return hangs ? new TaskCompletionSource().Task : null;
    }

    internal static Task? SpoilChainGap() => Interlocked.Exchange(ref _lengthensAGap, false) ? Delay(LongGapMs) : null;

    internal static void LeaveRun()
    {
        Access.Throwing = _throwsInThisRun ? [] : Access.Throwing;
        _throwsInThisRun = false;
    }

    private static void NoteStrike(string? fault)
    {
        if (fault != null)
        {
            GD.Print($"[INFO] Struck: {fault}");
        }
    }

    /// <summary>Gives the player this potion or else the first, if there is a run and a free slot.</summary>
    private static void GivePotion(string entry)
    {
        PotionRule[] rules = World.Current.Potions;
        if (RunManager.Instance.State?.Player is { } player && player.PotionSlots.Contains(null))
        {
            player.Gain(new PotionModel(rules.FirstOrDefault(rule => rule.Entry == entry) ?? rules[0]));
        }
    }

    /// <summary>Imitates a half-built node, whose getters throw only until the run is left and the node is gone.</summary>
    private static void ThrowUntilTheRunIsLeft(string members) => (Access.Throwing, _throwsInThisRun) = (members.Split(','), true);

    private static void Apply(string fault)
    {
        string[] words = fault.Split([' ', ':'], 2);
        switch (words[0])
        {
            case "hang" or "throw" or "ignore" or "person" or "tutorial" or "slow-load": _nextInput = fault; break;
            case "hang-event" when !Events.Entries.Concat(Events.Ancients).Contains(words[^1]):
                Console.Error.WriteLine($"no_such_member: this campaign has no event {words[^1]}. Name one as lookup does.");
                Environment.Exit(2);
                break;
            case "hang-event": HangingEvents.Add(words[^1]); break;
            case "stopped-frames": _stoppedUntil = DateTime.UtcNow + StopTime; break;
            case "freeze": _stoppedUntil = DateTime.MaxValue; break;
            case "thaw": (_stoppedUntil, _slow, _nextAnimation) = (default, false, null); break;
            case "disarm": (_nextInput, _nextAnimation) = (null, null); break;
            case "potion": GivePotion(words[^1]); break;
            case "long-gap": _lengthensAGap = true; break;
            case "slow-frames": _slow = true; break;
            case "unknown-screen": Spawn(ShowAnUnknownModal); break;
            case "passing-screen": Spawn(() => Interrupt(new NInterlude(), screen => screen.Pass(InterludeMs))); break;
            case "one-button-screen": Spawn(() => Interrupt(new NAnnouncement(), screen => screen.Run())); break;
            case "person-plays": Person.Play(int.TryParse(words[^1], out int moves) ? moves : int.MaxValue); break;
            case "person-map": Spawn(() => AsAPerson(game => game.Map!.Show())); break;
            case "person-deck": NGame.Instance!.Capstones.Open(new NDeckViewScreen()); break;
            case "person-card": NGame.Instance!.InspectCardScreen.Visible = true; break;
            case "person-relic": NGame.Instance!.InspectRelicScreen.Visible = true; break;
            case "person-peeks": Peek(); break;
            case "person-closes-map": Spawn(NGame.Instance!.Map!.CloseOverAnEvent); break;
            case "mode": RunManager.Instance.State!.Setup = RunManager.Instance.State.Setup with { Mode = words[^1] }; break;
            case "lock-potions": RunManager.Instance.LocksPotions = true; break;
            case "close-screen": NGame.Instance!.Modals.Close(); break;
            case "pause": NGame.Instance!.PauseButton?.Clicked!(); break;
            case "measure": Meter.Start(); break;
            case "report": Meter.Report(); break;
            case "census": Meter.TakeCensus(); break;
            case "hoard": Hoard.AddRange(Enumerable.Range(0, 3_000_000).Select(_ => new byte[128])); break;
            case "throwing": ThrowUntilTheRunIsLeft(words[^1]); break;
            case "language": LocManager.Code = words[^1]; break;
            case "room": NextRoom = words[^1]; break;
            case "crash": EngineLoop.Crash("A fault was switched on"); break;
            case "time-scale": TimeScale = Pace.UsualTimeScale = int.Parse(words[^1]); break;
            case var _ when CoopFaults.Apply(words) || Keyboard.Apply(words): break;
            default: GD.Print($"[ERROR] There is no fault called {fault}"); return;
        }
        GD.Print($"[INFO] Fault: {fault}");
    }

    private static void ActAsAPerson()
    {
        if (CombatManager.Instance.Fight is { TakesInput: true } fight)
        {
            Spawn(fight.EndTurn);
        }
        else
        {
            Apply("pause");
        }
    }

    /// <summary>Waits until a run is in a room, and the input that set the fault off has had a frame.</summary>
    private static async Task InARoom()
    {
        await Frames(1);
        await Until(() => RunManager.Instance.State?.CurrentRoom != null && NGame.Instance!.Map is { IsOpen: false });
    }

    private static async Task AsAPerson(Action<NGame> act)
    {
        await InARoom();
        act(NGame.Instance!);
    }

    /// <summary>The screen lies over whatever the game opens meanwhile.</summary>
    private static async Task Interrupt<TScreen>(TScreen screen, Func<TScreen, Task> run) where TScreen : Control, IOverlayScreen
    {
        await InARoom();
        await NGame.Instance!.Overlays.KeepOnTop(screen, run);
    }

    private static void Peek()
    {
        Node? button = (NGame.Instance!.Overlays.Peek() as Node)?.GetNodeOrNull(new("%PeekButton")) ?? NCombatRoom.Instance!.Ui!.Hand.PeekButton;
        ((NPeekButton)button).IsPeeking = true;
    }

    private static async Task ShowAnUnknownModal()
    {
        await NGame.Instance!.Modals.Open(new NMinigame()).Run();
        NGame.Instance.Modals.Close();
    }
}
