"""Passes a request on to a mod, behind the fence."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import httpx2
from pydantic import BaseModel, create_model
from starlette.types import Send

from game_mod.client.errors import problem
from game_mod.client.scripts import HttpRequest, NoReplyError
from game_mod.protocol import messages
from game_mod.protocol.errors import refusal
from game_mod.protocol.gateway_messages import Name
from game_mod.protocol.gateway_routes import ANY_LEASE, INSTANCE, LEASE
from game_mod.protocol.http import PNG, Reply, json_reply, text_reply
from game_mod.protocol.lease import START_BY_HEADER, Lease
from game_mod.protocol.routes import Endpoint
from game_mod.protocol.text.outcome import show_outcome
from game_mod.tools.gateway.instance import Instance
from game_mod.tools.gateway.mod_connection import MOST_REPLY_BYTES, ModConnection

# This is how long the mod itself lets an action wait for a frame.
_START_SECONDS = 3.5
# This is enough for a PNG of a 4K screen that does not compress at all.
_MOST_PICTURE_BYTES = 2**25


class _Named(BaseModel):
    """A command must have an operation id, or its caller could not look up the outcome."""

    operation_id: Name


@cache
def body_of(route: Endpoint) -> type[BaseModel] | None:
    if route.body is None or route.role != "command":
        return route.body
    return create_model(route.body.__name__, __base__=(_Named, route.body))


def as_forwarded(route: Endpoint) -> Endpoint:
    """Return a route of the direct API as the gateway's callers see it."""
    return replace(
        route,
        path=INSTANCE + route.path.format(id="{operation}"),
        body=body_of(route),
        headers=(*(LEASE if route.needs_lease else ANY_LEASE), *route.headers),
    )


async def forward(
    instance: Instance, claimed: Lease | None, route: Endpoint, outgoing: HttpRequest
) -> Reply:
    most_bytes = _MOST_PICTURE_BYTES if PNG in route.replies.values() else MOST_REPLY_BYTES
    connection, lease = await _reach(instance, claimed, needs_lease=route.needs_lease)
    start_by, command = None, outgoing.body if route.role == "command" else None
    if command is not None:
        # A command without a state waits for the next decision, for as long as its timeout.
        start_by = time.time() + max(_START_SECONDS, 0 if command["state_id"] else outgoing.wait)
        outgoing = replace(
            outgoing, headers=outgoing.headers | {START_BY_HEADER: f"{start_by:.3f}"}
        )
        if "actions" in command and lease and lease.expires:
            start_by = lease.expires  # The later steps of a plan can start until then.
        instance.may_start.add(start_by)
    try:
        reply = await connection.exchange(
            outgoing, lease if route.needs_lease else None, most_bytes
        )
    except NoReplyError as lost:
        unavailable = instance.note_silence(connection)
        if not lost.maybe_sent:
            raise unavailable from None
        if command is not None:
            return _unknown(route, command, as_text=outgoing.query["view"] == "text")
        message = f"The reply was cut off, late, or longer than {most_bytes} bytes."
        raise refusal(502, "bad_reply", message, "Try again.") from None
    if start_by and reply.status != 202:
        instance.may_start.discard(start_by)
    return reply


async def forward_events(
    instance: Instance, claimed: Lease | None, outgoing: HttpRequest, send: Send
) -> None:
    """Relay the mod's stream until it ends. A client resumes it with Last-Event-ID."""
    connection, lease = await _reach(instance, claimed, needs_lease=False)
    has_begun = False
    with suppress(httpx2.RequestError):
        async with connection.stream(outgoing, lease) as reply:
            names = (b"content-type", b"cache-control")
            headers = [(name, value) for name, value in reply.headers.raw if name.lower() in names]
            has_begun = True
            await send(
                {"type": "http.response.start", "status": reply.status_code, "headers": headers}
            )
            async for piece in reply.aiter_raw():
                await send({"type": "http.response.body", "body": piece, "more_body": True})
    if not has_begun:
        raise instance.note_silence(connection)
    await send({"type": "http.response.body"})


async def _reach(
    instance: Instance, claimed: Lease | None, *, needs_lease: bool
) -> tuple[ModConnection, Lease | None]:
    """A read needs no lease, so that a spectator locks nobody out. A claimed one is checked."""
    is_fenced = needs_lease or claimed is not None
    if is_fenced:
        instance.pass_fence(claimed)
    connection = await instance.ready_connection()
    # Check the lease again, because finding out whether the game is ready can take time.
    return connection, instance.pass_fence(claimed) if is_fenced else None


def _unknown(route: Endpoint, command: dict[str, Any], *, as_text: bool) -> Reply:
    id = command["operation_id"]
    remedy = f"Look up operation {id}. The gateway does not send it again."
    action = route.action or command.get("action") or command["actions"][0]
    if "character" in command:
        action = f"{action}/{command['character'].upper()}"
    outcome = messages.Outcome(
        status="unknown",
        operation_id=id,
        action=action,
        acted_on=command["state_id"] or "",
        error=problem("reply_lost", "The game's reply did not arrive whole.", remedy, "maybe"),
        state=None,
        note=command["note"] or None,
    )
    return text_reply(503, show_outcome(outcome)) if as_text else json_reply(503, outcome)
