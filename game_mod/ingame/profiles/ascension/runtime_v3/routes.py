"""The six routes of runtime-v3-gameplay."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension.envelope import (
    Json,
    Parsed,
    Sender,
    encoded,
    pass_fence,
    plain_error,
)
from game_mod.ingame.profiles.ascension.runtime_v3 import dialects, encode, translate
from game_mod.ingame.profiles.ascension.runtime_v3 import messages as wire
from game_mod.ingame.profiles.ascension.views import Views
from game_mod.ingame.profiles.outcomes import (
    ASK_THE_PERSON,
    MULTIPLAYER,
    UNREADABLE_REMEDY,
    is_refused_for_multiplayer,
)
from game_mod.ingame.service import ConflictError, GameReceipt, Reason, Stage, Submission
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply
from game_mod.protocol.parsing import load_object

_UNREADABLE = Reason.UNREADABLE.value
_NOT_FOUND = "operation_not_found"


@dataclass(frozen=True)
class _Exchange(Generic[Parsed]):
    """A valid request, and the ways to answer it."""

    call: Call
    sender: Sender
    request: Parsed
    kind: str
    dialect: dialects.Dialect
    views: Views

    def game_of(self, receipt: GameReceipt, *, actions: bool = True) -> encode.Encoded:
        if receipt.snapshot is None:
            return encode.recovery(receipt.submission.generation, _UNREADABLE)
        view = self.views.of(self.call, receipt.snapshot, receipt.before)
        return encode.shown(view, self.dialect, actions=actions)

    def reply(
        self, http_status: int, game: encode.Encoded, remedy: str | None = None, /, **fields: Any
    ) -> Reply:
        body = encode.response(self.dialect, self.sender, self.kind, game, **fields)
        return Reply(http_status, body, remedy)

    def unknown(self, operation_id: str, code: str, **fields: Any) -> Reply:
        game = encode.nothing(self.request.generation)
        return self.reply(
            503, game, operation_id=operation_id, status="unknown", error_code=code, **fields
        )

    def untouched(self, receipt: GameReceipt, status: str, code: str) -> Reply:
        return self.reply(
            504 if code == Reason.EXPIRED else 409,
            self.game_of(receipt),
            ASK_THE_PERSON if code == Reason.FORBIDDEN else None,
            operation_id=receipt.key.operation_id,
            status=status,
            error_code=code,
        )

    def report(self, receipt: GameReceipt, **fields: Any) -> Reply:
        """Reply with the receipt's current status, whether or not it is final."""
        operation_id, code = receipt.key.operation_id, _code_of(receipt)
        if code is None:
            settled = receipt.stage is Stage.SETTLED
            return self.reply(
                200,
                self.game_of(receipt, actions=settled),
                operation_id=operation_id,
                status="settled" if settled else "accepted",
                transition=_transition_of(receipt) if settled else None,
                **fields,
            )
        if receipt.may_have_acted or receipt.reason is Reason.UNREADABLE:
            return self.unknown(operation_id, code)
        rejected = receipt.stage is Stage.REJECTED
        return self.untouched(receipt, "rejected" if rejected else "cancelled", code)


def _code_of(receipt: GameReceipt) -> str | None:
    if receipt.stage is Stage.RUNNING:
        return "settlement_unproven"
    if is_refused_for_multiplayer(receipt):
        return MULTIPLAYER
    return receipt.reason.value if receipt.reason else None


def _transition_of(receipt: GameReceipt) -> Json:
    assert receipt.snapshot is not None
    assert receipt.submission.action is not None
    return {
        "from_generation": receipt.submission.generation,
        "to_generation": receipt.snapshot.generation,
        "state_id": receipt.snapshot.state_id,
        "effect_kind": translate.effect_kind(receipt.submission.action),
    }


async def _read(exchange: _Exchange[wire.ReadRequest]) -> Reply:
    if view := await exchange.views.read(exchange.call):
        return exchange.reply(200, encode.shown(view, exchange.dialect))
    game = encode.recovery(exchange.request.generation, _UNREADABLE)
    return exchange.reply(503, game, UNREADABLE_REMEDY)


async def _legal_actions(exchange: _Exchange[wire.LegalActionsRequest]) -> Reply:
    request, view = exchange.request, await exchange.views.read(exchange.call)
    if view is None:
        status, code = 503, _UNREADABLE
    elif (request.state_id, request.generation) != (
        view.snapshot.state_id,
        view.snapshot.generation,
    ):
        status, code = 409, Reason.STALE.value
    else:
        return exchange.reply(200, encode.shown(view, exchange.dialect, observation=False))
    refusal = {"correlation_id": request.correlation_id, "error_code": code}
    return encoded(status, refusal | {"recovery": "reobserve"})


async def _dispatch(exchange: _Exchange[wire.DispatchRequest]) -> Reply:
    request, call = exchange.request, exchange.call
    # If the latest snapshot is not the one that the request names, the request is stale.
    latest = call.service.latest
    view = exchange.views.of(call, latest) if latest else None
    submission = Submission(
        request.generation,
        request.state_id,
        translate.find_action(request.action, view, exchange.dialect) if view else None,
        request.action.model_dump_json(),
        dialects.NAME,
        keep_if_invalid=False,
    )
    try:
        return exchange.report(
            await call.service.act(exchange.sender.lease, request.operation_id, submission)
        )
    except ConflictError as conflict:
        return exchange.untouched(conflict.receipt, "rejected", "idempotency_conflict")


async def _wait(exchange: _Exchange[wire.WaitRequest]) -> Reply:
    request, call = exchange.request, exchange.call
    wait = request.wait_for_millis / 1000
    receipt = await call.service.find(exchange.sender.lease, request.operation_id, wait)
    if receipt is None:
        return exchange.unknown(request.operation_id, _NOT_FOUND, wait_outcome="recovery_required")
    if receipt.stage is Stage.SETTLED:
        return exchange.report(receipt, wait_outcome="successor")
    # A wait can only report settled or unknown. The caller learns any other outcome by reconciling.
    refused = receipt.is_final and not receipt.may_have_acted
    return exchange.unknown(
        request.operation_id,
        _code_of(receipt) or Reason.IN_PROGRESS.value,
        wait_outcome="recovery_required" if refused else "timeout",
    )


async def _recover(exchange: _Exchange[wire.RecoverRequest]) -> Reply:
    recovery, call = exchange.request.recovery, exchange.call
    if recovery.operation_id is not None:
        if receipt := await call.service.find(exchange.sender.lease, recovery.operation_id):
            return exchange.report(receipt)
        return exchange.unknown(recovery.operation_id, _NOT_FOUND)
    # When there is no operation, the MCP server expects the correlation id as the operation id.
    stand_in = exchange.request.correlation_id
    if recovery.kind != "reobserve":
        return exchange.unknown(stand_in, "recovery_requires_external_owner")
    if view := await exchange.views.read(call):
        return exchange.reply(
            200, encode.shown(view, exchange.dialect), operation_id=stand_in, status="accepted"
        )
    return exchange.unknown(stand_in, _UNREADABLE)


def _route(
    views: Views,
    method: str,
    name: str,
    kind: str,
    model: type[Parsed],
    answer: Callable[[_Exchange[Parsed]], Awaitable[Reply]],
) -> Route:
    async def handle(call: Call) -> Reply:
        body = load_object(call.request.body)
        if body is None or body.get("kind") != f"{kind}_request":
            remedy = f"Send one JSON object with unique keys and the kind {kind}_request."
            raise plain_error(400, "invalid_route_message", remedy)
        sender, dialect = pass_fence(call), dialects.named_by(body.get("schema_digest"))
        try:
            request = dialect.profile.parse(model, body, sender)
        except ProblemError as error:
            game = encode.recovery(0, "invalid_runtime_v3_envelope")
            refusal = encode.response(dialect, sender, "state_response", game)
            return Reply(400, refusal, error.remedy)
        return await answer(_Exchange(call, sender, request, f"{kind}_response", dialect, views))

    return Route(method, f"/api/v3/runtime/{name}", handle, has_body=True)


def make_routes(views: Views) -> list[Route]:
    return [
        _route(views, "GET", "state", "state", wire.ReadRequest, _read),
        _route(
            views, "GET", "legal-actions", "legal_actions", wire.LegalActionsRequest, _legal_actions
        ),
        _route(views, "POST", "action", "dispatch_action", wire.DispatchRequest, _dispatch),
        _route(views, "POST", "wait", "wait", wire.WaitRequest, _wait),
        _route(views, "GET", "reobserve", "reobserve", wire.ReadRequest, _read),
        _route(views, "POST", "recover", "recover", wire.RecoverRequest, _recover),
    ]
