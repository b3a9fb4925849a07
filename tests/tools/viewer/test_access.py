"""Only the account that started a viewer can read through it."""

import os
import socket
import sys
from urllib.parse import urljoin

import pytest

from game_mod.protocol.errors import ToolError
from game_mod.tools.viewer.recordings import Shelf
from game_mod.tools.viewer.server import serving
from tests.support.shared import RELEASED
from tests.support.viewer import Spectator, spectating

RECORDING = RELEASED / "recording-1.jsonl"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def path_of_a_new_viewer():
    with spectating(Shelf(RECORDING)) as spectator:
        return spectator.base_url.path


def test_nothing_but_the_empty_page_is_served_without_the_secret():
    with spectating(Shelf(RECORDING)) as owner, Spectator(urljoin(owner.url, "/")) as other:
        secret = owner.base_url.path.strip("/")
        query = {"name": RECORDING.name, "story": owner.update(RECORDING.name).json()["story"]}
        for route in ("api/sources", "api/update", "api/view"):
            assert owner.get(route, params=query).status_code == 200
            for start in ("", f"{secret[:-1]}/", f"{secret}x/", "%C3%A9/"):
                reply = other.get(start + route, params=query)
                assert (reply.status_code, reply.json()["error"]["code"]) == (401, "unauthorized")
        page = other.get("")
        assert (page.status_code, page.text) == (200, owner.get("").text)
        assert owner.get("").headers["referrer-policy"] == "no-referrer"
        assert not owner.cookies
        assert not any(secret in one or "DEMO" in one for one in other.received)


def test_the_secret_lasts_until_its_file_is_deleted(home):
    first = path_of_a_new_viewer()
    file = home / "viewer-token"
    assert first == path_of_a_new_viewer() == f"/{file.read_text()}/"
    assert [one.stat().st_mode & 0o777 for one in (home, file)] == [0o700, 0o600]
    file.unlink()
    assert path_of_a_new_viewer() != first
    file.write_text("my/own?é#\n", encoding="utf-8")
    with spectating(Shelf(RECORDING)) as spectator:
        assert spectator.names() == [RECORDING.name]


def test_it_does_not_serve_without_a_secret(home):
    home.write_text("a file")
    with pytest.raises(ToolError, match="home_unusable"), serving(Shelf(RECORDING), 0):
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whose a connection is")
@pytest.mark.parametrize("host", ["127.0.0.1", "::ffff:127.0.0.1"])
def test_another_account_is_refused_even_with_the_secret(host, monkeypatch):
    caller = os.geteuid() or 4242
    with spectating(Shelf(RECORDING)) as spectator:
        url = spectator.base_url
        request = f"GET {url.path}api/sources HTTP/1.0\r\nHost: localhost\r\n\r\n"
        for viewers_account, status in ((caller, b"200"), (caller + 1, b"403")):
            monkeypatch.setattr(os, "geteuid", lambda account=viewers_account: account)
            with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as connection:
                os.fchown(connection.fileno(), caller, -1)
                connection.connect((host, url.port))
                connection.sendall(request.encode())
                assert connection.makefile("rb").read().split()[1] == status
