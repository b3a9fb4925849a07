"""Lists a journal's latest operations. It is only read, so the game may run, hang or be gone."""

from contextlib import closing
from pathlib import Path

from game_mod.ingame.journal import files, rows

_LATEST = """
SELECT boots.id, generation, intent, state, reason
FROM receipts LEFT JOIN boots ON first_generation = boot
ORDER BY number DESC LIMIT ?
"""


def latest_operations(journal: Path, most: int) -> list[str]:
    """Return a line for each, oldest first. A caller's own ids, notes and options are left out."""
    with closing(files.open_to_read(journal)) as database:
        found = database.execute(_LATEST, (most,)).fetchall()
    lines = []
    for boot, generation, intent, state, reason in reversed(found):
        action = rows.read_submission(generation, intent).action
        outcome = "not finished" if state == "queued" else f"{state} {reason or ''}".strip()
        lines.append(f"boot-{boot}:{generation} {action.id if action else 'no action'}: {outcome}")
    return lines
