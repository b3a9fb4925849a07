"""The projection is the part of a state that a replay or a restore must reproduce.

A digest covers only the fields that are listed here, so the model can gain other fields. Never
change a released projection: add a new one with the next version number.

Version 1 covers the live text of the cards outside the hand, which a state has only on request.
Version 2 leaves the text of those cards out, so it gives the same digest with or without.
"""

import hashlib
import json
from collections.abc import Iterable

from pydantic import BaseModel

from game_mod.protocol import model

VERSION = 2
WITH_LIVE_CARDS = 1
VERSIONS = (WITH_LIVE_CARDS, VERSION)

_THING = "id name text"
# These fields depend only on a run's seed and decisions, and not on the profile's history. A
# selection's id is left out, because it counts the selections since the game started.
_FIELDS: dict[type[BaseModel], str] = {
    model.Observation: "run fight screen",
    model.Run: "seed character ascension act act_id floor room hp max_hp gold deck relics potions",
    model.Fight: (
        "turn players_turn energy max_energy stars block powers orbs orb_slots pets "
        "hand draw discard exhaust enemies"
    ),
    model.Card: f"{_THING} cost star_cost upgraded unplayable",
    model.Relic: f"{_THING} counter",
    model.Potion: f"{_THING} slot",
    model.Power: "id amount",
    model.Intent: "kind damage hits",
    model.Creature: "id hp max_hp block powers intents",
    model.Option: f"{_THING} locked",
    model.Bundle: "id cards",
    model.Item: "id price goods",
    model.MapNode: "id children",
    model.Map: "type position options nodes visited",
    model.Rewards: "type options",
    model.Selection: "type source prompt offers picked least most",
    model.RestSite: "type options",
    model.Shop: "type items",
    model.Event: "type kind id name text options",
    model.Ending: "type won",
}
_OUTSIDE_THE_HAND = ("deck", "draw", "discard", "exhaust")
_CARD_AT_REST = "id name cost star_cost upgraded"
_KINDS = (
    "travel play_card end_turn use_potion discard_potion claim_reward pick_card pick_bundle "
    "pick_relic skip confirm cancel rest choose buy proceed confirm_victory"
)

Summary = dict[str, int | str | None]


def is_tutorial(seen: model.Observation) -> bool:
    """Return whether a tutorial is showing.

    Recordings skip tutorials, because they depend on the profile's history.
    """
    screen = seen.screen
    is_notice = isinstance(screen, model.Event) and "Ftue" in screen.id and not screen.options
    return is_notice and seen.run is not None


def way_past(seen: model.Observation) -> model.Kind | None:
    """Return the action that closes a tutorial, or whatever a person has opened over the run.

    Neither is a part of the run, and another game would not show it.
    """
    if isinstance(seen.screen, model.Paused):
        return model.Kind.RESUME
    return model.Kind.PROCEED if is_tutorial(seen) else None


def may_be_a_persons(seen: model.Observation) -> bool:
    """Return whether the screen is of a kind that both the game and a person can open."""
    is_dialog = isinstance(seen.screen, model.Event) and seen.screen.kind == "dialog"
    return is_dialog or isinstance(seen.screen, model.Unsupported)


def digest(seen: model.Observation, action_ids: Iterable[str], version: int = VERSION) -> str:
    listed = [id for id in action_ids if id.partition("/")[0] in _KINDS.split()]
    text = json.dumps([_project(seen, version), listed] if seen.run else [])
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _project(value: object, version: int, field: str = "") -> object:
    if isinstance(value, BaseModel):
        value = _without_later_text(value)
        is_at_rest = version != WITH_LIVE_CARDS and field in _OUTSIDE_THE_HAND
        names = _CARD_AT_REST if is_at_rest else _FIELDS.get(type(value), "type")
        return [_project(getattr(value, name), version, name) for name in names.split()]
    return [_project(one, version, field) for one in value] if isinstance(value, tuple) else value


def _without_later_text(value: BaseModel) -> BaseModel:
    """Blank the texts that the mod did not yet read when this projection was released."""
    match value:
        case model.RestSite():
            options = tuple(option.model_copy(update={"text": None}) for option in value.options)
            return value.model_copy(update={"options": options})
        case model.Selection(source="choose_a_card"):
            return value.model_copy(update={"prompt": None})
        case model.Event(kind="dialog"):
            return value.model_copy(update={"name": None, "text": None})
    return value


def summarise(seen: model.Observation) -> Summary:
    """Return a few values that show a person how two states differ, or stand in for a digest."""
    summary: Summary = {"screen": seen.screen.type}
    if run := seen.run:
        cards = None if run.deck is None else len(run.deck)
        summary |= {"floor": run.floor, "hp": run.hp, "gold": run.gold, "cards": cards}
    if fight := seen.fight:
        summary |= {
            "turn": fight.turn,
            "energy": fight.energy,
            "block": fight.block,
            "enemies": " ".join(str(enemy.hp) for enemy in fight.enemies or ()),
        }
    return summary
