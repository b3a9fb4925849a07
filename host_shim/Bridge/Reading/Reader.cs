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
    private readonly JsonBuffer _json = new();
    private readonly Dictionary<string, StrongBox<object?>> _variables = [];
    private readonly JsonElement[] _steps; // valid only in the constructor
    private readonly Func<object, object?>?[] _compiled;
    private readonly Action<object>?[] _endings;
    private readonly Dictionary<long, object> _handles = [];
    private readonly JsonBuffer _previous = new(), _result = new();
    private readonly SharedParts _shared = new();
    private readonly Action<object> _write;
    private readonly NativeRead _read;
    private TreeWalk? _walk;
    private int _failures;
    private bool _isUnread;

    /// <param name="query">A JSON array of the distinct steps, and last the query. Both name a step by its place in that array.</param>
    public Reader(Catalog catalog, string query)
    {
        _catalog = catalog;
        using JsonDocument steps = JsonDocument.Parse(query);
        _steps = [.. steps.RootElement.EnumerateArray()];
        _compiled = new Func<object, object?>?[_steps.Length];
        _endings = new Action<object>?[_steps.Length];
        _write = Writer(_steps[^1]);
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
    public Ref Find(long handle) => new(_handles[handle]);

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
        _handles.Clear();
        try
        {
            _write(Subject?.Target ?? NoSubject);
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
            _write(subject);
            return _json.From(0).ToString();
        }
        finally
        {
            _handles.Clear();
            EndRead();
        }
    }

    /// <summary>The state of a read must neither keep game objects alive nor leak into the next.</summary>
    private void EndRead()
    {
        Subject = null;
        _walk?.Forget();
        foreach (StrongBox<object?> variable in _variables.Values)
        {
            variable.Value = null;
        }
    }

    /// <summary>
    /// Writes a failure as "missing" if the game lacks a member, or else as "thrown".
    /// </summary>
    private static void WriteFailure(JsonBuffer json, Exception error)
    {
        string? thrower = Accessor.Thrower(error);
        json.Raw(error is MissingMemberException && thrower == null ? "{\"!\":\"missing\"" : "{\"!\":\"thrown\"");
        json.Raw(",\"cause\":");
        json.Text($"{error.GetType().Name}{(thrower == null ? "" : $" in {thrower}")}: {error.Message}");
        json.Raw('}');
    }

    private Action<object> Writer(JsonElement query)
    {
        JsonElement[] steps = [.. query.EnumerateArray()];
        // A step is compiled once, so a "kept" step knows its parts wherever it occurs in the query.
        Action<object>? ending = steps is [.., var last] ? _endings[last.GetInt32()] ??= Ending(_steps[last.GetInt32()]) : null;
        Func<object, object?> path = Path(ending == null ? steps : steps[..^1]);
        Action<object> write = ending ?? _json.Value;
        return subject =>
        {
            if (path(subject) is { } value)
            {
                write(value);
            }
            else
            {
                _json.Value(null);
            }
        };
    }

    private Action<object>? Ending(JsonElement step) => step[0].GetString() switch
    {
        "fields" => Fields(step[1]),
        "each" => Each(Writer(step[1])),
        "shared" => Shared(Writer(step[1])),
        "kept" => Kept(Writer(step[2]), Writer(step[3])),
        "type_name" => value => _json.Text(value.GetType().Name),
        "handle" => WriteHandle,
        _ => null,
    };

    private Action<object> Fields(JsonElement queries)
    {
        var fields = queries.EnumerateObject()
            .Select(field => (Key: $"\"{field.Name}\":", FailedKey: $"\"!{field.Name}\":", Write: Writer(field.Value)))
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
                    field.Write(subject);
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

    private Action<object> Each(Action<object> write) => items =>
    {
        _json.Raw('[');
        foreach (object? item in (IEnumerable)items)
        {
            if (item == null)
            {
                _json.Value(null);
            }
            else
            {
                write(item);
            }
            _json.Raw(',');
        }
        _json.Close(']');
    };

    private Action<object> Shared(Action<object> write) => value =>
    {
        int start = _json.Length;
        write(value);
        _shared.Replace(_json, start);
    };

    /// <summary>Writes what was written before under the same key. A part with a failure is not kept.</summary>
    private Action<object> Kept(Action<object> writeKey, Action<object> write)
    {
        Dictionary<string, string> parts = [];
        return value =>
        {
            (int start, int failures) = (_json.Length, _failures);
            writeKey(value);
            if (parts.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(_json.From(start), out string? part))
            {
                _json.Length = start;
                _json.Raw(part);
                return;
            }
            string key = _json.From(start).ToString();
            _json.Length = start;
            write(value);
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
        long handle = Handles.Of(value);
        _handles[handle] = value;
        _json.Number(handle);
    }

    private Func<object, object?> Path(IEnumerable<JsonElement> query)
    {
        Func<object, object?>[] steps = [.. query.Select(place => _compiled[place.GetInt32()] ??= Step(_steps[place.GetInt32()]))];
        return steps is [var only] ? only : subject =>
        {
            object? value = subject;
            for (int index = 0; index < steps.Length && value != null; index++)
            {
                value = steps[index](value);
            }
            return value;
        };
    }

    private Func<object, object?> Step(JsonElement step)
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
                Func<object, object?> condition = Path(step[2].EnumerateArray());
                return value => condition(value) is true ? value : null;
            case "unless":
                Func<object, object?> obstacle = Path(step[2].EnumerateArray());
                return value => obstacle(value) is null or false ? value : null;
            case "exceeds":
                Func<object, object?> later = Path(step[2].EnumerateArray()), earlier = Path(step[3].EnumerateArray());
                long margin = long.Parse(operand, CultureInfo.InvariantCulture);
                return value => Convert.ToInt64(later(value), CultureInfo.InvariantCulture) - Convert.ToInt64(earlier(value), CultureInfo.InvariantCulture) > margin;
            case "among":
                string[] names = operand.Split(' ');
                return value => names.Contains(value.ToString());
            case "count_up":
                return value => Enumerable.Range(1, Convert.ToInt32(value, CultureInfo.InvariantCulture));
            case "either":
                Func<object, object?> one = Path(step[2].EnumerateArray()), other = Path(step[3].EnumerateArray());
                return value => one(value) ?? other(value);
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

    private Func<object, object?> Member(string key, Func<object, object?>[] arguments)
    {
        Func<object?, Accessor> member = _catalog.Member(key);
        if (arguments.Length == 0)
        {
            return _catalog.Getter(key) ?? (subject => member(subject).Invoke(subject, []));
        }
        return subject =>
        {
            var values = new object?[arguments.Length];
            for (int index = 0; index < values.Length; index++)
            {
                values[index] = arguments[index](subject);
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
        Func<object, object?> Query(int place) => Path(step[place].EnumerateArray());
        (Func<object, object?> count, Func<object, object?> isValid, Func<object, object?> leaf) = (Query(2), Query(4), Query(5));
        Func<object?, Accessor> getChild = _catalog.Member(_steps[step[3][0].GetInt32()][1].GetString()!);
        return root => type == null
            ? throw Catalog.Missing(typeName)
            : (_walk ??= new TreeWalk(count, getChild(root), isValid, leaf)).Below(root).FindAll(type.IsInstanceOfType);
    }

    private StrongBox<object?> Variable(string name) =>
        _variables.TryGetValue(name, out StrongBox<object?>? variable) ? variable : _variables[name] = new();
}
