"""Says why an action is not on offer, as far as the state shows it.

The game loads this module only once an action has been refused.
"""

from collections.abc import Iterable
from itertools import pairwise

from game_mod.protocol import model
from game_mod.protocol.for_bots import moves_of
from game_mod.protocol.messages import Action, State
from game_mod.protocol.model import Kind
from game_mod.protocol.printable import quoted, safe
from game_mod.protocol.text.labels import goods_of, name_of

_MOST_NEAREST = 3
_PICKS = (Kind.PICK_CARD, Kind.PICK_BUNDLE, Kind.PICK_RELIC)


def why_not(state: State, action: Action | str) -> str | None:
    """Say why `action` is not among the state's actions. Return None if it is among them."""
    id = action if isinstance(action, str) else action.id
    if any(one.id == id for one in state.actions):
        return None
    if not state.actions:
        return "That state has no actions."
    kind, subject, target = [*id.split("/", 2), "", ""][:3]
    if alike := [one for one in state.actions if (one.kind, one.subject) == (kind, subject)]:
        return safe(_of_the_target(state.observation, target, alike))
    cause = _of_the_thing(state, kind, subject)
    # A thing that is there was meant, so only its own actions are of use.
    if own := [one.id for one in state.actions if one.subject in (subject, id)]:
        return safe(f"{cause or 'No action has that id.'} Its actions: {_listed(own)}")
    if cause and _is_there(state.observation, subject):
        return safe(cause)
    if not cause and kind in list(Kind) and all(one.kind != kind for one in state.actions):
        cause = f"The screen {state.screen} lists no {kind} now."
    nearest = _listed(_nearest(id, state))
    return safe(f"{cause or 'No action has that id.'} The nearest actions: {nearest}")


def _of_the_target(seen: model.Observation, target: str, alike: list[Action]) -> str:
    fight = seen.fight
    if not any(one.target for one in alike):
        cause = "It takes no target."
    elif not target:
        cause = "It needs a target."
    elif target.startswith("<"):
        cause = "Put a target's id in the place of the word in angle brackets."
    elif fight and any(one.id == target for one in fight.fallen or ()):
        cause = "That enemy is dead."
    elif fight and fight.enemies and target.startswith("enemy:") and not _in(fight.enemies, target):
        cause = "No living enemy has that id."
    else:
        cause = "It cannot be aimed at that."
    return f"{cause} Its actions: {_listed(one.id for one in alike)}"


def _of_the_thing(state: State, kind: str, subject: str) -> str | None:
    seen, screen = state.observation, state.observation.screen
    if kind in (Kind.PLAY_CARD, Kind.END_TURN) and isinstance(screen, model.Selection):
        return "A choice is open, and must be answered first."
    if kind in (Kind.PLAY_CARD, Kind.END_TURN) and seen.run and not seen.fight:
        return "No fight is going on."
    if kind == Kind.PLAY_CARD and seen.fight and subject:
        return _of_a_card(seen.fight, subject, has_allies=bool(seen.party and seen.party.allies))
    if kind in (Kind.USE_POTION, Kind.DISCARD_POTION) and seen.run and subject:
        return _of_a_potion(seen.run, kind, subject)
    match screen:
        case model.Shop() if kind == Kind.BUY and seen.run and subject:
            return _of_goods(screen, seen.run, subject)
        case model.Selection():
            return _of_a_pick(screen, kind, subject)
        case model.Map() if kind == Kind.TRAVEL and subject not in screen.options:
            return "That room is not one of the next." if _in(screen.nodes, subject) else None
        case model.Rewards() | model.RestSite() | model.Event():
            option = next((one for one in screen.options if one.id == subject), None)
            if option and option.locked and not _has_no_room(seen.run, option.goods):
                return f"{name_of(option)} is locked."
            return _has_no_room(seen.run, option.goods) if option else None
    return None


def _of_a_card(fight: model.Fight, id: str, *, has_allies: bool) -> str | None:
    if (card := next((one for one in fight.hand or () if one.id == id), None)) is None:
        return None if fight.hand is None else "That card is not in your hand."
    reasons = list(card.unplayable or ())
    lacks = []
    for reason, cost, held, unit in (
        ("energy_cost_too_high", card.cost, fight.energy, "energy"),
        ("star_cost_too_high", card.star_cost, fight.stars, "stars"),
    ):
        if reason in reasons and isinstance(cost, int) and held is not None and cost > held:
            reasons.remove(reason)
            lacks.append(f"{name_of(card)} costs {cost} {unit}, and you have {held}.")
    if reasons:
        words = ", ".join(reason.replace("_", " ") for reason in reasons)
        lacks.append(f"The game does not let {name_of(card)} be played: {words}.")
    if not lacks and card.target == "any_ally" and not has_allies:
        return f"{name_of(card)} is aimed at another player, and there is none."
    return " ".join(lacks) or f"{name_of(card)} cannot be played now."


def _of_a_potion(run: model.Run, kind: str, id: str) -> str | None:
    if (potion := next((one for one in run.potions or () if one.id == id), None)) is None:
        return None if run.potions is None else "You have no potion with that id."
    return f"{name_of(potion)} cannot be {'used' if kind == Kind.USE_POTION else 'discarded'} now."


def _of_goods(shop: model.Shop, run: model.Run, id: str) -> str | None:
    if (item := next((one for one in shop.items if one.id == id), None)) is None:
        return "Nothing with that id is for sale."
    if item.price is not None and run.gold is not None and item.price > run.gold:
        return f"The price of {goods_of(item)} is {item.price} gold, and you have {run.gold}."
    return _has_no_room(run, item.goods)


def _has_no_room(run: model.Run | None, goods: object) -> str | None:
    is_full = run and run.potions is not None and len(run.potions) == run.potion_slots
    return "You have no free potion slot." if is_full and isinstance(goods, model.Potion) else None


def _of_a_pick(screen: model.Selection, kind: str, id: str) -> str | None:
    picked = len(screen.picked)
    if kind == Kind.CONFIRM and screen.needs_confirmation and picked < screen.least:
        return f"You have picked {picked}, and must pick {screen.least}."
    if kind in _PICKS and id in screen.picked:
        return "You have picked that already."
    if kind in _PICKS and _in(screen.offers, id) and picked >= screen.most:
        return f"You have picked {picked}, which is the most."
    return None


def _is_there(seen: model.Observation, id: str) -> bool:
    """Whether the id names a thing that is shown, and whose cause says all that there is to say."""
    screen = seen.screen
    if isinstance(screen, model.Shop) and _in(screen.items, id):
        return True
    if isinstance(screen, model.Rewards | model.RestSite | model.Event):
        return _in(screen.options, id)
    return isinstance(screen, model.Combat) and _in(seen.fight.hand if seen.fight else (), id)


_Thing = (
    model.Card
    | model.Relic
    | model.Bundle
    | model.Creature
    | model.Item
    | model.Option
    | model.MapNode
)


def _in(things: Iterable[_Thing] | None, id: str) -> bool:
    return any(thing.id == id for thing in things or ())


def _nearest(id: str, state: State) -> list[str]:
    """Rank by shared pairs of letters. difflib would keep the GIL from the game for some frames."""
    given = set(pairwise(id.casefold()))

    def distance(other: str) -> tuple[int, int]:
        pairs = set(pairwise(other.casefold()))
        return len(given - pairs), len(pairs - given)

    # A slip must not be answered with an action that ends the run or the session.
    ids = [one.id for one in moves_of(state) or state.actions]
    return sorted(ids, key=distance)[:_MOST_NEAREST]


def _listed(ids: Iterable[str]) -> str:
    return f"{' '.join(map(quoted, ids))}."
