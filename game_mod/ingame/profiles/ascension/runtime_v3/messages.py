"""The profile's requests."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from game_mod.ingame.profiles.ascension.envelope import Envelope, Id, Message, payload_of

# Actions

_Payload: Any = (
    payload_of("start_run", character_id=Id)
    | payload_of("select_map_node", node_id=Id)
    | payload_of("play_card", card_id=Id, target_id=Id | None)
    | payload_of("use_potion", potion_id=Id, target_id=Id | None)
    | payload_of("discard_potion", potion_id=Id)
    | payload_of(
        "end_turn",
        "skip_reward",
        "rest",
        "confirm_victory",
        "save_quit",
        "proceed",
        "confirm_selection",
        "cancel_selection",
    )
    | payload_of("choose_reward", reward_id=Id)
    | payload_of("shop_purchase", item_id=Id)
    | payload_of("shop_remove", "smith", "select_card", card_id=Id)
    | payload_of("event_choice", choice_id=Id)
    | payload_of("continue_run", run_id=(Id, Field("", exclude_if=lambda value: not value)))
)


class LegalAction(Message):
    action_id: Id
    action: Annotated[_Payload, Field(discriminator="kind")]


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
