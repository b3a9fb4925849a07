"""A seeded walk over every command, fault and accident, judged by the simulator's own logs.

Each step ends when the mod has finished all that the step began. So the inputs that the game logs
during a step belong to that step's operations.
"""

import itertools
import json
import random
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import game_mod
from game_mod.protocol.model import ON_REQUEST
from game_mod.tools.launching.simulator import Options
from game_mod.tools.learning.bots import greedy as bot
from tests.stress import callers
from tests.stress.callers import Caller, Command, HungUpError, Impatient, play
from tests.support.ascension import TOKEN
from tests.support.random_bot import expected_inputs
from tests.support.waiting import eventually

# Without animations an action can begin and fail between two frames, which is the hard case.
_OPTIONS = Options(fps=1000, counted_fps=240, animation_ms=8, chain_gap_ms=0, time_scale=10)
_FINAL = ("settled", "rejected", "cancelled", "unknown")
_UNTOUCHED = ("rejected", "cancelled")
# With these codes, a profile says "unknown" of an operation that has no outcome yet.
_NO_OUTCOME = ("settlement_unproven", "completion_unverified", "host_observation_unavailable")
_CANCELLED_SELECTION = "sts2.game-mod/selection_cancelled"
# The game tells us of an error in one of these. Of other actions we see only the effect.
_QUEUED_BY_THE_GAME = ("play_card", "end_turn", "use_potion", "discard_potion")
# Only dialling tells that no lobby takes the player, and it leaves the game as it was.
_OF_A_FAILED_JOIN = ("join", "disconnect")
# One thread serves all connections in turn. So only a few later requests can overtake one that has
# been sent, however busy the machine is.
_MOST_OVERTAKERS = 50


@dataclass
class Operation:
    id: str
    command: Command
    identity: dict
    inputs: list = field(default_factory=list)
    told: str | None = None
    """The first outcome that the caller was told."""
    reply: dict | None = None


class Machine:
    def __init__(self, game, seed):
        self.seen = Counter()
        self._game, self._dice = game, random.Random(seed)
        self._ids, self._epochs = itertools.count(), itertools.count(1)
        self._operations, self._boot = [], ExitStack()
        self._caller = Caller(game.gateway.port, offer="all")

    def run(self, steps, kills):
        usual = self._usual_steps()
        plan = [self._kill] * kills + [self._restart] * max(kills // 5, 1)
        plan += self._dice.choices(list(usual), usual.values(), k=steps - len(plan))
        self._dice.shuffle(plan)
        with self._boot:
            self._start()
            for step in [*self._first_steps(), *plan]:
                step()
                self.seen["steps"] += 1
                self.seen[step.__name__[1:]] += 1
                assert self._inputs.read() == "", "an input belongs to no operation"

    def _first_steps(self):
        return []

    def _usual_steps(self):
        """Give each kind of step with its weight."""
        return {
            self._command: 50,
            self._retry: 18,
            self._old_command_with_a_new_id: 4,
            self._hang_up: 5,
            self._withdraw_while_waiting: 5,
            self._race: 4,
            self._fault: 4,
            self._change_lease: 3,
            self._change_the_game: 6,
            self._probe: 1,
        }

    # Steps

    def _command(self):
        operation = self._new(self._choose())
        self._finish(operation, self._send(operation))

    def _retry(self):
        if not self._operations:
            return
        stateless = [one for one in self._operations[-300:] if not one.command.names_state]
        pool = self._dice.choice([self._operations[-5:], self._operations, stateless])
        operation = self._dice.choice(pool or self._operations)
        if self._dice.random() < 0.8:
            self._take_the_game(operation.command, operation.identity["session_id"])
            operation.identity = self._caller.identity
        reply = self._send(operation)
        self._finish(operation, reply)
        if operation.reply and _outcome_in(reply):
            assert reply == operation.reply, "a retry tells another story"

    def _old_command_with_a_new_id(self):
        if self._operations:
            operation = self._new(self._dice.choice(self._operations[-50:]).command)
            self._finish(operation, self._send(operation))

    def _hang_up(self):
        operation = self._new(self._choose())
        self._send_and_hang_up(operation)
        if self._dice.random() < 0.5:
            self._note(operation, self._ask(operation, "DELETE"))
        self._finish(operation, self._send(operation))

    def _withdraw_while_waiting(self):
        operation = self._new(self._choose(abandons=0.3))
        with self._game.frozen():
            self._send_and_hang_up(operation)
            if operation.command.leased and self._dice.random() < 0.3:
                play(self._caller, "DELETE", "lease", leased=False)
            else:
                self._ask(operation, "DELETE")
        self._finish(operation, None)
        assert operation.told in _UNTOUCHED, "a withdrawn operation was not stopped"

    def _race(self):
        command = self._choose(abandons=0)
        if not command.names_state:
            return
        first = self._new(command)
        self._operations.append(second := Operation(f"{first.id}-too", command, first.identity))
        with self._game.frozen():
            for operation in (first, second, first):
                self._send_and_hang_up(operation)
        self._wait_for(second)
        # The first in the queue is judged first, so the second is never the one that runs.
        self._finish(first, None)
        self._finish(second, None)
        assert second.told in _UNTOUCHED or not first.inputs, "two actions ran on one state"

    def _fault(self):
        fault = self._dice.choice(["throw"] * 6 + ["ignore"] * 2 + ["hang"])
        operation = self._new(self._choose(potions=1))
        self._game.command(fault)
        self._finish(operation, self._send(operation))
        self._game.command("disarm")

    def _change_lease(self):
        if self._dice.random() < 0.5:
            play(self._caller, "DELETE", "lease", leased=self._dice.random() < 0.5)
        session = f"session-{self._dice.randrange(3)}"
        self._caller = self._caller.leased(session_id=session, lease_epoch=next(self._epochs))

    def _change_the_game(self):
        changes = ["potion INKWELL", "potion INKWELL", "potion", "room RestSite", "unknown-screen"]
        change = self._dice.choice(changes)
        if change != "unknown-screen" or self._decision()["screen"] in ("combat", "map"):
            self._game.command(change)

    def _probe(self):
        generation = self._caller.v1_state()["generation"]
        replies = [self._caller.v1_probe(generation)["status"] for _ in range(2)]
        assert replies.count("accepted") <= 1

    def _kill(self):
        self._interrupt(self._game.process.kill)

    def _restart(self):
        self._interrupt(self._game.quit)

    def _interrupt(self, end):
        operation = self._new(self._choose(abandons=0.2))
        with suppress(HungUpError):
            operation.command.send(Impatient(**vars(self._caller)), operation.id)
        time.sleep(self._dice.choice([0, 0.002, 0.005, 0.02, 0.05]))
        end()
        self._game.process.wait()
        self._witness(operation)
        self._boot.close()
        self._start()
        self._take_the_game(operation.command, operation.identity["session_id"])
        operation.identity = self._caller.identity
        self._finish(operation, self._send(operation))

    # Making and sending commands

    def _start(self):
        game = self._game
        settings = {
            "STS2_RUNTIME_TOKEN": TOKEN,
            "STS2_RUNTIME_PORT": str(game.gateway.port),
            "GAME_MOD_SEED": f"S{self._dice.getrandbits(9)}",
            "GAME_MOD_ACTION_TIMEOUT_MS": "400",
            "GAME_MOD_QUIET_FRAMES": "3",
            "GAME_MOD_CHANGE_USER_DATA": "true",
        }
        self._boot.enter_context(game.running(_OPTIONS, settings, quiet=True))
        game.wait_for_mod()
        self._inputs = self._boot.enter_context(game.inputs_file.open())
        self._log = self._boot.enter_context(game.log_file.open())
        eventually(lambda: self._read().get("screen") == "main_menu")

    def _read(self):
        return play(self._caller, "GET", "state", leased=False)

    def _decision(self):
        return eventually(lambda: (state := self._read()).get("actions") and state)

    def _choose(self, abandons=0.03, potions=0.3):
        dice, state = self._dice, self._decision()
        listed = [one["id"] for one in state["actions"]]
        ordinary = [id for id in listed if id.partition("/")[0] not in ON_REQUEST]
        drinks = [id for id in listed if id.startswith("use_potion")]
        profiles = [id for id in listed if id.partition("/")[0].endswith("_profile")]
        if profiles and dice.random() < 0.5:
            action = dice.choice(profiles)
        elif dice.random() < abandons:
            action = "abandon_run"
        elif dice.random() < 0.03:
            action = dice.choice(["end_turn", "start_run/SILENT", "no_such_action"])
        elif drinks and dice.random() < potions:
            action = dice.choice(drinks)
        elif ordinary and dice.random() < 0.6:
            action = bot.choose(game_mod.State.model_validate_json(json.dumps(state))).id
        else:
            action = dice.choice(ordinary if ordinary and dice.random() < 0.9 else listed)
        return self._as_a_command(state, action)

    def _as_a_command(self, state, action):
        dice = self._dice
        if dice.random() < 0.5:
            self._renew(self._caller.identity["session_id"])
            if command := callers.of_ascension(self._caller, action, dice):
                return command
        return callers.direct(state, action, dice)

    def _new(self, command):
        self._take_the_game(command, self._caller.identity["session_id"])
        operation = Operation(f"op-{next(self._ids)}", command, self._caller.identity)
        self._operations.append(operation)
        return operation

    def _renew(self, session):
        self._caller = self._caller.leased(session_id=session, lease_epoch=next(self._epochs))

    def _take_the_game(self, command, session):
        if command.leased:
            self._renew(session)
        else:
            play(self._caller, "DELETE", "lease", leased=False)

    def _send(self, operation):
        return operation.command.send(self._caller.leased(**operation.identity), operation.id)

    def _send_and_hang_up(self, operation):
        caller = Impatient(**vars(self._caller.leased(**operation.identity)))
        with suppress(HungUpError):
            operation.command.send(caller, operation.id)
        is_found = any(self._ask(operation, "GET").http != 404 for _ in range(_MOST_OVERTAKERS))
        # v3 forgets a refusal at once.
        may_be_forgotten = operation.command.route == "v3"
        assert is_found or may_be_forgotten, "an operation that has arrived cannot be found"

    def _ask(self, operation, method, query=""):
        caller, path = self._caller.leased(**operation.identity), f"operations/{operation.id}"
        return play(caller, method, path + query, leased=operation.command.leased)

    # Judging

    def _wait_for(self, operation):
        return eventually(
            lambda: (r := self._ask(operation, "GET", "?timeout=2")).http != 202 and r
        )

    def _finish(self, operation, reply):
        """Wait for the operation's end, and hold all that was said of it against the logs."""
        looked_up = self._wait_for(operation)
        log = self._witness(operation)
        if reply is not None:
            self._note(operation, reply)
            if _outcome_in(reply) == "settled" and "acted_on" in reply and not operation.reply:
                operation.reply = reply
        self._note(operation, looked_up)
        if operation.told is None and looked_up.http == 404 and operation.command.route == "v3":
            operation.told = "rejected"
        passing = _OF_A_FAILED_JOIN if operation.command.action == "join" else ()
        lasting = [one for one in operation.inputs if one not in passing]
        assert not (operation.told in _UNTOUCHED and lasting), "a refusal gave input"
        if operation.command.route == "plan" and "steps" in looked_up:
            self._check_steps(operation, looked_up["steps"])
        if operation.told == "settled":
            assert operation.inputs, "settled without an input"
            if log is not None:
                self._check_effect(operation, looked_up["state"], log)
                if look_up := operation.command.look_up:
                    caller = self._caller.leased(**operation.identity)
                    self._note(operation, look_up(caller, operation.id))
        self.seen[operation.command.route, operation.told] += 1

    def _witness(self, operation):
        """Give the operation the new inputs. If there were any, return what the game has logged."""
        inputs, log = self._inputs.read().splitlines(), self._log.read()
        if not inputs:
            return None
        assert not operation.inputs, "an operation gave input twice"
        assert operation.told is None, "an operation gave input after its outcome was told"
        operation.inputs = inputs
        return log

    def _note(self, operation, reply):
        if (outcome := _outcome_in(reply)) is None:
            return
        if outcome == "cancelled" and reply.get("error_code", "") == _CANCELLED_SELECTION:
            outcome = "settled"
        operation.told = operation.told or outcome
        # Some profiles have one word for both.
        is_same = outcome == operation.told or {outcome, operation.told} <= {*_UNTOUCHED}
        assert is_same, f"first told {operation.told}, and then {outcome}"

    def _check_steps(self, operation, steps):
        """Each card and each end of a turn is one input, so the log tells which steps ran."""

        def count(texts):
            return sum(text.startswith(("play_card", "end_turn")) for text in texts)

        surely, perhaps = (
            count(one["action"] for one in steps if one["status"] == status)
            for status in ("settled", "unknown")
        )
        assert surely <= count(operation.inputs) <= surely + perhaps, "a plan miscounts its steps"

    def _check_effect(self, operation, after, log):
        action, run = operation.command.action, after["observation"]["run"]
        kind, _, subject = action.partition("/")
        assert "Refused input" not in log, "settled, though the game refused an input"
        if len(operation.inputs) == 1:
            assert "Struck: ignore" not in log, "settled, though the game dropped the input"
        if kind in _QUEUED_BY_THE_GAME:
            assert "[ERROR]" not in log, "settled, though the game threw"
        if kind == "end_turn":
            assert operation.inputs[0].startswith("end_turn")
        elif kind == "start_scenario":
            assert operation.inputs.count(f"set_gold {subject}") == 1
            assert (run["character"], run["gold"]) == ("SILENT", int(subject))
        else:
            wanted = expected_inputs({"action_id": action}, None)
            assert operation.inputs[: len(wanted)] == wanted, "settled with another's input"
        if kind == "abandon_run":
            assert run is None
            assert not after["observation"]["screen"].get("has_save")
        elif kind.endswith("_profile"):
            switched_to = f"profile:{operation.inputs[0].removeprefix('switch_profile ')}"
            assert after["observation"]["screen"]["profile"] == switched_to
        elif kind in ("host", "join", "leave"):
            party = after["observation"]["party"] or {}
            assert party.get("role") == {"host": "host", "join": "client"}.get(kind)
        elif kind == "start_run":
            assert run["character"] == subject


def _outcome_in(reply):
    """Return the final outcome that a reply of any profile tells, if it tells one."""
    code = (reply.get("error_code") or "").rpartition("/")[2]
    if (error := reply.get("error")) and error["code"] in ("no_run", "run_exists"):
        return "rejected"
    status = reply.get("status")
    return status if status in _FINAL and code not in _NO_OUTCOME else None
