using System.Globalization;
using System.Linq.Expressions;
using System.Reflection;

namespace GameMod.Bridge;

/// <summary>One property, field, method or constructor, compiled to a delegate. With out parameters it gives the first.</summary>
internal sealed class Accessor
{
    private readonly MemberInfo _member;
    private readonly Type[] _parameters;
    private readonly Func<object?, object?[], object?> _invoke;
    private (string? Name, object Value) _latestEnum = (null, 0);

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

    public object? Get(object? target) => _invoke(target, []);

    /// <summary>Converts <paramref name="arguments"/> in place, then reads or calls.</summary>
    public object? Invoke(object? target, object?[] arguments)
    {
        for (int index = 0; index < _parameters.Length; index++)
        {
            arguments[index] = arguments[index] is string name && _parameters[index].IsEnum
                ? EnumValue(_parameters[index], name)
                : ConvertTo(_parameters[index], arguments[index]);
        }
        return _invoke(target, arguments);
    }

    public void Assign(object target, object? value)
    {
        if (_member is FieldInfo field)
        {
            field.SetValue(target, ConvertTo(field.FieldType, value));
            return;
        }
        var property = (PropertyInfo)_member;
        property.SetValue(target, ConvertTo(property.PropertyType, value));
    }

    /// <summary>Every card of a pile is asked with the same one, so the latest is kept.</summary>
    private object EnumValue(Type type, string name)
    {
        if (!ReferenceEquals(name, _latestEnum.Name) || _latestEnum.Value.GetType() != type)
        {
            _latestEnum = (name, Enum.Parse(type, name));
        }
        return _latestEnum.Value;
    }

    private static bool IsStatic(MemberInfo member) =>
        member is ConstructorInfo or FieldInfo { IsStatic: true } or MethodInfo { IsStatic: true }
            or PropertyInfo { GetMethod.IsStatic: true };

    private static Expression DefaultOf(ParameterInfo parameter) => parameter is { HasDefaultValue: true, DefaultValue: { } value }
        ? Expression.Convert(Expression.Constant(value), parameter.ParameterType)
        : Expression.Default(parameter.ParameterType);

    /// <summary>Does what a C# caller's compiler would: enums by name, typed arrays, text to NodePath.</summary>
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
            string text => Activator.CreateInstance(type, text),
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
