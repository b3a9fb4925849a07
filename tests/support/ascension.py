"""Calls the mod as the AI-Ascension gateway does, and checks every reply as it would."""

import itertools
import json
import re
import socket
import time
from dataclasses import dataclass, field, replace

from tests.support import contract, contract_additive, schemas
from tests.support.schemas import MAP, POTION, REST, SEEDED, V1, V2, V3
from tests.support.waiting import eventually

TOKEN = "test-token"

_V3_KEYS = (
    "state_id operation_id observation legal_actions action status transition error_code "
    "wait_for_millis wait_outcome recovery"
)
_V1_KEYS = "observation action status error_code effect_witness"
_NULLS = {
    V1: _V1_KEYS,
    V2: f"operation_id {_V1_KEYS}",
    V3: _V3_KEYS,
    MAP: "",
    SEEDED: "status canonical_seed observation effect_witness error_code",
    POTION: "status observation transition error_code",
    REST: "status observation transition effect_witness error_code",
}
_V4_NAMES = {POTION: "expert-action", REST: "expert-rest-action"}
V3_ROUTES = {
    "state": ("GET", "state"),
    "legal_actions": ("GET", "legal-actions"),
    "dispatch_action": ("POST", "action"),
    "wait": ("POST", "wait"),
    "reobserve": ("GET", "reobserve"),
    "recover": ("POST", "recover"),
}
_numbers = itertools.count(1)


class Reply(dict):
    """The JSON body, with the HTTP status and headers beside it."""

    def __init__(self, data):
        head, _, body = data.partition(b"\r\n\r\n")
        assert len(head) + 4 <= 8192
        assert len(body) <= 131072
        status_line, *lines = head.decode("ascii").split("\r\n")
        assert status_line.startswith("HTTP/1.1 ")
        assert all(re.fullmatch(r"[\w-]+: [ -~]*", line) for line in lines)
        self.http = int(status_line.split()[1])
        self.headers = {name.lower(): value for name, value in (x.split(": ", 1) for x in lines)}
        assert len(self.headers) == len(lines)
        assert "transfer-encoding" not in self.headers
        assert self.headers["content-length"] == str(len(body))
        self.body = body
        super().__init__(contract.parse(body))

    @property
    def outcome(self):
        return self.http, self.get("status"), self.get("error_code")

    @property
    def screen(self):
        return self["observation"]["state"]["state"]

    def ours(self, kind):
        """Return the legal actions of one of the mod's own kinds, which begin the action ids."""
        return [one for one in self["legal_actions"] if one["action_id"].split("/")[0] == kind]

    def legal(self, kind):
        return [one for one in self["legal_actions"] if one["action"]["kind"] == kind]


@dataclass
class Gateway:
    port: int
    token: str | None = TOKEN
    identity: dict = field(
        default_factory=lambda: {
            "instance_id": "instance-1",
            "caller_id": "harness",
            "session_id": "session-1",
            "lease_id": "lease-1",
            "lease_epoch": 1,
        }
    )
    offer: str | None = None
    dialect: str = schemas.DIGESTS[V3]

    def leased(self, **changes):
        return replace(self, identity=self.identity | changes)

    def exchange(self, *writes, half_close=False):
        """Send each part in its own write on a new connection, and allow 5 s in total."""
        deadline = time.monotonic() + 5
        with socket.create_connection(("127.0.0.1", self.port), timeout=2) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for data in writes:
                connection.sendall(data)
            if half_close:
                connection.shutdown(socket.SHUT_WR)
            received = b""
            while True:
                connection.settimeout(max(deadline - time.monotonic(), 0.001))
                if not (data := connection.recv(65536)):
                    return Reply(received)
                received += data

    def identity_headers(self, correlation="corr-1"):
        identity = self.identity | {"correlation_id": correlation}
        return {f"x-sts2-{name.replace('_', '-')}": str(value) for name, value in identity.items()}

    def head(self, method, path, body=b"", correlation="corr-1", headers=None):
        """Build a request head. `headers` adds headers, and a value of None removes one."""
        lines = {
            "Authorization": self.token and f"Bearer {self.token}",
            "Host": f"127.0.0.1:{self.port}",
            "Content-Length": len(body),
            "Content-Type": "application/json" if body else None,
            "Connection": "close",
            "x-game-mod-offer": self.offer,
            **self.identity_headers(correlation),
        } | (headers or {})
        text = "".join(f"{name}: {value}\r\n" for name, value in lines.items() if value is not None)
        return f"{method} {path} HTTP/1.1\r\n{text}\r\n".encode()

    def send(self, method, path, body=b"", correlation="corr-1", headers=None):
        return self.exchange(self.head(method, path, body, correlation, headers), body)

    def message(self, profile, kind, /, **fields):
        identity = {name: value for name, value in self.identity.items() if name != "caller_id"}
        common = {"correlation_id": f"corr-{next(_numbers)}", "generation": 0}
        nulls = dict.fromkeys(_NULLS[profile].split())
        kind = {"kind": f"{kind}_request"}
        head = schemas.head(profile) | ({"schema_digest": self.dialect} if profile == V3 else {})
        return head | identity | common | kind | nulls | fields

    def _call(self, check, method, path, message, *, with_body=True):
        body = json.dumps(message).encode() if with_body else b""
        reply = self.send(method, path, body, message["correlation_id"])
        if set(reply) != {"error_code"}:
            check(message, reply.http, reply)
        return reply

    def ready(self):
        return self.send("GET", "/health/ready", headers={f"x-sts2-{n}": None for n in _IDENTITY})

    def v1_state(self):
        message = self.message(V1, "state")
        path = "/api/v1/runtime/state"
        return self._call(contract.check_v1, "GET", path, message, with_body=False)

    def v1_probe(self, generation, **fields):
        fields = {"generation": generation, "action": {"action_id": "show_runtime_probe"}} | fields
        message = self.message(V1, "action", **fields)
        return self._call(contract.check_v1, "POST", "/api/v1/runtime/action", message)

    def v2_state(self):
        message = self.message(V2, "state")
        path = "/api/v2/runtime/state"
        return self._call(contract.check_v2, "GET", path, message, with_body=False)

    def v2_end_turn(self, operation_id, generation, **fields):
        named = {"operation_id": operation_id, "generation": generation}
        message = self.message(
            V2, "action", **named | {"action": {"action_id": "end_turn"}} | fields
        )
        return self._call(contract.check_v2, "POST", "/api/v2/runtime/action", message)

    def v2_lookup(self, operation_id):
        message = self.message(V2, "reconcile", operation_id=operation_id)
        path = f"/api/v2/runtime/operations/{operation_id}"
        return self._call(contract.check_v2, "GET", path, message, with_body=False)

    def v3(self, kind, **fields):
        method, route = V3_ROUTES[kind]
        message = self.message(V3, kind, **fields)
        return self._call(contract.check_v3, method, f"/api/v3/runtime/{route}", message)

    def state(self):
        return self.v3("state")

    def dispatch(self, state, action, operation_id=None):
        return self.v3(
            "dispatch_action",
            generation=state["generation"],
            state_id=state["state_id"],
            operation_id=operation_id or f"op-{next(_numbers)}",
            action=action,
        )

    def wait(self, operation_id, millis=4000):
        return self.v3("wait", operation_id=operation_id, wait_for_millis=millis)

    def reconcile(self, operation_id):
        return self.v3("recover", recovery={"kind": "reconcile", "operation_id": operation_id})

    def act(self, state, action):
        """Dispatch, and wait for as long as it takes to settle."""
        reply = self.dispatch(state, action)
        while reply.get("error_code") == "settlement_unproven":
            reply = self.wait(reply["operation_id"])
        assert reply.outcome == (200, "settled", None)
        assert reply["transition"]["from_generation"] == state["generation"]
        return reply

    def expert_state(self):
        reply = self.send("GET", "/api/v4/runtime/expert-state")
        if reply.http == 200:
            contract_additive.check_expert(reply)
        return reply

    def map(self):
        message = self.message(MAP, "snapshot")
        check = contract_additive.check_map
        return self._call(check, "GET", "/api/map/v1/snapshot", message, with_body=False)[
            "snapshot"
        ]

    def expert_request(self, profile, state, action, operation_id=None):
        named = {"generation": state["generation"], "state_id": state["state_id"]}
        named["operation_id"] = operation_id or f"op-{next(_numbers)}"
        return self.message(profile, "action", profile=_V4_NAMES[profile], action=action, **named)

    def expert_act(self, profile, state, action, operation_id=None):
        request = self.expert_request(profile, state, action, operation_id)
        path = f"/api/v4/runtime/{_V4_NAMES[profile]}"
        return self._call(contract_additive.ACTION_CHECKS[profile], "POST", path, request)

    def expert_reconcile(self, profile, state, action, operation_id):
        """Look up an operation, given the profile, state and action of the original request.

        The real gateway remembers those three values.
        """
        request = self.expert_request(profile, state, action, operation_id)
        path = f"/api/v4/runtime/{_V4_NAMES[profile]}s/{operation_id}"
        check = contract_additive.ACTION_CHECKS[profile]
        return self._call(check, "GET", path, request, with_body=False)

    def seeded_request(self, generation, seed, operation_id=None, **context):
        context = contract_additive.seeded_context(**context)
        return self.message(
            SEEDED,
            "start",
            generation=generation,
            operation_id=operation_id or f"op-{next(_numbers)}",
            requested_seed=seed,
            run_mode="seeded_training",
            selected_context=context,
            context_digest=context["context_digest"],
        )

    def seeded_start(self, request):
        return self._call(contract_additive.check_seeded, "POST", "/v2/seeded-run", request)

    def seeded_reconcile(self, request):
        request = request | {"kind": "reconcile_request", "correlation_id": "corr-again"}
        path = f"/v2/seeded-operations/{request['operation_id']}"
        return self._call(contract_additive.check_seeded, "GET", path, request, with_body=False)

    def decision(self):
        """Wait for a state that offers an action."""
        return eventually(lambda: (state := self.state())["legal_actions"] and state)


_IDENTITY = ("instance-id", "caller-id", "session-id", "lease-id", "lease-epoch", "correlation-id")
