using Godot;
using MegaCrit.Sts2.Core.Modding;

/// <summary>Another mod, which misbehaves once for each file "grow" or "flood" that appears in the game's folder.</summary>
[ModInitializer(nameof(Initialize))]
public static class Unruly
{
    // Both stop by themselves, so a launcher that fails to act harms no machine.
    private const int MostMiB = 1024, FloodMiB = 300;

    private static readonly List<byte[]> Hoard = [];

    public static void Initialize()
    {
        File.WriteAllText("unruly-has-run", "");
        Obey();
        ((SceneTree)Engine.GetMainLoop()).ProcessFrame += Obey;
    }

    private static void Obey()
    {
        if (Take("grow"))
        {
            // Like a card's trail, this grows inside one frame that never ends.
            while (Hoard.Count < MostMiB)
            {
                Hoard.Add(new byte[1 << 20]);
                Array.Fill(Hoard[^1], (byte)1);
            }
            Thread.Sleep(Timeout.Infinite);
        }
        if (Take("flood"))
        {
            for (int line = 0; line < FloodMiB * 256; line++)
            {
                GD.PrintErr($"The same error, number {line}".PadRight(4095, '.'));
            }
            GD.PrintErr("The flood is over");
        }
    }

    private static bool Take(string order)
    {
        if (!File.Exists(order))
        {
            return false;
        }
        File.Delete(order);
        return true;
    }
}
