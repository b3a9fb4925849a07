"""A bot that tries the ways to spend a turn in its sandbox. Outside fights it plays as `greedy`.

A trial plays some cards, lets the enemies move, and scores what is left. So the bot needs no model
of what a card does. Its sandboxes are fair: it does not know which cards it will draw.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice
from statistics import fmean

from pydantic import PositiveInt

from game_mod.protocol.errors import ToolError
from game_mod.protocol.messages import State
from game_mod.protocol.model import Card, Ending, Fight, Power
from game_mod.tools.learning.bots import greedy
from game_mod.tools.learning.bots.choice import Choice
from game_mod.tools.learning.bots.context import Context
from game_mod.tools.learning.bots.sandbox import Sandbox

# A score is in points of the player's health. These say what other things are worth in those.
_ENEMY_HEALTH, _ENEMY, _POTION, _POWER, _LIFE = 0.35, 4, 8, 0.07, 1000
# A turn that has not ended after this many actions is scored as it stands.
_MOST_ACTIONS = 30

Line = tuple[str, ...]


def choose(
    state: State, context: Context, lines: PositiveInt = 16, futures: PositiveInt = 1
) -> Choice:
    """All `lines` are tried in the same `futures`, so that luck does not tell them apart."""
    fight = state.observation.fight
    if state.screen != "combat" or fight is None or len(state.actions) == 1:
        return Choice(greedy.choose(state))

    def tried(line: Line) -> tuple[float, Line]:
        trials = [_trial(context.sandbox(reshuffle=n), line) for n in range(futures)]
        context.count(trials=len(trials))
        return fmean(score for score, _ in trials), trials[0][1]

    try:
        results = [tried(line) for line in islice(_lines(state, fight), lines)]
        best = max(results)[1]
        results += [tried((x.id, *best)) for x in state.actions if x.kind == "use_potion"]
    except ToolError as error:
        if error.code != "checkpoint_unavailable":
            raise
        return Choice(greedy.choose(state), "It could not look ahead.", {"blind_choices": 1})
    (score, plan), worst = max(results), min(results)[0]
    return Choice(plan, f"Its {len(results)} lines scored from {worst:.1f} to {score:.1f}.")


def _lines(state: State, fight: Fight) -> Iterator[Line]:
    """Yield `greedy`'s own line, and then each set of cards to which none can be added."""
    yield ()
    plays = {(x.subject, x.target): x.id for x in state.actions if x.kind == "play_card"}
    hand = [card for card in fight.hand or () if any(card.id == id for id, _ in plays)]
    # A card that deals no damage may strengthen those that do, and X takes what energy is left.
    hand.sort(key=lambda card: (card.cost == "X", bool(card.against), -_cost(card), card.id))
    seen = set()
    for cards in (x for count in range(len(hand), 0, -1) for x in combinations(hand, count)):
        left = (fight.energy or 0) - sum(map(_cost, cards))
        if left < 0 or any(_cost(card) <= left for card in hand if card not in cards):
            continue
        for enemy in fight.enemies or ():
            aims = [(card, enemy.id if (card.id, enemy.id) in plays else None) for card in cards]
            if (key := tuple((card.name, card.text, aim) for card, aim in aims)) not in seen:
                seen.add(key)
                yield tuple(plays[card.id, aim] for card, aim in aims if (card.id, aim) in plays)


def _trial(sandbox: Sandbox, line: Sequence[str]) -> tuple[float, Line]:
    """Play the line as far as it is on offer, and the rest of the turn as `greedy` would."""
    state, turn, taken = sandbox.state, _turn_of(sandbox.state), list[str]()
    while state.actions and _turn_of(state) == turn and len(taken) < _MOST_ACTIONS:
        sober = {action.id: action for action in state.actions if action.kind != "use_potion"}
        usual = greedy.choose(state.model_copy(update={"actions": tuple(sober.values())}))
        offered = {action.id for action in state.actions} - {*taken, "end_turn"}
        taken.append(next((id for id in line if id in offered), usual.id))
        state = sandbox.act(taken[-1])
    return _score(state), tuple(taken)


def _score(state: State) -> float:
    run, fight, screen = state.observation.run, state.observation.fight, state.observation.screen
    if isinstance(screen, Ending) or run is None:
        return _LIFE if isinstance(screen, Ending) and screen.won else -_LIFE
    score: float = (run.hp or 0) + _POTION * len(run.potions or ())
    own, enemies = (_strength(fight.powers), fight.enemies or ()) if fight else (0, ())
    for enemy in enemies:
        # A power counts for as long as the fight will last. Infinite health ends by itself.
        edge = own - _strength(enemy.powers)
        health = enemy.hp if enemy.hp and enemy.hp < 10**6 else 0
        score -= _ENEMY + health * _ENEMY_HEALTH / (1 + _POWER) ** edge
    return score


def _strength(powers: Iterable[Power] | None) -> int:
    signs = {"buff": 1, "debuff": -1}
    return sum(min(abs(x.amount or 0), 20) * signs.get(x.type or "", 0) for x in powers or ())


def _cost(card: Card) -> int:
    return 1 if card.cost == "X" else card.cost or 0


def _turn_of(state: State) -> int | None:
    return state.observation.fight.turn if state.observation.fight else None
