"""However much else happens, the waits of a request end at its one deadline."""

from concurrent.futures import Future

import pytest
import trio
import trio.testing

from game_mod.core.admission import RefusalError
from game_mod.core.operation import State
from game_mod.server.waits import HOLD_SECONDS, Changes, RequestWaits
from game_mod.testing import Move, ScriptedHost
from tests.support.bench import Bench


def test_signs_of_life_without_a_result_do_not_extend_a_wait():
    bench = Bench(ScriptedHost({"a": {"go": Move("a", fault="hangs")}}))
    operation = bench.submit("go", bench.read())
    bench.frames()
    bench.clock.advance(1)  # no frame comes any more

    async def keep_alive(changes):
        while True:
            changes.notify()
            await trio.sleep(0.1)

    async def wait_for_everything():
        changes = Changes()
        changes.attach()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_alive, changes)
            waits, began = RequestWaits(bench, changes), trio.current_time()
            assert (await waits.outcome(operation, seconds=1)).state is State.RUNNING
            assert trio.current_time() - began == pytest.approx(1)
            assert (await waits.outcome(operation, seconds=120)).state is State.RUNNING
            assert await waits.snapshot() is None
            with pytest.raises(RefusalError, match="timeout_before_dispatch"):
                await waits.result(Future())
            assert trio.current_time() - began == pytest.approx(HOLD_SECONDS)
            nursery.cancel_scope.cancel()

    trio.run(wait_for_everything, clock=trio.testing.MockClock(autojump_threshold=0))
