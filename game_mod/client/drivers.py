"""Does the I/O that a script asks for, by blocking or by awaiting."""

import time
from contextlib import closing

import anyio
import httpx2

from game_mod.client.scripts import HttpReply, HttpRequest, NoReplyError, Result, Script, Step
from game_mod.protocol.gateway_messages import GATEWAY_HEADER


def follow(http: httpx2.Client, script: Script[Result]) -> Result:
    # A script that is interrupted must let go of what it holds at once.
    with closing(script):
        try:
            step = next(script)
            while True:
                try:
                    answer = _take(http, step)
                except httpx2.RequestError as error:
                    step = script.throw(NoReplyError(error))
                else:
                    step = script.send(answer)
        except StopIteration as end:
            result: Result = end.value
            return result


async def follow_async(http: httpx2.AsyncClient, script: Script[Result]) -> Result:
    with closing(script):
        try:
            step = next(script)
            while True:
                try:
                    answer = await _take_async(http, step)
                except httpx2.RequestError as error:
                    step = script.throw(NoReplyError(error))
                else:
                    step = script.send(answer)
        except StopIteration as end:
            result: Result = end.value
            return result


def _take(http: httpx2.Client, step: Step) -> object:
    if callable(step):
        return step()
    if not isinstance(step, HttpRequest):
        time.sleep(step)
        return None
    reply = http.send(http.build_request(**step.options()), stream=step.is_stream)
    if step.is_stream and reply.status_code == 200:
        return HttpReply(200, b"", stream=reply)
    return HttpReply(reply.status_code, reply.read(), GATEWAY_HEADER in reply.headers)


async def _take_async(http: httpx2.AsyncClient, step: Step) -> object:
    if callable(step):
        return await anyio.to_thread.run_sync(step)
    if not isinstance(step, HttpRequest):
        await anyio.sleep(step)
        return None
    with anyio.CancelScope(shield=step.is_shielded):
        reply = await http.send(http.build_request(**step.options()), stream=step.is_stream)
    if step.is_stream and reply.status_code == 200:
        return HttpReply(200, b"", stream=reply)
    return HttpReply(reply.status_code, await reply.aread(), GATEWAY_HEADER in reply.headers)
