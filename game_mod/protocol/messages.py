"""What the direct API sends and takes. The docstrings and descriptions go into its OpenAPI."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from game_mod.protocol.errors import Problem
from game_mod.protocol.mends import Lack, Mend
from game_mod.protocol.model import (
    GAME_PORT,
    Ally,
    Card,
    Creature,
    Entry,
    EntryKind,
    Log,
    Observation,
    Potion,
    Selection,
)

PREFIX = "/play/v1/"
OFFER_HEADER = "x-game-mod-offer"
KNOWN_HEADER = "x-game-mod-known"
DEFAULT_TIMEOUT = 30.0
# The longest wait equals the time for which an idle connection is kept.
MOST_TIMEOUT = 300.0
SEED_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"
# A seeded run of AI-Ascension's can have any text as its seed, and its replay must start it too.
ANY_SEED_PATTERN = r"^[^\x00-\x1f\x7f-\x9f]{1,64}$"
MOST_ASCENSION = 20
MOST_PLAYERS = 4
# This is more than any turn takes, and such a request still fits in a body.
MOST_STEPS = 64
# A few sentences. Even if JSON escapes each character, a note leaves room for a plan in a body.
MOST_NOTE = 500

Status = Literal["queued", "running", "settled", "rejected", "cancelled", "unknown"]
StepStatus = Literal[Status, "skipped"]
Condition = Literal["starting", "ready", "degraded", "no_frame"]
Player = Literal["program", "person"]
Speed = Literal["normal", "fast", "instant"]

if TYPE_CHECKING:
    ScreenName = Literal[
        "loading", "unsupported", "paused", "main_menu", "map", "combat", "rewards", "selection",
        "rest_site", "shop", "event", "ending", "lobby",
    ]  # fmt: skip
    ActionKind = Literal[
        "start_run", "continue_run", "save_quit", "abandon_run", "switch_profile", "travel",
        "play_card", "end_turn", "use_potion", "discard_potion", "claim_reward", "pick_card",
        "pick_bundle", "pick_relic", "skip", "confirm", "cancel", "rest", "choose", "accept", "buy",
        "proceed", "confirm_victory", "resume", "press", "host", "join", "choose_character",
        "ready", "unready", "leave", "undo_end_turn", "new_profile", "restore", "start_scenario",
    ]  # fmt: skip
else:
    # A type checker catches a misspelt name, but a later mod or another game can send other names.
    ScreenName = ActionKind = str


class _Reply(BaseModel):
    # Unknown keys are passed over, so that a client can read what a later mod sends.
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Action(_Reply):
    """A legal action. `subject` and `target` are ids from the observation."""

    id: str
    kind: ActionKind
    label: str
    subject: str | None
    target: str | None

    @property
    def card(self) -> Card | None:
        """The card that the action plays or picks."""
        seen = self._observation()
        offers = seen.screen.offers if seen and isinstance(seen.screen, Selection) else ()
        hand = seen and seen.fight and seen.fight.hand
        cards = (one for one in (*offers, *(hand or ())) if isinstance(one, Card))
        return next((card for card in cards if card.id == self.subject), None)

    @property
    def potion(self) -> Potion | None:
        """The potion that the action uses or discards."""
        potions = (seen := self._observation()) and seen.run and seen.run.potions
        return next((one for one in potions or () if one.id == self.subject), None)

    @property
    def enemy(self) -> Creature | None:
        """The creature that the action targets."""
        enemies = (seen := self._observation()) and seen.fight and seen.fight.enemies
        return next((one for one in enemies or () if one.id == self.target), None)

    @property
    def ally(self) -> Ally | None:
        """The other player that the action targets."""
        party = (seen := self._observation()) and seen.party
        return next((one for one in party.allies if one.id == self.target), None) if party else None

    @property
    def damage(self) -> int | None:
        """What each hit of the card would deal to the action's target, before block."""
        if (card := self.card) is None:
            return None
        numbers = (card.against or {}).get(self.target or "") or card.numbers or {}
        return numbers.get("calculated_damage", numbers.get("damage"))

    def _observation(self) -> Observation | None:
        return vars(self).get("_seen")


class State(_Reply):
    """The game at one moment. While it is busy there are no actions."""

    state_id: str
    generation: int
    screen: ScreenName
    observation: Observation
    actions: tuple[Action, ...]
    controls: Player = Field(
        "program", description="`person` after the stop key, while every program is refused."
    )

    def model_post_init(self, _context: object) -> None:
        for action in self.actions:
            # As a private attribute of pydantic's, this would make equal actions compare unequal.
            vars(action)["_seen"] = self.observation

    def __str__(self) -> str:
        from game_mod.protocol.text.view import show_state  # That module imports this one.

        return show_state(self)


class Refusal(_Reply):
    error: Problem


class Step(_Reply):
    """One action of a plan. It is `forced` if it was taken as the only real move."""

    action: str
    status: StepStatus
    forced: bool
    passed: str | None = Field(None, description="What an event said, if a forced step passed it.")


class Outcome(_Reply):
    """How an action stands.

    `state` is the next decision if it settled, the current state if it ended otherwise, and null
    while it is unfinished or the game cannot be read.
    """

    status: Status
    operation_id: str
    action: str
    acted_on: str
    error: Problem | None
    state: State | None
    note: str | None = Field(None, description="The note that the action first came with.")
    by: Player | None = Field("program", description="Null if the game moved, and none knows how.")
    led_to: str | None = Field(None, description="For a person's move, the id of the next state.")
    log: Log = Field((), description="What has happened since `acted_on`, as far as it settled.")
    steps: tuple[Step, ...] = Field((), description="For a plan, each action and how it stands.")
    stopped: Problem | None = Field(None, description="Why a plan did not take all its actions.")
    unchanged: tuple[str, ...] = Field(
        (), description="On request, the parts that are null because they are as in `acted_on`."
    )


class Settled(Outcome):
    """The outcome of an action or a plan that has settled, which always has a state."""

    state: State


class Gap(_Reply):
    """Events were lost. `missed` is null if the id to resume from is not of this game."""

    missed: int | None


class Page(_Reply):
    entries: tuple[Entry, ...]
    total: int
    next_offset: int | None


class Versions(_Reply):
    mod: str
    game: str | None
    python: str
    editable: str | None = None
    """The clone whose Python the game runs, without the user's name."""
    clone_digest: str | None = None
    """A digest of that Python, as it was when the game started."""


class LoadedMod(_Reply):
    """A mod that is on, as its manifest describes it."""

    id: str
    version: str | None = None
    affects_gameplay: bool | None = None


class Tuning(_Reply):
    """What the mod changes in this game. `trouble` says why a setting has not taken effect."""

    may_change_user_data: bool = False
    speed: Speed = "normal"
    resets_profile: bool = False
    trouble: str | None = None


class EarlyDecision(_Reply):
    """`action` settled in this state, on this `screen`, and `seconds` later the game moved on."""

    state_id: str
    screen: str
    action: str
    seconds: float


class MovedOn(_Reply):
    """The settled states that have moved on by themselves since the game started."""

    count: int = 0
    latest: tuple[EarlyDecision, ...] = ()


class Node(_Reply):
    """A node of a screen. Where its name could hold something private, `path` has `Type[place]`.

    `visible` is null for a node that is not drawn, and `enabled` for one that takes no click.
    """

    path: str
    type: str
    visible: bool | None
    enabled: bool | None


class Stall(_Reply):
    """A condition of rest or of proof that did not hold, and the screen at that moment."""

    number: int = Field(description="It rises with each stall since the game started.")
    kind: Literal["not_at_rest", "never_quiet", "nothing_offered", "unproven", "action_failed"]
    cause: str = Field(description="The kind, the screen and the condition, without `detail`.")
    detail: str
    action: str | None = Field(description="The action whose outcome it left unknown.")
    event: str | None = Field(description="The event in whose room the player was.")
    screen: str | None = Field(description="The game's type of the screen.")
    nodes: tuple[Node, ...]
    nodes_left_out: int


class Health(_Reply):
    """`unsupported` has the routes that this game cannot serve, each with the reason.

    `failures` has the node paths that are gone and the latest reads and proofs that failed, for a
    bug report. `mods` has the mods that are on, ours included, and is null if the game does not
    say. `notes` has the losses that a single player never meets and the mistakes of members.toml,
    which leave the status as it is.
    """

    status: Condition
    reasons: tuple[str, ...]
    unsupported: dict[str, str]
    seconds_since_frame: float
    lease_bound: bool
    versions: Versions
    failures: tuple[str, ...] = ()
    tuning: Tuning | None = None
    mods: tuple[LoadedMod, ...] | None = None
    notes: tuple[str, ...] = ()
    missing: tuple[Lack, ...] = Field((), description="What the mod needs and the game lacks.")
    mends: tuple[Mend, ...] = ()
    moved_on: MovedOn = MovedOn()
    stall: Stall | None = Field(None, description="The stall that holds play up now.")
    stalls: tuple[Stall, ...] = Field((), description="The latest stalls, with the newest last.")


class Advised(_Reply):
    operation_id: str | None = Field(description="The id that the action gets if it is taken.")


class Bound(_Reply):
    epoch: int


class Released(_Reply):
    released: bool


# Requests


class _Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


Id = Annotated[str, Field(min_length=1, max_length=512)]
Note = Annotated[str, Field(max_length=MOST_NOTE)]
_Timeout = Annotated[
    float, Field(ge=0, le=MOST_TIMEOUT, description="The longest wait, in seconds.")
]


def cut_note(note: str) -> str:
    """Shorten a model's or a bot's note, whose length is no cause to refuse its move."""
    return note if len(note) <= MOST_NOTE else f"{note[: MOST_NOTE - 1]}…"


class NoQuery(_Request):
    pass


class ViewQuery(_Request):
    view: Literal["json", "text"] = Field(
        "json", description="`text` gives plain text for language models instead of the JSON."
    )


class OperationQuery(ViewQuery):
    timeout: _Timeout = 0


class StateQuery(_Request):
    view: Literal["json", "text", "live", "cards"] = Field(
        "json",
        description="`text` is for language models. `live` is the JSON with the cards outside the "
        "hand as the game words them now, and not at rest. `cards` is those cards as text.",
    )
    after: int | None = Field(None, ge=0, description="Wait for a generation other than this one.")
    timeout: _Timeout = DEFAULT_TIMEOUT


class LookupQuery(_Request):
    q: str = Field("", max_length=200, description="Words that the id, name or text must hold.")
    kind: EntryKind | None = None
    offset: int = Field(0, ge=0)
    limit: int = Field(20, ge=1, le=100)


class Command(_Request):
    model_config = ConfigDict(strict=True)

    operation_id: str | None = Field(
        None,
        min_length=1,
        max_length=128,
        description="Your id for this operation. A repeat with the same id never acts again.",
    )
    timeout: _Timeout = DEFAULT_TIMEOUT
    note: Note | None = Field(
        None, description="For spectators, such as your reason. A repeat keeps the first note."
    )


class Act(Command):
    action: Id
    state_id: Id


class Plan(Command):
    """Several actions, each checked when its turn comes."""

    state_id: Id
    actions: Annotated[tuple[Id, ...], Field(strict=False, min_length=1, max_length=MOST_STEPS)]
    forced: bool = Field(
        False, description="Afterwards, take each decision that has one real move."
    )


class Advice(_Request):
    """It replaces any earlier advice, and is shown for as long as its state is the decision."""

    model_config = ConfigDict(strict=True)

    state_id: Id
    action: Id | None = Field(None, description="Without one, there is nothing to take.")
    text: Note | None = Field(
        None, description="Such as your reason. It becomes the action's note."
    )


class DeferredCommand(Command):
    """Without `state_id`, it is for whichever decision comes next."""

    state_id: Id | None = None
    since: Id | None = Field(
        None,
        description="In place of `state_id`, any state that you read before the first try. A repeat"
        " then never acts again, even if its receipt is lost.",
    )


class AbandonRun(DeferredCommand):
    pass


class StartRun(DeferredCommand):
    """Without `seed` or `ascension`, the mod's settings give them."""

    character: Id
    seed: Annotated[str, Field(pattern=ANY_SEED_PATTERN)] | None = None
    ascension: Annotated[int, Field(ge=0, le=MOST_ASCENSION)] | None = None
    standard: bool | None = Field(None, description="With a seed: Standard mode, not Custom.")
    save: bool | None = Field(None, description="With a seed: whether the game saves the run.")
    acts: Annotated[tuple[Id, ...], Field(strict=False, max_length=16)] | None = Field(
        None, description="With a seed: acts of the main menu, instead of those that it rolls."
    )
    verbatim: bool | None = Field(
        None, description="With a seed: use it as written, and the first act of each place."
    )


_Port = Annotated[int, Field(ge=1024, le=65535)]


class HostRun(DeferredCommand):
    """Opens the game's own port to the network, and a lobby on it."""

    port: _Port = GAME_PORT
    players: int = Field(2, ge=2, le=MOST_PLAYERS, description="How many, the host included.")
    seed: Annotated[str, Field(pattern=SEED_PATTERN)] | None = None
    ascension: int = Field(0, ge=0, le=MOST_ASCENSION)
    saved: bool = Field(
        False, description="Open the saved co-op run, with its own players and setup, to rejoin."
    )
    overwrite: bool = Field(False, description="Let a new run replace a saved co-op run.")


class JoinRun(DeferredCommand):
    """For `join`, the host is by default on this machine, at the game's usual port.

    For `rejoin`, what is left out is as in the latest join since the game started.
    """

    address: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:-]{1,255}$")] | None = None
    port: _Port | None = None
    player_id: Annotated[int, Field(ge=2, lt=2**53)] | None = Field(
        None, description="Unique in the lobby. The default stays the same for one state folder."
    )
    overwrite: bool = Field(
        False, description="Join although the run's end will delete a person's saved co-op run."
    )


class LeaveRun(DeferredCommand):
    """Leaves the lobby or the co-op run. The host keeps the run's save."""
