"""Several simulated games that play one co-op run, and bots that play them all at once."""

import random
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from game_mod.tools.launching.simulator import Options
from tests.support.direct import Direct
from tests.support.kept import borrow


@dataclass(frozen=True)
class PartyOptions(Options):
    default_port: int = 0
    """What stands for the game's port 33771. Nobody can be reached at port 0."""


# These games sleep while they wait for each other, so four of them fit on two cores.
QUICK = PartyOptions(fps=0, animation_ms=33)
ALL = {"x-game-mod-offer": "all"}

_STALL_SECONDS = 60
_WEIGHTS = {
    "discard_potion": 0.02,
    "end_turn": 0.1,
    "use_potion": 0.2,
    "proceed": 0.3,
    "undo_end_turn": 0.1,
    "cancel": 2,
}
_NEVER = ("leave", "unready", "abandon_run", "switch_profile", "resume", "accept")


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def party_of(state):
    return state["observation"]["party"]


def ids(state, kind=None):
    return [one["id"] for one in state["actions"] if kind in (None, one["kind"])]


def settled(reply):
    assert reply.json().get("status") == "settled", reply.text[:600]
    return reply.json()["state"]


def _is_outside(state):
    party = party_of(state)
    return (
        state["actions"] and not state["observation"]["run"] and not (party and party["connected"])
    )


class Player:
    def __init__(self, game, direct):
        self.game, self.direct = game, direct

    def post(self, route, **body):
        return self.direct.call("POST", f"coop/{route}", body)

    def until(self, is_wanted):
        """Wait for a state, without polling."""
        deadline, state = time.monotonic() + _STALL_SECONDS, self.direct.get("state")
        while not is_wanted(state):
            assert time.monotonic() < deadline, self.direct.get("state", view="text")
            state = self.direct.get("state", after=state["generation"], timeout=1)
        return state

    def offered(self, kind):
        return self.until(lambda state: ids(state, kind))

    def take(self, kind):
        """Wait until an action of this kind is on offer, and take the first."""
        state = self.offered(kind)
        return settled(self.direct.act(state, ids(state, kind)[0]))

    def in_a_run(self):
        """Wait for a decision of a run, and return the run."""
        state = self.until(lambda state: state["observation"]["run"] and state["actions"])
        return state["observation"]["run"]

    def go_home(self):
        """Drop any connection, and answer the notice of that."""
        self.game.command("drop")
        if self.until(_is_outside)["screen"] == "event":
            self.take("choose")

    def reasons(self):
        return [reason.partition(":")[0] for reason in self.direct.get("health")["reasons"]]


@contextmanager
def player(folder, options=QUICK, **more):
    with (
        borrow(folder, options, GAME_MOD_SEED="", **more) as game,
        Direct(game.url, headers=ALL) as direct,
    ):
        if (first := direct.decision())["screen"] == "event":
            direct.step(first, "choose")  # A fresh profile is greeted.
        yield Player(game, direct)


@contextmanager
def players(folder, count, options=QUICK, **more):
    with ExitStack() as stack:
        yield [stack.enter_context(player(folder / f"{n}", options, **more)) for n in range(count)]


def gather(party, port, **setup):
    host, *guests = party
    settled(host.post("host", port=port, players=len(party), overwrite=True, **setup))
    for guest in guests:
        settled(guest.post("join", port=port, overwrite=True))


def at_once(*tasks):
    with ThreadPoolExecutor(len(tasks)) as pool:
        return [future.result() for future in [pool.submit(task) for task in tasks]]


def play(party, seed, until=None):
    """Play from a lobby back to the main menu, or until a state is wanted. Return the tally."""
    stop = threading.Event()
    bots = [Bot(one, f"{seed}/{place}", stop, until) for place, one in enumerate(party)]
    return sum(at_once(*(bot.play for bot in bots)), Counter())


def _expected_input(action, state):
    """The line that the game's input log must gain. It is None where that takes more to tell."""
    kind, subject, target = action["kind"], action["subject"] or "", action["target"] or ""
    name = [*subject.split(":"), ""][1]
    match kind:
        case "play_card" | "use_potion" | "discard_potion" | "buy":
            number = target.rpartition(":")[2] if target.startswith("enemy") else ""
            return f"{kind} {name} {number}".strip()
        case "end_turn" | "undo_end_turn":
            return f"{kind} {state['observation']['fight']['turn']}"
        case "travel":
            return "travel {1} {2}".format(*subject.split(":"))
        case "claim_reward" | "pick_relic":
            return f"click {name}"
        case "choose" if subject.startswith("option"):
            return f"click {name}"
        case "rest":
            return f"click {subject.upper()}"
        case "choose_character":
            return f"character {subject}"
    return None


class Bot:
    """Takes random actions, and checks each against its own game's log of inputs."""

    def __init__(self, player, seed, stop, until):
        self._player, self._stop, self._until = player, stop, until or (lambda _: False)
        self._chance = random.Random(seed)
        self._tally = Counter()
        self._has_been_in_a_run = False

    def play(self):
        try:
            with self._player.game.inputs_file.open() as self._inputs:
                self._inputs.read()
                self._play()
        except BaseException:
            self._stop.set()
            raise
        return self._tally

    def _play(self):
        direct = self._player.direct
        state, changed_at = direct.get("state"), time.monotonic()
        while not self._stop.is_set():
            if self._until(state):
                self._stop.set()
                return
            seen = state["observation"]
            assert not (seen["party"] and seen["party"]["diverged"])
            self._has_been_in_a_run |= seen["run"] is not None
            if state["screen"] == "main_menu" and self._has_been_in_a_run:
                assert seen["party"] is None
                return
            before = state
            if action := self._choose(state):
                state = self._act(state, action)
            else:
                state = direct.get("state", after=state["generation"], timeout=1)
            changed_at = changed_at if state == before else time.monotonic()
            assert time.monotonic() - changed_at < _STALL_SECONDS, direct.get("state", view="text")

    def _choose(self, state):
        actions = [one for one in state["actions"] if one["kind"] not in _NEVER]
        weights = [_WEIGHTS.get(one["kind"], 1) for one in actions]
        if not actions or (actions[0]["kind"] == "undo_end_turn" and self._chance.random() > 0.1):
            return None
        return self._chance.choices(actions, weights)[0]

    def _act(self, state, action):
        outcome = self._player.direct.act(state, action["id"]).json()
        given = self._inputs.read().splitlines()
        told = partial("{}: {} {} {}".format, action["id"], outcome["status"], outcome["error"])
        if outcome["status"] != "settled":
            assert outcome["error"]["code"] == "stale_generation", told(given)
            self._tally["overtaken" if given else "stale"] += 1
        else:
            assert given, told(given)
            self._count(state, action)
        if given and (expected := _expected_input(action, state)):
            assert given[0].startswith(expected), told(given)
            # The mod closes a tutorial that holds up the action.
            more = [line for line in given[1:] if "Ftue" not in line]
            assert more == (["aim"] if action["subject"] == "mend" else []), told(given)
        return outcome["state"]

    def _count(self, state, action):
        party, screen = party_of(state), state["observation"]["screen"]
        self._tally[action["kind"]] += 1
        self._tally["settled"] += 1
        if (action["target"] or "").startswith("player:"):
            self._tally[f"{action['kind']} on an ally"] += 1
        if party and party["poll"]:
            self._tally[f"poll {party['poll']}"] += 1
        if action["kind"] == "confirm_victory" or screen.get("won") is False:
            self._tally["won" if screen["won"] else "lost"] = 1
