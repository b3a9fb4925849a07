"""The text of a lookup."""

from game_mod.protocol import model
from game_mod.protocol.messages import Page
from game_mod.protocol.printable import one_to_a_line, quoted
from game_mod.protocol.text.phrases import aside
from game_mod.protocol.text.things import cost_of


def show_lookup(page: Page) -> str:
    """Show one page of a lookup, with a line for each entry."""
    if not page.total:
        return "Nothing was found. Try fewer words, or another kind.\n"
    more = "" if page.next_offset is None else f" For more, give the offset {page.next_offset}."
    count = f"{len(page.entries)} of {page.total} found.{more}"
    return one_to_a_line([*map(_line, page.entries), count])


def _line(entry: model.Entry) -> str:
    text = entry.text or ""
    health = dict.fromkeys(str(hp) for hp in (entry.min_hp, entry.max_hp) if hp is not None)
    facts = aside(
        entry.type,
        entry.rarity,
        entry.pool,
        entry.target == "any_enemy" and "needs a target",
        *(keyword for keyword in entry.keywords or () if keyword not in text.casefold()),
        health and f"HP {'-'.join(health)}",
    )
    cost = f" [{cost_of(entry)}]" if entry.kind == "card" else ""
    line = f"- {entry.kind} {quoted(entry.id)} {entry.name or ''}{cost}{facts}"
    line += f": {text}" if text else ""
    if upgrade := entry.upgrade:
        line += f" Upgraded [{cost_of(upgrade)}]: {upgrade.text or ''}"
    return line
