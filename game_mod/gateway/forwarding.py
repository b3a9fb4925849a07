"""The routes that reach a mod. A request is built anew from its checked fields."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from game_mod.client.errors import problem
from game_mod.client.plans import Ask, NoAnswerError
from game_mod.gateway.fence import Claim
from game_mod.gateway.instance import Instance
from game_mod.gateway.link import MOST_REPLY_BYTES, Relayed
from game_mod.gateway.messages import Name
from game_mod.profiles.play import encode
from game_mod.profiles.play import messages as m
from game_mod.profiles.play.problems import refusal
from game_mod.profiles.play.text import show_outcome

# A PNG of a 4K screen that does not compress at all.
_MOST_PICTURE_BYTES = 2**25


class _Named(BaseModel):
    """A command must have a name, or a caller could not ask what became of it."""

    operation_id: Name


class _Act(_Named, m.Act):
    pass


class _StartRun(_Named, m.StartRun):
    pass


@dataclass(frozen=True)
class Forward:
    kind: Literal["read", "command", "receipt"]
    path: str
    query: type[BaseModel]
    body: type[BaseModel] | None = None
    most_bytes: int = MOST_REPLY_BYTES

    @property
    def method(self) -> str:
        return "POST" if self.kind == "command" else "GET"


FORWARDS = (
    Forward("read", "state", m.StateQuery),
    Forward("read", "map", m.ViewQuery),
    Forward("read", "lookup", m.LookupQuery),
    Forward("read", "screenshot", m.NoQuery, most_bytes=_MOST_PICTURE_BYTES),
    Forward("command", "act", m.ViewQuery, _Act),
    Forward("command", "run", m.ViewQuery, _StartRun),
    Forward("receipt", "operations/{operation}", m.OperationQuery),
)


async def forward(instance: Instance, claim: Claim, route: Forward, ask: Ask) -> Relayed:
    """A read needs no lease, so that a spectator keeps nobody out. One that it names must hold."""
    is_fenced = route.kind != "read" or claim.is_made
    if is_fenced:
        instance.pass_fence(claim)
    link = await instance.ready_link()
    # Again, since finding out whether it is ready can take time.
    lease = instance.pass_fence(claim) if is_fenced else None
    try:
        return await link.exchange(ask, None if route.kind == "read" else lease, route.most_bytes)
    except NoAnswerError as lost:
        unavailable = instance.note_silence(link)
        if not lost.maybe_sent:
            raise unavailable from None
        if ask.body is not None:
            return _unknown(ask.body, as_text=ask.query["view"] == "text")
        message = f"The reply was cut off, late, or longer than {route.most_bytes} bytes."
        raise refusal(502, "bad_reply", message, "Try again.") from None


def _unknown(command: dict[str, Any], *, as_text: bool) -> Relayed:
    id = command["operation_id"]
    remedy = f"Look up operation {id}. The gateway does not send it again."
    outcome = m.Outcome(
        status="unknown",
        operation_id=id,
        action=command.get("action") or f"start_run/{command['character'].upper()}",
        acted_on=command["state_id"] or "",
        error=problem("reply_lost", "The game's reply did not arrive whole.", remedy, "maybe"),
        state=None,
    )
    reply = (
        encode.text_reply(503, show_outcome(outcome))
        if as_text
        else encode.json_reply(503, outcome)
    )
    return Relayed(reply.status, reply.body, reply.content_type)
