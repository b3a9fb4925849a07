"""The requests of coop-native-v1. Each has the same 20 members, most of them null."""

from typing import Annotated, Literal

from pydantic import Field

from game_mod.ingame.profiles.ascension.envelope import Counter, Head, Id, Message

PeerId = Annotated[str, Field(pattern=r"^peer:[A-Za-z0-9_.:/-]{5,507}$")]
ActionKind = Literal["play_card", "end_turn", "select_card", "choose_reward", "confirm_selection"]


class LocalAction(Message):
    kind: ActionKind
    action_id: Id
    target_peer: PeerId | None


class Vote(Message):
    proposal_id: Id
    voter_peer: PeerId
    choice: Id


class Recovery(Message):
    kind: Literal["reconcile", "rejoin"]
    rejoin_epoch: Counter


class _Rejoin(Recovery):
    kind: Literal["rejoin"]


class _Reconcile(Recovery):
    kind: Literal["reconcile"]


class Request(Head):
    status: None
    observation: None
    effect: None
    catalog: None
    receipt: None


class _ByActor(Request):
    actor_peer: PeerId
    expected_host_generation: Counter


class CatalogRequest(_ByActor):
    kind: Literal["legal_catalog_request"]
    operation_id: None
    action: None
    vote: None
    recovery: None


class Command(_ByActor):
    operation_id: Id


class ActionRequest(Command):
    kind: Literal["local_action_request"]
    action: LocalAction
    vote: None
    recovery: None


class VoteRequest(Command):
    kind: Literal["shared_vote_request"]
    action: None
    vote: Vote
    recovery: None


class RejoinRequest(Command):
    kind: Literal["rejoin_request"]
    action: None
    vote: None
    recovery: _Rejoin


class RecoverRequest(Request):
    kind: Literal["recovery_response"]
    """The contract gives this request the kind of its reply."""
    operation_id: Id
    actor_peer: None
    expected_host_generation: None
    action: None
    vote: None
    recovery: _Reconcile
