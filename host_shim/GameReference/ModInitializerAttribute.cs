namespace MegaCrit.Sts2.Core.Modding;

/// <summary>Names the static, parameterless method that the game calls when it loads a mod.</summary>
[AttributeUsage(AttributeTargets.Class)]
public sealed class ModInitializerAttribute(string initializerMethod) : Attribute
{
    internal string InitializerMethod { get; } = initializerMethod;
}
