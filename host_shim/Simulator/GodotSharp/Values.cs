using System.Collections;

namespace Godot
{
    public enum Error;

    public sealed class StringName(string name)
    {
        internal string Text { get; } = name;
    }

    public sealed class NodePath(string path)
    {
        internal string Text { get; } = path;
    }

    public struct Vector2
    {
        public float X;
        public float Y;
    }

    public readonly struct Variant
    {
        internal GodotObject Object { get; private init; }

        internal string Text { get; init; }

        public string AsString() => Text;

        public static Variant CreateFrom(GodotObject from) => new() { Object = from };
    }
}

namespace Godot.Collections
{
    public sealed class Array<T> : IEnumerable<T>
    {
        private readonly List<T> _items;

        internal Array(IEnumerable<T> items) => _items = [.. items];

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => _items.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => _items.GetEnumerator();
    }
}
