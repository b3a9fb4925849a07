"""Makes a command of any profile from the current state, in a form that can be sent again."""

import json
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from tests.support.ascension import Gateway
from tests.support.coop_gateway import CoopGateway
from tests.support.information import Saves
from tests.support.schemas import POTION, REST


class HungUpError(Exception):
    pass


@dataclass
class Caller(Gateway):
    served: set = field(default_factory=set)
    """The method and the path of each request that got a 200. All copies of a caller share it."""

    def send(self, method, path, *more, **named):
        reply = super().send(method, path, *more, **named)
        if reply.http == 200:
            self.served.add((method, path.partition("?")[0]))
        return reply


class Impatient(Caller):
    """Sends its request, and hangs up without reading the reply."""

    def exchange(self, *writes, half_close=False):
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(b"".join(writes))
        raise HungUpError


def play(caller, method, path, *, leased, body=None):
    """Call the direct API, with or without the caller's lease."""
    headers = None if leased else dict.fromkeys(caller.identity_headers())
    data = b"" if body is None else json.dumps(body).encode()
    return replace(caller, offer="all").send(method, f"/play/v1/{path}", data, headers=headers)


@dataclass(frozen=True)
class Command:
    route: str
    action: str
    send: Callable
    """Takes a caller and an operation id, and returns the reply."""
    leased: bool = True
    names_state: bool = True
    look_up: Callable | None = None
    """Like `send`, for the lookup that the command's own profile has."""


def direct(state, action, dice):
    kind = action.partition("/")[0]
    route, body = "act", {"action": action}
    if kind == "start_run" and dice.random() < 0.8:
        route, body = (
            "run",
            {"character": action.partition("/")[2], "seed": f"S{dice.getrandbits(9)}"},
        )
    elif kind == "abandon_run" and dice.random() < 0.8:
        route, body = "run/abandon", {}
    elif kind in ("play_card", "claim_reward") and dice.random() < 0.3:
        later = [one["id"] for one in state["actions"] if one["kind"] in (kind, "end_turn")]
        actions = [action, *dice.choices(later or [action], k=dice.randint(1, 3))]
        route, body = "plan", {"actions": actions, "forced": dice.random() < 0.5}
    return of_route(route, body, state, action, dice)


def of_route(route, body, state, action, dice):
    """Return a command of the direct API, which may or may not have a lease and name its state."""
    leased = dice.random() < 0.5
    names_state = route in ("act", "plan") or dice.random() < 0.3
    body = body | {"timeout": 2} | ({"state_id": state["state_id"]} if names_state else {})

    def send(caller, id):
        return play(caller, "POST", route, leased=leased, body=body | {"operation_id": id})

    return Command(
        route + " without a state" * (not names_state), action, send, leased, names_state
    )


def of_ascension(caller, action, dice):
    """Return the action as a command of one of AI-Ascension's profiles, if any can take it."""
    state, kind = caller.state(), action.partition("/")[0]
    listed = {one["action_id"]: one for one in state["legal_actions"] or ()}
    if action not in listed:
        return None
    generation, is_special = state["generation"], dice.random() < 0.7
    if is_special and kind == "end_turn":
        return Command(
            "v2", action, lambda by, id: by.v2_end_turn(id, generation), look_up=Gateway.v2_lookup
        )
    if is_special and action == "start_run/IRONCLAD":

        def request(by, id):
            return by.seeded_request(generation, f"S{generation % 99}", id)

        return Command(
            "seeded",
            action,
            lambda by, id: by.seeded_start(request(by, id)),
            look_up=lambda by, id: by.seeded_reconcile(request(by, id)),
        )
    if is_special and kind == "new_profile":
        return Command(
            "save create", action, lambda by, id: Saves(by).create(id), names_state=False
        )
    if is_special and kind == "switch_profile":
        asked = action.partition("/")[2], Saves(caller).current()["baseline"]
        return Command(
            "save select",
            action,
            lambda by, id: Saves(by).select(id, *asked),
            names_state=False,
            look_up=lambda by, id: Saves(by).look_up(id),
        )
    if is_special and kind in ("use_potion", "rest"):
        expert, profile = caller.expert_state(), POTION if kind == "use_potion" else REST
        for one in expert.get("legal_actions", ()):
            if one["action_id"] == action.replace("rest/", "rest_option/"):
                return _as_expert(f"v4 {kind}", profile, expert, one)
    return Command(
        "v3",
        action,
        lambda by, id: by.dispatch(state, listed[action], id),
        look_up=wait_and_reconcile,
    )


def wait_and_reconcile(caller, id):
    waited, reconciled = caller.wait(id), caller.reconcile(id)
    assert waited["status"] == reconciled["status"]
    return reconciled


def _as_expert(route, profile, state, action):
    def send(caller, id):
        return caller.expert_act(profile, state, action, id)

    def look_up(caller, id):
        return caller.expert_reconcile(profile, state, action, id)

    name = action["action_id"].replace("rest_option/", "rest/")
    return Command(route, name, send, look_up=look_up)


def of_coop(caller, peer, action):
    """Return the action as a command of coop-native-v1, if that can take it."""
    offer = CoopGateway(caller, peer).offer()
    moves = offer["catalog"]["actions"] + offer["catalog"]["votes"] if offer else ()
    move = next((x for x in moves if action in (x.get("action_id"), x.get("choice"))), None)
    if move is None:
        return None
    before = offer["observation"]

    def send(by, id):
        return CoopGateway(by, peer).move(before["host_generation"], move, id)

    def look_up(by, id):
        coop = CoopGateway(by, peer)
        is_queried = move.get("kind") in ("play_card", "end_turn")
        return coop.query(id, move["kind"], before) if is_queried else coop.recover(id)

    return Command("coop-native", action, send, look_up=look_up)


def rejoin_of_coop(peer, state):
    def send(by, id):
        return CoopGateway(by, peer).rejoin(state["generation"], id)

    return Command("coop-native", "join", send)
