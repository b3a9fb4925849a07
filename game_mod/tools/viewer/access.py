"""Keeps other sites, and the machine's other accounts, from reading through the viewer."""

import os
import re
import socket
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from game_mod.home.folder import find_home, home_unusable
from game_mod.home.tokens import kept_token
from game_mod.protocol import admission

_ROOT = 0


def kept_secret() -> str:
    """Return the first part of the page's path. It is kept, so that an address outlasts a restart.

    A cookie would not do, since a browser sends it to every port of this host, whoever listens.
    """
    try:
        return quote(kept_token(find_home() / "viewer-token"), safe="")
    except OSError as error:
        raise home_unusable(error) from error


def admit(method: str, headers: dict[str, str]) -> None:
    """Let in our own page and programs. Another site may link here, and do nothing else."""
    is_link = headers.get("sec-fetch-dest") == "document"
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
    ours = f"http://{headers.get('host')}"
    if is_foreign or headers.get("origin", ours) != ours:
        raise admission.unsupported("origin", "Open the viewer's own page.")
    admission.refuse_web_pages({"host": headers.get("host", "")})
    if method not in ("GET", "HEAD"):
        raise admission.method_not_allowed(method, ("GET", "HEAD"))


def is_of_another_account(caller: tuple[str, int], viewer: tuple[str, int]) -> bool:
    """Whoever takes the port while the viewer is away gets the secret from a page that is open.

    So where the system tells whose a connection is, the secret is not enough. Root stands for
    nobody in particular: it relays for a browser outside WSL, and runs a viewer in a container.
    """
    if sys.platform != "linux" or os.geteuid() == _ROOT:
        return False
    row = re.compile(rf"{_as_listed(*caller)} \w*{_as_listed(*viewer)} (?:\S+ +){{4}}(\d+)")
    accounts: set[int] = set()
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            accounts |= set(map(int, row.findall(Path("/proc/net", table).read_text())))
    return bool(accounts - {_ROOT, os.geteuid()})


def _as_listed(host: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
