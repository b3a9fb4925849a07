"""Plays a recording again, up to its first difference."""

from game_mod.client.blocking import Game
from game_mod.client.errors import RefusedError
from game_mod.errors import ToolError
from game_mod.profiles.play.messages import State
from game_mod.profiles.play.text import quoted, safe
from game_mod.recording.file import Decision, Recording, digest, summarise


def replay(game: Game, recording: Recording, until: int | None = None) -> State:
    """Return the state in which decision `until` is due, or the last. `game` lists all actions."""
    header, state = recording.header, game.decision()
    for decision in recording.decisions[: until and until - 1]:
        if decision.decision == 1:
            mode = header.model_dump(include={"seed", "ascension", "standard", "save", "acts"})
            state = game.start_run(header.character, **mode)
        else:
            try:
                state = game.act(state, decision.action)
            except RefusedError as error:
                if error.code != "action_not_current":
                    raise
                offered = ", ".join(quoted(action.id) for action in state.actions)
                raise _difference(
                    recording, decision, state, f"the game offers {offered}"
                ) from None
        found = digest(state.observation, (action.id for action in state.actions))
        if decision.digest not in (None, found):
            raise _difference(recording, decision, state, _compare(decision, state))
    return state


def _compare(decision: Decision, state: State) -> str:
    then, now = decision.summary, summarise(state.observation)
    changes = [
        f"{name} was {then.get(name)} and is {now.get(name)}"
        for name in {**then, **now}
        if then.get(name) != now.get(name)
    ]
    return "; ".join(changes) or "the state differs in its details"


def _difference(recording: Recording, decision: Decision, state: State, how: str) -> ToolError:
    then, now = recording.header.game_version, state.observation.game_version
    remedy = "The game is left there."
    if then != now:
        remedy += f" It was recorded in version {then}, and this is {now}."
    cause = f"at decision {decision.decision}, {quoted(decision.action)}: {how}"
    return ToolError("replay_differs", safe(cause), safe(remedy))
