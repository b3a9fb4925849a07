"""Says in one sentence what an evaluation has found. It claims no more than the verdicts do."""

from collections.abc import Sequence

from game_mod.tools.learning.evaluation import figures
from game_mod.tools.learning.evaluation.figures import Runs, Verdict
from game_mod.tools.learning.evaluation.starts import Until
from game_mod.tools.learning.evaluation.summary import marked

_MEASURES = {figures.WIN_RATE: "win rate", "Floor": "floors", "Health left": "health left"}
_MOST_CLAUSES = 3


def conclusion(runs: Runs, top: int, until: Until) -> str:
    names = {bot: marked(bot, figures.is_clairvoyant(own)) for bot, own in runs.items()}
    played = [one for own in runs.values() for one in figures.counted(own)]
    if not played:
        return "No run has been played to a result, so there is no verdict."
    if len(names) == 1:
        (name,) = names.values()
        return f"{name} won {sum(bool(one.won) for one in played)} of {len(played)} runs."
    verdicts = figures.verdicts(runs, top, until)
    leads: dict[tuple[str, str], list[Verdict]] = {}
    for one in verdicts:
        if one.better:
            worse = one.b if one.better == one.a else one.a
            leads.setdefault((one.better, worse), []).append(one)
    if not verdicts:
        return "No two bots have played the same seeds in the same game, so there is no verdict."
    if not leads:
        which = " and ".join(names.values()) if len(names) == 2 else f"the {len(names)} bots"
        return f"These runs do not show which of {which} is better; more seeds might."
    return _of_leads(leads, names)


def _of_leads(leads: dict[tuple[str, str], list[Verdict]], names: dict[str, str]) -> str:
    def beats(a: str, b: str) -> bool:
        return (a, b) in leads and (b, a) not in leads

    best = next((a for a in names if all(a == b or beats(a, b) for b in names)), None)
    shown = [pair for pair in leads if best in (None, pair[0])]
    clauses = [
        f"{names[a]} is better than {names[b]} in {_measures(leads[a, b])}"
        for a, b in shown[:_MOST_CLAUSES]
    ]
    clauses += ["the table below has the rest"] * (len(shown) > _MOST_CLAUSES)
    start = "No bot is shown to be the best: " if best is None else ""
    if best and len(names) > 2:
        start = f"{names[best]} is the best of the {len(names)} bots: "
    is_shaky = any(all(one.rests_on_failed for one in leads[pair]) for pair in shown)
    end = ", but that rests on runs which a bot has failed." if is_shaky else "."
    return start + "; ".join(clauses) + end


def _measures(verdicts: Sequence[Verdict]) -> str:
    def lead(one: Verdict) -> str:
        size = abs(one.difference.value)
        return f"{100 * size:.1f} points" if one.measure == figures.WIN_RATE else f"{size:.1f}"

    return " and ".join(f"{_MEASURES[one.measure]} (by {lead(one)})" for one in verdicts)
