"""A reader of the viewer's server, and recordings to give it."""

import re
from contextlib import contextmanager

import httpx2

from game_mod.home.records import running_games
from game_mod.protocol.projection import summarise
from game_mod.recording import file, states
from game_mod.tools.learning.bots import greedy
from game_mod.tools.viewer.server import serving
from game_mod.tools.viewer.sources import Games, by_name
from tests.support.waiting import eventually


class Spectator(httpx2.Client):
    """Asks what the page asks, and keeps all that it was sent."""

    def __init__(self, url):
        self.url, self.received = url, []
        hooks = {"response": [lambda one: self.received.append(f"{one.headers}{one.read()}")]}
        super().__init__(base_url=url, trust_env=False, verify=False, timeout=60, event_hooks=hooks)

    def names(self):
        return [one["name"] for one in self.get("api/sources").json()["sources"]]

    def update(self, name, **more):
        return self.get("api/update", params={"name": name, **more})

    def until(self, name, is_wanted):
        def wanted():
            reply = self.update(name)
            return reply.is_success and is_wanted(update := reply.json()) and update

        return eventually(wanted, 0.02)

    def after(self, name, decisions):
        def has_them(update):
            return update["status"] == "live" and len(update["decisions"]) >= decisions

        return self.until(name, has_them)

    def view(self, name, update, index):
        query = {"name": name, "story": update["story"], "index": index}
        return self.get("api/view", params=query).json()


@contextmanager
def spectating(stories):
    with serving(stories, 0) as url, Spectator(url) as spectator:
        yield spectator


def games_in(*homes):
    return Games(lambda: by_name(running_games(*homes)))


def address_in(output):
    found = re.search(r"The viewer is listening on (\S+)", output)
    return found and found[1]


def play(client, count, choose=greedy.choose):
    state = client.decision()
    for number in range(count):
        state = client.act(state, choose(state), note=f"reason {number}")
    return state


def save_recording(path, moves, seed="TEST"):
    """Each move is an action, its note and the state after it. The first must start the run."""
    decisions = [
        file.Decision(
            decision=number,
            action=action,
            outcome="settled",
            digest=None,
            summary=summarise(state.observation) if state else {},
            note=note,
        )
        for number, (action, note, state) in enumerate(moves, 1)
    ]
    header = file.Header(
        version=2,
        mod_version="0.1.0",
        game_version=None,
        character=moves[0][0].partition("/")[2],
        seed=seed,
        ascension=0,
        standard=False,
        save=True,
        acts=None,
        decisions=len(moves),
        has_states=True,
    )
    file.save(file.Recording(header, decisions, states.pack(one[2] for one in moves)), path)
    return path
