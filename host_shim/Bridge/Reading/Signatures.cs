using System.Reflection;

namespace GameMod.Bridge;

/// <summary>Writes a member much as C# declares it, for a person who looks for one that a patch has changed.</summary>
internal static class Signatures
{
    /// <summary>Returns null for what is no member to a C# programmer, such as an accessor or a backing field.</summary>
    public static string? Of(MemberInfo member)
    {
        try
        {
            return member switch
            {
                _ when member.Name.Contains('<') => null,
                FieldInfo { IsSpecialName: false } field => $"{Modifiers(field.IsPublic, field.IsStatic)}{Of(field.FieldType)} {field.Name}",
                PropertyInfo { GetMethod: { } getter } => $"{Modifiers(getter)}{Of(getter.ReturnType)} {member.Name} {{ get; }}",
                EventInfo { AddMethod: { } adder, EventHandlerType: { } handler } => $"{Modifiers(adder)}event {Of(handler)} {member.Name}",
                ConstructorInfo { IsStatic: false } made => $"{Modifiers(made)}{Of(made.DeclaringType!)}({Parameters(made)})",
                MethodInfo { IsSpecialName: false } method =>
                    $"{Modifiers(method)}{Of(method.ReturnType)} {method.Name}{Arguments(method.GetGenericArguments())}({Parameters(method)})",
                _ => null,
            };
        }
        catch (Exception error) when (error is TypeLoadException or IOException)
        {
            // Its signature names a type of an assembly that cannot be loaded.
            return null;
        }
    }

    private static string Of(Type type) => type.Name.Split('`')[0].TrimEnd('&') + Arguments(type.GenericTypeArguments);

    private static string Arguments(Type[] types) => types.Length == 0 ? "" : $"<{string.Join(", ", types.Select(Of))}>";

    private static string Modifiers(MethodBase method) => Modifiers(method.IsPublic, method.IsStatic);

    private static string Modifiers(bool isPublic, bool isStatic) => (isPublic ? "public " : "") + (isStatic ? "static " : "");

    private static string Parameters(MethodBase method) => string.Join(", ", method.GetParameters().Select(one =>
        $"{(one.IsOut ? "out " : one.ParameterType.IsByRef ? "ref " : "")}{Of(one.ParameterType)} {one.Name}".TrimEnd() + (one.IsOptional ? " = default" : "")));
}
