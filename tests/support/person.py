"""Has the simulator's person play, and compares what the mod told with that person's own log."""

import re
import threading
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

import httpx2

import game_mod
from game_mod.client.events import MOST_EVENT_BYTES, EventCursor
from game_mod.protocol.messages import Outcome, State
from game_mod.tools.launching.simulator import Options
from tests.support.ascension import TOKEN
from tests.support.waiting import eventually

# The game's clock runs at its usual pace, and frames come as fast as the mod lets them.
AT_A_PERSONS_PACE = Options(fps=0, counted_fps=60)
MAY_RESTORE = {"GAME_MOD_CHANGE_USER_DATA": "true"}
SECONDS = 120
_STOPPED = "The person has stopped"
# The simulator's name for the button that each of these actions clicks.
_BUTTONS = {
    "continue_run": "ContinueButton",
    "save_quit": "SaveAndQuit",
    "choose/open_chest": "Chest",
    "choose/yes": "YesButton",
    "accept/yes": "YesButton",
    "choose/no": "NoButton",
}
_WAYS_ON = "ProceedButton|PROCEED|DialogueHitbox|ContinueButton|MainMenuButton|ConfirmButton|Okay"


class Listener:
    """Keeps a game's events as they come, and parses them later, so that it never falls behind."""

    def __init__(self, client):
        self._client, self._events = client, []

    def hear(self, stream):
        with suppress(httpx2.RequestError, httpx2.StreamError):
            self._events += httpx2.EventSource(stream, MOST_EVENT_BYTES)

    def catch_up(self):
        """Return the states by their ids, and the outcomes, up to the present decision."""
        latest = f'"state_id":"{at_rest(self._client).state_id}"'
        eventually(lambda: any(latest in one.data[:64] for one in self._events[-70:]))
        # The moves that have led to a state are told right after it.
        self._client.lookup(limit=1)
        events = [(one.event, one.data) for one in self._events]
        assert "gap" not in dict(events)
        states = (State.model_validate_json(data) for name, data in events if name == "state")
        outcomes = [Outcome.model_validate_json(x) for name, x in events if name == "operation"]
        return {state.state_id: state for state in states}, outcomes


@contextmanager
def listening(game):
    """While this lasts, the mod follows the person."""
    with connect(game) as client, closing(client.follow(EventCursor().connect())) as stream:
        listener = Listener(client)
        threading.Thread(target=listener.hear, args=(stream,), daemon=True).start()
        listener.catch_up()
        yield listener


def connect(game):
    return game_mod.connect(game.url, token=TOKEN, all_actions=True)


def let_the_person_play(game, client, moves=None):
    """Return the decision after that many moves, or else the main menu after a whole run."""
    before = game.read_log().count(_STOPPED)
    game.command(f"person-plays:{moves}" if moves else "person-plays")
    eventually(lambda: game.read_log().count(_STOPPED) > before, 0.05, seconds=SECONDS)
    return at_rest(client)


def at_rest(client):
    """Unlike `decision`, this also returns a state in which the person has the controls."""
    return eventually(lambda: (state := client.state()).actions and state)


def inputs_of_the_person(game, kind="move"):
    lines = game.log_file.with_name("person.log").read_text().splitlines()
    return [line.removeprefix(f"{kind} ") for line in lines if line.startswith(f"{kind} ")]


def _input_of(action, before):
    """A pattern for the input that the simulator logs if a person takes this action."""
    kind, subject, target = [*action.split("/"), "", ""][:3]
    entry = subject.split(":")[1] if ":" in subject else subject
    aim = f" {target.rpartition(':')[2]}" if target else ""
    if action in _BUTTONS:
        return f"click {_BUTTONS[action]}"
    match kind:
        case "start_run":
            return f"start_run {subject}( .*)?"
        case "travel":
            return "travel {} {}".format(*subject.split(":")[1:3])
        case "play_card":
            return f"play_card {entry}{aim}"
        case "use_potion":
            return f"use_potion {entry}{aim or '( 0)?'}"
        case "end_turn":
            return f"end_turn {before.observation.fight.turn}"
        case "discard_potion" | "buy":
            return f"{kind} {entry}"
        case "pick_card":
            return f"press {entry}"
        case "choose" if subject == "open_shop":
            return "open_shop|click MerchantButton"
        case "choose" if subject.startswith("cell:"):
            return "click cell {} {}".format(*subject.split(":")[1:3])
        case "proceed" | "confirm_victory":
            return f"click ({_WAYS_ON})|open_map"
        case "skip":
            return "click (Skip|SkipButton|ProceedButton)"
        case "confirm":
            return "click (Confirm|PreviewConfirm|SelectModeConfirmButton)"
        case "cancel":
            return "click Close"
    return f"(?i)click {re.escape(entry)}"


class Verdict(NamedTuple):
    made: int
    missed: list[str]
    wrong: list[str]


def judge(made, listener):
    """Align the moves that were made with those that were told."""
    told, (states, outcomes) = [], listener.catch_up()
    for one in (one for one in outcomes if one.by == "person"):
        before = states[one.acted_on]
        # No program is offered the answer that gives a person's run up.
        assert one.action in [*(x.id for x in before.actions), "accept/yes"], one.action
        # The person's log has the goods' Back button as a part of the move that leaves the shop.
        if (one.action, before.screen) != ("cancel", "shop"):
            told.append((one.action, _input_of(one.action, before)))
    # This is the longest common subsequence, in which a pattern stands for its inputs.
    kinds = sorted({*made})
    fitting = {pattern: {x for x in kinds if re.fullmatch(pattern, x)} for _, pattern in told}
    longest = [[0] * (len(told) + 1) for _ in range(len(made) + 1)]
    for i in reversed(range(len(made))):
        for j in reversed(range(len(told))):
            fits = made[i] in fitting[told[j][1]]
            longest[i][j] = (
                longest[i + 1][j + 1] + 1 if fits else max(longest[i + 1][j], longest[i][j + 1])
            )
    i = j = 0
    missed, wrong = [], []
    while i < len(made) or j < len(told):
        if i < len(made) and j < len(told) and made[i] in fitting[told[j][1]]:
            i, j = i + 1, j + 1
        elif j == len(told) or (i < len(made) and longest[i + 1][j] >= longest[i][j + 1]):
            missed.append(f"{made[i]}, after {made[i - 1]}")
            i += 1
        else:
            wrong.append(f"{told[j][0]}, after {told[j - 1][0]}")
            j += 1
    return Verdict(len(made), missed, wrong)


def shown(game):
    """Return what the mod's label in the game says now. A bar parts its lines."""
    return "".join(re.findall(r"(?m)^\[INFO\] Label: ?(.*)", game.read_log())[-1:])


def wait_until_shown(game, text):
    return eventually(lambda: text in (label := shown(game)) and label, 0.01)


def press(game, *keys):
    for key in keys:
        game.command(f"key:{key}")


def inputs_of_programs(game):
    return [one for one in game.inputs() if not one.startswith("key ")]
