"""The loop of `game-mod play`: show, ask, act."""

from contextlib import suppress

from rich.console import Console, RenderableType
from rich.text import Text

from game_mod.client.blocking import Game
from game_mod.client.errors import GameError, UnreachableError
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import ON_REQUEST
from game_mod.protocol.printable import safe
from game_mod.tools.terminal import board

_HELP = """\
a number  take that action
e         end the turn
m         show the whole map, with lines to the rooms that you can still reach
d         show the deck, the relics and the potions
Enter     look again
q         quit"""


class Session:
    def __init__(self, game: Game, seed: str | None) -> None:
        self._game = game
        self._seed = seed
        self.has_shown_a_run = False
        self._console = Console(markup=False, emoji=False, highlight=False)

    def run(self, greeting: str = "") -> None:
        note: RenderableType | None = Text(greeting) if greeting else None
        state = self._game.state()
        while True:
            self._show(state, note)
            if (typed := self._ask("Type a key and Enter (? for help, q to quit): ")) == "q":
                return
            try:
                state, note = self._obey(typed, state)
            except UnreachableError:
                raise
            except GameError as error:
                state, note = (
                    error.state or self._game.state(),
                    Text(safe(f"{error.code}: {error.cause}"), "bold red"),
                )

    def _show(self, state: State, note: RenderableType | None) -> None:
        self.has_shown_a_run |= state.observation.run is not None
        if self._console.is_terminal:
            self._console.clear()
        self._console.print(board.show_state(state, note))

    def _watch_allies(self, state: State) -> State:
        """Follow the game until this player has something to decide, or presses Ctrl-C."""
        with suppress(KeyboardInterrupt):
            while self._console.is_terminal and _waits_for_allies(state):
                self._show(state, Text("Waiting for the others. Ctrl-C gives you the keys.", "dim"))
                state = self._game.state(after=state)
        return state

    def _ask(self, question: str) -> str:
        try:
            return input(question).strip().lower()
        except EOFError:
            return "q"
        finally:
            self._console.print()

    def _obey(self, typed: str, state: State) -> tuple[State, RenderableType | None]:
        if action := board.keys_of(state).get(typed):
            return self._watch_allies(self._act(state, action)), None
        if typed in ("?", "h", "help"):
            return state, Text(_HELP)
        if typed == "m":
            act_map = self._game.map()
            return state, board.show_map(act_map.nodes, act_map.position, {})
        if typed == "d" and state.observation.run:
            return state, board.show_deck(state.observation.run)
        if typed:
            return state, Text(
                f"{safe(typed[:40])} is none of the choices. Type ? for help.", "bold red"
            )
        return self._watch_allies(self._game.state()), None

    def _act(self, state: State, action: Action) -> State:
        if action.kind == "abandon_run" and self._ask("Lose this run? Type yes: ") != "yes":
            return state
        if action.kind == "leave" and self._ask("Leave the others? Type yes: ") != "yes":
            return state
        if action.kind == "start_run" and action.subject and self._seed:
            return self._game.start_run(action.subject, seed=self._seed)
        return self._game.act(state, action)


def _waits_for_allies(state: State) -> bool:
    party = state.observation.party
    if party is None or not (party.connected and party.may_act):
        return False
    return party.has_voted or all(action.kind in ON_REQUEST for action in state.actions)
