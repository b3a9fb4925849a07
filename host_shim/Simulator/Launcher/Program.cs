// Stands in for the engine: loads the game into a context of its own and runs its frames.
//
//   SlayTheSpire2 without=Type.Member,... (and the flags and options of Simulation.Boot)

using System.Reflection;
using System.Runtime.Loader;

Dictionary<string, string> options = args.Select(option => option.Split('=', 2)).Where(pair => pair is ["without" or "throwing", _]).ToDictionary(pair => pair[0], pair => pair[1]);
// The real game finds its folder by its executable, even where the files beside that are links.
string gameFolder = Path.GetDirectoryName(Environment.ProcessPath)!, data = Directory.GetDirectories(gameFolder, "data_sts2_*").Single();

var context = new AssemblyLoadContext("game");
context.LoadFromAssemblyPath(Path.Combine(data, "GodotSharp.dll"));
byte[] image = File.ReadAllBytes(Path.Combine(data, "sts2.dll"));
string[] Names(string option) => options.GetValueOrDefault(option, "").Split(',', StringSplitOptions.RemoveEmptyEntries);
bool Exists(string name) => Removal.TryRemove([.. image], name) || Removal.TryRemove(File.ReadAllBytes(Path.Combine(data, "GodotSharp.dll")), name);
if ((Array.Find(Names("throwing"), name => !name.Contains('.') || !Exists(name)) ?? Array.Find(Names("without"), name => !Removal.TryRemove(image, name))) is { } unknown)
{
    Console.Error.WriteLine($"no_such_member: the simulator has no {unknown}. Name one as Type.Member, or for --without also as Type.");
    return 2;
}
Type loop = context.LoadFromStream(new MemoryStream(image)).GetType("Simulator.EngineLoop")!;
const BindingFlags Internal = BindingFlags.Static | BindingFlags.NonPublic;
loop.GetMethod("Start", Internal)!.Invoke(null, [gameFolder, args]);
var iterate = loop.GetMethod("Iterate", Internal)!.CreateDelegate<Func<bool>>();
while (iterate())
{
}
return 0;
