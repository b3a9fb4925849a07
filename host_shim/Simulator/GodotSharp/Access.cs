using System.Diagnostics;
using System.Runtime.CompilerServices;
using Godot;

namespace Simulator;

/// <summary>
/// Every use of a public member passes through this class, which checks the thread, counts the use, and can be made to
/// throw.
/// </summary>
internal static class Access
{
    private static readonly Dictionary<(Type Owner, string Member), string[]> Names = [];
    private static int _mainThread;
    private static int _depthOfGameLogic;

    /// <summary>How often a public member has been used.</summary>
    public static long Touches { get; private set; }

    /// <summary>How often a mod has asked a node about its children. In Godot each is a call into the engine.</summary>
    public static long ChildLookups { get; private set; }

    /// <summary>How many arrays, paths and names mods have made and not disposed. Each of them is left to a finalizer.</summary>
    public static long Undisposed { get; set; }

    /// <summary>The getters that throw when a mod reads them, each as "Type.Member".</summary>
    public static string[] Throwing { get; set; } = [];

    /// <summary>The getters that mods have read while any was switched to throw. No other could have thrown.</summary>
    public static string[] Tried => [.. Names.Values.SelectMany(names => names)];

    public static TimeSpan EngineCallCost { get; set; }

    public static bool IsMod => _depthOfGameLogic == 0;

    public static void Start()
    {
        (_mainThread, Throwing) = (Environment.CurrentManagedThreadId, []);
        Names.Clear();
    }

    /// <summary>Runs the game's own logic, whose reads never trigger an injected fault and add nothing to ChildLookups or Undisposed.</summary>
    public static void AsTheGame(Action logic)
    {
        _depthOfGameLogic++;
        try
        {
            logic();
        }
        finally
        {
            _depthOfGameLogic--;
        }
    }

    /// <summary>Runs a mod's handler in the middle of the game's own logic.</summary>
    public static void AsAMod(Action? handler)
    {
        (int depth, _depthOfGameLogic) = (_depthOfGameLogic, 0);
        try
        {
            handler?.Invoke();
        }
        finally
        {
            _depthOfGameLogic = depth;
        }
    }

    public static T OnMain<T>(T value)
    {
        if (Environment.CurrentManagedThreadId != _mainThread)
        {
            const string Message = "The game was touched from another thread";
            GD.Print($"[ERROR] {Message}");
            throw new InvalidOperationException(Message);
        }
        Touches++;
        return value;
    }

    /// <param name="owner">The object that is read, or for a static member its type.</param>
    public static T Read<T>(this object owner, T value, [CallerMemberName] string member = "")
    {
        if (Throwing.Length > 0 && IsMod && NamesOf(owner as Type ?? owner.GetType(), member).Any(Throwing.Contains))
        {
            throw new InvalidOperationException("This getter was switched to throw");
        }
        return OnMain(value);
    }

    private static string[] NamesOf(Type owner, string member)
    {
        if (!Names.TryGetValue((owner, member), out string[]? names))
        {
            Names[(owner, member)] = names = [$"{owner.Name}.{member}", .. owner.BaseType is { } parent ? NamesOf(parent, member) : []];
        }
        return names;
    }

    /// <summary>Keeps a mod busy for this long, as the real game would.</summary>
    public static void Charge(TimeSpan cost)
    {
        if (IsMod && cost > TimeSpan.Zero)
        {
            long began = Stopwatch.GetTimestamp();
            while (Stopwatch.GetElapsedTime(began) < cost) { }
        }
    }

    public static void CountChildLookup() => ChildLookups += IsMod ? 1 : 0;
}
