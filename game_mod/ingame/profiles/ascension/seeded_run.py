"""seeded-run-v1: starts a standard Ironclad run from a chosen seed."""

import hashlib
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from game_mod import __version__
from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension import wire_values
from game_mod.ingame.profiles.ascension.envelope import (
    HTTP_STATUS,
    Digest,
    Envelope,
    Exchange,
    Message,
    Profile,
    ShortId,
    Status,
    look_up,
)
from game_mod.ingame.profiles.outcomes import ASK_THE_PERSON, has_a_persons_run
from game_mod.ingame.service import (
    Action,
    ConflictError,
    GameReceipt,
    GameSnapshot,
    Reason,
    Stage,
    Submission,
)
from game_mod.protocol.http import Reply
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Kind, MainMenu, RunSetup

PROFILE = Profile(
    "seeded-run-v1",
    "5c659f344be78f84e8d783986925d462714f933cac95d18943358992f7d3e2b8",
    fence_code="seeded_run_identity_fence",
)

_LOOKUP_PATH = "/v2/seeded-operations/{id}"
_MOST_SEED_BYTES = 64
_START = Action(Kind.START_RUN, "IRONCLAD")
_CODES = {
    Reason.UNREADABLE: "host_not_ready",
    Reason.DEADLINE: "run_start_timeout",
    Reason.HOST_FAULT: "host_start_outcome_unknown",
}

_ReplyKind = Literal["start_response", "reconcile_response"]

# Keep the field order from here to `Context`: the context's digest depends on it.


class Baseline(Message):
    kind: Literal["fresh", "existing"]
    identity: ShortId
    digest: Digest


class Build(Message):
    identity: ShortId
    digest: Digest


class Compatibility(Message):
    game: Build
    mod: Build


class Context(Message):
    context_id: ShortId
    game_mode: Literal["standard"]
    character: Literal["ironclad"]
    ascension: Annotated[int, Field(ge=0, le=20)]
    modifiers: Annotated[list[ShortId], Field(max_length=32)]
    acts: Annotated[list[ShortId], Field(min_length=1, max_length=8)]
    selection_policy: ShortId
    profile_baseline: Baseline
    save_policy: Literal["disabled", "enabled"]
    compatibility: Compatibility
    context_digest: Digest

    @model_validator(mode="after")
    def _is_canonical(self) -> Self:
        if self.modifiers != sorted(set(self.modifiers)) or len(set(self.acts)) != len(self.acts):
            raise ValueError("modifiers must be sorted, and neither they nor the acts repeated")
        digest = hashlib.sha256(self.model_dump_json(exclude={"context_digest"}).encode())
        if self.context_digest != digest.hexdigest():
            raise ValueError(f"context_digest must be {digest.hexdigest()}")
        return self


class Asked(Message):
    """What every reply repeats of the original start."""

    operation_id: ShortId
    requested_seed: Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f-\x9f]+$")]
    run_mode: Literal["seeded_training", "seeded_replay", "diagnostic"]
    context_digest: Digest
    selected_context: Context

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if len(self.requested_seed.encode()) > _MOST_SEED_BYTES:
            raise ValueError(f"requested_seed must be at most {_MOST_SEED_BYTES} bytes")
        if self.context_digest != self.selected_context.context_digest:
            raise ValueError("context_digest must be that of selected_context")
        return self


class StartRequest(Envelope, Asked):
    kind: Literal["start_request"]
    status: None
    canonical_seed: None
    observation: None
    effect_witness: None
    error_code: None


async def _start(call: Call) -> Reply:
    exchange = Exchange(PROFILE, call)
    request = exchange.read(StartRequest, "invalid_seeded_run_envelope")
    asked = Asked(**{name: getattr(request, name) for name in Asked.model_fields})
    snapshot = call.service.latest or await call.service.read()
    action = None if _obstacle(asked.selected_context, snapshot) else _action(asked)
    submission = Submission(request.generation, None, action, asked.model_dump_json(), PROFILE.name)
    try:
        receipt = await exchange.act(request.operation_id, submission)
    except ConflictError:
        return _reply(exchange, "start_response", submission, "rejected", "idempotency_conflict")
    return _report(exchange, "start_response", receipt)


async def _reconcile(call: Call) -> Reply:
    exchange, receipt = await look_up(PROFILE, call)
    return _report(exchange, "reconcile_response", receipt)


def _named_acts(context: Context) -> tuple[str, ...] | None:
    """Return the named acts, or None for `act_1`, `act_2` and so on, which name only positions."""
    places = [f"act_{number}" for number in range(1, len(context.acts) + 1)]
    return None if context.acts == places else tuple(context.acts)


def _action(asked: Asked) -> Action:
    context = asked.selected_context
    setup = RunSetup(
        seed=asked.requested_seed,
        ascension=context.ascension,
        standard=True,
        save=context.save_policy == "enabled",
        acts=_named_acts(context),
    )
    return Action(_START.kind, _START.subject, options={"setup": setup})


def _obstacle(context: Context, snapshot: GameSnapshot | None) -> str | None:
    if context.modifiers or context.selection_policy != "standard_default":
        return "unsupported_standard_context"
    if snapshot and snapshot.observation.run:
        return "run_in_progress"
    menu = snapshot.observation.screen if snapshot else None
    if not isinstance(menu, MainMenu) or menu.acts is None:
        return "host_not_ready"
    if menu.has_save:
        return "run_save_exists"
    if context.profile_baseline.kind == "fresh" and menu.runs_played != 0:
        return "profile_not_fresh"
    acts = _named_acts(context)
    if acts and (len(acts) != len(menu.acts) or not all(map(tuple.__contains__, menu.acts, acts))):
        return "native_acts_mismatch"
    return None


def _report(exchange: Exchange, kind: _ReplyKind, receipt: GameReceipt) -> Reply:
    submission, reason = receipt.submission, receipt.reason
    if receipt.stage is Stage.SETTLED:
        return _reply(exchange, kind, submission, "settled", after=receipt.snapshot)
    if reason is None:
        return _reply(exchange, kind, submission, "accepted")
    code = _CODES.get(reason, reason.value)
    if reason is Reason.NOT_LEGAL:
        context = Asked.model_validate_json(submission.wording).selected_context
        code = _obstacle(context, receipt.snapshot) or "host_not_ready"
    status: Status = "unknown" if receipt.may_have_acted else "rejected"
    remedy = ASK_THE_PERSON if has_a_persons_run(receipt.snapshot) else None
    return replace(_reply(exchange, kind, submission, status, code), remedy=remedy)


def _reply(
    exchange: Exchange,
    kind: _ReplyKind,
    submission: Submission,
    status: Status,
    code: str | None = None,
    after: GameSnapshot | None = None,
) -> Reply:
    asked = Asked.model_validate_json(submission.wording)
    started = _read_back(asked, after) if after else {}
    if after and not started:
        status, code = "unknown", "native_readback_mismatch"
    response = {
        **asked.model_dump(),
        **dict.fromkeys(("canonical_seed", "observation", "effect_witness")),
        **started,
        "generation": submission.generation,
        "kind": kind,
        "status": status,
        "error_code": code,
    }
    return exchange.reply(HTTP_STATUS[status], response)


def _read_back(asked: Asked, after: GameSnapshot) -> dict[str, Any]:
    run, version = after.observation.run, after.observation.game_version
    if run is None or (seed := wire_values.text(run.seed, _MOST_SEED_BYTES)) is None:
        return {}
    return {
        "canonical_seed": seed,
        "effect_witness": {
            "kind": "run_started",
            "generation": after.generation,
            "canonical_seed": seed,
        },
        "observation": {
            "run_started": True,
            "host_ready": True,
            "phase_before": "campaign_setup",
            "phase_after": "run_started",
            "generation": after.generation,
            "canonical_seed": seed,
            "selected_context_digest": asked.context_digest,
            "compatibility_identity": f"game/{id_part(version or 'unknown')}/mod/{__version__}",
        },
    }


ROUTES = (
    Route("POST", "/v2/seeded-run", _start, has_body=True),
    Route("GET", _LOOKUP_PATH, _reconcile),
)
