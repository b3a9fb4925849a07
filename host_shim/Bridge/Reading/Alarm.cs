namespace GameMod.Bridge;

/// <summary>
/// Calls Python inside one of the game's events, for what would be gone by the next pump. Build it on any thread; use it on
/// the game thread.
/// </summary>
/// <param name="fired">The declared event, which has at least one argument.</param>
/// <param name="concern">Describes the event's last argument. If it gives null, Python is not entered.</param>
public sealed unsafe class Alarm(Catalog catalog, string fired, Reader concern)
{
    private Delegate? _listener;

    /// <summary>The address of a C function without arguments, or 0 while the alarm is off. A delegate would cost pythonnet megabytes.</summary>
    public long Handler { get; set; }

    /// <summary>This and the argument are there while the handler runs.</summary>
    public string? Description { get; private set; }

    public Ref? Argument { get; private set; }

    /// <summary>Listens to this object too, for as long as that lives.</summary>
    public void Attach(Ref owner) => catalog.Call(fired, owner, [_listener ??= catalog.ListenerFor(fired, owner, OnFired)]);

    private void OnFired(object argument)
    {
        try
        {
            if (Handler is var handler and not 0 && concern.Describe(argument) is var description and not "null")
            {
                (Description, Argument) = (description, new Ref(argument));
                ((delegate* unmanaged[Cdecl]<void>)handler)();
                (Description, Argument) = (null, null);
            }
        }
        catch (Exception)
        {
            // No exception may cross into the game.
        }
    }
}
