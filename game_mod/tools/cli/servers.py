"""The `gateway` and `mcp` commands. They import their optional packages only when they run."""

import argparse
import importlib.util
import re
import sys
from pathlib import Path
from typing import cast

from game_mod.client.address import Address, checked_address
from game_mod.home.folder import find_home, home_unusable, make_private_folder
from game_mod.home.tokens import kept_token, read_token
from game_mod.protocol.errors import ProblemError, ToolError
from game_mod.protocol.gateway_messages import NAME_PATTERN, Scope
from game_mod.protocol.synchronization import PEER_PATTERN
from game_mod.tools.cli.arguments import GAME_DIR, named_path, number
from game_mod.tools.cli.declaring import command, flag, one_of, switch
from game_mod.tools.cli.simulation import SIM, simulation, simulation_of
from game_mod.tools.launching.fleet import Order
from game_mod.tools.launching.options import MOST_GAMES
from game_mod.tools.launching.spec import LENT, GameSpec

# The AI-Ascension gateway uses port 15525, and the mod uses 15526.
_GATEWAY_PORT = 15527
_MOST_SIMULATED = 32
_DEFAULT_CALLERS = (("player", "play"), ("spectator", "read"))


def _caller(text: str) -> tuple[str, str]:
    # A caller's name must be in lower case, because it becomes the name of a token file.
    if not (match := re.fullmatch(r"([a-z0-9_-]{1,32}):(read|play)", text)):
        raise argparse.ArgumentTypeError("use 1-32 of a-z 0-9 _ -, then :play or :read")
    return match[1], match[2]


def _instance(text: str) -> str:
    if not re.fullmatch(NAME_PATTERN, text):
        raise argparse.ArgumentTypeError("use an id such as game-15526 or sim-1")
    return text


def _roster(text: str) -> dict[str, str | None]:
    entries = [entry.partition("=") for entry in text.split(",")]
    roster = {peer: _instance(id) if has_id else None for peer, has_id, id in entries}
    if not all(re.fullmatch(PEER_PATTERN, peer) for peer in roster):
        raise argparse.ArgumentTypeError("use 1-128 of A-Z a-z 0-9 _ . : / - for a peer")
    if not 2 <= len(roster) == len(entries) <= 4 or not any(roster.values()):
        raise argparse.ArgumentTypeError(
            "name 2 to 4 different peers, at least one with its instance, as in ann=sim-1,bob"
        )
    return roster


@command(
    flag("--port P", "on loopback; 0 is any free one", number(0, 65535), default=_GATEWAY_PORT),
    one_of(
        flag(
            "--launch N",
            "launch this many real games, headless and with user data of their own",
            number(1, MOST_GAMES),
        ),
        flag(
            "--sim N",
            "front this many simulated games (default: the games that are running)",
            number(1, _MOST_SIMULATED),
        ),
    ),
    GAME_DIR,
    simulation(),
    flag(
        "--caller NAME:SCOPE",
        "the scope is play or read; can be repeated (default: player:play, spectator:read)",
        _caller,
        action="append",
    ),
    flag(
        "--roster PEER=INSTANCE,PEER...",
        "the 2 to 4 peers of a co-op run, for their reports; can be repeated",
        _roster,
        action="append",
        default=[],
    ),
    switch(
        "--coop", "let callers join co-op runs and host them, which opens a port to the network"
    ),
    example="--sim 2 --caller ann:play",
)
def _gateway(options: argparse.Namespace) -> None:
    """Lend games to callers, under leases."""
    scopes = dict(named := options.caller or _DEFAULT_CALLERS)
    if len(scopes) != len(named):
        options.complain("argument --caller: give each name once")
    played = [id for roster in options.roster for id in roster.values() if id]
    if len(set(played)) != len(played):
        options.complain("argument --roster: give each instance to one peer")
    if options.game_dir and not options.launch:
        options.complain("--game-dir is for launched games: give --launch too")
    if options.speed and not (options.launch or options.sim):
        options.complain("--speed is for games that the gateway starts: give --launch or --sim")
    given = simulation_of(options, launches=True)
    _require_extra()
    from game_mod.tools.gateway.app import Gateway
    from game_mod.tools.gateway.pool import open_pool
    from game_mod.tools.serving import lifetime
    from game_mod.tools.serving.guard import Caller
    from game_mod.tools.serving.server import listen, serve_http, url_of

    order = Order("sim", options.sim, LENT.given(**given)) if options.sim else None
    if options.launch:
        spec = GameSpec().given(sim=False, game_dir=options.game_dir, **given)
        order = Order("launched", options.launch, spec)
    listening = listen(options.port)
    callers: list[Caller] = []
    for name, scope in scopes.items():
        token = _kept_token(f"gateway/callers/{name}.token", f"{name} ({scope})")
        if any(token == other.token for other in callers):
            remedy = "Delete its file for a new one."
            raise ToolError("invalid_token_file", f"{name} has another caller's token", remedy)
        callers.append(Caller(name, cast(Scope, scope), token))
    print(f"The gateway is listening on {url_of(listening)}", file=sys.stderr)
    lifetime.run(
        open_pool(order),
        lambda pool: serve_http(
            Gateway(pool, callers, options.roster, allows_coop=options.coop), listening
        ),
    )


@command(
    one_of(SIM, flag("--gateway URL", "the gateway to use (default: a private one)")),
    simulation(),
    switch("--watch", "with --sim: show the game at an address for a browser"),
    flag("--token-file FILE", "holds the token of a caller of --gateway", named_path),
    flag("--instance ID", "the game to play, if several are running", _instance),
    flag("--port P", "serve streamable HTTP, and not stdio", number(0, 65535)),
    switch(
        "--coop", "let the agent join co-op runs and host them, which opens a port to the network"
    ),
    switch("--checkpoints", "let the agent keep decisions and go back to them"),
    switch("--scenarios", "let the agent start runs with a deck and a fight of its choice"),
    switch("--full-view", "give the whole state in each result, and not only what has changed"),
    example="--sim",
)
def _mcp(options: argparse.Namespace) -> None:
    """Serve the game to an AI agent, over MCP."""
    if (options.gateway is None) != (options.token_file is None):
        options.complain("give --gateway and --token-file together")
    if options.watch and not options.sim:
        options.complain("--watch goes with --sim. `game-mod view` shows the games that run")
    world = simulation_of(options)
    gateway = _gateway_address(options.gateway, options.token_file) if options.token_file else None
    _require_extra()
    from game_mod.tools.mcp.start import open_server
    from game_mod.tools.serving import lifetime
    from game_mod.tools.serving.server import listen, url_of

    opening = open_server(
        gateway,
        options.instance,
        simulated=options.sim,
        world=world,
        coop=options.coop,
        checkpoints=options.checkpoints,
        scenarios=options.scenarios,
        watch=options.watch,
        full_view=options.full_view,
    )
    if options.port is None:
        lifetime.run(opening, lambda server: server.over_stdio())
        return
    listening, token = listen(options.port), _kept_token("mcp-token", "MCP clients")
    print(f"The MCP server is listening on {url_of(listening)}/mcp", file=sys.stderr)
    lifetime.run(opening, lambda server: server.over_http(listening, token))


def _require_extra() -> None:
    if not all(map(importlib.util.find_spec, ("mcp", "PIL", "starlette", "uvicorn"))):
        remedy = 'Install this package again with it: pip install ".[mcp]" in its clone.'
        raise ToolError("extra_missing", "this command needs the extra named mcp", remedy)


def _kept_token(name: str, whose: str) -> str:
    file = find_home() / name
    try:
        make_private_folder(find_home())
        token = kept_token(file)
    except OSError as error:
        raise home_unusable(error) from error
    print(f"The token of {whose} is in {file}", file=sys.stderr)
    return token


def _gateway_address(url: str, file: Path) -> Address:
    try:
        # An MCP client starts this command without a shell, so nothing else expands a "~".
        token = read_token(file.expanduser())
    except (OSError, ProblemError, RuntimeError):
        remedy = "Give --token-file one of the files that `game-mod gateway` names as it starts."
        raise ToolError("invalid_token_file", f"no token can be read from {file}", remedy) from None
    return checked_address(url, token)
