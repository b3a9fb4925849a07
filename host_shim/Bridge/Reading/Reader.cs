using System.Collections;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.Json;

namespace GameMod.Bridge;

internal delegate IntPtr NativeRead();

/// <summary>
/// Runs a query of game_mod.ingame.sts2.reader.query in one call, and gives the answer as JSON. A query is a
/// path of steps, each from one value to the next, which ends early at null. Its last step may
/// say how to write the value. Build it on any thread; read on the game thread.
/// </summary>
public sealed class Reader
{
    private static readonly object NoSubject = new();

    // This is several times the cards of a large deck. Beyond it, a "kept" step starts anew.
    private const int MostKept = 512;

    private readonly Catalog _catalog;
    private readonly JsonBuffer _json;
    private readonly Dictionary<string, StrongBox<object?>> _variables = [];
    private readonly JsonElement[] _steps; // valid only in the constructor
    private readonly Step?[] _compiled;
    private readonly Action<object>?[] _endings;
    private readonly List<(long Handle, object Target)> _handles = [];
    private readonly JsonBuffer _previous = new(), _result = new();
    private readonly SharedParts _shared = new();
    private readonly Part _whole;
    private readonly NativeRead _read;
    private TreeWalk? _walk;
    private int _failures, _handleCount;
    private bool _isUnread;

    /// <param name="query">A JSON array of the distinct steps, and last the query. Both name a step by its place in that array.</param>
    public Reader(Catalog catalog, string query)
    {
        _catalog = catalog;
        _json = new() { EnumNames = catalog.DeclaredNames };
        using JsonDocument steps = JsonDocument.Parse(query);
        _steps = [.. steps.RootElement.EnumerateArray()];
        _compiled = new Step?[_steps.Length];
        _endings = new Action<object>?[_steps.Length];
        _whole = Writer(_steps[^1]);
        _read = Read;
    }

    /// <summary>The object that the next read starts from, if any.</summary>
    public Ref? Subject { get; set; }

    /// <summary>
    /// The address of a C function that runs the query, valid for as long as this reader lives. It
    /// exists because a call through pythonnet would cost more than a glance itself. The function
    /// returns UTF-16 that is valid until the next read: any lines of <see cref="SharedParts"/> and
    /// the answer, or "!" and a failure. It returns null if the answer is the same as last time.
    /// </summary>
    public long Function => Marshal.GetFunctionPointerForDelegate(_read);

    /// <summary>The object behind a handle in the latest answer.</summary>
    public Ref Find(long handle) => new(_handles.First(one => one.Handle == handle).Target);

    /// <summary>Whether the answer has differed at any time since Python last read it. A failure counts as a change.</summary>
    internal bool HasChanged()
    {
        bool hasFailed = Run() != null;
        return _isUnread |= hasFailed;
    }

    /// <summary>Gives the answer of a query for one number, or null if there is none.</summary>
    internal double? Number() => Run() == null && double.TryParse(_json.From(0), CultureInfo.InvariantCulture, out double number) ? number : null;

    private IntPtr Read()
    {
        _result.Length = 0;
        if (Run() is { } error)
        {
            _result.Raw('!');
            WriteFailure(_result, error);
            return _result.Terminated();
        }
        if (!_isUnread)
        {
            return IntPtr.Zero;
        }
        _result.Raw(_shared.Lines.From(0));
        _result.Raw(_json.From(0));
        (_shared.Lines.Length, _isUnread) = (0, false);
        return _result.Terminated();
    }

    /// <summary>Writes the answer and notes whether it is new. Returns what was thrown, if anything.</summary>
    private Exception? Run()
    {
        _json.Length = 0;
        try
        {
            Write(_whole, Subject?.Target ?? NoSubject);
        }
        catch (Exception error)
        {
            return error;
        }
        finally
        {
            EndRead();
        }
        _shared.SweepIfDue();
        if (!_json.From(0).SequenceEqual(_previous.From(0)))
        {
            (_previous.Length, _isUnread) = (0, true);
            _previous.Raw(_json.From(0));
        }
        return null;
    }

    /// <summary>Gives the whole answer about one subject. The query must have no shared parts.</summary>
    internal string Describe(object subject)
    {
        _json.Length = 0;
        try
        {
            Write(_whole, subject);
            return _json.From(0).ToString();
        }
        finally
        {
            _handleCount = 0;
            EndRead();
        }
    }

    /// <summary>The state of a read must neither keep game objects alive nor leak into the next.</summary>
    private void EndRead()
    {
        _handles.RemoveRange(_handleCount, _handles.Count - _handleCount);
        (Subject, _handleCount) = (null, 0);
        _walk?.Forget();
        foreach (StrongBox<object?> variable in _variables.Values)
        {
            variable.Value = null;
        }
    }

    /// <summary>
    /// Writes a failure as "missing" if the game lacks a member, or else as "thrown".
    /// </summary>
    internal static void WriteFailure(JsonBuffer json, Exception error)
    {
        string? thrower = Accessor.Thrower(error);
        json.Raw(error is MissingMemberException && thrower == null ? "{\"!\":\"missing\"" : "{\"!\":\"thrown\"");
        json.Raw(",\"cause\":");
        json.Text($"{error.GetType().Name}{(thrower == null ? "" : $" in {thrower}")}: {error.Message}");
        json.Raw('}');
    }

    private Part Writer(JsonElement query)
    {
        JsonElement[] steps = [.. query.EnumerateArray()];
        // A step is compiled once, so a "kept" step knows its parts wherever it occurs in the query.
        Action<object>? ending = steps is [.., var last] ? _endings[last.GetInt32()] ??= Ending(_steps[last.GetInt32()]) : null;
        return new(Path(ending == null ? steps : steps[..^1]), ending);
    }

    private void Write(in Part part, object? subject)
    {
        object? value = subject == null ? null : part.Route.From(subject);
        if (value == null || part.Ending == null)
        {
            _json.Value(value);
        }
        else
        {
            part.Ending(value);
        }
    }

    private Action<object>? Ending(JsonElement step) => step[0].GetString() switch
    {
        "fields" => Fields(step[1]),
        "each" => Each(Writer(step[1])),
        "shared" => Shared(Writer(step[1])),
        "kept" => Kept(Writer(step[2]), Writer(step[3])),
        "type_name" => value => _json.Text(_catalog.NameOf(value.GetType())),
        "handle" => WriteHandle,
        _ => null,
    };

    private Action<object> Fields(JsonElement queries)
    {
        var fields = queries.EnumerateObject()
            .Select(field => (Key: $"\"{field.Name}\":", FailedKey: $"\"!{field.Name}\":", Part: Writer(field.Value)))
            .ToArray();
        return subject =>
        {
            _json.Raw('{');
            foreach (ref readonly var field in fields.AsSpan())
            {
                int start = _json.Length;
                try
                {
                    _json.Raw(field.Key);
                    Write(field.Part, subject);
                }
                catch (Exception error)
                {
                    // A getter that throws fails its own field only.
                    _json.Length = start;
                    _json.Raw(field.FailedKey);
                    WriteFailure(_json, error);
                    _failures++;
                }
                _json.Raw(',');
            }
            _json.Close('}');
        };
    }

    private Action<object> Each(Part part) => items =>
    {
        _json.Raw('[');
        foreach (object? item in (IEnumerable)items)
        {
            Write(part, item);
            _json.Raw(',');
        }
        _json.Close(']');
    };

    private Action<object> Shared(Part part) => value =>
    {
        int start = _json.Length;
        Write(part, value);
        _shared.Replace(_json, start);
    };

    /// <summary>Writes what was written before under the same key. A part with a failure is not kept.</summary>
    private Action<object> Kept(Part cheap, Part costly)
    {
        Dictionary<string, string> parts = [];
        return value =>
        {
            (int start, int failures) = (_json.Length, _failures);
            Write(cheap, value);
            if (parts.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(_json.From(start), out string? part))
            {
                _json.Length = start;
                _json.Raw(part);
                return;
            }
            string key = _json.From(start).ToString();
            _json.Length = start;
            Write(costly, value);
            if (parts.Count >= MostKept)
            {
                parts.Clear();
            }
            if (failures == _failures)
            {
                parts[key] = _json.From(start).ToString();
            }
        };
    }

    private void WriteHandle(object value)
    {
        // Most reads meet the same objects in the same order as the read before.
        if (_handleCount == _handles.Count)
        {
            _handles.Add((Handles.Of(value), value));
        }
        else if (_handles[_handleCount].Target != value)
        {
            _handles[_handleCount] = (Handles.Of(value), value);
        }
        _json.Number(_handles[_handleCount++].Handle);
    }

    private Route Path(IEnumerable<JsonElement> query) =>
        new([.. query.Select(place => _compiled[place.GetInt32()] ??= Compile(_steps[place.GetInt32()]))]);

    private Step Compile(JsonElement step) =>
        step[0].ValueEquals("member") && step[2].GetArrayLength() == 0 && _catalog.Only(step[1].GetString()!) is { } getter
            ? new(getter, null)
            : new(null, Operation(step));

    private Func<object, object?> Operation(JsonElement step)
    {
        string operation = step[0].GetString()!, operand = step[1].GetString()!;
        switch (operation)
        {
            case "member":
                return Member(operand, [.. step[2].EnumerateArray().Select(argument => Path(argument.EnumerateArray()))]);
            case "text":
                return _ => operand;
            case "only":
                Type? type = _catalog.TypeOrNull(operand);
                return value => (type ?? throw Catalog.Missing(operand)).IsInstanceOfType(value) ? value : null;
            case "first":
                return items => ((IEnumerable)items).Cast<object?>().FirstOrDefault();
            case "when":
                Route condition = Path(step[2].EnumerateArray());
                return value => condition.From(value) is true ? value : null;
            case "unless":
                Route obstacle = Path(step[2].EnumerateArray());
                return value => obstacle.From(value) is null or false ? value : null;
            case "exceeds":
                Route later = Path(step[2].EnumerateArray()), earlier = Path(step[3].EnumerateArray());
                long margin = long.Parse(operand, CultureInfo.InvariantCulture);
                return value => Convert.ToInt64(later.From(value), CultureInfo.InvariantCulture) - Convert.ToInt64(earlier.From(value), CultureInfo.InvariantCulture) > margin;
            case "among":
                string[] names = operand.Split(' ');
                return value => names.Contains(value.ToString());
            case "count_up":
                return value => Enumerable.Range(1, Convert.ToInt32(value, CultureInfo.InvariantCulture));
            case "either":
                Route one = Path(step[2].EnumerateArray()), other = Path(step[3].EnumerateArray());
                return value => one.From(value) ?? other.From(value);
            case "descendants":
                return Descendants(operand, step);
            case "let":
                StrongBox<object?> stored = Variable(operand);
                return value => stored.Value = value;
            case "var":
                StrongBox<object?> loaded = Variable(operand);
                return _ => loaded.Value;
            default:
                throw new ArgumentException($"\"{operation}\" is no step, or is not the last one");
        }
    }

    private Func<object, object?> Member(string key, Route[] arguments)
    {
        Func<object?, Accessor> member = _catalog.Member(key);
        return subject =>
        {
            var values = new object?[arguments.Length];
            for (int index = 0; index < values.Length; index++)
            {
                values[index] = arguments[index].From(subject);
            }
            return member(subject).Invoke(subject, values, textIsConstant: true);
        };
    }

    /// <summary>
    /// After the type name, the step has a query for each argument of <see cref="TreeWalk"/>. Those
    /// queries are the same in every "descendants" step, so the steps share one walk.
    /// </summary>
    private Func<object, object?> Descendants(string typeName, JsonElement step)
    {
        Type? type = _catalog.TypeOrNull(typeName);
        Func<object, object?> Query(int place) => Path(step[place].EnumerateArray()).From;
        (Func<object, object?> count, Func<object, object?> isValid, Func<object, object?> leaf) = (Query(2), Query(4), Query(5));
        Func<object?, Accessor> getChild = _catalog.Member(_steps[step[3][0].GetInt32()][1].GetString()!);
        return root => type == null
            ? throw Catalog.Missing(typeName)
            : (_walk ??= new TreeWalk(count, getChild(root), isValid, leaf)).Below(root).FindAll(type.IsInstanceOfType);
    }

    private StrongBox<object?> Variable(string name) =>
        _variables.TryGetValue(name, out StrongBox<object?>? variable) ? variable : _variables[name] = new();

    /// <summary>A query: the way to a value, and how to write it if it is no plain value.</summary>
    private readonly record struct Part(Route Route, Action<object>? Ending);
}
