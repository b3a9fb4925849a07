namespace GameMod.Bridge;

/// <summary>One step of a query. Most steps are plain getters, which are called without a delegate in between.</summary>
internal sealed record Step(Accessor? Getter, Func<object, object?>? Other);

/// <summary>Steps that each lead from one value to the next, and end early at null.</summary>
internal readonly struct Route(Step[] steps)
{
    public object? From(object subject)
    {
        object? value = subject;
        for (int index = 0; index < steps.Length && value != null; index++)
        {
            Step step = steps[index];
            value = step.Getter != null ? step.Getter.Get(value) : step.Other!(value);
        }
        return value;
    }
}
