"""Compares the states before and after a step at a rest site, to report the step's effect."""

from collections.abc import Iterable

from game_mod.ingame.profiles.ascension import wire_values
from game_mod.ingame.profiles.ascension.envelope import Json
from game_mod.ingame.service import Action, GameReceipt, GameSnapshot
from game_mod.protocol.model import Card, Kind, Relic, Run, Selection

_SMITH = "smith"


def smith_selection(snapshot: GameSnapshot) -> Selection | None:
    run, screen = snapshot.observation.run, snapshot.observation.screen
    at_a_rest_site = run is not None and run.room == "rest_site"
    is_smith = isinstance(screen, Selection) and screen.source == "upgrade" and at_a_rest_site
    return screen if isinstance(screen, Selection) and is_smith else None


def follow_up(action: Action, smith: Selection) -> Json:
    payload = wire_values.payload(action) | {"selection_id": smith.id, "rest_option_id": _SMITH}
    return {"action_id": action.id, "action": payload}


def transition(receipt: GameReceipt) -> Json | None:
    """Describe what a settled step did, or return None if the profile cannot express it."""
    before, after, action = receipt.before, receipt.snapshot, receipt.submission.action
    assert before is not None and after is not None and action is not None  # noqa: PT018
    option = action.subject if action.kind == Kind.REST else _SMITH
    assert option is not None
    common = {
        "before_generation": before.generation,
        "after_generation": after.generation,
        "rest_option_id": option,
    }
    if smith := smith_selection(after):
        return common | _selecting(action, smith, after)
    picking = smith_selection(before)
    picked = [*picking.picked, *filter(None, [action.subject])] if picking else []
    evidence = _evidence(option, picked, before.observation.run, after)
    if evidence is None:
        return None
    witness = {
        "version": "rest-effect-witness-v1",
        "kind": f"{option}_applied",
        "operation_id": receipt.key.operation_id,
        "rest_option_id": option,
        "generation": after.generation,
        "evidence": evidence,
    }
    done = common | {"kind": "rest_option_completed", "completed": True, "effect_witness": witness}
    if picking is None:
        return done
    return done | _progress(picking, picked) | {"kind": "rest_option_selection_completed"}


def _progress(smith: Selection, picked: list[str]) -> Json:
    return {
        "selection_id": smith.id,
        "selection_kind": "card",
        "required_count": smith.most,
        "selected_choice_ids": picked,
        "remaining_count": smith.most - len(picked),
    }


def _selecting(action: Action, smith: Selection, after: GameSnapshot) -> Json:
    progress = _progress(smith, list(smith.picked))
    steps = [one for one in after.actions if one.kind in (Kind.PICK_CARD, Kind.CANCEL)]
    selector = progress | {"legal_actions": [follow_up(step, smith) for step in steps]}
    common = {"selector": selector, "effect_witness": None}
    if action.kind == Kind.REST:
        return common | {"kind": "rest_option_selection_requested"}
    return common | progress | {"kind": "rest_option_selection_progressed"}


def _new(now: Iterable[Card | Relic] | None, then: Iterable[Card | Relic] | None) -> list[str]:
    old = {thing.id for thing in then or ()}
    return [thing.id for thing in now or () if thing.id not in old]


def _evidence(option: str, picked: list[str], old: Run | None, after: GameSnapshot) -> Json | None:
    new = after.observation.run
    if old is None or new is None:
        return None
    cards = {
        "kind": "card_change",
        "added_card_ids": _new(new.deck, old.deck),
        "removed_card_ids": _new(old.deck, new.deck),
        "upgraded_card_ids": picked,
    }
    match option:
        case "heal" if old.hp and (new.hp or 0) > old.hp:
            was, now = wire_values.health(old), wire_values.health(new)
            return {
                "kind": "hp_change",
                **{f"{name}_before": value for name, value in was.items()},
                **{f"{name}_after": value for name, value in now.items()},
            }
        case "smith" if picked and {*picked} <= {x.id for x in new.deck or () if x.upgraded}:
            return cards
        case "clone" if cards["added_card_ids"]:
            return cards
        case "dig" | "hatch" if added := _new(new.relics, old.relics):
            removed = _new(old.relics, new.relics)
            return {"kind": "relic_change", "added_relic_ids": added, "removed_relic_ids": removed}
        case "kindle" | "lift":
            native = {"completion_id": f"rest:{option}", "native_state_id": after.state_id}
            return {"kind": "native_completion", **native}
    return None
