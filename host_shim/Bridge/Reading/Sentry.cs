using System.Diagnostics;
using System.Runtime.InteropServices;

namespace GameMod.Bridge;

/// <summary>
/// Takes the glance in the frames that Python sits out, and counts those in which it has not changed.
/// game_mod.ingame.sts2.reader.sentry gives it its orders.
/// </summary>
public sealed unsafe class Sentry
{
    private readonly Reader _glance, _frameTime;
    private readonly NativeCheck _check;
    private readonly Orders* _orders = (Orders*)NativeMemory.AllocZeroed((nuint)sizeof(Orders));

    public Sentry(Reader glance, Reader frameTime) => (_glance, _frameTime, _check) = (glance, frameTime, Check);

    private delegate Verdict NativeCheck(int mustLook);

    /// <summary>These are the numbers of game_mod_verdict in abi/game_mod.h.</summary>
    private enum Verdict { OffDuty, Unchanged, NeedsPump }

    /// <summary>The address of the function that the C library's set_sentry takes.</summary>
    public long Function => Marshal.GetFunctionPointerForDelegate(_check);

    /// <summary>The address of the orders. Python writes there, because a call through pythonnet would cost more than a glance.</summary>
    public long OrdersAddress => (long)_orders;

    private Verdict Check(int mustLook)
    {
        if (_orders->IsPosted == 0)
        {
            if (mustLook != 0)
            {
                _glance.HasChanged();
            }
            return Verdict.OffDuty;
        }
        _orders->IsPosted = CountFrame() ? 1 : 0;
        return _orders->IsPosted == 1 ? Verdict.Unchanged : Verdict.NeedsPump;
    }

    /// <summary>Returns false, and does not count the frame, if it is Python's to handle.</summary>
    private bool CountFrame()
    {
        _orders->Began = _orders->Frames == 0 ? Stopwatch.GetTimestamp() : _orders->Began;
        if (_glance.HasChanged() || Stopwatch.GetElapsedTime(_orders->Began).TotalSeconds >= _orders->MostSeconds)
        {
            return false;
        }
        double? frameTime = _orders->GameTime < _orders->GameTimeWanted ? _frameTime.Number() : 0;
        if (frameTime == null || (_orders->Frames + 1 >= _orders->FramesWanted && _orders->GameTime + frameTime >= _orders->GameTimeWanted))
        {
            return false;
        }
        _orders->Frames++;
        _orders->GameTime += frameTime.Value;
        return true;
    }

    [StructLayout(LayoutKind.Sequential)]
    private struct Orders
    {
        public double FramesWanted, GameTimeWanted, MostSeconds, GameTime;
        public long Began;
        public int Frames, IsPosted;
    }
}
