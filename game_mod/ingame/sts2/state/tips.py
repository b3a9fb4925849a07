"""Reads the explanations that the game shows on hover."""

from collections.abc import Iterable

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import each, either, fields, only
from game_mod.ingame.sts2.state.text import plain
from game_mod.protocol.model import Tip

_WORDS = only(sts2.HoverTip)
_CARD = only(sts2.CardHoverTip) / sts2.CardHoverTip.Card

TIPS = each(
    fields(
        id=sts2.IHoverTip.Id,
        name=either(_WORDS / sts2.HoverTip.Title, _CARD / sts2.CardModel.Title),
        text=either(
            _WORDS / sts2.HoverTip.Description, _CARD / sts2.CardModel.GetDescriptionForPile("None")
        ),
    )
)
"""Reads a list of tips. The game builds such a list anew each time, so wrap it in `kept`."""


def to_tips(tips: Iterable[Fields]) -> tuple[Tip, ...]:
    """Drop the tips that come twice, and those of a kind that has no words."""
    words = dict.fromkeys((plain(tip["name"]), plain(tip["text"])) for tip in tips if tip)
    return tuple(Tip(name=name, text=text) for name, text in words if name or text)


def tips_of(owner: Fields) -> tuple[Tip, ...] | None:
    return maybe(lambda: to_tips(owner["tips"] or ()))
