"""gateway-save-profile-v1: lists the game's save profiles, selects one, or takes a free one.

It has no schema. Every reply repeats the sender and the operation, and its `status` decides.
"""

import json
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasChoices, Field, ValidationError

from game_mod.ingame.http.router import Call, Route
from game_mod.ingame.profiles.ascension.envelope import (
    HTTP_STATUS,
    Counter,
    Digest,
    Message,
    Sender,
    ShortId,
    encoded,
    first_fault,
    not_found,
    operation_id_in,
    pass_fence,
    plain_error,
    read_sender,
    wait_for_state,
)
from game_mod.ingame.service import Action, ConflictError, GameReceipt, Reason, Stage, Submission
from game_mod.protocol.errors import ProblemError
from game_mod.protocol.http import Reply, Request
from game_mod.protocol.ids import is_safe_identity
from game_mod.protocol.model import Kind, MainMenu, Observation
from game_mod.protocol.parsing import load_object
from game_mod.protocol.saves import PROFILES, baseline_of

PROFILE = "gateway-save-profile-v1"

_PREFIX = "/api/v1/save-profile"
_LOOKUP = f"{_PREFIX}/operations/"
_CREATE = f"{_PREFIX}/create-disposable"
_INVALID = "invalid_save_profile_request"
_REMEDIES = {
    "run_in_progress": "End the run, or save and quit.",
    "host_not_ready": "Wait for the main menu, and try again with a new operation id.",
    "stale_baseline": "Send the baseline that the current profile has now.",
    "unknown_profile": "Name a profile of the list.",
    "no_free_slot": "Delete a profile in the game, and empty profileN/saves in its user data.",
    Reason.NOT_LEGAL: "The menu does not offer this. See health for what the game lacks.",
    "idempotency_conflict": "Use a new operation id.",
}

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:-]{1,128}$")]
LaunchContract = Literal["gateway-launch-profile-v1"]


class Baseline(Message):
    identity: Name
    digest: Digest


class Select(Message):
    profile_id: Name = Field(validation_alias=AliasChoices("profile_id", "save_profile_id"))
    baseline: Baseline | None
    """During a run a caller has only null to send. It is never current."""


class Provenance(Message):
    owner: Literal["gateway"]
    instance_id: ShortId
    operation_id: ShortId
    contract: LaunchContract


class UserData(Message):
    identity: Annotated[Counter, Field(ge=1)]
    provenance: Provenance
    baseline: Baseline | None


class LaunchProfile(Message):
    contract: LaunchContract
    profile_id: Literal["automation-disposable-v1"]
    user_data: Counter


class Create(Message):
    user_data: UserData
    launch_profile: LaunchProfile


Body = TypeVar("Body", Select, Create)


async def _list(call: Call) -> Reply:
    sender, seen = pass_fence(call), await _read(call)
    current = _current_of(seen)
    free = seen.screen.free_profiles if isinstance(seen.screen, MainMenu) else None
    profiles = [
        {
            "profile_id": id,
            "current": id == current["profile_id"],
            "free": None if free is None else id in free,
        }
        for id in PROFILES
    ]
    return _reply(sender, sender.correlation, "settled", **current, profiles=profiles)


async def _current(call: Call) -> Reply:
    sender = pass_fence(call)
    return _reply(sender, sender.correlation, "settled", **_current_of(await _read(call)))


async def _read(call: Call) -> Observation:
    """Wait for a state that names the profile. The screens between a run and the menu do not."""
    snapshot = await wait_for_state(call, lambda now: bool(_profile_in(now.observation)))
    return snapshot.observation


def _profile_in(seen: Observation) -> str | None:
    if isinstance(seen.screen, MainMenu):
        return seen.screen.profile
    return seen.run.profile if seen.run else None


def _current_of(seen: Observation) -> dict[str, Any]:
    baseline = baseline_of(seen.screen) if isinstance(seen.screen, MainMenu) else None
    return {"profile_id": _profile_in(seen), "baseline": baseline, "in_run": seen.run is not None}


async def _select(call: Call) -> Reply:
    sender, asked = pass_fence(call), _parse(Select, call.request.body)
    baseline = dict(asked.baseline) if asked.baseline else {"identity": "", "digest": ""}
    action = Action(Kind.SWITCH_PROFILE, asked.profile_id, options={"baseline": baseline})
    # The gateway does not send this operation's id, and expects its correlation id in its place.
    return await _act(call, sender, sender.correlation, action, asked)


async def _create(call: Call) -> Reply:
    sender, asked = pass_fence(call), _parse(Create, call.request.body)
    data, origin = asked.user_data, asked.user_data.provenance
    is_consistent = (origin.instance_id, asked.launch_profile.user_data) == (
        sender.lease.instance,
        data.identity,
    )
    if not is_consistent or not is_safe_identity(origin.operation_id):
        remedy = "Name the headers' instance, one user_data identity, and an id without '..'."
        raise plain_error(400, _INVALID, remedy)
    action = Action(Kind.NEW_PROFILE, options={"baseline": data.baseline and dict(data.baseline)})
    return await _act(call, sender, origin.operation_id, action, asked)


def _parse(model: type[Body], body: bytes) -> Body:
    try:
        return model.model_validate(load_object(body))
    except ValidationError as error:
        path, fault = first_fault(error)
        raise plain_error(400, _INVALID, f"Correct the body: {path}: {fault}.") from error


async def _act(
    call: Call, sender: Sender, operation_id: str, action: Action, asked: Select | Create
) -> Reply:
    # The request names no state, so a retry is known by its wording, in any boot.
    submission = Submission.for_next_decision(action, asked.model_dump_json(), PROFILE)
    try:
        receipt = await call.service.act(sender.lease, operation_id, submission)
    except ConflictError:
        return _reply(sender, operation_id, "rejected", "idempotency_conflict")
    return _report(sender, operation_id, receipt)


async def _look_up(call: Call) -> Reply:
    operation_id, sender = operation_id_in(call), pass_fence(call)
    receipt = await call.service.find(sender.lease, operation_id)
    if receipt is None:
        # A select is kept under its correlation id, which its lookup repeats.
        receipt = await call.service.find(sender.lease, sender.correlation)
        action = receipt.submission.action if receipt else None
        receipt = receipt if action and action.kind == Kind.SWITCH_PROFILE else None
    if receipt is None or receipt.submission.profile != PROFILE:
        raise not_found()
    return _report(sender, operation_id, receipt)


def _report(sender: Sender, operation_id: str, receipt: GameReceipt) -> Reply:
    reply = partial(_reply, sender, operation_id)
    asked = json.loads(receipt.submission.wording)
    seen = receipt.snapshot.observation if receipt.snapshot else None
    if not receipt.is_final:
        return reply("accepted")
    if receipt.stage is Stage.SETTLED:
        if seen is None or not _shows_the_result(asked, seen):
            return reply("unknown", "native_readback_mismatch")
        return reply("settled", **_current_of(seen), user_data=asked.get("user_data"))
    if receipt.reason not in (Reason.NOT_LEGAL, Reason.DECLINED) or seen is None:
        return reply(receipt.stage.name.lower(), receipt.reason)
    if code := _obstacle(asked, seen, receipt.reason):
        return reply("rejected", code)
    # The profile was selected already, so there was nothing for the game to do.
    return reply("settled", **_current_of(seen))


def _shows_the_result(asked: Mapping[str, Any], seen: Observation) -> bool:
    menu = seen.screen
    if not isinstance(menu, MainMenu) or menu.profile is None:
        return False
    if "profile_id" in asked:
        return bool(menu.profile == asked["profile_id"])
    return not menu.has_save and not menu.runs_played


def _obstacle(asked: Mapping[str, Any], seen: Observation, reason: Reason) -> str | None:
    """Say why the game did not take a request in this state, unless it was fulfilled already."""
    menu, baseline = seen.screen, asked.get("user_data", asked)["baseline"]
    if seen.run:
        return "run_in_progress"
    if not isinstance(menu, MainMenu):
        return "host_not_ready"
    if baseline != baseline_of(menu) and (baseline or "user_data" not in asked):
        return "stale_baseline"
    if "user_data" in asked:
        is_full = menu.free_profiles == () or reason is Reason.DECLINED
        return "no_free_slot" if is_full else reason
    if asked["profile_id"] not in menu.profiles:
        return "unknown_profile"
    return None if asked["profile_id"] == menu.profile else reason


def _reply(
    sender: Sender, operation_id: str, status: str, code: str | None = None, **more: object
) -> Reply:
    lease = sender.lease
    body = {
        "instance_id": lease.instance,
        "caller_id": lease.caller,
        "session_id": lease.session,
        "lease_id": lease.lease,
        "lease_epoch": lease.epoch,
        "correlation_id": sender.correlation,
        "operation_id": operation_id,
        "status": status,
        "error_code": code,
        "remedy": _REMEDIES.get(code or ""),
    }
    return encoded(HTTP_STATUS.get(status, 409), body | more, _REMEDIES.get(code or ""))


def _error_reply(request: Request, error: ProblemError) -> Reply | None:
    """The gateway takes a plain error for `unknown`, so a refusal repeats the sender too."""
    try:
        sender = read_sender(request)
    except ProblemError:
        return None
    if request.path.startswith(_LOOKUP) or error.touched != "no":
        status = "unknown"
    else:
        # A change that was not let in may be a retry, whose first attempt can have run.
        status = "blocked" if request.method == "POST" and error.code != _INVALID else "rejected"
    body = _reply(sender, _operation_id_of(request) or sender.correlation, status, error.code).body
    return Reply(error.status, body, error.remedy)


def _operation_id_of(request: Request) -> str | None:
    named: Any = request.path.removeprefix(_LOOKUP) if request.path.startswith(_LOOKUP) else None
    if request.path == _CREATE:
        named = load_object(request.body)
        for key in ("user_data", "provenance", "operation_id"):
            named = named.get(key) if isinstance(named, dict) else None
    return named if isinstance(named, str) and is_safe_identity(named) else None


_route = partial(Route, error_reply=_error_reply)
ROUTES = (
    _route("GET", f"{_PREFIX}s", _list),
    _route("GET", f"{_PREFIX}/current", _current),
    _route("POST", f"{_PREFIX}/select", _select, has_body=True),
    _route("POST", _CREATE, _create, has_body=True),
    _route("GET", _LOOKUP + "{id}", _look_up),
)
