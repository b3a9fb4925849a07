using System.Linq.Expressions;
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
    private readonly Dictionary<string, Accessor[]> _members = [];

    /// <summary>The declared name of each type and enum value that the game has under another, which is the name that reads give.</summary>
    internal Dictionary<object, string> DeclaredNames { get; } = [];

    /// <summary>
    /// Finds a type by its full name, or else by a simple name that only one type has, and keeps it
    /// under <paramref name="key"/>, which is the full name that was declared.
    /// </summary>
    public bool DeclareType(string key, string fullName)
    {
        if (FindType(fullName) is not { } match)
        {
            return false;
        }
        _types[key] = match;
        if (key != fullName)
        {
            DeclaredNames[match] = key.Split('.', '+')[^1];
        }
        return true;
    }

    /// <summary>
    /// Declares a type whose name is not known, as the result type of a declared member. With
    /// <paramref name="isItem"/>, it is the type of the items that the member lists.
    /// </summary>
    public bool DeclareTypeOf(string name, string member, bool isItem)
    {
        Type? type = _members.GetValueOrDefault(member)?[0].ResultType;
        if (isItem)
        {
            type = type?.GetInterfaces().Append(type)
                .FirstOrDefault(one => one.IsGenericType && one.GetGenericTypeDefinition() == typeof(IEnumerable<>))?.GenericTypeArguments[0];
        }
        return type != null && _types.TryAdd(name, type);
    }

    /// <summary>
    /// Finds a member of a declared type, of its bases or else of its subclasses, and keeps it under
    /// <paramref name="key"/>. <paramref name="parameters"/> is null for a property or a field. For a
    /// method or ".ctor" it has an entry for each argument that will be passed: the simple name of
    /// the parameter's type, "" for any, or "out". A single "..." stands for a method that
    /// only subclasses have, and whose parameters are all left at their defaults. <paramref name="generic"/> is a declared type.
    /// An event is declared as the method that adds a handler to it.
    /// </summary>
    /// <param name="names">The declared name, and any other to try where the game lacks that one.</param>
    /// <param name="inSubclasses">Whether subclasses are searched, where neither the type nor a base has the member.</param>
    public bool DeclareMember(string key, string typeName, string[] names, string[]? parameters, string? generic, bool inSubclasses)
    {
        MemberInfo[] found = Find(typeName, names, parameters, generic, inSubclasses);
        if (found is [FieldInfo { IsLiteral: true, FieldType.IsEnum: true } value] && value.Name != names[0])
        {
            DeclaredNames[value.GetValue(null)!] = names[0];
        }
        return found.Length > 0 && _members.TryAdd(key, [.. found.Select(member => new Accessor(member, parameters is null or ["..."] ? 0 : parameters.Length))]);
    }

    /// <summary>Whether <see cref="DeclareMember"/> would find a member. The type need not be declared.</summary>
    public bool HasMember(string typeName, string[] names, string[]? parameters, string? generic, bool inSubclasses) =>
        Find(typeName, names, parameters, generic, inSubclasses).Length > 0;

    /// <summary>The full name of the type that was declared under this name, or else that the name would find.</summary>
    public string? FullNameOf(string name) => Named(name)?.FullName;

    /// <summary>The full name of each type, on a line of its own.</summary>
    public string ListTypes() => string.Join('\n', _assemblies.SelectMany(LoadableTypes).Select(type => type.FullName!).Where(name => !name.Contains('<')));

    /// <summary>A line for each member of a type, and of its bases in the same assembly: its name, a tab and its signature.</summary>
    public string ListMembers(string typeName, bool inSubclasses)
    {
        Type type = Named(typeName)!;
        return string.Join('\n', WithBases(type).Where(one => one.Assembly == type.Assembly).Concat(inSubclasses ? Subclasses(type) : [])
            .SelectMany(owner => owner.GetMembers(Declared).Where(member => owner == type || member is not ConstructorInfo))
            .Select(member => Signatures.Of(member) is { } signature ? $"{member.Name}\t{signature}" : null).OfType<string>().Distinct());
    }

    /// <summary>Reads or calls a member. The target of a static member is null.</summary>
    public Ref? Call(string member, Ref? target, object?[] arguments) =>
        Member(member)(target?.Target).Invoke(target?.Target, arguments) is { } result ? new Ref(result) : null;

    /// <summary>Whether this object has a member that only some subclasses have.</summary>
    public bool IsOn(string member, Ref target) => _members.GetValueOrDefault(member)?.Any(one => one.Owner.IsInstanceOfType(target.Target)) == true;

    public void Assign(string member, Ref? target, object? value) => Member(member)(target?.Target).Assign(target?.Target, value);

    /// <summary>Sets a member of each object of a declared type that an event announces. Python is not entered.</summary>
    public void AssignToEach(string fired, Ref owner, string typeName, string member, object? value)
    {
        Type type = _types[typeName];
        Subscribe(fired, owner, announced =>
        {
            try
            {
                if (type.IsInstanceOfType(announced))
                {
                    Member(member)(announced).Assign(announced, value);
                }
            }
            catch (Exception)
            {
                // No exception may cross into the game.
            }
        });
    }

    /// <summary>Hands the last argument of each firing to the handler, whatever the event's parameters are.</summary>
    internal void Subscribe(string fired, Ref owner, Action<object> handler) => Call(fired, owner, [ListenerFor(fired, owner, handler)]);

    internal Delegate ListenerFor(string fired, Ref owner, Action<object> handler)
    {
        Type type = Member(fired)(owner.Target).Parameters[0];
        ParameterExpression[] parameters = [.. type.GetMethod("Invoke")!.GetParameters().Select(one => Expression.Parameter(one.ParameterType))];
        Expression body = Expression.Invoke(Expression.Constant(handler), Expression.Convert(parameters[^1], typeof(object)));
        // The handler is interpreted, since compiling it would cost this frame milliseconds.
        return Expression.Lambda(type, body, parameters).Compile(preferInterpretation: true);
    }

    internal Type? TypeOrNull(string fullName) => _types.GetValueOrDefault(fullName);

    internal string NameOf(Type type) => DeclaredNames.TryGetValue(type, out string? name) ? name : type.Name;

    /// <summary>
    /// Returns a function from target to accessor, which throws if the member is missing.
    /// </summary>
    internal Func<object?, Accessor> Member(string key) => _members.GetValueOrDefault(key) switch
    {
        null => _ => throw Missing(key),
        [var only] => _ => only,
        var several => target => Array.Find(several, one => one.Owner.IsInstanceOfType(target)) ?? throw Missing($"{key} on {target?.GetType().FullName}"),
    };

    /// <summary>
    /// Returns the member's one accessor, or null if the member is missing or depends on the target.
    /// </summary>
    internal Accessor? Only(string key) => _members.GetValueOrDefault(key) is [var only] ? only : null;

    internal static MissingMemberException Missing(string name) => new($"this game has no {name}");

    private static IEnumerable<Type> WithBases(Type type) => type.BaseType == null ? [type] : WithBases(type.BaseType).Prepend(type);

    private IEnumerable<Type> Subclasses(Type type) => _assemblies.SelectMany(LoadableTypes).Where(other => other.IsSubclassOf(type));

    private MemberInfo[] Find(string typeName, string[] names, string[]? parameters, string? generic, bool inSubclasses)
    {
        if (Named(typeName) is not { } type || (generic != null && !_types.ContainsKey(generic)))
        {
            return [];
        }
        MemberInfo? DeclaredBy(Type owner, string name) => parameters is ["..."]
            ? owner.GetMember(name, Declared).OfType<MethodInfo>().FirstOrDefault()
            : Choose(owner.GetMember(name, Declared), parameters, generic == null ? null : _types[generic]);
        IEnumerable<MemberInfo> First(IEnumerable<Type> owners) =>
            names.SelectMany(name => owners.Select(owner => DeclaredBy(owner, name))).OfType<MemberInfo>().Take(1);

        MemberInfo[] found = [.. First(names is [".ctor"] ? [type] : WithBases(type))];
        return found.Length == 0 && inSubclasses ? [.. Subclasses(type).SelectMany(other => First([other]))] : found;
    }

    private MemberInfo? Choose(MemberInfo[] named, string[]? parameters, Type? generic)
    {
        if (parameters == null)
        {
            return Array.Find(named, found => found is FieldInfo or PropertyInfo { CanRead: true });
        }
        MethodBase? method = named.Select(found => (found as EventInfo)?.AddMethod ?? found).OfType<MethodBase>()
            .Where(found => found.IsGenericMethodDefinition == (generic != null) && Takes(found.GetParameters(), parameters))
            .OrderByDescending(found => found.IsPublic)
            .ThenBy(found => found.GetParameters().Length)
            .FirstOrDefault();
        return generic == null ? method : (method as MethodInfo)?.MakeGenericMethod(generic);
    }

    private bool Takes(ParameterInfo[] actual, string[] wanted) =>
        actual.Length >= wanted.Length
        && actual.Skip(wanted.Length).All(parameter => parameter.IsOptional)
        && wanted.Zip(actual).All(pair => pair.First switch
        {
            "out" => pair.Second.IsOut,
            "" => !pair.Second.ParameterType.IsByRef && !pair.Second.ParameterType.IsByRefLike,
            var name => name == NameOf(pair.Second.ParameterType),
        });

    private Type? Named(string name) => TypeOrNull(name) ?? FindType(name);

    private Type? FindType(string fullName) => fullName.StartsWith("typeof(", StringComparison.Ordinal) ? null
        : _assemblies.Append(typeof(object).Assembly).Select(assembly => assembly.GetType(fullName)).FirstOrDefault(found => found != null)
            ?? FindBySimpleName(fullName[(fullName.LastIndexOf('.') + 1)..]);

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
