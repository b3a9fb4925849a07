"""The text view of how an action ended."""

from game_mod.protocol.errors import Problem
from game_mod.protocol.messages import Outcome
from game_mod.protocol.model import Log
from game_mod.protocol.printable import one_to_a_line, quoted, safe
from game_mod.protocol.text.log import show_log


def show_outcome(outcome: Outcome) -> str:
    by = " by a person" * (outcome.by == "person")
    lines = [f"{outcome.status} {quoted(outcome.action)}{by} as {quoted(outcome.operation_id)}"]
    if outcome.error:
        lines.append(show_problem(outcome.error))
    return one_to_a_line(lines)


def show_problem(problem: Problem) -> str:
    touched = {"no": "was not", "maybe": "may have been", "yes": "was"}[problem.touched]
    return safe(f"{problem.code}: {problem.message} The game {touched} touched. {problem.remedy}")


def show_whole_outcome(outcome: Outcome, state: str) -> str:
    later = [x.action for x in outcome.steps[1:] if x.status == "settled" and not x.forced]
    then = f"Then: {' '.join(map(quoted, later))}\n" if later else ""
    return show_outcome(outcome) + then + show_steps(outcome) + with_log(state, outcome.log)


def with_log(state: str, log: Log) -> str:
    """Put the log below the first line of a state's text, so that the actions stay at the end."""
    head, line_feed, rest = state.partition("\n")
    return head + line_feed + show_log(log) + rest


def show_steps(outcome: Outcome) -> str:
    """Name only the steps that differ from what the caller asked for."""
    lines = []
    for status in ("unknown", "running"):
        lines += [f"{status}: {quoted(x.action)}" for x in outcome.steps[1:] if x.status == status]
    untaken = ("skipped", "rejected", "cancelled")
    left = [one.action for one in outcome.steps[1:] if one.status in untaken and not one.forced]
    if left:
        why = f" {outcome.stopped.message}" if outcome.stopped else ""
        lines.append(f"Not taken: {' '.join(map(quoted, left))}.{why}")
    if forced := [one for one in outcome.steps if one.forced and one.status == "settled"]:
        lines.append(f"Also taken, as the only move: {' '.join(quoted(x.action) for x in forced)}")
        lines += [f"Passed: {one.passed}" for one in forced if one.passed]
    return "".join(f"{safe(line)}\n" for line in lines)
