"""Gives orders to the shim's sentry, which takes the glance while Python sits frames out."""

from collections.abc import Callable
from typing import Any

from cffi import FFI

from game_mod.ingame.core.host import Wait

_ffi = FFI()
_ffi.cdef("""
    typedef struct {
        double frames_wanted, game_time_wanted, most_seconds, game_time;
        int64_t began;
        int32_t frames, is_posted;
    } orders;
""")


class ShimSentry:
    """The core's `Sentry`. `frame_seconds` gives the time since the latest frame."""

    def __init__(self, compiled: Any, frame_seconds: Callable[[], float]) -> None:
        self._compiled = compiled  # The orders and the function live only as long as this does.
        self._orders: Any = _ffi.cast("orders *", compiled.OrdersAddress)
        self._frame_seconds = frame_seconds
        self.function: int = compiled.Function

    def post(self, window: Wait, most_seconds: float) -> None:
        orders = self._orders
        orders.frames_wanted, orders.game_time_wanted = window
        orders.most_seconds, orders.is_posted = most_seconds, 1

    def relieve(self) -> Wait:
        orders = self._orders
        passed = Wait(orders.frames, orders.game_time)
        orders.is_posted = orders.frames = orders.game_time = 0
        return passed

    def has_looked_within(self, seconds: float) -> bool:
        return bool(self._orders.is_posted) and self._frame_seconds() <= seconds
