"""Sums up a run: its floors with their fights and choices, what cost most, and how it ended."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from game_mod.protocol.model import Kind
from game_mod.recording.fights import FightFinder, FightSummary, encounter
from game_mod.tools.viewer.messages import Battle, Floor, Line, Loss, Outline
from game_mod.tools.viewer.results import ending_of
from game_mod.tools.viewer.trail import Step

# Several runs of the real game have fewer. It also bounds what a damaged summary can add.
_MOST_FLOORS = 1000
_LOSSES = 5


def outline_of(steps: Sequence[Step]) -> Outline:
    fights = _fights(steps)
    floors = _floors(steps, fights)
    costly = heapq.nlargest(_LOSSES, (x for x in steps if x.cost > 0), key=lambda step: step.cost)
    ending = _ending(steps)
    return Outline(
        ending=ending,
        account=" ".join(_account(steps, [fight for fight, _ in fights], ending)),
        floors=floors,
        losses=[_loss(step, fights) for step in costly],
        undone=list(_undone(steps)),
    )


def _fights(steps: Sequence[Step]) -> list[tuple[FightSummary, Battle]]:
    finder = FightFinder()
    # The trail leaves out what a restore has undone, so a fight goes on across one.
    indices = []
    for step in steps:
        if step.kind not in (None, Kind.RESTORE):
            indices.append(step.index)
            finder.see(step.kind or "", step.glimpse)
        elif step.glimpse:
            finder.look(step.glimpse)
    indices.append(steps[-1].next_index if steps else 0)
    return [(fight, _battle(fight, indices)) for fight in finder.fights]


def _battle(fight: FightSummary, indices: Sequence[int]) -> Battle:
    first = fight.first_decision - 1
    end = indices[first + fight.decisions - 1] + 1 if fight.decisions else indices[first]
    return Battle(
        index=indices[first],
        decisions=end - indices[first],
        enemies=encounter(fight.enemies),
        turns=fight.turns,
        cost=fight.cost,
        outcome=fight.outcome,
    )


def _floors(steps: Sequence[Step], fights: Sequence[tuple[FightSummary, Battle]]) -> list[Floor]:
    floors: dict[int | None, Floor] = {}
    here: Floor | None = None
    for step, following in zip(steps, _following_decisions(steps), strict=True):
        if here and step.choice:
            here.choices.append(step.choice)
        now = step.glimpse
        if here and step.kind == Kind.ABANDON_RUN:
            break
        if now is None or now.floor is None or not 0 <= now.floor < _MOST_FLOORS:
            continue
        if now.floor not in floors:
            # A room can do harm before its first decision.
            came_with = here.health[-1:] if here and step.kind != Kind.RESTORE else []
            floors[now.floor] = Floor(number=now.floor, index=following, health=came_with)
        here = floors[now.floor]
        if now.hp is not None and here.health[-1:] != [now.hp]:
            here.health.append(now.hp)
        # A boss's floor goes on into the next act's map, where the game names no room.
        here.room = here.room or now.room
        here.max_hp, here.gold = now.max_hp, now.gold
        if now.has_won is not None:
            break
    for fight, battle in fights:
        if floor := floors.get(fight.floor):
            floor.battles.append(battle)
    for floor in floors.values():
        floor.lost = sum(max(then - now, 0) for then, now in pairwise(floor.health))
    return list(floors.values())


def _following_decisions(steps: Sequence[Step]) -> list[int]:
    """Return for each step the next decision that still stands, other than a restore."""
    following = [steps[-1].next_index] if steps else []
    for step in reversed(steps[1:]):
        following.append(following[-1] if step.kind in (None, Kind.RESTORE) else step.index)
    return following[::-1]


def _loss(step: Step, fights: Sequence[tuple[FightSummary, Battle]]) -> Loss:
    then = step.previous and step.previous.glimpse
    facts = [f"Floor {then.floor}"] if then else []
    during = (x for _, x in fights if x.index <= step.index < x.index + x.decisions)
    if then and (battle := next(during, None)):
        facts.append(f"turn {then.turn}" + (battle.enemies and f" against {battle.enemies}"))
    circumstances = ", ".join(filter(None, [*facts, step.standing]))
    return Loss(index=step.index, amount=step.cost, label=step.label, circumstances=circumstances)


def _ending(steps: Sequence[Step]) -> Line | None:
    last = None
    for step in steps:
        if step.glimpse is None:
            continue
        last = step.glimpse if step.glimpse.is_in_a_run else last
        # What is given up before the story's run has begun is another run.
        if last and (ending := ending_of(step.kind, step.glimpse, last.floor)):
            return ending
    return None


def _account(
    steps: Sequence[Step], fights: Sequence[FightSummary], ending: Line | None
) -> Iterator[str]:
    seen = [step.glimpse for step in steps if step.glimpse and step.glimpse.is_in_a_run]
    if not seen:
        return
    fatal = fights[-1] if fights and fights[-1].outcome == "lost" else None
    deadly = next((x for x in steps if x.cost > 0 and x.glimpse and x.glimpse.hp == 0), None)
    if fatal:
        of = f" of {fatal.max_hp}" if fatal.max_hp else ""
        yield f"The run was lost in turn {fatal.turns} of {_fight(fatal)}."
        yield f"The player came to that fight with {fatal.hp_before}{of} health."
    elif deadly and ending and ending.tone == "harm":
        yield f"The player died of the decision “{deadly.label}”."
    elif ending is None:
        yield f"The run has come to floor {seen[-1].floor}, with {seen[-1].hp} health."
    others = [fight for fight in fights if fight is not fatal and (fight.cost or 0) > 0]
    if worst := max(others, key=lambda fight: fight.cost or 0, default=None):
        start = "The costliest before that" if fatal else "The costliest"
        yield f"{start} was {_fight(worst)} on floor {worst.floor}, which took {worst.cost} health."


def _fight(fight: FightSummary) -> str:
    return f"the fight against {encounter(fight.enemies)}" if fight.enemies else "a fight"


def _undone(steps: Sequence[Step]) -> Iterator[tuple[int, int]]:
    kept = {step.index for step in steps if step.kind is not None}
    for is_kept, stretch in groupby(range(max(kept, default=0)), key=kept.__contains__):
        if not is_kept:
            indices = list(stretch)
            yield indices[0], indices[-1]
