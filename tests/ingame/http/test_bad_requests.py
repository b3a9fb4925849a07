"""Each bad request gets its contract error, touches nothing, and leaves the server serving.

Unless it says otherwise, each is a legal start of a run with one thing wrong.
"""

import http.client
import json
import socket

import pytest

from tests.support import contract
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.schemas import V1, V2, V3

ACTION = "/api/v3/runtime/action"


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    with borrow(tmp_path_factory.mktemp("game")) as game:
        yield game


@pytest.fixture
def gateway(game):
    yield game.gateway
    assert game.gateway.decision().screen == "setup"
    assert game.inputs() == []


@pytest.fixture
def start(gateway):
    menu = gateway.decision()
    named = {"generation": menu["generation"], "state_id": menu["state_id"]}
    fields = {"correlation_id": "corr-1", "operation_id": "op-1", **named}
    return gateway.message(V3, "dispatch_action", action=menu["legal_actions"][0], **fields)


@pytest.fixture
def body(start):
    return json.dumps(start).encode()


def assert_plain(reply, status, code, **details):
    assert (reply.http, reply) == (status, {"error_code": code, **details})
    assert reply.headers["x-game-mod-remedy"]
    assert TOKEN not in str(reply.headers)


@pytest.mark.parametrize(
    "value", [None, "", "Bearer", "Bearer wrong", f"bearer {TOKEN}", f"Bearer {TOKEN}x", "Bearer é"]
)
def test_a_missing_or_wrong_token(gateway, body, value):
    headers = {"Authorization": value}
    assert_plain(gateway.send("POST", ACTION, body, headers=headers), 401, "unauthorized")
    for path in ("/health/ready", "/nowhere"):
        assert_plain(gateway.send("GET", path, headers=headers), 401, "unauthorized")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b" HTTP/1.1", b" HTTP/1.0"),
        (b" HTTP/1.1", b""),
        (b"POST ", b"\x16\x03\x01 "),
        (b"Host:", b"no colon\r\nHost:"),
        (b"Host:", b": no name\r\nHost:"),
        (b"Host:", b"X-Bytes: \xff\xfe\r\nHost:"),
        (b"Host:", b"X-Folded: one\r\n two\r\nHost:"),
        (b"Host:", b"x-sts2-lease-id: lease-1\r\nHost:"),
        (b"Host:", b"Content-Length: LENGTH\r\nHost:"),
        (b"Host:", b"X-Host:"),
        (b"Content-Length: ", b"Content-Length: -"),
        (b"Content-Length: ", b"Content-Length: 0x"),
    ],
)
def test_a_malformed_head(gateway, body, old, new):
    head = gateway.head("POST", ACTION, body).replace(
        old, new.replace(b"LENGTH", b"%d" % len(body))
    )
    assert_plain(gateway.exchange(head, body), 400, "malformed_request")


def test_a_body_that_is_not_as_long_as_declared(gateway, body):
    head = gateway.head("POST", ACTION, body)
    assert_plain(gateway.exchange(head, body[:-1], half_close=True), 400, "malformed_request")
    assert_plain(gateway.exchange(head + body + b" "), 400, "malformed_request")


def test_the_limit_on_a_head_is_exact(gateway):
    def head(size):
        bare = len(gateway.head("GET", "/health/ready", headers={"X-Pad": ""}))
        return gateway.head("GET", "/health/ready", headers={"X-Pad": "x" * (size - bare)})

    assert gateway.exchange(head(8192)).http == 200
    for data in (head(8193), head(100_000), head(100_000)[:-4]):
        assert_plain(gateway.exchange(data), 413, "malformed_request")


def test_the_limit_on_a_body_is_exact(gateway, body):
    read = json.dumps(gateway.message(V3, "state", correlation_id="corr-1")).encode()
    assert gateway.send("GET", "/api/v3/runtime/state", read.ljust(16384)).http == 200
    for size in (16385, 1_000_000):
        assert_plain(gateway.send("POST", ACTION, body.ljust(size)), 413, "malformed_request")
    # Refused by its declared size, without waiting for it.
    promise = gateway.head("POST", ACTION, body, headers={"Content-Length": 10**15})
    assert_plain(gateway.exchange(promise), 413, "malformed_request")


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Origin", "https://page.example"),
        ("Origin", "null"),
        ("Host", "page.example"),
        ("Host", "localhost.page.example:80"),
        ("Transfer-Encoding", "chunked"),
    ],
)
def test_a_refused_header(gateway, body, header, value):
    reply = gateway.send("POST", ACTION, body, headers={header: value})
    assert_plain(reply, 400, "unsupported_header", rejected_header=header.lower())


@pytest.mark.parametrize(
    ("method", "path", "headers"),
    [
        ("PUT", ACTION, {}),
        ("POST", f"{ACTION}/", {}),
        ("POST", f"{ACTION}?now", {}),
        ("POST", "/api/v3/runtime/%61ction", {}),
        ("POST", ACTION, {"Content-Type": None}),
        ("POST", ACTION, {"Content-Type": "text/plain"}),
        ("POST", ACTION, {"Content-Type": "application/json; charset=utf-16"}),
        ("GET", "/api/v2/runtime/state", {}),
        ("GET", "/api/v3/runtime/operations/op-1", {}),
    ],
)
def test_no_such_route(gateway, body, method, path, headers):
    assert_plain(gateway.send(method, path, body, headers=headers), 404, "route_not_found")


@pytest.mark.parametrize(
    ("header", "value", "code"),
    [
        *[
            (name, None, f"missing_{name.replace('-', '_')}")
            for name in ("instance-id", "caller-id", "session-id", "lease-id", "lease-epoch")
        ],
        ("correlation-id", None, "missing_correlation_id"),
        ("caller-id", "a..b", "unsafe_identity"),
        ("caller-id", "a b", "unsafe_identity"),
        ("caller-id", "a" * 129, "unsafe_identity"),
        ("lease-epoch", "-1", "invalid_runtime_context"),
        ("lease-epoch", str(2**53), "invalid_runtime_context"),
    ],
)
def test_a_bad_identity_header(gateway, body, header, value, code):
    assert_plain(gateway.send("POST", ACTION, body, headers={f"x-sts2-{header}": value}), 400, code)


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda body: body[:-1] + b', "status": null}', id="repeated key"),
        pytest.param(lambda body: body[:-1], id="cut off"),
        pytest.param(lambda body: b"[" + body + b"]", id="no object"),
        pytest.param(lambda body: body.decode().encode("utf-16"), id="UTF-16"),
        pytest.param(lambda body: body.replace(b"null", b"NaN"), id="NaN"),
        pytest.param(lambda body: body.replace(b"null", b"9" * 5000, 1), id="huge number"),
        pytest.param(lambda body: body.replace(b"dispatch_action_", b"wait_"), id="other kind"),
        pytest.param(lambda _: b"[" * 16000, id="deep"),
    ],
)
def test_a_v3_body_that_is_not_the_message_of_its_route(gateway, body, spoil):
    assert_plain(gateway.send("POST", ACTION, spoil(body)), 400, "invalid_route_message")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"kind": "start_run"', '"kind": "start_run", "kind": "start_run"'),
        ('"kind": "start_run"', '"kind": "start_run", "seed": "1"'),
        ('"kind": "start_run"', '"kind": "win"'),
        ('"lease_epoch": 1', '"lease_epoch": 1.0'),
        ('"lease_epoch": 1', '"lease_epoch": true'),
        ('"lease_epoch": 1', '"lease_epoch": "1"'),
        ('"lease_epoch": 1', '"lease_epoch": 2'),
        ('"generation": ', '"generation": -'),
        ('"op-1"', "1"),
        ('"op-1"', '"op-1\\n"'),
        ('"op-1"', '"\\ud800"'),
        ('"corr-1"', '"corr-2"'),
        ('"schema_digest": "0', '"schema_digest": "1'),
        ('"status": null, ', ""),
        ('"status": null', '"status": "settled"'),
        ('"status": null', '"status": null, "\\r\\nSet-Cookie: é\\ud800": null'),
    ],
)
def test_an_invalid_v3_envelope(gateway, start, body, old, new):
    assert old.encode() in body
    reply = gateway.send("POST", ACTION, body.replace(old.encode(), new.encode()))
    assert reply.http == 400
    contract.check_v3(start, reply.http, reply)
    assert reply["observation"]["state"]["code"] == "invalid_runtime_v3_envelope"
    assert set(reply.headers) == {"content-type", "content-length", "connection"} | {
        "x-game-mod-remedy"
    }


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"schema_digest": "0" * 64}, "invalid_runtime_v2_envelope"),
        ({"extra": None}, "invalid_runtime_v2_envelope"),
        ({"provenance": {}}, "invalid_runtime_v2_provenance"),
        ({"session_id": "session-2"}, "invalid_runtime_v2_identity"),
        ({"operation_id": "a..b"}, "invalid_operation_id"),
        ({"action": {"action_id": "rest"}}, "invalid_runtime_v2_action_shape"),
        ({"generation": "1"}, "invalid_runtime_v2_value"),
    ],
)
def test_an_invalid_v2_envelope(gateway, change, code):
    assert_plain(
        gateway.v2_end_turn(**{"operation_id": "op-1", "generation": 1} | change), 400, code
    )


def test_repeated_keys_in_v1_and_v2(gateway):
    def send(profile, action_id, **fields):
        action = {"action_id": action_id}
        message = gateway.message(profile, "action", correlation_id="c", action=action, **fields)
        body = json.dumps(message)[:-1] + ', "status": null}'
        return gateway.send("POST", f"/api/{profile[-2:]}/runtime/action", body.encode(), "c")

    assert_plain(send(V2, "end_turn", operation_id="op-1"), 400, "invalid_runtime_v2_json")
    assert send(V1, "show_runtime_probe").outcome == (400, "rejected", "invalid_runtime_envelope")
    assert gateway.v1_probe(False).outcome == (400, "rejected", "invalid_runtime_envelope")
    assert gateway.v1_state()["observation"]["action_count"] == 0


@pytest.mark.parametrize("name", ["action", "rest-action"])
def test_an_invalid_expert_envelope(gateway, body, name):
    code = f"invalid_runtime_v4_expert_{name.replace('-', '_')}_envelope"
    assert_plain(gateway.send("POST", f"/api/v4/runtime/expert-{name}", body), 400, code)


@pytest.mark.parametrize("operation_id", ["", "../state", "a%20b"])
def test_an_unsafe_id_in_a_v2_lookup(gateway, operation_id):
    assert_plain(gateway.v2_lookup(operation_id), 400, "unsafe_operation_id")


def test_an_ordinary_client_works_on_one_kept_connection(gateway):
    client = http.client.HTTPConnection("localhost", gateway.port, timeout=5)
    message = gateway.message(V3, "state")
    headers = gateway.identity_headers(message["correlation_id"]) | {
        "Authorization": f"Bearer {TOKEN}",
        "Content-Type": "application/json; charset=UTF-8",
        "User-Agent": "ordinary/1.0",
    }
    sockets = set()
    for _ in range(3):
        client.request("GET", "/api/v3/runtime/state", json.dumps(message), headers)
        sockets.add(client.sock)
        response = client.getresponse()
        contract.check_v3(message, response.status, json.load(response))
    client.request("HEAD", "/health/ready", headers=headers)
    assert client.getresponse().status == 404
    assert len(sockets) == 1


def test_more_silent_connections_than_the_limit_do_not_shut_out_the_token(gateway):
    silent = [socket.create_connection(("127.0.0.1", gateway.port)) for _ in range(200)]
    try:
        assert gateway.ready().http == 200
        silent[0].settimeout(5)
        assert silent[0].recv(1) == b""
    finally:
        for connection in silent:
            connection.close()
