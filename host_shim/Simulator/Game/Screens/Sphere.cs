namespace MegaCrit.Sts2.Core.Events.Custom.CrystalSphereEvent
{
    public sealed class CrystalSphereMinigame
    {
        internal CrystalSphereMinigame() { }

        public int DivinationCount { get => this.Read(field); internal set; }

        public bool IsFinished => this.Read(DivinationCount == 0);

        public CrystalSphereToolType CrystalSphereTool { get => this.Read(field); internal set; }
    }

    /// <summary>The name of this type is invented. The mod reaches the type through CrystalSphereMinigame.CrystalSphereTool.</summary>
    [UsedBy(UsedByAttribute.Cli)]
    public enum CrystalSphereToolType { [UsedBy(UsedByAttribute.Cli)] Big, [UsedBy(UsedByAttribute.Cli)] Small }
}

namespace MegaCrit.Sts2.Core.Nodes.Events.Custom.CrystalSphere
{
    public sealed class NCrystalSphereScreen : Control, IOverlayScreen
    {
        private readonly CrystalSphereMinigame _entity = new();

        internal NCrystalSphereScreen() { }

        /// <summary>
        /// The cells look enabled even after the last try. The loot comes next, and only then the proceed button, which
        /// has no unique name.
        /// </summary>
        internal async Task Run(int width, int height, int tries, Action<int> reward, Func<Task> loot)
        {
            foreach (CrystalSphereToolType tool in Enum.GetValues<CrystalSphereToolType>())
            {
                string name = tool == CrystalSphereToolType.Big ? "BigDivinationButton" : "SmallDivinationButton";
                AddUnique(new NButton { Called = name, IsEnabled = true, Clicked = () => _entity.CrystalSphereTool = tool });
            }
            NProceedButton proceed = Add(new NProceedButton());
            NCrystalSphereCell[] cells = [.. Enumerable.Range(0, width * height).Select(index => Add(new NCrystalSphereCell(index % width, index / width)))];
            for (_entity.DivinationCount = tries; !_entity.IsFinished && cells.Any(cell => cell.Entity.IsHidden); _entity.DivinationCount--)
            {
                var clicked = (NCrystalSphereCell)await NClickableControl.NextClick([.. cells.Where(cell => cell.Entity.IsHidden)], stayEnabled: true);
                int reach = _entity.CrystalSphereTool == CrystalSphereToolType.Big ? 1 : 0;
                CrystalSphereCell at = clicked.Entity;
                CrystalSphereCell[] near = [.. cells.Select(cell => cell.Entity).Where(cell => Math.Abs(cell.X - at.X) + Math.Abs(cell.Y - at.Y) <= reach)];
                reward(near.Count(cell => cell.IsHidden));
                Array.ForEach(near, cell => cell.IsHidden = false);
            }
            await loot();
            await NClickableControl.NextClick(proceed);
        }
    }

    public sealed class NCrystalSphereCell : NClickableControl
    {
        internal NCrystalSphereCell(int x, int y)
        {
            (Entity, Called) = (new CrystalSphereCell(x, y), $"cell {x} {y}");
            Scenery.Fill(this, 3);
        }

        public CrystalSphereCell Entity { get => Live(field); }
    }

    /// <summary>The name of this type is invented. The mod reaches the type through NCrystalSphereCell.Entity.</summary>
    [UsedBy(UsedByAttribute.Mcp)]
    public sealed class CrystalSphereCell
    {
        internal CrystalSphereCell(int x, int y) => (X, Y) = (x, y);

        [UsedBy(UsedByAttribute.Mcp)]
        public int X { get => this.Read(field); }

        [UsedBy(UsedByAttribute.Mcp)]
        public int Y { get => this.Read(field); }

        [UsedBy(UsedByAttribute.Mcp)]
        public bool IsHidden { get => this.Read(field); internal set; } = true;

        /// <summary>The item is there to be read while its cell is still hidden.</summary>
        [UsedBy(UsedByAttribute.Cli)]
        public CrystalSphereItem? Item => this.Read<CrystalSphereItem?>(((X + (2 * Y)) % 5) switch { 0 => new Coin(), 2 => new Cobweb(), _ => null });
    }

    /// <summary>The name of this type is invented. The mod reaches the type through the cell's Item.</summary>
    [UsedBy(UsedByAttribute.Cli)]
    public abstract class CrystalSphereItem
    {
        internal CrystalSphereItem() { }

        [UsedBy(UsedByAttribute.Cli)]
        public bool IsGood => this.Read(this is Coin);
    }

    internal sealed class Coin : CrystalSphereItem;

    internal sealed class Cobweb : CrystalSphereItem;
}
