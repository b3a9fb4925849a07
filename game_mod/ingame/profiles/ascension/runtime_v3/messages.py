"""The profile's messages: every request in full, and the parts of the responses that we send."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from game_mod.ingame.profiles.ascension.envelope import Counter, Envelope, Few, Id, Message
from game_mod.ingame.profiles.ascension.wire_values import TargetMode

# A value that the host does not disclose is left out, since null is refused for these fields.
_Omitted = Field(exclude_if=lambda value: value is None)

# Actions


class StartRun(Message):
    kind: Literal["start_run"]
    character_id: Id


class SelectMapNode(Message):
    kind: Literal["select_map_node"]
    node_id: Id


class PlayCard(Message):
    kind: Literal["play_card"]
    card_id: Id
    target_id: Id | None


class UsePotion(Message):
    kind: Literal["use_potion"]
    potion_id: Id
    target_id: Id | None


class DiscardPotion(Message):
    kind: Literal["discard_potion"]
    potion_id: Id


class Bare(Message):
    kind: Literal[
        "end_turn",
        "skip_reward",
        "rest",
        "confirm_victory",
        "save_quit",
        "proceed",
        "confirm_selection",
        "cancel_selection",
    ]


class ChooseReward(Message):
    kind: Literal["choose_reward"]
    reward_id: Id


class ShopPurchase(Message):
    kind: Literal["shop_purchase"]
    item_id: Id


class OnCard(Message):
    kind: Literal["shop_remove", "smith", "select_card"]
    card_id: Id


class EventChoice(Message):
    kind: Literal["event_choice"]
    choice_id: Id


class ContinueRun(Message):
    kind: Literal["continue_run"]
    run_id: Annotated[Id, Field(exclude_if=lambda value: not value)] = ""


class LegalAction(Message):
    action_id: Id
    action: Annotated[
        StartRun
        | SelectMapNode
        | PlayCard
        | UsePotion
        | DiscardPotion
        | Bare
        | ChooseReward
        | ShopPurchase
        | OnCard
        | EventChoice
        | ContinueRun,
        Field(discriminator="kind"),
    ]


# Requests


class _Request(Envelope):
    observation: None
    legal_actions: None
    status: None
    transition: None
    error_code: None
    wait_outcome: None


class ReadRequest(_Request):
    kind: Literal["state_request", "reobserve_request"]
    state_id: None
    operation_id: None
    action: None
    wait_for_millis: None
    recovery: None


class LegalActionsRequest(_Request):
    kind: Literal["legal_actions_request"]
    state_id: Id
    operation_id: None
    action: None
    wait_for_millis: None
    recovery: None


class DispatchRequest(_Request):
    kind: Literal["dispatch_action_request"]
    state_id: Id
    operation_id: Id
    action: LegalAction
    wait_for_millis: None
    recovery: None


class WaitRequest(_Request):
    kind: Literal["wait_request"]
    state_id: None
    operation_id: Id
    action: None
    wait_for_millis: Annotated[int, Field(ge=1, le=120_000)]
    recovery: None


class Recovery(Message):
    kind: Literal["reobserve", "reconcile", "release_lease", "stop_episode"]
    operation_id: Id | None

    @model_validator(mode="after")
    def _only_reconcile_has_a_target(self) -> Self:
        if (self.kind == "reconcile") != (self.operation_id is not None):
            raise ValueError("reconcile needs an operation_id, and the other kinds take null")
        return self


class RecoverRequest(_Request):
    kind: Literal["recover_request"]
    state_id: None
    operation_id: None
    action: None
    wait_for_millis: None
    recovery: Recovery


# Observations


class Card(Message):
    card_id: Id
    name: str
    cost: int
    upgraded: bool
    description: Annotated[str | None, _Omitted]


class Relic(Message):
    relic_id: Id
    name: str
    description: Annotated[str | None, _Omitted]


class Potion(Message):
    potion_id: Id
    name: str
    slot: Annotated[int | None, _Omitted]
    usable: bool
    target_mode: TargetMode
    description: Annotated[str | None, _Omitted]


class Player(Message):
    hp: int
    max_hp: int
    energy: int
    gold: int
    hand: Annotated[list[Card], Few]
    deck: Annotated[list[Card], Few]
    discard: Annotated[list[Card], Few]
    exhaust: Annotated[list[Card], Few]
    relics: Annotated[Annotated[list[Relic], Few] | None, _Omitted] = None
    potions: Annotated[Annotated[list[Potion], Few] | None, _Omitted] = None
    potion_slots: Annotated[int | None, _Omitted] = None
    max_potion_slots: Annotated[int | None, _Omitted] = None


class Attack(Message):
    kind: Literal["attack"] = "attack"
    damage: int
    hits: int


class OtherIntent(Message):
    kind: Literal["defend", "buff", "debuff", "unknown"]


class Enemy(Message):
    enemy_id: Id
    name: str
    hp: int
    max_hp: int
    intent: Attack | OtherIntent


class Offer(Message):
    choice_id: Id
    name: Annotated[str | None, _Omitted]
    cost: Annotated[int | None, _Omitted] = None
    upgraded: Annotated[bool | None, _Omitted] = None
    rarity: Annotated[str | None, _Omitted] = None
    description: Annotated[str | None, _Omitted] = None
    contents: Annotated[list["Offer"] | None, _Omitted] = None


class ShopItem(Message):
    item_id: Id
    name: str
    price: int


class SetupState(Message):
    state: Literal["setup"] = "setup"
    characters: Annotated[list[Id], Few]


class MapState(Message):
    state: Literal["map"] = "map"
    node_id: Id | None
    options: Annotated[list[Id], Few]


class CombatState(Message):
    state: Literal["combat"] = "combat"
    turn_index: int
    enemies: Annotated[list[Enemy], Few]


class RewardState(Message):
    state: Literal["reward"] = "reward"
    options: Annotated[list[Offer] | list[Id], Few]


class ChoicesState(Message):
    state: Literal["event", "selection"]
    choices: Annotated[list[Offer] | list[Id], Few]


class RestState(Message):
    state: Literal["rest"] = "rest"
    options: Annotated[list[Id], Few]


class ShopState(Message):
    state: Literal["shop"] = "shop"
    items: Annotated[list[ShopItem], Few]


class VictoryState(Message):
    state: Literal["victory"] = "victory"


class DefeatState(Message):
    state: Literal["defeat"] = "defeat"
    reason: None = None


class RecoveryState(Message):
    state: Literal["recovery"] = "recovery"
    code: Id


State = (
    SetupState
    | MapState
    | CombatState
    | RewardState
    | ChoicesState
    | RestState
    | ShopState
    | VictoryState
    | DefeatState
    | RecoveryState
)


class Observation(Message):
    state_id: Id
    generation: Counter
    visible_seed: str | None
    player: Player
    state: State


# Responses

Status = Literal["accepted", "settled", "rejected", "unknown", "cancelled"]
WaitOutcome = Literal["successor", "timeout", "recovery_required"]


class Shown(Message):
    """The two large keys of a response, kept apart so that they are encoded once a generation."""

    observation: Observation | None
    legal_actions: Annotated[list[LegalAction], Few] | None


class Transition(Message):
    from_generation: Counter
    to_generation: Counter
    state_id: Id
    effect_kind: Id


class Response(Envelope):
    """Every key but those of `Shown`."""

    kind: str
    state_id: Id | None
    operation_id: Id | None = None
    action: None = None
    status: Status | None = None
    transition: Transition | None = None
    error_code: Id | None = None
    wait_for_millis: None = None
    wait_outcome: WaitOutcome | None = None
    recovery: None = None


class CatalogRefusal(Message):
    correlation_id: str
    error_code: str
    recovery: Literal["reobserve"] = "reobserve"
