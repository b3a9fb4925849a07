using System.Collections;
using Simulator;

namespace Godot
{
    public enum Error;

    public sealed class StringName(string name) : IDisposable
    {
        private readonly NativeValue _native = new();

        internal string Text { get; } = name;

        [UsedBy(UsedByAttribute.Godot)]
        public override string ToString() => Text;

        void IDisposable.Dispose() => _native.Dispose();
    }

    public sealed class NodePath(string path) : IDisposable
    {
        private readonly NativeValue _native = new();

        internal string Text { get; } = path;

        void IDisposable.Dispose() => _native.Dispose();
    }

    public struct Vector2
    {
        public float X;
        public float Y;

        [UsedBy(UsedByAttribute.Godot)]
        public Vector2(float x, float y) => (X, Y) = (x, y);
    }

    public readonly struct Variant
    {
        internal GodotObject Object { get; private init; }

        internal string Text { get; init; }

        public string AsString() => typeof(Variant).Read(Text);

        public static Variant CreateFrom(GodotObject from) => new() { Object = from };
    }

    /// <summary>The engine's memory behind a name, a path or an array. A finalizer frees that memory unless it is disposed.</summary>
    internal sealed class NativeValue : IDisposable
    {
        private static int _finalized;

        public NativeValue() => Access.Undisposed += Access.IsMod ? 1 : 0;

        // The finalizer has a body so that the compiler keeps it, and the collector has the same work as in the real engine.
        ~NativeValue() => Interlocked.Increment(ref _finalized);

        public void Dispose()
        {
            Access.Undisposed--;
            GC.SuppressFinalize(this);
        }
    }
}

namespace Godot.Collections
{
    public sealed class Array<T> : IEnumerable<T>, IDisposable
    {
        private readonly NativeValue _native = new();
        private readonly List<T> _items;

        internal Array(IEnumerable<T> items) => _items = [.. items];

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => _items.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => _items.GetEnumerator();

        void IDisposable.Dispose() => _native.Dispose();
    }
}
