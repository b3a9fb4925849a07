namespace Simulator;

/// <summary>Vouches for a public type or member beyond the member table: names an open-source mod that uses it.</summary>
[AttributeUsage(AttributeTargets.All)]
internal sealed class UsedByAttribute(string repository) : Attribute
{
    public string Repository { get; } = repository;
}
