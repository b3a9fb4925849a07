"""The viewer's server with recordings: whom it answers, and what it gives away."""

import http.client
import json
import os
import shutil
import socket
from contextlib import closing

import pytest

from game_mod.tools import cli
from game_mod.tools.viewer.recordings import Shelf
from tests.support.servers import serve
from tests.support.shared import RELEASED
from tests.support.viewer import Spectator, spectating

OLD, NEW = RELEASED / "recording-1.jsonl", RELEASED / "recording-2.jsonl"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "served/runs/deeper").mkdir(parents=True)
    for name in ("served/a.jsonl", "served/runs/b c#.jsonl", "served/runs/deeper/c.jsonl"):
        shutil.copy(OLD, tmp_path / name)
    for name in ("outside.jsonl", "served/other.txt"):
        shutil.copy(OLD, tmp_path / name)
    return tmp_path / "served"


@pytest.fixture
def spectator(folder):
    with spectating(Shelf(folder)) as spectator:
        yield spectator


def refusal(reply):
    return reply.status_code, reply.json()["error"]["code"]


def test_it_only_reads(spectator):
    for method in ("POST", "PUT", "PATCH", "DELETE", "OPTIONS"):
        reply = spectator.request(method, "api/sources", headers={"connection": "close"})
        assert refusal(reply) == (405, "method_not_allowed")
    assert refusal(spectator.get("play/v1/state")) == (404, "route_not_found")
    page = spectator.get("")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert not any(name.startswith("access-control") for name in page.headers)
    assert spectator.head("").headers["content-length"] == str(len(page.content))


def test_a_body_is_not_taken_for_the_next_request(spectator):
    inner = b"GET /api/sources HTTP/1.1\r\nHost: localhost\r\n\r\n"
    head = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(inner)
    with socket.create_connection(("127.0.0.1", spectator.base_url.port)) as connection:
        connection.sendall(head + inner)
        assert connection.makefile("rb").read().count(b"HTTP/1.1 ") == 1


def test_other_sites_may_link_to_it_and_do_nothing_else(spectator):
    port = spectator.base_url.port
    for headers in (
        {"host": f"site.example:{port}"},
        {"host": "127.0.0.1.site.example"},
        {"host": f"site.example:{port}", "origin": f"http://site.example:{port}"},
        {"origin": "https://site.example"},
        {"origin": f"http://127.0.0.1:{port + 1}"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"},
    ):
        for path in ("", "api/sources"):
            assert refusal(spectator.get(path, headers=headers)) == (400, "unsupported_header")
    for headers in (
        {"host": f"localhost:{port}"},
        {"origin": f"http://127.0.0.1:{port}"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"},
    ):
        assert spectator.get("", headers=headers).status_code == 200


def test_no_name_leads_out_of_the_folder(folder, spectator):
    outside = folder.parent / "outside.jsonl"
    (folder / "link.jsonl").symlink_to(outside)
    (folder / "linked").symlink_to(folder.parent)
    os.mkfifo(folder / "pipe.jsonl")
    shutil.copy(OLD, folder / os.fsdecode(b"not text \xff.jsonl"))
    assert spectator.names() == ["a.jsonl", "runs/b c#.jsonl"]
    assert all(spectator.update(name).is_success for name in spectator.names())
    climbing = ("../outside.jsonl", "runs/../../outside.jsonl", "..\\outside.jsonl", str(outside))
    others = ("link.jsonl", "linked/outside.jsonl", "pipe.jsonl", "other.txt", "a.jsonl\0", "")
    for name in (*climbing, *others, "runs/deeper/c.jsonl"):
        assert refusal(spectator.update(name)) == (404, "no_such_run")
    with spectating(Shelf(folder / "a.jsonl")) as of_one_file:
        assert refusal(of_one_file.update("runs/b c#.jsonl")) == (404, "no_such_run")


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/types.d.ts", "/a.jsonl"])
def test_no_path_leads_to_anything_but_the_page(spectator, path):
    # Unlike httpx, this client sends the path as it is written.
    with closing(http.client.HTTPConnection("127.0.0.1", spectator.base_url.port)) as client:
        client.request("GET", spectator.base_url.path.rstrip("/") + path)
        assert client.getresponse().status == 404


def test_a_page_is_sent_only_what_it_lacks(spectator):
    whole = spectator.update("a.jsonl").json()
    known = {"name": "a.jsonl", "story": whole["story"], "index": 4}
    same = spectator.get("api/update", params=known | {"version": whole["version"]})
    assert same.status_code == 204
    assert spectator.get("api/update", params=known).json()["decisions"] == whole["decisions"][4:]
    assert spectator.get("api/update", params=known | {"story": "another"}).json() == whole
    assert spectator.view("a.jsonl", whole, 6)["error"]["code"] == "no_such_decision"
    for index in ("-1", "x"):
        assert spectator.get("api/view", params=known | {"index": index}).status_code == 400


@pytest.mark.parametrize(("path", "count", "card"), [(OLD, 6, "Big Swing"), (NEW, 137, "Echo Jab")])
def test_a_released_recording_shows_what_it_has(path, count, card, tmp_path):
    with serve(tmp_path, "view", path) as server, Spectator(server.url) as spectator:
        update = spectator.update(path.name).json()
        view = spectator.view(path.name, update, 2)
    assert (update["title"], len(update["decisions"])) == ("Ironclad, seed DEMO", count)
    assert "only summaries" in update["remark"]
    assert update["decisions"][2]["label"] == f"Play {card} on Cellar Newt"
    assert (
        update["outline"]["floors"][0].items() >= {"number": 0, "health": [70], "gold": 50}.items()
    )
    assert (view["state"], view["summary"]["enemies"]) == (None, "29")
    assert view["map"]["visited"] == ["node:0:1:monster"]


def with_states(packed):
    header, *decisions = OLD.read_text().splitlines()
    header = json.dumps(json.loads(header) | {"version": 2, "has_states": True})
    return "\n".join([header, *decisions, json.dumps({"states": packed})]).encode()


DAMAGED = {
    "is empty": b"",
    "cannot be read": b"\xfd7zXZ\x00\xff",
    "line 3 is not one whole JSON object": OLD.read_bytes()[:500],
    "with 5 of 6 decisions": b"\n".join(OLD.read_bytes().splitlines()[:-1]),
    "has format 99": OLD.read_bytes().replace(b'"version": 1', b'"version": 99'),
}


def test_a_damaged_file_says_what_is_wrong_and_spoils_no_other(
    folder, spectator, capsys, monkeypatch
):
    monkeypatch.setattr(cli, "_prepare_process", lambda: None)
    damaged = folder / "damaged.jsonl"
    for cause, content in DAMAGED.items():
        damaged.write_bytes(content)
        assert cause in spectator.update(damaged.name).json()["error"]["message"]
        assert spectator.update("a.jsonl").is_success
        assert cli.main(["view", str(damaged), "--port", "0"]) == 1
        assert cause in capsys.readouterr().err
    shutil.copy(OLD, damaged)
    assert spectator.update(damaged.name).is_success
    assert cli.main(["view", str(folder / "missing.jsonl"), "--port", "0"]) == 1
    assert capsys.readouterr().err.startswith("invalid_recording")
    assert cli.main(["view", str(folder), "--port", str(spectator.base_url.port)]) == 1
    assert capsys.readouterr().err.startswith("listen_failed")


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (with_states("bm90IHh6"), "on line 8, the recording's states are damaged"),
        (with_states("bm90IHh6")[:-5], "line 8 is not one whole JSON object"),
        (with_states("").rpartition(b"\n")[0], "ends after line 7, without its states"),
    ],
)
def test_damaged_states_leave_the_decisions(content, fault, folder, spectator):
    (folder / "damaged.jsonl").write_bytes(content)
    update, whole = (spectator.update(name).json() for name in ("damaged.jsonl", "a.jsonl"))
    assert fault in update["remark"]
    assert (update["run"], update["decisions"]) == (whole["run"], whole["decisions"])


def test_a_runs_id_outlasts_an_editor_and_finds_only_that_run(folder, spectator):
    id = spectator.update("a.jsonl").json()["run"]
    (folder / "runs/saved.jsonl").write_text(OLD.read_text(), "utf-16", newline="\r\n")
    shutil.copy(NEW, folder / "saved.jsonl")
    assert len(spectator.update("saved.jsonl", run=id).json()["decisions"]) == 6
    rivals = spectator.get("api/rivals", params={"name": "a.jsonl"}).json()["sources"]
    assert [one["name"] for one in rivals] == ["runs/b c#.jsonl", "runs/saved.jsonl", "saved.jsonl"]
    (folder / "runs/saved.jsonl").unlink()
    assert refusal(spectator.update("saved.jsonl", run=id)) == (404, "another_run")


def test_only_runs_of_one_seed_are_compared(folder, spectator):
    (folder / "other.jsonl").write_text(OLD.read_text().replace("DEMO", "OTHER"))

    def compared(other):
        return spectator.get("api/comparison", params={"name": "a.jsonl", "beside": other})

    assert compared("runs/b c#.jsonl").json()["parting"] is None
    assert refusal(compared("other.jsonl")) == (422, "not_comparable")
    assert "other.jsonl" not in spectator.get("api/rivals", params={"name": "a.jsonl"}).text
