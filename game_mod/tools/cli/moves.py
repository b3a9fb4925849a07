"""`state`, `act`, `wait` and `watch`: one step at a time, for scripts and shells."""

import argparse

from game_mod.client.blocking import Game
from game_mod.client.events import StreamItem
from game_mod.protocol.messages import MOST_ASCENSION, Gap, Outcome, State
from game_mod.protocol.model import ON_REQUEST, Kind
from game_mod.protocol.printable import safe
from game_mod.protocol.text.log import show_log
from game_mod.protocol.text.outcome import show_outcome
from game_mod.protocol.text.view import show_cards, show_state
from game_mod.tools.cli.arguments import (
    GAME,
    INSTANCE,
    JSON,
    connect_to,
    number,
    print_json,
    print_state,
    seed,
    timeout,
)
from game_mod.tools.cli.declaring import command, flag, switch

_EVERY_MOVE = (GAME, INSTANCE, JSON, switch("--all", "list abandon_run and the like too"))


def _with_known_kind(typed: str) -> str:
    """Spell the kind as the mod does, which can then say why an unlisted action is refused."""
    kind, slash, rest = typed.partition("/")
    return kind.lower() + slash + rest if kind.lower() in set(Kind) else typed


def _connect(options: argparse.Namespace, *, only_watches: bool = False) -> Game:
    # An action that is listed only on request, such as abandon_run, is often the only way out.
    # Unless it is listed, such a state has no actions and the wait for a decision times out.
    is_on_request = getattr(options, "action", "").partition("/")[0] in ON_REQUEST
    return connect_to(options, all_actions=options.all or is_on_request, only_watches=only_watches)


@command(
    switch("--wait", "first wait for a decision to be due"),
    switch("--cards", "show the deck and the piles in full"),
    *_EVERY_MOVE,
    timeout(),
    example="--wait",
)
def _state(options: argparse.Namespace) -> None:
    """Show the state and its actions."""
    with _connect(options, only_watches=True) as game:
        state = game.decision(timeout=options.timeout) if options.wait else game.state()
        if options.cards:
            state = game.state(live=True)
    if options.cards and not options.json:
        print(show_cards(state.observation), end="")
    else:
        print_state(options, state)


@command(
    flag("action", "an id that `state` lists", _with_known_kind),
    flag("--state ID", "act only if the game is still in this state"),
    flag("--note TEXT", "for spectators, such as your reason"),
    flag("--seed S", "for start_run", seed),
    flag("--ascension N", "for start_run", number(0, MOST_ASCENSION)),
    *_EVERY_MOVE,
    timeout(),
    example="start_run/ironclad --seed DEMO",
)
def _act(options: argparse.Namespace) -> None:
    """Take an action, and show the next decision."""
    kind, _, character = options.action.partition("/")
    has_setup = options.seed is not None or options.ascension is not None
    if has_setup and (kind != Kind.START_RUN or options.state):
        options.complain("--seed and --ascension go with start_run/CHARACTER, and without --state")
    with _connect(options) as game:
        if kind == Kind.START_RUN and character and not options.state:
            setup = {"seed": options.seed, "ascension": options.ascension}
            state = game.start_run(character, **setup, note=options.note, timeout=options.timeout)
        else:
            on = game.decision(timeout=options.timeout) if options.state is None else options.state
            action = _as_listed(options.action, on)
            state = game.act(on, action, note=options.note, timeout=options.timeout)
        print_state(options, state, state.observation.log)


def _as_listed(typed: str, on: State | str) -> str:
    """Return the listed action that differs from the typed one only in case, if any."""
    listed = [action.id for action in on.actions] if isinstance(on, State) else []
    alike = [id for id in listed if id.casefold() == typed.casefold()]
    if len(alike) == 1:
        return alike[0]
    kind, _, character = typed.partition("/")
    return f"{kind}/{character.upper()}" if kind == Kind.START_RUN else typed


@command(
    flag("operation", "the id that `act` gave"),
    *_EVERY_MOVE,
    timeout(),
    example="op-3f9a1c0de5b27a48",
)
def _wait(options: argparse.Namespace) -> None:
    """Wait for an action that `act` left running."""
    with _connect(options) as game:
        state = game.wait(options.operation, timeout=options.timeout)
    print_state(options, state, state.observation.log)


@command(switch("--busy", "show states without actions too"), *_EVERY_MOVE, example="--json")
def _watch(options: argparse.Namespace) -> None:
    """Show each decision and outcome, until Ctrl-C."""
    with _connect(options, only_watches=True) as game:
        is_first = True
        for event in game.events():
            # Most states are the frames of an animation.
            is_busy = isinstance(event, State) and not event.actions
            if is_busy and not (options.json or options.busy or is_first):
                continue
            is_first = False
            name, words = _format_event(event)
            if options.json:
                print_json({"event": name, "data": event})
            else:
                print(words, flush=True)


def _format_event(event: StreamItem) -> tuple[str, str]:
    match event:
        case State():
            return "state", show_state(event)
        case Outcome():
            note = f"Note: {safe(event.note)}\n" if event.note else ""
            return "operation", show_outcome(event) + note + show_log(event.log)
        case Gap():
            return "gap", f"gap: {event.missed or 'some'} events were missed\n"
