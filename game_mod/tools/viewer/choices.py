"""Picks out the decisions that shape a run: its cards, its relics, its path and its rooms."""

from collections.abc import Iterator
from typing import Literal

from game_mod.protocol import model
from game_mod.protocol.messages import State
from game_mod.protocol.model import Kind
from game_mod.tools.viewer.messages import Choice
from game_mod.tools.viewer.moments import Moment, Move

_Kind = Literal["card", "relic", "path", "room"]
_KINDS: dict[str, _Kind] = {
    Kind.TRAVEL: "path",
    Kind.PICK_CARD: "card",
    Kind.PICK_BUNDLE: "card",
    Kind.SKIP: "card",
    Kind.PICK_RELIC: "relic",
    Kind.BUY: "room",
    Kind.REST: "room",
    Kind.CHOOSE: "room",
}
_MOST_NAMED = 4


def choice_in(index: int, label: str, move: Move, before: Moment) -> Choice | None:
    """Return None for a decision in a fight, and for one that left nothing to choose."""
    if not (before.glimpse and before.glimpse.is_in_a_run) or before.glimpse.enemies is not None:
        return None
    kind = _KINDS.get(move.kind)
    if before.state is None:
        is_relic = move.kind == Kind.CLAIM_REWARD and "Relic" in move.action
        kind = "relic" if is_relic else None if move.kind == Kind.CHOOSE else kind
        return Choice(index=index, kind=kind, label=label, instead="") if kind else None
    others = list(dict.fromkeys(_passed_over(move, before.state)))
    subject = move.action.partition("/")[2]
    match screen := before.state.observation.screen:
        case model.Selection() if kind:
            kind = "relic" if screen.source == "relics" else "card"
            label = f"{screen.prompt.rstrip('.')}: {label}" if screen.prompt else label
        case model.Shop() if kind:
            goods = next((one.goods for one in screen.items if one.id == subject), None)
            kind, others = _kind_of(goods) if goods else "card", []
        case model.Rewards():
            reward = next((one for one in screen.options if one.id == subject), None)
            is_left = move.kind == Kind.PROCEED and any(map(_is_worth_having, screen.options))
            kind = _kind_of(reward.card or reward.goods) if reward else "room"
            if kind == "room" and not is_left:
                return None
            others = []
        case model.Map() | model.RestSite() | model.Event(kind="event" | "ancient") if others:
            pass
        case _:
            return None
    if kind is None:
        return None
    more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
    return Choice(
        index=index, kind=kind, label=label, instead="; ".join(others[:_MOST_NAMED]) + more
    )


def _passed_over(move: Move, state: State) -> Iterator[str]:
    taken = next((one.label for one in state.actions if one.id == move.action), None)
    for action in state.actions:
        if action.label != taken and action.kind in _KINDS:
            yield action.label.removeprefix("Pick ").removeprefix("Go to ")


def _kind_of(goods: object) -> _Kind:
    if isinstance(goods, model.Card):
        return "card"
    return "relic" if isinstance(goods, model.Relic) else "room"


def _is_worth_having(reward: model.Option) -> bool:
    """A potion is left for want of room, and a skipped card reward has been listed already."""
    return not reward.skipped and not isinstance(reward.goods, model.Potion)
