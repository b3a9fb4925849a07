"""The lease keeper, which the client and the MCP server share. The tests play the gateway."""

import json

import anyio
import httpx2
import pytest

from game_mod import RefusedError, UnreachableError
from game_mod.client import calls, scripts
from game_mod.client.drivers import follow, follow_async
from game_mod.client.lease import LeaseKeeper
from game_mod.client.scripts import HttpReply, HttpRequest, NoReplyError
from game_mod.protocol.errors import refusal
from game_mod.protocol.http import error_reply
from game_mod.protocol.lease import Lease

READ = HttpRequest("GET", "state", headers={"x-game-mod-known": "s"})
DONE = HttpReply(200, b"{}")


def granted(epoch):
    lease = Lease(instance="sim-2", caller="ann", session="mine", lease="l", epoch=epoch)
    return HttpReply(200, lease.model_dump_json().encode())


def refused(code):
    return HttpReply(409, error_reply(refusal(409, code, "No.", "Wait.")).body)


def told(step):
    return step.options()["url"].removeprefix("/gateway/v1/"), step.headers.get(
        "x-sts2-lease-epoch"
    )


def end(script, answer):
    with pytest.raises(StopIteration) as stopped:
        script.send(answer)
    return stopped.value.value


@pytest.fixture
def keeper():
    keeper = LeaseKeeper("mine", None)
    next(taking := keeper.take())
    end(taking, granted(1))
    return keeper


def test_a_request_keeps_its_own_headers_beside_those_of_the_lease(keeper):
    sent = next(keeper.deliver(READ, takes_lease=True))
    assert sent.headers == READ.headers | keeper.lease.headers()


def test_a_denied_request_is_tried_three_times_each_under_a_new_lease_of_the_same_game(keeper):
    script = keeper.deliver(READ, takes_lease=True)
    assert told(next(script)) == ("instances/sim-2/state", "1")
    for epoch in (2, 3):
        asked = script.send(refused("lease_expired"))
        assert (asked.path, asked.body) == ("leases", {"session": "mine", "instance": "sim-2"})
        assert asked.options()["timeout"] == 15
        assert told(script.send(granted(epoch))) == ("instances/sim-2/state", str(epoch))
    assert end(script, refused("lease_expired")) == refused("lease_expired")


def test_another_refusal_is_not_tried_again(keeper):
    next(script := keeper.deliver(READ, takes_lease=True))
    assert end(script, refused("stale_generation")) == refused("stale_generation")


def test_a_request_that_a_renewal_overtook_waits_for_it_and_uses_the_higher_epoch(keeper):
    next(script := keeper.deliver(READ, takes_lease=True))
    renewal = keeper.renew()
    assert told(next(renewal)) == ("instances/sim-2/renew", "1")
    assert isinstance(script.send(refused("stale_epoch")), float)
    end(renewal, granted(2))
    assert told(next(script)) == ("instances/sim-2/state", "2")
    assert end(script, DONE) == DONE


def test_no_renewal_is_sent_whose_lower_epoch_could_overtake_a_new_lease(keeper):
    next(taking := keeper.take(denied=keeper.lease))
    assert list(keeper.renew()) == []
    assert end(taking, granted(3)).epoch == keeper.lease.epoch == 3


def test_calls_at_once_take_one_lease_and_one_that_is_interrupted_blocks_no_other():
    keeper = LeaseKeeper("mine", None)
    first, second, third = (keeper.deliver(READ, takes_lease=True) for _ in range(3))
    assert [type(next(one)) for one in (first, second, third)] == [HttpRequest, float, float]
    first.close()
    assert next(second).path == "leases"
    assert told(second.send(granted(1))) == told(next(third)) == ("instances/sim-2/state", "1")


@pytest.mark.parametrize("answer", [refused("wrong_lease"), NoReplyError(OSError())])
def test_a_renewal_that_fails_keeps_the_lease_and_the_next_is_sent(keeper, answer):
    next(renewal := keeper.renew())
    with pytest.raises(StopIteration):
        renewal.throw(answer) if isinstance(answer, Exception) else renewal.send(answer)
    assert told(next(keeper.renew())) == ("instances/sim-2/renew", "1")


def act_where(answer):
    keeper, paths = LeaseKeeper("mine", None), set()

    def gateway(request):
        paths.add(request.url.path)
        return answer()

    script = scripts.via(lambda x: keeper.deliver(x, takes_lease=True), calls.act("s", "end_turn"))
    try:
        follow(
            httpx2.Client(base_url="http://localhost", transport=httpx2.MockTransport(gateway)),
            script,
        )
    finally:
        assert paths == {"/gateway/v1/leases"}


def test_an_action_whose_lease_is_refused_is_refused_for_that_reason():
    with pytest.raises(RefusedError, match=r"^instance_busy"):
        act_where(lambda: httpx2.Response(409, content=refused("instance_busy").body))


def test_an_action_whose_lease_got_no_reply_is_not_in_doubt(monkeypatch):
    def lose():
        raise httpx2.ReadError("lost")

    monkeypatch.setattr(scripts, "_PAUSES", (0, 0))
    with pytest.raises(UnreachableError) as raised:
        act_where(lose)
    assert raised.value.touched == "no"


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_a_call_that_is_cancelled_while_it_takes_a_lease_still_learns_of_it(backend):
    keeper = LeaseKeeper("mine", None)

    async def main():
        async def gateway(request):
            assert json.loads(request.content) == {"session": "mine"}
            call.cancel()
            await anyio.lowlevel.checkpoint()
            return httpx2.Response(200, content=granted(1).body)

        http = httpx2.AsyncClient(
            base_url="http://localhost", transport=httpx2.MockTransport(gateway)
        )
        with anyio.CancelScope() as call:
            await follow_async(http, keeper.take())

    anyio.run(main, backend=backend)
    assert told(next(keeper.release())) == ("instances/sim-2/release", "1")
