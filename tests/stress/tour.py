"""Adds reads, restores, scenarios and co-op to the walk, and begins it with a tour of every route.

The routes come from the mod's own table, and one counts as met once it has answered with 200.
"""

import json

import game_mod
from game_mod.protocol.messages import PREFIX
from game_mod.protocol.model import ON_REQUEST, Kind
from game_mod.tools.learning.bots import greedy as bot
from tests.stress import callers
from tests.stress.callers import play
from tests.stress.machine import Machine
from tests.support import still
from tests.support.direct import Direct
from tests.support.information import Information, Saves
from tests.support.party import ids, party_of, unused_port

_PLAYER_ID = 7
_PEER = f"peer:player:{_PLAYER_ID}"
# On a busy machine an action can miss the walk's short deadline, and its route is then not met.
_MOST_TOURS = 3
_MOST_DECISIONS = 100
# How the id of an action begins, the route to take it by, and what the simulator is told first.
_AT_THE_MENU = (
    ("new_profile", "save create", None),
    ("switch_profile", "save select", None),
    ("start_run", "run without a state", None),
    ("abandon_run", "run/abandon without a state", None),
    ("start_run/IRONCLAD", "seeded", None),
)
_IN_A_FIGHT = (
    ("use_potion", "v4 use_potion", "potion INKWELL"),
    ("play_card", "plan", None),
    ("end_turn", "v2", None),
    ("play_card", "v3", None),
    ("rest/", "v4 rest", "room RestSite"),
)


def routes_of_the_mod():
    with still.running(still.StillHost(still.FIGHT, still.RUN, ())) as mod:
        return [route for api in mod._listener._router._apis for route in api.routes]


def _is_with_others(state):
    party = party_of(state)
    return bool(party and (party["connected"] or state["observation"]["run"]))


def _ordinary(state):
    """List the actions that move play on, but for those aimed at an ally, whose input has no id."""
    aside = (*ON_REQUEST, Kind.CHOOSE_CHARACTER)
    return [id for id in ids(state) if id.partition("/")[0] not in aside and "/player:" not in id]


class Tour(Machine):
    """`partner` is a second game, which hosts the co-op runs."""

    def __init__(self, game, seed, partner):
        super().__init__(game, seed)
        self._partner, self._routes = partner, routes_of_the_mod()
        partner.game.command("freeze")  # Its frames would cost time while it is not needed.
        self._chosen = self._checkpoint = None
        self._ways = [self._command]

    def unmet(self):
        def is_met(route):
            served = self._caller.served
            return any(x == route.method and route.match(path) is not None for x, path in served)

        return [f"{route.method} {route.path}" for route in self._routes if not is_met(route)]

    def _first_steps(self):
        return [self._tour]

    def _usual_steps(self):
        more = {self._look_around: 1, self._restore: 1, self._host: 0.5, self._play_together: 0.2}
        return super()._usual_steps() | more | {self._set_up: 1}

    # Steps

    def _tour(self):
        for _ in range(_MOST_TOURS):
            self._go_to_the_menu()
            self._run_errands(_AT_THE_MENU)
            self._play_until("travel")
            self._look_around()
            self._play_until("play_card")
            self._look_around()
            self._run_errands(_IN_A_FIGHT)
            self._restore()
            self._set_up()
            self._withdraw_while_waiting()
            self._probe()
            self._host()
            self._play_together()
            if not self.unmet():
                break
        accidents = [self._hang_up, self._withdraw_while_waiting]
        self._ways = [self._command] * 20 + accidents * 3 + [self._kill]

    def _look_around(self):
        """No read gives the game an input. Each reply is checked against its contract."""
        state = self._decision()
        with Direct(self._game.url) as direct:
            for path in ("map", "lookup", "screenshot", "health", "metrics", "openapi.json"):
                if direct.call("GET", path).status_code == 200:
                    self._caller.served.add(("GET", PREFIX + path))
            with direct.events() as events:
                assert next(events)["event"] == "state"
                self._caller.served.add(("GET", f"{PREFIX}events"))
        if (checkpoint := play(self._caller, "GET", "checkpoint", leased=False)).http == 200:
            self._checkpoint = checkpoint
        self._renew(self._caller.identity["session_id"])
        caller = self._caller
        assert play(caller, "PUT", "lease", leased=True).http == 200
        advice = {"state_id": state["state_id"], "text": "Nobody presses a key to take this."}
        play(caller, "PUT", "advice", leased=True, body=advice)
        assert play(caller, "DELETE", "advice", leased=True).http == 200
        caller.ready()
        caller.send("GET", "/health/report")
        caller.v2_state()
        caller.v3("reobserve")
        caller.v3("legal_actions", state_id=state["state_id"], generation=state["generation"])
        caller.map()
        Saves(caller).list()
        # A fault can strand the game between two screens, where it may refuse its definitions.
        if state["screen"] != "loading":
            self._look_up_a_card(Information(caller))

    def _look_up_a_card(self, info):
        info.capabilities()
        info.manifest()
        for kind in ("list", "search", "availability"):
            info.ask(info.static("card", kind))
        info.ask(info.static("card", "get", target=info.ref("card", "JAB")))
        for entity in (info.bootstrap("card", "JAB")["visible_entities"] or ())[:1]:
            info.ask(info.live(entity))

    def _restore(self):
        if self._checkpoint:
            self._post("restore", "restore", checkpoint=self._checkpoint)

    def _set_up(self):
        place = self._dice.choice([{"encounter": "CELLAR_NEWT_NORMAL"}, {"event": "NEOW"}, {}])
        gold = self._dice.randrange(1000)
        self._post("scenario", f"start_scenario/{gold}", character="SILENT", gold=gold, **place)

    def _host(self):
        self._go_to_the_menu()
        self._post("coop/host", "host", port=unused_port(), overwrite=True)
        self._leave()

    def _play_together(self):
        """The games take turns, so that no action of ours is overtaken after its input."""
        self._go_to_the_menu()
        port, partner = unused_port(), self._partner
        partner.game.command("thaw")
        partner.post("host", port=port, seed="DEMO", overwrite=True)
        self._post("coop/join", "join", port=port, player_id=_PLAYER_ID, overwrite=True)
        self._leave()
        self._post("coop/rejoin", "join", port=port, player_id=_PLAYER_ID, overwrite=True)
        self._leave()
        self._take(callers.rejoin_of_coop(_PEER, self._decision()))
        for _ in range(_MOST_DECISIONS):
            if not _is_with_others(state := self._decision()):
                break
            if choices := _ordinary(state):
                self._renew(self._caller.identity["session_id"])
                command = callers.of_coop(self._caller, _PEER, choices[0])
                self._take(command or callers.direct(state, choices[0], self._dice))
                if state["screen"] == "combat":
                    break
            else:
                self._let_the_partner_move()
        self._leave()
        partner.go_home()
        partner.game.command("freeze")

    # Leading the game

    def _let_the_partner_move(self):
        direct = self._partner.direct
        state = direct.get("state")
        if (choices := _ordinary(state)) and state["screen"] != "combat":
            direct.act(state, choices[0])
        else:
            direct.get("state", after=state["generation"], timeout=0.05)

    def _choose(self, **odds):
        chosen, self._chosen = self._chosen, None
        if chosen is None and _is_with_others(state := self._decision()):
            # An old command that was sent again has opened a lobby.
            return callers.of_route("coop/leave", {}, state, "leave", self._dice)
        return chosen or super()._choose(**odds)

    def _take(self, command):
        """After the tour, any accident can befall the command."""
        self._chosen = command
        self._dice.choice(self._ways)()

    def _post(self, route, action, **body):
        self._take(callers.of_route(route, body, self._decision(), action, self._dice))

    def _leave(self):
        while _is_with_others(self._decision()):
            self._post("coop/leave", "leave")

    def _go_to_the_menu(self):
        self._leave()
        self._play_until("start_run")

    def _play_until(self, start):
        """Play until an action's id begins so. Return the state and all such ids."""
        for _ in range(_MOST_DECISIONS):
            listed = ids(state := self._decision())
            if wanted := [id for id in listed if id.startswith(start)]:
                return state, wanted
            if "abandon_run" in listed and (start == "start_run" or not _ordinary(state)):
                action = "abandon_run"
            elif _ordinary(state):
                action = bot.choose(game_mod.State.model_validate_json(json.dumps(state))).id
            else:
                action = listed[0]
            self._take(callers.of_route("act", {"action": action}, state, action, self._dice))
        raise AssertionError(f"no way leads to {start}")

    def _run_errands(self, errands):
        for start, route, preparation in errands:
            if self.seen[route, "settled"]:
                continue  # It may not be possible again, as when no profile is left to create.
            if preparation:
                self._game.command(preparation)
            state, actions = self._play_until(start)
            drawn = (self._as_a_command(state, self._dice.choice(actions)) for _ in range(100))
            self._take(next((one for one in drawn if one.route == route), None))
