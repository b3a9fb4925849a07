"""`manifest`: the content manifest id that AI-Ascension's gateway must be configured with."""

import argparse
import re
import time

import httpx2

from game_mod.client.address import Address, find_address
from game_mod.client.errors import GameError, UnreachableError, problem
from game_mod.protocol.lease import CORRELATION_HEADER
from game_mod.protocol.parsing import load_object
from game_mod.tools.cli.arguments import GAME_HERE, JSON, print_json, timeout
from game_mod.tools.cli.declaring import command

_PATH = "/api/v1/game-information/content-manifest"
# The mod holds a reply for up to five seconds, and says one of these while it is still loading.
_REPLY_SECONDS = 10.0
_NOT_YET = (503, 504)
_PAUSE_SECONDS = 0.2


@command(GAME_HERE, timeout(), JSON)
def _manifest(options: argparse.Namespace) -> None:
    """Print the content manifest id, for AI-Ascension's gateway."""
    reply = _ask(find_address(options.game, None), time.monotonic() + options.timeout)
    manifest = (load_object(reply.content) or {}).get("manifest")
    id = manifest.get("inventory_revision") if isinstance(manifest, dict) else None
    if not re.fullmatch(r"[0-9a-f]{64}", str(id)):
        cause = f"The game gave no manifest, with status {reply.status_code}."
        remedy = "Name a game and not a gateway, give its token, and wait for its main menu."
        raise GameError(problem("no_manifest", cause, remedy))
    if options.json:
        print_json({"content_manifest_id": id})
    else:
        print(id)


def _ask(address: Address, deadline: float) -> httpx2.Response:
    with address.client() as http:
        while True:
            try:
                reply = http.get(
                    _PATH, headers={CORRELATION_HEADER: "manifest"}, timeout=_REPLY_SECONDS
                )
            except httpx2.HTTPError as error:
                remedy = "See that it is running, with `game-mod list`."
                raise UnreachableError(
                    problem("unreachable", "The game does not answer.", remedy)
                ) from error
            if reply.status_code not in _NOT_YET or time.monotonic() > deadline:
                return reply
            time.sleep(_PAUSE_SECONDS)
