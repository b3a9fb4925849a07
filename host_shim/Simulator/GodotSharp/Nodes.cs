using System.Runtime.CompilerServices;
using Simulator;

namespace Godot;

public class GodotObject : IDisposable
{
    internal GodotObject() { }

    internal bool IsFreed { get; private protected set; }

    public static bool IsInstanceValid(GodotObject? instance) => typeof(GodotObject).Read(instance is { IsFreed: false });

    public Error EmitSignal(StringName signal, params Variant[] args) => EmitSignal(signal, (ReadOnlySpan<Variant>)args);

    public Error EmitSignal(StringName signal, ReadOnlySpan<Variant> args)
    {
        Live(this).OnSignal(signal.Text, args);
        return default;
    }

    public Variant Get(StringName property) => new() { Text = Live(this) is Label label && property.Text == "text" ? label.Text : "" };

    void IDisposable.Dispose() => IsFreed = Access.OnMain(true);

    internal virtual void OnSignal(string signal, ReadOnlySpan<Variant> args) { }

    /// <summary>Returns the value, or throws if this object was freed or the thread is wrong.</summary>
    internal T Live<T>(T value, [CallerMemberName] string member = "")
    {
        Access.Charge(Access.EngineCallCost);
        return this.Read(IsFreed, member) ? throw new ObjectDisposedException(GetType().Name) : value;
    }
}

public class Node : GodotObject
{
    private static readonly List<Node> Freed = [];
    private readonly List<Node> _children = [];
    private readonly Dictionary<string, Node> _uniqueNames = [];

    internal Node() { }

    public enum InternalMode { Disabled }

    [UsedBy(UsedByAttribute.Godot)]
    public enum ProcessModeEnum { [UsedBy(UsedByAttribute.Godot)] Inherit, [UsedBy(UsedByAttribute.Godot)] Disabled = 4 }

    [UsedBy(UsedByAttribute.Godot)]
    public ProcessModeEnum ProcessMode { get => Live(field); set => field = Live(value); }

    [UsedBy(UsedByAttribute.Godot)]
    public event Action? TreeExiting;

    [UsedBy(UsedByAttribute.Godot)]
    public StringName Name => new(Live(SeenName));

    /// <summary>The root of the scene that this node was saved in, or null for a node that was added later.</summary>
    [UsedBy(UsedByAttribute.Godot)]
    public Node? Owner { get => Live(field); private set; }

    /// <summary>The paths of the nodes whose names start one letter later to a mod, as if a patch had changed their scenes.</summary>
    internal static string[] Renamed { get; set; } = [];

    internal string Called { get; set; } = "";

    internal Node? Parent { get; private set; }

    internal IEnumerable<Node> Children => _children.Where(child => !child.IsFreed);

    private string SeenName => Renamed.Length > 0 && Access.IsMod && Array.Exists(Renamed, IsAt) ? Called[1..] : Called;

    public Collections.Array<Node> GetChildren(bool includeInternal = false) => new(Live(LookUpChildren()));

    [UsedBy(UsedByAttribute.Godot)]
    public Node? GetParent() => Live(Parent);

    [UsedBy(UsedByAttribute.Godot)]
    public T? GetParent<T>() where T : class => (T?)(object?)GetParent();

    [UsedBy(UsedByAttribute.Godot)]
    public int GetChildCount(bool includeInternal = false) => Live(LookUpChildren()).Count;

    [UsedBy(UsedByAttribute.Godot)]
    public Node GetChild(int idx, bool includeInternal = false) => Live(LookUpChildren())[idx];

    [UsedBy(UsedByAttribute.Godot)]
    public double GetProcessDeltaTime() => Live(Time.Delta);

    /// <summary>A name after % is looked up only among this node's unique names, and then among its owner's.</summary>
    public Node? GetNodeOrNull(NodePath path) => Live(path.Text).StartsWith('%')
        ? Unique(path.Text[1..]) ?? Owner?.Unique(path.Text[1..])
        : path.Text.Split('/').Aggregate((Node?)this, (node, name) => node?._children.Find(child => child.SeenName == name));

    public T? GetNodeOrNull<T>(NodePath path) where T : class => GetNodeOrNull(path) as T;

    public void AddChild(Node node, bool forceReadableName = false, InternalMode mode = InternalMode.Disabled)
    {
        Live(_children).Add(node);
        node.Parent = this;
        Engine.Tree.Announce(node);
    }

    internal T Add<T>(T node) where T : Node
    {
        AddChild(node);
        return node;
    }

    /// <summary>Adds a node that belongs to this node's own scene.</summary>
    internal T AddOwn<T>(T node, Node? parent = null) where T : Node
    {
        node.Owner = this;
        return (parent ?? this).Add(node);
    }

    /// <summary>Adds a node of this node's own scene that the path %Name finds from here.</summary>
    internal T AddUnique<T>(T node, Node? parent = null) where T : Node
    {
        _uniqueNames[node.Called] = node;
        return AddOwn(node, parent);
    }

    /// <summary>A freed node throws when touched, yet stays among the children until the frame ends.</summary>
    internal void Free()
    {
        foreach (Node node in Descendants().Append(this))
        {
            node.IsFreed = true;
        }
        Freed.Add(this);
    }

    internal void ExitTree() => TreeExiting?.Invoke();

    internal static void DetachFreed()
    {
        Freed.ForEach(node => node.Parent?._children.Remove(node));
        Freed.Clear();
    }

    private Node? Unique(string name) => Renamed.Length == 0 ? _uniqueNames.GetValueOrDefault(name) : _uniqueNames.Values.FirstOrDefault(node => node.SeenName == name);

    private bool IsAt(string path) => Owner != null
        && path == (Owner._uniqueNames.ContainsValue(this) ? $"%{Called}" : Parent == Owner ? Called : $"{Parent?.Called}/{Called}");

    private List<Node> LookUpChildren()
    {
        Access.CountChildLookup();
        return _children;
    }

    private IEnumerable<Node> Descendants() => _children.SelectMany(child => child.Descendants().Prepend(child));
}

public class Viewport : Node
{
    internal Viewport() { }

    /// <summary>Returns the share of the picture that is red, from 0 to 1. A headless game has no painter.</summary>
    internal Func<double>? Painter { get; set; }

    internal Control? Focus { get; set; }

    [UsedBy(UsedByAttribute.Agent)]
    public Control? GuiGetFocusOwner() => Live(Focus);

    public ViewportTexture GetTexture() => Live(new ViewportTexture(this));
}

public sealed class Window : Viewport
{
    internal Window() { }

    [UsedBy(UsedByAttribute.Godot)]
    public event Action<InputEvent>? WindowInput;

    internal void Receive(InputEvent input) => Access.AsAMod(() => WindowInput?.Invoke(input));
}

public class CanvasLayer : Node
{
    public int Layer { get => Live(field); set => field = Live(value); } = 1;
}

public class CanvasItem : Node
{
    internal CanvasItem() { }

    public bool Visible { get => Live(field); set => field = Live(value); } = true;

    public bool IsVisibleInTree()
    {
        Node node = this;
        for (; node.Parent != null; node = node.Parent)
        {
            if (node is CanvasItem { Visible: false })
            {
                return false;
            }
        }
        return Live(node is Window);
    }
}

public class Control : CanvasItem
{
    internal Control() { }

    public enum MouseFilterEnum { Ignore = 2 }

    public Vector2 GlobalPosition { get => Live(field); internal set; }

    [UsedBy(UsedByAttribute.Godot)]
    public Vector2 Position { get => Live(field); set => field = Live(value); }

    public MouseFilterEnum MouseFilter { get => Live(field); set => field = Live(value); }

    [UsedBy(UsedByAttribute.Godot)]
    public void AddThemeConstantOverride(StringName name, int constant) => Live(name);
}

public class Label : Control
{
    /// <summary>Nothing is drawn here, so the log shows what a mod writes over the game.</summary>
    public string Text
    {
        get => Live(field);
        set
        {
            field = Live(value);
            if (Parent is CanvasLayer)
            {
                GD.Print($"[INFO] Label: {value.Replace("\n", " | ")}");
            }
        }
    } = "";
}
