using System.Collections;
using System.Runtime.InteropServices;

namespace GameMod.Bridge;

/// <summary>
/// Follows a list of the game's that grows and is cleared, and describes each new item inside the
/// event that announces it. A later read would find the items changed, or gone. Python is not
/// entered. Build it on any thread; use it on the game thread.
/// </summary>
/// <param name="list">The declared member that gives the list.</param>
/// <param name="changed">The declared event, which has no arguments.</param>
/// <param name="most">How many descriptions may wait to be taken. Beyond it, the oldest are dropped.</param>
public sealed class Tap(Catalog catalog, string list, string changed, Reader item, int most)
{
    private readonly Queue<string> _waiting = new();
    private readonly JsonBuffer _taken = new();
    private NativeRead? _take;
    private object? _owner;
    private int _seen;

    /// <summary>
    /// The address of a C function like <see cref="Reader.Function"/>. It returns the waiting descriptions as a JSON array, or
    /// null if there are none.
    /// </summary>
    public long Function => Marshal.GetFunctionPointerForDelegate(_take ??= Take);

    /// <summary>Follows this owner's list from its present end, and drops what was waiting.</summary>
    public void Start(Ref owner)
    {
        _waiting.Clear();
        if (owner.Target != _owner)
        {
            catalog.Call(changed, owner, [new Action(OnChanged)]);
            _owner = owner.Target;
        }
        _seen = Items()?.Count ?? -1;
    }

    private IntPtr Take()
    {
        if (_waiting.Count == 0)
        {
            return IntPtr.Zero;
        }
        _taken.Length = 0;
        _taken.Raw($"[{string.Join(',', _waiting)}]");
        _waiting.Clear();
        return _taken.Terminated();
    }

    private void OnChanged()
    {
        IList? items = Items();
        int count = items?.Count ?? -1;
        // After a failed read the place is lost, and only the newest item is known to be new.
        for (int index = _seen < 0 || _seen > count ? Math.Max(0, count - 1) : _seen; index < count; index++)
        {
            Describe(items![index]);
        }
        _seen = count;
    }

    private IList? Items()
    {
        try
        {
            object? items = catalog.Member(list)(_owner).Get(_owner);
            return items as IList ?? (items as IEnumerable)?.Cast<object>().ToList();
        }
        catch (Exception error)
        {
            // No exception may cross into the game. It waits among the descriptions, so that health can name it.
            var failure = new JsonBuffer();
            Reader.WriteFailure(failure, error);
            Add(failure.From(0).ToString());
            return null;
        }
    }

    private void Describe(object? added)
    {
        try
        {
            Add(item.Describe(added!));
        }
        catch (Exception)
        {
            // The failure costs this item only.
        }
    }

    private void Add(string description)
    {
        _waiting.Enqueue(description);
        if (_waiting.Count > most)
        {
            _waiting.Dequeue();
        }
    }
}
