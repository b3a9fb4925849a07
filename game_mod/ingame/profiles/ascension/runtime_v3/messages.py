"""The profile's requests."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from game_mod.ingame.profiles.ascension.envelope import Envelope, Id, Message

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
