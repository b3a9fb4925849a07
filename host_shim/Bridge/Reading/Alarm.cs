namespace GameMod.Bridge;

/// <summary>
/// Calls Python inside one of the game's events, for what would be gone by the next pump. Build it on any thread; use it on
/// the game thread.
/// </summary>
/// <param name="fired">The declared event, which has at least one argument.</param>
/// <param name="concern">Describes the event's last argument. If it gives null, Python is not entered.</param>
public sealed class Alarm(Catalog catalog, string fired, Reader concern)
{
    private Delegate? _listener;

    /// <summary>Takes the description and the argument. While this is null, the alarm is off.</summary>
    public Action<string, Ref>? Handler { get; set; }

    /// <summary>Listens to this object too, for as long as that lives.</summary>
    public void Attach(Ref owner) => catalog.Call(fired, owner, [_listener ??= catalog.ListenerFor(fired, owner, OnFired)]);

    private void OnFired(object argument)
    {
        try
        {
            if (Handler is { } handler && concern.Describe(argument) is var description and not "null")
            {
                handler(description, new Ref(argument));
            }
        }
        catch (Exception)
        {
            // No exception may cross into the game.
        }
    }
}
