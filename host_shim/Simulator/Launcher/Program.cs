// Stands in for the engine: loads the game into a context of its own and runs its frames.
//
//   SlayTheSpire2 without=Type,Type.Member,Type.Method(),node:Path,... (and the flags and options of Simulation.Boot)

using System.Reflection;
using System.Runtime.Loader;

Dictionary<string, string> options = args.Select(option => option.Split('=', 2)).Where(pair => pair is ["without" or "throwing", _]).ToDictionary(pair => pair[0], pair => pair[1]);
// The real game finds its folder by its executable, even where the files beside that are links.
string gameFolder = Path.GetDirectoryName(Environment.ProcessPath)!, data = Directory.GetDirectories(gameFolder, "data_sts2_*").Single();
string[] Names(string option) => [.. options.GetValueOrDefault(option, "").Split(',', StringSplitOptions.RemoveEmptyEntries).Distinct()];
string[] without = Names("without"), throwing = Names("throwing");
string engine = Path.Combine(data, "GodotSharp.dll");

var game = new Patch(Path.Combine(data, "sts2.dll"));
bool IsGetter(string name) => name.Contains('.') && (game.Has(name) || new Patch(engine).Has(name));
bool Exists(string name) => name.Split(':') is ["node", string path] ? game.HasNode(path) : game.Has(name.Replace("()", ""));
if ((Array.Find(throwing, name => !IsGetter(name)) ?? Array.Find(without, name => !Exists(name))) is { } unknown)
{
    Console.Error.WriteLine($"no_such_member: the simulator has no {unknown}. Name one as Type.Member, or for --without also as Type, Type.Method() or node:Path.");
    return 2;
}
string[] methods = [.. without.Where(name => name.EndsWith("()")).Select(name => name[..^2])];
if (Array.FindAll(methods, name => !game.CanAddParameter(name)) is [_, ..] kept)
{
    Console.Error.WriteLine($"no_such_member: the simulator cannot give a parameter to {string.Join(", ", kept)}. Name a method that only mods call.");
    return 2;
}
Array.ForEach(methods, game.AddParameter);
// The game renames its nodes by itself, as it makes them.
Array.ForEach(Array.FindAll(without, name => !name.EndsWith("()") && !name.StartsWith("node:")), game.Rename);
// A getter finds out whether it should throw by the present name of its type.
string renamed = string.Join(',', throwing.Select(name => without.Contains(name.Split('.')[0]) ? name[1..] : name));

var context = new AssemblyLoadContext("game");
context.LoadFromAssemblyPath(engine);
Type loop = context.LoadFromStream(new MemoryStream(game.Image)).GetType("Simulator.EngineLoop")!;
const BindingFlags Internal = BindingFlags.Static | BindingFlags.NonPublic;
loop.GetMethod("Start", Internal)!.Invoke(null, [gameFolder, args.Append($"throwing={renamed}").ToArray()]);
var iterate = loop.GetMethod("Iterate", Internal)!.CreateDelegate<Func<bool>>();
while (iterate())
{
}
return 0;
