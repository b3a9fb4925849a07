"""Writes the lines of a sweep's report. They are not yet redacted."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from game_mod.tools.sweep.findings import Findings
from game_mod.tools.sweep.results import Fault, Result, Status

# A fight's last actions say enough, and a whole run's would bury the rest.
_MOST_ACTIONS_SHOWN = 20


def summary(findings: Findings, mends_file: Path) -> Iterator[str]:
    """All but the list of things."""
    if health := findings.health:
        versions = health.versions
        yield f"mod {versions.mod}, game {versions.game}, Python {versions.python}"
        yield from (f"mended: [{one.table}] {one.name} is {one.to}" for one in health.mends)
    yield _verdict(findings)
    if findings.resumed:
        yield f"{findings.resumed} results are from an earlier command, which was stopped."
    yield from ("", *_counts(findings.results))
    if findings.notes:
        yield from ("", "Notes:", *(f"- {note}" for note in findings.notes))
    groups: defaultdict[str, list[tuple[Fault, Result]]] = defaultdict(list)
    for result in findings.failures:
        for fault in result.faults:
            groups[fault.cause].append((fault, result))
    for number, (cause, failures) in enumerate(groups.items(), 1):
        yield from ("", f"Cause {number} of {len(groups)}: {cause}")
        yield f"Failed: {', '.join(dict.fromkeys(str(one.thing) for _, one in failures))}"
        yield from (f"- {line}" for line in failures[0][0].explanation if line.strip())
        yield from _how_to_repeat(failures[0][1])
    yield from _mends(findings.failures, mends_file)


def every_thing(findings: Findings) -> Iterator[str]:
    for result in findings.results:
        remarks = (*(fault.cause.partition(":")[0] for fault in result.faults), result.remark)
        why = "; ".join(filter(None, dict.fromkeys(remarks)))
        yield f"{result.thing}: {result.status}" + (f" ({why})" if why else "")


def _verdict(findings: Findings) -> str:
    sweep = f"The sweep of only {', '.join(findings.only)}" if findings.only else "The sweep"
    if failed := len(findings.failures):
        rest = "" if findings.is_finished else " It is NOT FINISHED."
        return f"{sweep} FAILED: {failed} of {len(findings.results)} things failed.{rest}"
    return f"{sweep} passed." if findings.is_finished else f"{sweep} is NOT FINISHED."


def _counts(results: list[Result]) -> Iterator[str]:
    counts = Counter((one.thing.kind, one.status) for one in results)
    for kind in dict.fromkeys(kind for kind, _ in counts):
        some = (f"{counts[kind, one]} {one}" for one in get_args(Status) if counts[kind, one])
        yield f"{kind}: {', '.join(some)}"


def _how_to_repeat(result: Result) -> Iterator[str]:
    kind, name = result.thing
    parts = {"check": "check", "option": f"event:{name.partition('/')[0]}"}
    only = parts.get(kind, f"{kind}:{name}")
    yield f"To try {result.thing} alone, sweep with --only {only} and no other --only."
    if result.scenario:
        yield "To set it up in a launched game, give `game-mod scenario` a file with these lines:"
        given = ((key, value) for key, value in result.scenario.items() if value is not None)
        yield from (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in given)
    if result.actions:
        left_out = max(len(result.actions) - _MOST_ACTIONS_SHOWN, 0)
        earlier = f"{left_out} actions, and then " if left_out else ""
        yield f"The sweep then took {earlier}{' '.join(result.actions[left_out:])}"


def _mends(failures: list[Result], file: Path) -> Iterator[str]:
    tables: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for table, line in (mend for one in failures for fault in one.faults for mend in fault.mends):
        tables[table][line] = None
    if tables:
        yield from ("", f"Mends belong in {file}", "Add these lines there, and sweep again:", "")
        for table, lines in tables.items():
            yield from (f"[{table}]", *lines)
