"""The requests of the game-information profiles, with the rules of their schemas."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from game_mod.ingame.profiles.ascension.envelope import Counter, Message, ShortId, Signed

QueryKind = Literal["availability", "detail", "get", "list", "search"]
Level = Literal["summary", "standard", "full"]
EntityKind = Literal[
    "card", "character", "enemy", "event", "map_node", "potion", "power", "relic", "room", "status"
]
FieldName = Literal[
    "amount", "cost", "description", "display_name", "flags", "owner", "position", "rarity",
    "source_id", "tags",
]  # fmt: skip

QUERY_KINDS: tuple[QueryKind, ...] = get_args(QueryKind)
LEVELS: tuple[Level, ...] = get_args(Level)
LOCALE_PATTERN = r"^[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8})*$"

MOST_LOCALE_BYTES = 35
Locale = Annotated[str, Field(pattern=LOCALE_PATTERN, max_length=MOST_LOCALE_BYTES)]
Text = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f-\x9f]+$", max_length=1024)]
Cursor = Annotated[str, Field(pattern=r"^[A-Za-z0-9._~:/+=-]{1,512}$")]
Positive = Annotated[Counter, Field(ge=1)]
Few = Field(max_length=64)


class DefinitionRef(Message):
    content_manifest_id: ShortId
    entity_kind: EntityKind
    namespaced_id: ShortId
    variant: ShortId | None


class InstanceRef(Message):
    instance_id: ShortId
    run_id: ShortId
    epoch: Counter
    entity_kind: EntityKind
    entity_id: ShortId


class SnapshotRef(Message):
    snapshot_id: ShortId
    instance_ref: InstanceRef
    state_generation: Counter


class Parent(Message):
    instance_ref: InstanceRef
    snapshot_ref: SnapshotRef
    state_generation: Counter


# The query


class Binding(Message):
    mode: Literal["static", "live"]
    content_manifest_id: ShortId
    locale: Locale
    visibility_scope: ShortId
    instance_ref: InstanceRef | None
    snapshot_ref: SnapshotRef | None


class Target(Message):
    definition_ref: DefinitionRef | None
    instance_ref: InstanceRef | None


class Filters(Message):
    display_name: Text | None
    namespaced_ids: Annotated[list[ShortId], Few]
    definition_refs: Annotated[list[DefinitionRef], Few]
    instance_ids: Annotated[list[ShortId], Few]


class Limits(Message):
    page_items: Positive
    item_bytes: Positive
    page_bytes: Positive
    text_bytes: Positive


class Query(Message):
    query_kind: QueryKind
    entity_kind: EntityKind
    target: Target
    filters: Filters
    projection: Level
    detail_level: Level
    fields: list[FieldName]
    binding: Binding
    parent_observation: Parent | None
    limits: Limits
    cursor: Cursor | None

    @property
    def definition_refs(self) -> list[DefinitionRef]:
        return [*filter(None, [self.target.definition_ref]), *self.filters.definition_refs]

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if len(set(self.fields)) != len(self.fields):
            raise ValueError("no field may be named twice")
        if any(one.entity_kind != self.entity_kind for one in self.definition_refs):
            raise ValueError("each definition_ref must be of the query's entity_kind")
        if self.binding.mode == "static":
            self._check_static()
        else:
            self._check_live()
        return self

    def _check_static(self) -> None:
        binding, target = self.binding, self.target
        if any(
            (
                binding.instance_ref,
                binding.snapshot_ref,
                self.parent_observation,
                target.instance_ref,
            )
        ):
            raise ValueError("a static query names no instance, snapshot or parent")
        if (self.query_kind in ("get", "detail")) != (target.definition_ref is not None):
            raise ValueError("get and detail need a target, and the other kinds take none")

    def _check_live(self) -> None:
        snapshot, parent = self.binding.snapshot_ref, self.parent_observation
        if snapshot is None or parent is None:
            raise ValueError("a live query needs a snapshot and a parent")
        holders = (self.binding, self.target, parent, parent.snapshot_ref)
        if any(one.instance_ref != snapshot.instance_ref for one in holders):
            raise ValueError("binding, snapshot, parent and target must name one instance_ref")
        if snapshot.instance_ref.entity_kind != self.entity_kind:
            raise ValueError("the instance_ref must be of the query's entity_kind")


class QueryRequest(Signed):
    kind: Literal["query_request"]
    query: Query
    result: None
    capabilities: None
    error: None


# The lookup binding


class BindingRequest(Message):
    operation: Literal["discovery", "observe"]
    project_id: ShortId
    run_id: ShortId
    episode_id: ShortId
    agent_id: ShortId
    authority_epoch: Counter


# The bootstrap


class Scope(Message):
    instance_id: ShortId
    run_id: ShortId
    authority_epoch: Positive
    content_manifest_id: ShortId
    locale: Locale


class Selector(Message):
    definition_ref: DefinitionRef
    instance_ref: InstanceRef | None


class BootstrapLimits(Message):
    max_visible_entities: Annotated[int, Field(ge=1, le=64)]
    max_item_bytes: Annotated[int, Field(ge=1, le=65536)]
    max_message_bytes: Annotated[int, Field(ge=1, le=262144)]


class BootstrapRequest(Signed):
    kind: Literal["bootstrap_request"]
    selector: Selector
    scope: Scope
    limits: BootstrapLimits
    parent_observation: None
    visible_entities: None
    owner_provenance: None
    error: None
