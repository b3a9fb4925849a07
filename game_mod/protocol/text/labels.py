"""Says in a few words what each action does."""

from collections.abc import Iterable
from typing import Protocol, cast

from game_mod.protocol import model
from game_mod.protocol.messages import Action, ActionKind, ScreenName, State
from game_mod.protocol.model import Kind

_WORDING: dict[str, str] = {
    Kind.START_RUN: "Start a run as {}",
    Kind.CONTINUE_RUN: "Continue the saved run",
    Kind.SAVE_QUIT: "Save and quit",
    Kind.ABANDON_RUN: "Abandon the run",
    Kind.SWITCH_PROFILE: "Switch to {}",
    Kind.NEW_PROFILE: "Switch to a new profile",
    Kind.TRAVEL: "Go to {}",
    Kind.PLAY_CARD: "Play {}",
    Kind.END_TURN: "End the turn",
    Kind.USE_POTION: "Use {}",
    Kind.DISCARD_POTION: "Discard {}",
    Kind.CLAIM_REWARD: "Claim: {}",
    Kind.PICK_CARD: "Pick {}",
    Kind.PICK_BUNDLE: "Pick {}",
    Kind.PICK_RELIC: "Pick {}",
    Kind.SKIP: "Skip",
    Kind.CONFIRM: "Confirm",
    Kind.CANCEL: "Cancel",
    Kind.REST: "{}",
    Kind.CHOOSE: "{}",
    Kind.ACCEPT: "Accept",
    Kind.BUY: "Buy {}",
    Kind.PROCEED: "Proceed",
    Kind.CONFIRM_VICTORY: "Confirm the victory",
    Kind.RESUME: "Go back to the game",
    Kind.PRESS: "Press {}",
    Kind.RESTORE: "Restore a checkpoint",
    Kind.START_SCENARIO: "Set up a scenario",
    Kind.HOST: "Host a co-op run",
    Kind.JOIN: "Join a co-op run",
    Kind.CHOOSE_CHARACTER: "Play as {}",
    Kind.READY: "Get ready",
    Kind.UNREADY: "Stop being ready",
    Kind.LEAVE: "Leave the co-op game",
    Kind.UNDO_END_TURN: "Take back the end of the turn",
}

Thing = model.Card | model.Relic | model.Potion | model.Creature | model.Option | model.Power


def name_of(thing: Thing | model.Bundle) -> str:
    if isinstance(thing, model.Bundle):
        return ", ".join(map(name_of, thing.cards))
    name = thing.name or thing.id
    is_unmarked = isinstance(thing, model.Card) and thing.upgraded and "+" not in name
    return f"{name}+" if is_unmarked else name


def goods_of(item: model.Item) -> str:
    return name_of(item.goods) if item.goods else "a card removal"


def left_behind(screen: model.Screen) -> str:
    """Name what `proceed` would give up on this screen. The text is empty if there is nothing."""
    match screen:
        case model.Rewards():
            return ", ".join(map(_option_name, screen.options))
        case model.RestSite():
            return ", ".join(name_of(option) for option in screen.options if not option.locked)
    return ""


def _option_name(option: model.Option) -> str:
    return name_of(option) + (
        " (skipped)" if option.skipped else " (kills you)" * bool(option.kills)
    )


def names_in(observation: model.Observation) -> dict[str, str]:
    """Map the id of each thing that an action can be about to its name.

    For another game, the keys are action ids, because that game labels the actions itself.
    """
    run, fight = observation.run, observation.fight
    things: list[Thing | model.Bundle] = [
        *((run and run.potions) or ()),
        *((fight and fight.hand) or ()),
    ]
    names = _tell_apart(fight.enemies or ()) if fight else {}
    for ally in observation.party.allies if observation.party else ():
        names[ally.id] = f"{(ally.character or 'an ally').replace('_', ' ').title()} ({ally.id})"
    match screen := observation.screen:
        case model.MainMenu():
            names |= {id: id.replace("_", " ").title() for id in screen.characters}
            names |= {id: id.replace(":", " ") for id in screen.profiles}
            names["timeline"] = "Claim the unlocks on the timeline"
        case model.Lobby():
            names |= {id: id.replace("_", " ").title() for id in screen.characters}
        case model.Map():
            for node in screen.nodes or ():
                names[node.id] = f"{node.kind.replace('_', ' ')} (column {node.column})"
        case model.Shop():
            names |= {item.id: f"{goods_of(item)} for {item.price} gold" for item in screen.items}
        case model.Foreign():
            return screen.labels
        case model.Selection():
            things += [*screen.offers, *screen.alternatives]
        case model.Unsupported():
            things += screen.buttons
        case model.Rewards() | model.RestSite() | model.Event():
            names |= {option.id: _option_name(option) for option in screen.options}
            if left := left_behind(screen):
                names[Kind.PROCEED] = f"Proceed, leaving behind: {left}"
    return names | {thing.id: name_of(thing) for thing in things}


def label(
    id: str, kind: str, subject: str | None, target: str | None, names: dict[str, str]
) -> str:
    if id in names:
        return names[id]
    wording = _WORDING[kind].format(subject and names.get(subject, subject))
    return f"{wording} on {names.get(target, target)}" if target else wording


class _Unlabelled(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def subject(self) -> str | None: ...
    @property
    def target(self) -> str | None: ...


def labelled_state(
    state_id: str, generation: int, seen: model.Observation, actions: Iterable[_Unlabelled]
) -> State:
    names, screen = names_in(seen), seen.screen
    return State(
        state_id=state_id,
        generation=generation,
        screen=cast(ScreenName, screen.name if isinstance(screen, model.Foreign) else screen.type),
        observation=seen,
        actions=tuple(
            Action(
                id=action.id,
                kind=cast(ActionKind, action.kind),
                label=label(action.id, action.kind, action.subject, action.target, names),
                subject=action.subject,
                target=action.target,
            )
            for action in actions
        ),
    )


def _tell_apart(enemies: tuple[model.Creature, ...]) -> dict[str, str]:
    """Name each enemy. Enemies that share a name also get the number that ends their id."""
    names = [name_of(enemy) for enemy in enemies]
    return {
        enemy.id: name if names.count(name) == 1 else f"{name} #{enemy.id.rpartition(':')[2]}"
        for enemy, name in zip(enemies, names, strict=True)
    }
