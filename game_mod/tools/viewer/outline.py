"""Sums up a run: its floors with their fights and choices, what cost most, and how it ended."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from game_mod.protocol.model import Kind
from game_mod.recording.fights import FightFinder, FightSummary, encounter
from game_mod.recording.glimpse import Glimpse
from game_mod.tools.viewer.messages import Battle, Floor, Line, Loss, Outline
from game_mod.tools.viewer.moments import GOING_BACK
from game_mod.tools.viewer.results import ending_of
from game_mod.tools.viewer.trail import Step

# Several runs of the real game have fewer. It also bounds what a damaged summary can add.
_MOST_FLOORS = 1000
_LOSSES = 5

_Fights = Sequence[tuple[FightSummary, Battle]]


def outline_of(trail: Sequence[Step]) -> Outline:
    steps = _with_costs_of_asides(trail)
    fights = _fights(steps)
    floors = _floors(steps, fights)
    costly = heapq.nlargest(_LOSSES, (x for x in steps if x.cost > 0), key=lambda step: step.cost)
    ending = _ending(steps)
    is_lost = ending is not None and ending.tone == "harm"
    account = list(_defeat(steps, fights) if is_lost else _costliest("The", fights))
    if floors and floors[0].number > 1:
        account.append(f"The viewer has this run only from floor {floors[0].number}.")
    return Outline(
        ending=ending,
        account=" ".join(account),
        floors=floors,
        losses=[_loss(step, fights) for step in costly],
        undone=list(_undone(steps)),
    )


def _with_costs_of_asides(trail: Sequence[Step]) -> list[Step]:
    steps: list[Step] = []
    for step in trail:
        if step.is_aside and step.cost and steps and steps[-1].kind:
            steps[-1] = replace(steps[-1], cost=steps[-1].cost + step.cost)
            steps.append(replace(step, cost=0))
        else:
            steps.append(step)
    return steps


def _fights(steps: Sequence[Step]) -> _Fights:
    finder, decisions = FightFinder(), []
    for step in steps:
        # The trail leaves out what a restore has undone, so a fight goes on across one.
        if step.kind not in (None, *GOING_BACK):
            decisions.append(step)
            finder.see(step.kind or "", step.glimpse)
        elif step.glimpse:
            finder.look(step.glimpse)
    return [(fight, _battle(fight, decisions, steps[-1].next_index)) for fight in finder.fights]


def _battle(fight: FightSummary, decisions: Sequence[Step], end: int) -> Battle:
    later = decisions[fight.first_decision - 1 :]
    own, index = later[: fight.decisions], later[0].index if later else end
    # Health can also go without a decision, as when a person plays.
    lost = max(sum(step.cost for step in own if step.cost > 0), fight.cost or 0)
    return Battle(
        index=index,
        decisions=own[-1].next_index - index if own else 0,
        enemies=encounter(fight.enemies),
        turns=fight.turns,
        lost=lost,
        healed=lost - (fight.cost or 0),
        outcome=fight.outcome,
    )


def _floors(steps: Sequence[Step], fights: _Fights) -> list[Floor]:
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
        following.append(following[-1] if step.kind in (None, *GOING_BACK) else step.index)
    return following[::-1]


def _loss(step: Step, fights: _Fights) -> Loss:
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


def _defeat(steps: Sequence[Step], fights: _Fights) -> Iterator[str]:
    if fights and (fatal := fights[-1][0]).outcome == "lost":
        of = f" of {fatal.max_hp}" if fatal.max_hp else ""
        yield f"The run was lost in turn {fatal.turns} of {_fight(fatal)}."
        first, health = steps[0].glimpse, f"{fatal.hp_before}{of} health"
        is_begun = steps[0].kind not in (Kind.START_RUN, Kind.START_SCENARIO) and len(fights) == 1
        if is_begun and first and first.enemies is not None:
            yield f"The viewer has that fight only from turn {first.turn}, with {health}."
        else:
            yield f"The player came to that fight with {health}."
        end, fights = fights[-1][1].index, fights[:-1]
    else:
        deadly = next((step for step in reversed(steps) if step.cost > 0), steps[-1])
        if deadly.cost > 0 and deadly.glimpse and deadly.glimpse.hp == 0:
            yield f"The player died of the decision “{deadly.label}”."
        end = deadly.index
    # What was lost before the health was last full has not brought the defeat.
    whole = [x for x in steps if x.next_index <= end and x.glimpse and _is_whole(x.glimpse)]
    if not (whole and (last := whole[-1].glimpse)):
        yield from _costliest("Before that, the", fights)
    elif since := [one for one in fights if one[1].index + one[1].decisions > whole[-1].next_index]:
        yield f"The health was last full on floor {last.floor}."
        yield from _costliest("In between, the", since)


def _is_whole(glimpse: Glimpse) -> bool:
    return glimpse.max_hp is not None and glimpse.hp == glimpse.max_hp


def _costliest(start: str, fights: _Fights) -> Iterator[str]:
    fight, battle = max(fights, key=lambda one: one[1].lost, default=(None, None))
    if fight and battle and battle.lost:
        against = f", against {battle.enemies}" if battle.enemies else ""
        yield f"{start} costliest fight took {battle.lost} health on floor {fight.floor}{against}."


def _fight(fight: FightSummary) -> str:
    return f"the fight against {encounter(fight.enemies)}" if fight.enemies else "a fight"


def _undone(steps: Sequence[Step]) -> Iterator[tuple[int, int]]:
    kept = {step.index for step in steps if step.kind is not None}
    for is_kept, stretch in groupby(range(max(kept, default=0)), key=kept.__contains__):
        if not is_kept:
            indices = list(stretch)
            yield indices[0], indices[-1]
