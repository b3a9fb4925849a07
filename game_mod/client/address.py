"""Finds the game to talk to."""

import os
import re
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2

from game_mod.client.errors import UnreachableError, problem
from game_mod.home.folder import IN_WSL, is_in_wsl
from game_mod.home.records import UNIX, GameRecord, running_games
from game_mod.protocol.gateway_messages import NAME_PATTERN
from game_mod.protocol.messages import OFFER_HEADER

# This is just under the five minutes for which the mod keeps an idle connection open.
_KEEP_SECONDS = 280.0


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)
    instance: str | None = None
    """At a gateway, the game to use. None means the first that is free."""
    session: str | None = None
    """At a gateway, the name under which operations are kept. None means a new one."""
    only_watches: bool = False
    """At a gateway, whether to do without a lease."""
    takes_any_game: bool = True
    """If this is false, a gateway that has several games needs an `instance`."""
    record: GameRecord | None = None
    """The record of a private game, which cannot be found by its URL."""

    def client(self, *, all_actions: bool = False) -> httpx2.Client:
        transport = httpx2.HTTPTransport(**self._transport_options())
        return httpx2.Client(transport=transport, **self._client_options(all_actions))

    def async_client(
        self, transport: httpx2.AsyncBaseTransport | None = None, *, all_actions: bool = False
    ) -> httpx2.AsyncClient:
        transport = transport or httpx2.AsyncHTTPTransport(**self._transport_options())
        return httpx2.AsyncClient(transport=transport, **self._client_options(all_actions))

    def _transport_options(self) -> dict[str, Any]:
        return {
            "uds": self.url.removeprefix(UNIX) if self.url.startswith(UNIX) else None,
            "limits": httpx2.Limits(keepalive_expiry=_KEEP_SECONDS),
            # Loading certificates takes longer than a hundred calls, so only HTTPS loads them.
            "verify": self.url.startswith("https:"),
        }

    def _client_options(self, all_actions: bool) -> dict[str, Any]:
        origin = "http://localhost" if self.url.startswith(UNIX) else self.url.rstrip("/")
        headers = {b"authorization": f"Bearer {self.token}".encode()}
        if all_actions:
            headers[OFFER_HEADER.encode()] = b"all"
        # A proxy from the environment would be sent the token, and could not reach the game.
        return {"base_url": origin, "headers": headers, "trust_env": False}


def find_address(
    game: str | None, token: str | None, instance: str | None = None, session: str | None = None
) -> Address:
    if not all(name is None or re.fullmatch(NAME_PATTERN, name) for name in (instance, session)):
        cause, remedy = "The instance or the session is no name.", "Use 1-64 of A-Z a-z 0-9 _ -."
        raise UnreachableError(problem("invalid_address", cause, remedy))
    return replace(_find_game(game, token), instance=instance, session=session)


def _find_game(game: str | None, token: str | None) -> Address:
    """Find a game's URL and token. `game` is a URL, or the id or pid of a running game."""
    if game is None and (game := os.environ.get("GAME_MOD_URL") or None):
        token = token or os.environ.get("GAME_MOD_TOKEN")
    records = running_games()
    if game is None or ":" not in game:
        record = choose_record(records, game)
        return checked_address(record.url, token or record.token)
    known = next((one.token for one in records if one.url == game.rstrip("/")), None)
    return checked_address(game, token or known or os.environ.get("GAME_MOD_TOKEN") or "")


def choose_record(records: list[GameRecord], game: str | None) -> GameRecord:
    chosen = [one for one in records if game in (None, one.id, str(one.pid), one.url)]
    if len(chosen) == 1:
        return chosen[0]
    if not records:
        remedy = "Start the game with the mod installed, or a simulated one with `game-mod sim`."
        remedy += f" {IN_WSL}" if is_in_wsl() else ""
        raise UnreachableError(problem("no_game", "No running game was found.", remedy))
    remedy = f"Name one of {', '.join(one.id for one in records)}, as `game-mod list` shows them."
    if chosen:
        raise UnreachableError(problem("several_games", "Several games are running.", remedy))
    raise UnreachableError(problem("no_game", "No running game has that id.", remedy))


def checked_address(url: str, token: str) -> Address:
    try:
        parsed = httpx2.URL(url)
        is_url = parsed.scheme in ("http", "https") and bool(parsed.host) and not parsed.userinfo
        is_url = is_url and 0 < (parsed.port or 80) < 2**16
    except (httpx2.InvalidURL, UnicodeError):
        is_url = False
    if not is_url and not (url.startswith(UNIX) and url.isprintable()):
        remedy = "Write it as http://127.0.0.1:15526, or as unix: and the path of a socket."
        raise UnreachableError(problem("invalid_address", "That is no usable URL.", remedy))
    if not token or not token.isprintable() or " " in token:
        remedy = (
            "Give the game's token, or set GAME_MOD_TOKEN. If the game runs on this machine, "
            "`game-mod list` shows its present address."
        )
        raise UnreachableError(problem("token_missing", "There is no usable token.", remedy))
    return Address(url, token)
