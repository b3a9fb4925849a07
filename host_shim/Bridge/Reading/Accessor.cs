using System.Globalization;
using System.Linq.Expressions;
using System.Reflection;

namespace GameMod.Bridge;

/// <summary>
/// One property, field, method or constructor, compiled to a delegate. If the member has out
/// parameters, the delegate returns the first of them.
/// </summary>
internal sealed class Accessor
{
    [ThreadStatic]
    private static (Exception? Error, MemberInfo? Member) _latestFailure;

    private readonly MemberInfo _member;
    private readonly Type[] _parameters;
    private readonly Func<object?, object?[], object?> _invoke;
    private readonly Dictionary<(Type Type, string Text), object?> _constants = [];

    /// <param name="passed">How many arguments callers give; the parameters after them take their defaults.</param>
    public Accessor(MemberInfo member, int passed)
    {
        ParameterInfo[] parameters = (member as MethodBase)?.GetParameters() ?? [];
        _member = member;
        _parameters = [.. parameters.Take(passed).TakeWhile(parameter => !parameter.IsOut).Select(parameter => parameter.ParameterType)];
        var outs = parameters.Where(parameter => parameter.IsOut)
            .ToDictionary(parameter => parameter, parameter => Expression.Variable(parameter.ParameterType.GetElementType()!));

        ParameterExpression target = Expression.Parameter(typeof(object));
        ParameterExpression given = Expression.Parameter(typeof(object[]));
        Expression? self = IsStatic(member) ? null : Expression.Convert(target, member.DeclaringType!);
        IEnumerable<Expression> arguments = parameters.Select((parameter, index) => parameter.IsOut ? outs[parameter]
            : index < passed ? Expression.Convert(Expression.ArrayIndex(given, Expression.Constant(index)), parameter.ParameterType)
            : DefaultOf(parameter));
        Expression body = member switch
        {
            ConstructorInfo constructor => Expression.New(constructor, arguments),
            MethodInfo method => Expression.Call(self, method, arguments),
            _ => Expression.MakeMemberAccess(self, member),
        };
        body = outs.Count == 0 ? body : Expression.Block(outs.Values, body, outs[parameters[_parameters.Length]]);
        ResultType = body.Type;
        body = body.Type == typeof(void)
            ? Expression.Block(body, Expression.Constant(null))
            : Expression.Convert(body, typeof(object));
        _invoke = Expression.Lambda<Func<object?, object?[], object?>>(body, target, given).Compile();
    }

    public Type Owner => _member.DeclaringType!;

    public Type ResultType { get; }

    public IReadOnlyList<Type> Parameters => _parameters;

    public object? Get(object? target) => Run(target, []);

    /// <summary>Converts <paramref name="arguments"/> in place, then reads or calls.</summary>
    /// <param name="textIsConstant">
    /// Whether converted texts may be cached, which spares the engine a new NodePath each frame.
    /// </param>
    public object? Invoke(object? target, object?[] arguments, bool textIsConstant = false)
    {
        for (int index = 0; index < _parameters.Length; index++)
        {
            arguments[index] = textIsConstant && arguments[index] is string text && _parameters[index] != typeof(string)
                ? Constant(_parameters[index], text)
                : ConvertTo(_parameters[index], arguments[index]);
        }
        return Run(target, arguments);
    }

    /// <summary>Names the member that threw the error, as "Type.Member", or returns null.</summary>
    public static string? Thrower(Exception error) =>
        _latestFailure is { Member: { } member } && _latestFailure.Error == error ? $"{member.DeclaringType!.Name}.{member.Name}" : null;

    public void Assign(object? target, object? value)
    {
        // A property without a setter is written through the field that the compiler has made for it.
        MemberInfo? written = _member is PropertyInfo { CanWrite: false }
            ? Owner.GetField($"<{_member.Name}>k__BackingField", BindingFlags.Instance | BindingFlags.NonPublic)
            : _member;
        if (written is FieldInfo field)
        {
            field.SetValue(target, ConvertTo(field.FieldType, value));
            return;
        }
        var property = (PropertyInfo)_member;
        property.SetValue(target, ConvertTo(property.PropertyType, value));
    }

    private object? Run(object? target, object?[] arguments)
    {
        try
        {
            return _invoke(target, arguments);
        }
        catch (Exception error)
        {
            _latestFailure = (error, _member);
            throw;
        }
    }

    private object? Constant(Type type, string text) =>
        _constants.TryGetValue((type, text), out object? value) ? value : _constants[(type, text)] = ConvertTo(type, text);

    private static bool IsStatic(MemberInfo member) =>
        member is ConstructorInfo or FieldInfo { IsStatic: true } or MethodInfo { IsStatic: true }
            or PropertyInfo { GetMethod.IsStatic: true };

    private static Expression DefaultOf(ParameterInfo parameter) => parameter is { HasDefaultValue: true, DefaultValue: { } value }
        ? Expression.Convert(Expression.Constant(value), parameter.ParameterType)
        : Expression.Default(parameter.ParameterType);

    /// <summary>
    /// Converts an argument as C# source would: enums by name, typed arrays, text to NodePath.
    /// </summary>
    private static object? ConvertTo(Type type, object? value)
    {
        value = (value as Ref)?.Target ?? value;
        if (value == null || type.IsInstanceOfType(value))
        {
            return value;
        }
        type = Nullable.GetUnderlyingType(type) ?? type;
        return value switch
        {
            string name when type.IsEnum => Enum.Parse(type, name),
            // A delegate made in Python would take the GIL on each call.
            bool answer when type == typeof(Func<bool>) => () => answer,
            // The game's hash of a seed can be negative, and is passed on as an unsigned number.
            int number when type == typeof(uint) => unchecked((uint)number),
            int number when type == typeof(ulong) => unchecked((ulong)number),
            string text when !type.IsPrimitive => Activator.CreateInstance(type, text),
            object?[] items => ToArrayOf(type.GetElementType() ?? type.GenericTypeArguments[0], items),
            _ => Convert.ChangeType(value, type, CultureInfo.InvariantCulture),
        };
    }

    private static Array ToArrayOf(Type element, object?[] items)
    {
        var array = Array.CreateInstance(element, items.Length);
        for (int index = 0; index < items.Length; index++)
        {
            array.SetValue(ConvertTo(element, items[index]), index);
        }
        return array;
    }
}
