using System.Reflection;

namespace GameMod.Bridge;

/// <summary>
/// Finds the types and members that Python declares, loosely enough to outlast small patches.
/// It only reflects and compiles, so it may be filled off the game thread.
/// </summary>
public sealed class Catalog(string[] assemblyNames)
{
    private const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public
        | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    private readonly Assembly[] _assemblies = Array.ConvertAll(
        assemblyNames, name => Shim.Context.LoadFromAssemblyName(new AssemblyName(name)));

    private readonly Dictionary<string, Type> _types = [];
    private readonly Dictionary<string, Accessor> _members = [];

    /// <summary>Finds a type by its full name, or else by a simple name that only one type has.</summary>
    public bool DeclareType(string fullName)
    {
        Type? type = _assemblies.Append(typeof(object).Assembly)
            .Select(assembly => assembly.GetType(fullName))
            .FirstOrDefault(found => found != null);
        if ((type ?? FindBySimpleName(fullName[(fullName.LastIndexOf('.') + 1)..])) is not { } match)
        {
            return false;
        }
        _types[fullName] = match;
        return true;
    }

    /// <summary>
    /// Finds a member of a declared type or of its bases, as "type:name". <paramref name="parameters"/>
    /// is null for a property or a field. For a method or ".ctor" it has an entry for each argument
    /// that will be passed: the simple name of the parameter's type, or "" for any.
    /// </summary>
    public bool DeclareMember(string typeName, string name, string[]? parameters)
    {
        for (Type? type = _types.GetValueOrDefault(typeName); type != null; type = type.BaseType)
        {
            MemberInfo[] named = type.GetMember(name, Declared);
            MemberInfo? member = parameters == null
                ? named.FirstOrDefault(found => found is FieldInfo or PropertyInfo { CanRead: true })
                : named.OfType<MethodBase>()
                    .Where(method => Takes(method, parameters))
                    .OrderByDescending(method => method.IsPublic)
                    .ThenBy(method => method.GetParameters().Length)
                    .FirstOrDefault();
            if (member != null)
            {
                _members[$"{typeName}:{name}"] = new Accessor(member, parameters?.Length ?? 0);
                return true;
            }
            if (name == ConstructorInfo.ConstructorName)
            {
                break;
            }
        }
        return false;
    }

    /// <summary>Reads or calls a member. The target of a static one is null.</summary>
    public Ref? Call(string member, Ref? target, object?[] arguments) =>
        Member(member).Invoke(target?.Target, arguments) is { } result ? Ref.To(result) : null;

    public void Assign(string member, Ref target, object? value) => Member(member).Assign(target.Target, value);

    internal Type? TypeOrNull(string fullName) => _types.GetValueOrDefault(fullName);

    internal Accessor? MemberOrNull(string key) => _members.GetValueOrDefault(key);

    internal static MissingMemberException Missing(string name) => new($"this game has no {name}");

    private Accessor Member(string key) => MemberOrNull(key) ?? throw Missing(key);

    private static bool Takes(MethodBase method, string[] wanted)
    {
        ParameterInfo[] actual = method.GetParameters();
        return !method.IsGenericMethodDefinition
            && actual.Length >= wanted.Length
            && actual.All(parameter => !parameter.ParameterType.IsByRef && !parameter.ParameterType.IsByRefLike)
            && actual.Skip(wanted.Length).All(parameter => parameter.IsOptional)
            && wanted.Zip(actual).All(pair => pair.First == "" || pair.First == pair.Second.ParameterType.Name);
    }

    private Type? FindBySimpleName(string name)
    {
        Type[] found = _assemblies.SelectMany(LoadableTypes)
            .Where(type => $".{type.FullName}".EndsWith($".{name}", StringComparison.Ordinal))
            .ToArray();
        return found.Length == 1 ? found[0] : null;
    }

    private static IEnumerable<Type> LoadableTypes(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException partial)
        {
            return partial.Types.OfType<Type>();
        }
    }
}
