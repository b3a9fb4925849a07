namespace GameMod.Bridge;

/// <summary>
/// Keeps the last argument of each firing of an event, whatever the event's parameters are. Python is
/// not entered. Build it on any thread; use it on the game thread.
/// </summary>
/// <param name="fired">The declared event, which has at least one argument.</param>
/// <param name="most">How many arguments may wait to be taken. Beyond it, the oldest are dropped.</param>
public sealed class Listener(Catalog catalog, string fired, int most)
{
    private Queue<object> _waiting = new();

    /// <summary>Listens to this owner from now on, and to no earlier one.</summary>
    public void Start(Ref owner)
    {
        Queue<object> waiting = _waiting = new();
        catalog.Subscribe(fired, owner, argument =>
        {
            waiting.Enqueue(argument);
            if (waiting.Count > most)
            {
                waiting.Dequeue();
            }
        });
    }

    /// <summary>Returns the oldest waiting argument, or null if there is none.</summary>
    public Ref? Take() => _waiting.TryDequeue(out object? argument) ? new Ref(argument) : null;
}
