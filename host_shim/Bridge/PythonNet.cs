using System.Reflection;
using System.Runtime.Loader;

namespace GameMod.Bridge;

/// <summary>
/// Attaches pythonnet to the CLR that is already running. pythonnet's own way, starting a
/// runtime through hostfxr, fails in a self-contained application such as the game.
/// </summary>
internal static class PythonNet
{
    private const BindingFlags Static = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

    public static void Attach(AssemblyLoadContext context, string path)
    {
        Assembly runtime = context.LoadFromAssemblyPath(path);
        var initialize = Method(runtime, "Loader", "Initialize").CreateDelegate<Func<IntPtr, int, int>>();
        // An empty library name means the interpreter that is in the process. Null would throw.
        if (InitializeWithNoName(initialize) != 0)
        {
            throw new InvalidOperationException("pythonnet did not initialise; its reason is on standard error");
        }
        // pythonnet would shut itself down at exit, which can throw or take minutes on .NET 9.
        AppDomain.CurrentDomain.ProcessExit -=
            Method(runtime, "PythonEngine", "OnProcessExit").CreateDelegate<EventHandler>();
    }

    private static unsafe int InitializeWithNoName(Func<IntPtr, int, int> initialize)
    {
        byte empty = 0;
        return initialize((IntPtr)(&empty), 0);
    }

    private static MethodInfo Method(Assembly runtime, string type, string name) =>
        runtime.GetType($"Python.Runtime.{type}", throwOnError: true)!.GetMethod(name, Static)
        ?? throw new MissingMethodException(type, name);
}
