"""What the player can see. Every profile is a translation of this.

Text is plain and in the game's language. Unless a field says otherwise, None means that the game
would not give it; an empty tuple means that there is none.
"""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue


class Kind(StrEnum):
    """The kinds of action, each with what its subject names."""

    START_RUN = "start_run"  # a character; its option `setup` is a RunSetup
    CONTINUE_RUN = "continue_run"
    SAVE_QUIT = "save_quit"
    ABANDON_RUN = "abandon_run"
    SWITCH_PROFILE = "switch_profile"  # a profile; its option `baseline` must be the menu's
    NEW_PROFILE = "new_profile"  # switches to the first free profile
    TRAVEL = "travel"  # a map node
    PLAY_CARD = "play_card"  # a card in the hand; its target, if any, is an enemy or an ally
    END_TURN = "end_turn"
    USE_POTION = "use_potion"  # a potion; its target, if any, is an enemy or an ally
    DISCARD_POTION = "discard_potion"  # a potion
    CLAIM_REWARD = "claim_reward"  # a reward
    PICK_CARD = "pick_card"  # an offered card; its option `confirm` also confirms the selection
    PICK_BUNDLE = "pick_bundle"  # a bundle
    PICK_RELIC = "pick_relic"  # an offered relic
    SKIP = "skip"
    CONFIRM = "confirm"
    CANCEL = "cancel"
    REST = "rest"  # an option of a rest site; its target, if any, is an ally
    CHOOSE = "choose"  # an option of an event, a room, a dialog, the menu or a selection
    ACCEPT = "accept"  # the yes of a dialog whose question we cannot read
    BUY = "buy"  # an item
    PROCEED = "proceed"
    CONFIRM_VICTORY = "confirm_victory"
    RESUME = "resume"  # closes what a person opened over a run; outside a run, reloads the menu
    PRESS = "press"  # a button of a screen that the mod does not know
    HOST = "host"  # never listed; its option `setup` is a HostSetup
    JOIN = "join"  # never listed; its option `setup` is a JoinSetup
    CHOOSE_CHARACTER = "choose_character"  # a character of the lobby
    READY = "ready"
    UNREADY = "unready"
    LEAVE = "leave"  # leaves the lobby or the co-op run; if the host leaves, everybody does
    UNDO_END_TURN = "undo_end_turn"
    RESTORE = "restore"  # never listed; its option `checkpoint` is a Checkpoint
    START_SCENARIO = "start_scenario"  # never listed; its option `scenario` is a Scenario


ON_REQUEST = frozenset(
    {Kind.ABANDON_RUN, Kind.SWITCH_PROFILE, Kind.NEW_PROFILE, Kind.ACCEPT, Kind.RESUME, Kind.PRESS}
    | {Kind.UNREADY, Kind.LEAVE, Kind.UNDO_END_TURN}
)
"""These kinds of action are never listed beside ordinary moves unless the caller asks."""


class _Model(BaseModel):
    # Unknown keys are passed over, so that a client can read what a later mod sends.
    model_config = ConfigDict(
        frozen=True, strict=True, json_schema_serialization_defaults_required=True
    )


class RunSetup(_Model):
    seed: str | None = None
    """None for a standard run, whose seed the game chooses."""
    ascension: int = 0
    standard: bool = False
    """For a seeded run: Standard mode, not Custom."""
    save: bool = True
    acts: tuple[str, ...] | None = None
    """The acts to play. A place in the run for which no act is named gets the seed's roll."""
    verbatim: bool = False
    """Use the seed exactly as written, and the first act for each place that `acts` leaves open."""


GAME_PORT = 33771
"""The port on which the game itself hosts co-op."""


class HostSetup(_Model):
    port: int = GAME_PORT
    players: int = 2
    """How many will play, the host included. The host cannot get ready before all have joined."""
    seed: str | None = None
    ascension: int = 0
    saved: bool = False
    """Open the saved co-op run, which has its own players and seed, instead of a new one."""
    overwrite: bool = False
    """Open a new run even though it will replace a saved co-op run."""


class JoinSetup(_Model):
    """What is None is as in the latest join since the game started, or else has its default."""

    address: str | None = None
    """The host's address. The default is this machine."""
    port: int | None = None
    player_id: int | None = None
    """The number in this player's id. The default is the same at every start with one home."""


# Things


class Tip(_Model):
    """An explanation that the game shows on hover: of a keyword, a power, or a card."""

    name: str | None
    text: str | None


class Modifier(_Model):
    """A card's enchantment or affliction."""

    definition: str | None
    name: str | None
    text: str | None
    amount: int | None
    """None if the game shows no amount."""


class Upgrade(_Model):
    """A card as it would be once upgraded, without the effects of a fight."""

    name: str | None
    text: str | None
    cost: int | Literal["X"] | None
    star_cost: int | Literal["X"] | None
    numbers: dict[str, int] | None

    def __hash__(self) -> int:
        return hash((self.name, self.text))


class Card(_Model):
    kind: Literal["card"] = "card"
    id: str
    name: str | None
    text: str | None
    cost: int | Literal["X"] | None
    """None for a card without a cost, such as one that cannot be played."""
    star_cost: int | Literal["X"] | None = None
    upgraded: bool | None
    type: str | None = None
    rarity: str | None
    target: str | None = None
    """What the card can be aimed at, in the game's word, such as `self`."""
    unplayable: tuple[str, ...] | None = None
    """Why the card cannot be played now. This is known only for cards in the hand."""
    definition: str | None = None
    """The id of the card's entry in `lookup`."""
    numbers: dict[str, int] | None = None
    """The card's numbers as they stand now, by the game's names, such as `damage` and `block`.

    Outside the hand, the numbers and the text are at rest: without the effects of a fight.
    If there is a `calculated_damage`, that is what the card deals.
    """
    against: dict[str, dict[str, int]] | None = None
    """The same numbers against each enemy, by its id. Only a card in the hand has them."""
    keywords: tuple[str, ...] | None = None
    enchantment: Modifier | None = None
    """This is also None for a card that has none."""
    affliction: Modifier | None = None
    """This is also None for a card that has none."""
    tips: tuple[Tip, ...] | None = None
    upgrade: Upgrade | None = None
    """Only a card that is on offer, and that can be upgraded, has one."""
    hits: int | None = None
    """How often an attack hits. It is None unless the card's `numbers` say so."""

    def __hash__(self) -> int:
        """Programs keep cards in sets, and the generated hash would fail on the dictionaries."""
        return hash((self.id, self.name, self.text))


class Relic(_Model):
    kind: Literal["relic"] = "relic"
    id: str
    name: str | None
    text: str | None
    counter: int | None
    """None if the relic shows no counter."""
    definition: str | None = None
    rarity: str | None = None
    melted: bool | None = None
    tips: tuple[Tip, ...] | None = None


class Potion(_Model):
    kind: Literal["potion"] = "potion"
    id: str
    name: str | None
    text: str | None
    target: str | None
    slot: int | None
    """None if the potion is not on the belt."""
    definition: str | None = None
    rarity: str | None = None
    tips: tuple[Tip, ...] | None = None


class Gold(_Model):
    kind: Literal["gold"] = "gold"
    amount: int | None


class Power(_Model):
    id: str
    name: str | None
    amount: int | None
    """The amount that the player sees. For a power that counts something, it is the count."""
    type: str | None
    text: str | None = None
    tips: tuple[Tip, ...] | None = None


class Orb(_Model):
    definition: str | None
    name: str | None
    passive: int | None
    evoke: int | None


class Intent(_Model):
    kind: str | None
    damage: int | None
    """The damage of each hit. It is None unless the intent is an attack."""
    hits: int | None
    label: str | None = None
    """What stands beside the intent's icon."""
    text: str | None = None
    cards: int | None = None
    """How many status cards the intent gives. It is None for other intents."""


class Creature(_Model):
    id: str
    name: str | None
    hp: int | None
    """This is also None for a pet that shows no health, and where only infinity is shown."""
    max_hp: int | None
    block: int | None
    powers: tuple[Power, ...] | None
    intents: tuple[Intent, ...] | None
    hp_is_infinite: bool | None = None
    """Whether the health bar shows infinity, as it does while no damage can kill the creature."""


class Option(_Model):
    """A reward, or a choice in a room or a dialog."""

    id: str
    name: str | None
    text: str | None = None
    locked: bool | None = False
    goods: Annotated[Relic | Potion | Gold, Field(discriminator="kind")] | None = None
    """What the option shows that it gives. A card reward shows its cards only once it is opened."""
    tips: tuple[Tip, ...] | None = None
    kills: bool | None = None
    """Whether the game warns that this option of an event would kill the player."""
    skipped: bool = False
    """Whether this card reward has been opened and skipped through the mod."""
    card: Card | None = None
    """The card of a reward that is one particular card, such as a stolen one."""


class Bundle(_Model):
    kind: Literal["bundle"] = "bundle"
    id: str
    cards: tuple[Card, ...]


class Item(_Model):
    id: str
    price: int | None
    goods: Annotated[Card | Relic | Potion, Field(discriminator="kind")] | None
    """None for the removal of a card."""
    on_sale: bool | None = None
    """This is None for anything but a card."""


class Boss(_Model):
    definition: str | None
    name: str | None


class Find(_Model):
    """An uncovered cell of the Crystal Sphere that shows an item, or a part of one."""

    x: int
    y: int
    item: str
    good: bool | None


class MapNode(_Model):
    id: str
    row: int
    column: int
    kind: str
    children: tuple[str, ...]


# What is read on request


class ActMap(_Model):
    act: int
    """The act's number, counted from 0."""
    position: str | None
    """None before the first room of an act."""
    visited: tuple[str, ...]
    nodes: tuple[MapNode, ...]


DefinedKind = Literal["card", "relic", "potion", "power", "enemy", "keyword"]
TitledKind = Literal[
    "event", "option", "encounter", "enchantment", "affliction", "orb", "act", "character"
]
"""Such an entry has an id, a name and perhaps a type. It is found only by a search for its kind."""
EntryKind = Literal[DefinedKind, TitledKind]


class Entry(_Model):
    """A thing as the game defines it. What does not apply to its kind is None."""

    kind: EntryKind
    id: str
    """The middle part of the ids that this thing has in play."""
    name: str | None
    text: str | None
    cost: int | Literal["X"] | None
    star_cost: int | Literal["X"] | None
    type: str | None
    rarity: str | None
    target: str | None
    keywords: tuple[str, ...] | None = None
    numbers: dict[str, int] | None = None
    upgrade: Upgrade | None = None
    min_hp: int | None = None
    """The least health with which an enemy starts."""
    max_hp: int | None = None
    pool: str | None = None
    """Whose card it is, in the game's own word, such as `ironclad` or `colorless`."""

    def __hash__(self) -> int:
        return hash((self.kind, self.id))


# What lasts across screens


class Run(_Model):
    seed: str | None
    character: str | None
    ascension: int | None
    act: int | None
    """The act's number, counted from 0."""
    act_id: str | None = None
    """The act's id, as the main menu's `acts` lists it."""
    act_name: str | None = None
    floor: int | None
    room: str | None
    """The kind of the current room, such as `monster`."""
    multiplayer: bool | None
    hp: int | None
    max_hp: int | None
    gold: int | None
    deck: tuple[Card, ...] | None
    relics: tuple[Relic, ...] | None
    potions: tuple[Potion, ...] | None
    potion_slots: int | None
    boss: Boss | None = None
    """The boss of this act."""
    second_boss: Boss | None = None
    """This is also None in an act that has only one."""
    ascension_effects: tuple[Tip, ...] | None = None
    profile: str | None = None
    """The save profile that the run belongs to."""
    mode: str | None = None
    """The game's mode, such as `standard`, `custom`, `daily` or `blitz`."""
    mode_unsupported: bool | None = None
    """The mode has rules or screens that the mod does not know, so some choices may be missing."""


class Fight(_Model):
    turn: int | None
    players_turn: bool | None
    energy: int | None
    max_energy: int | None
    stars: int | None
    block: int | None
    powers: tuple[Power, ...] | None
    orbs: tuple[str, ...] | None
    orb_slots: int | None
    pets: tuple[Creature, ...] | None
    hand: tuple[Card, ...] | None
    draw: tuple[Card, ...] | None
    """The draw pile is sorted by what the cards say, never in the order of drawing."""
    discard: tuple[Card, ...] | None
    exhaust: tuple[Card, ...] | None
    enemies: tuple[Creature, ...] | None
    """The living enemies."""
    fallen: tuple[Creature, ...] | None = None
    """The dead enemies that are still in the fight. Some of them come back."""
    orb_details: tuple[Orb, ...] | None = None
    """The name and numbers of each of `orbs`."""
    arrows: tuple[bool, ...] | None = None
    """Whether each arrow is available. It is None in a version of the game that has no arrows."""
    melodies: tuple[str, ...] | None = None
    """Which of `wah`, `cho` and `ki` were played this turn. None in a version without them."""


class Ally(_Model):
    """Another player of a co-op game. In a lobby, only the first three fields are known."""

    id: str
    """Such as `player:1`. It lasts for the whole run, and is the target of actions on this ally."""
    character: str | None
    connected: bool | None
    hp: int | None = None
    max_hp: int | None = None
    gold: int | None = None
    relics: tuple[Relic, ...] | None = None
    potions: tuple[Potion, ...] | None = None
    block: int | None = None
    """This and the fields below are also None outside a fight."""
    energy: int | None = None
    stars: int | None = None
    cards_in_hand: int | None = None
    powers: tuple[Power, ...] | None = None
    pets: tuple[Creature, ...] | None = None


class Vote(_Model):
    player: str
    choice: str | None
    """The id of the action that casts this vote, such as `end_turn` or `travel/` and a node."""


class Party(_Model):
    """The players of a co-op game, as this game sees them."""

    me: str
    """The local player's id. `run` and `fight` describe this player."""
    role: Literal["host", "client"] | None
    allies: tuple[Ally, ...]
    """The other players, in the game's order."""
    poll: Literal["ready", "end_turn", "map", "event", "chest", "next_act"] | None = None
    """What the players are voting on. It is None if this screen has no vote."""
    votes: tuple[Vote, ...] = ()
    """The votes that the game has recorded in this poll, the local player's included."""
    waiting_for: tuple[str, ...] = ()
    """The players who have yet to vote in this poll, the local player included."""
    connected: bool = True
    """False once this game has lost the others. It is then on its way to the main menu."""
    diverged: bool = False
    """Whether the game has found that two players' games no longer agree."""
    may_act: bool = True
    """False in a game that a person set up, unless the setting `coop` allows actions there."""

    @property
    def has_voted(self) -> bool:
        """While this holds, the game waits for others, and actions are listed only on request."""
        return any(vote.player == self.me for vote in self.votes)

    @property
    def troubles(self) -> tuple[str, ...]:
        """What keeps the run from going on, each as a code and a cause. Health lists the same."""
        lost = [ally.id for ally in self.allies if ally.connected is False and self.poll != "ready"]
        found = {
            "coop_diverged: the players' games no longer agree": self.diverged,
            "coop_disconnected: this game has lost the others": not self.connected,
            f"coop_peer_lost: no connection to {', '.join(lost)}": bool(lost),
        }
        return tuple(trouble for trouble, is_there in found.items() if is_there)


# Screens


class Loading(_Model):
    """No screen: the game is starting, or is between two."""

    type: Literal["loading"] = "loading"


class Unsupported(_Model):
    type: Literal["unsupported"] = "unsupported"
    name: str
    """The name of the screen's type in the game."""
    member_missing: bool = False
    """We know the screen, but this version of the game lacks what it takes to read it."""
    buttons: tuple[Option, ...] = ()
    """The buttons that are enabled. `press` takes one. If there is only one, so does `proceed`."""


class Paused(_Model):
    """A person has opened something over the run, such as the pause menu, the deck or the map."""

    type: Literal["paused"] = "paused"


class MainMenu(_Model):
    type: Literal["main_menu"] = "main_menu"
    characters: tuple[str, ...]
    """The characters that the profile has unlocked."""
    ascensions: dict[str, int] | None = None
    """The highest unlocked ascension of each character."""
    has_unlocks: bool | None = None
    """Whether the timeline holds something that was earned and can be claimed now."""
    acts: tuple[tuple[str, ...], ...] | None
    """For each place in a run, the acts that can fill it."""
    has_save: bool
    profile: str | None
    profiles: tuple[str, ...]
    free_profiles: tuple[str, ...] | None = None
    """The profiles, other than the current one, that have no file on disk."""
    runs_played: int | None
    has_coop_save: bool | None = None
    """Whether this game has hosted a co-op run that is saved."""


class Lobby(_Model):
    """Where the players of a co-op run gather. The run starts once all of them are ready.

    The observation's `party` has the other players, and has a vote for each one who is ready.
    """

    type: Literal["lobby"] = "lobby"
    character: str | None
    """The local player's character."""
    characters: tuple[str, ...]
    """The characters to choose from. There are none for a saved run."""
    seats: int | None
    """How many will play. It is None if this game does not know, as after joining a new run."""
    saved: bool = False
    """Whether the lobby continues a saved run."""
    ascension: int | None = None


class Map(_Model):
    type: Literal["map"] = "map"
    position: str | None
    """None before the first room of an act."""
    options: tuple[str, ...]
    """The ids of the nodes to which the player can travel."""
    nodes: tuple[MapNode, ...] | None
    visited: tuple[str, ...] | None


class Combat(_Model):
    """The fight itself is in the observation, since it goes on beneath a selection."""

    type: Literal["combat"] = "combat"


class Rewards(_Model):
    type: Literal["rewards"] = "rewards"
    options: tuple[Option, ...]


class Selection(_Model):
    type: Literal["selection"] = "selection"
    id: str
    source: str
    """One of card_reward, choose_a_card, hand, bundles and relics, or a grid's purpose."""
    prompt: str | None = None
    offers: tuple[Annotated[Card | Bundle | Relic, Field(discriminator="kind")], ...]
    picked: tuple[str, ...] = ()
    least: int = 1
    """The fewest offers that must be picked."""
    most: int = 1
    alternatives: tuple[Option, ...] = ()
    """What a card reward offers besides its cards and skipping, such as a reroll."""
    needs_confirmation: bool | None = None
    """For a grid or the hand, whether the game waits for a confirmation after the last pick."""
    enchantment: Modifier | None = None
    """What a grid that enchants will put on the picked cards. It has no `text`."""


class RestSite(_Model):
    type: Literal["rest_site"] = "rest_site"
    options: tuple[Option, ...]


class Shop(_Model):
    type: Literal["shop"] = "shop"
    items: tuple[Item, ...]
    unknown: tuple[Option, ...] = ()
    """Entries whose goods the mod cannot tell. They cannot be bought."""


class Event(_Model):
    """An event, or anything else that is a few options: a chest, a merchant, a dialog, a notice."""

    type: Literal["event"] = "event"
    kind: Literal["event", "ancient", "merchant", "treasure", "crystal_sphere", "dialog", "notice"]
    id: str
    name: str | None = None
    text: str | None = None
    options: tuple[Option, ...] = ()
    tries: int | None = None
    """At the Crystal Sphere, how many tries are left."""
    tool: str | None = None
    """At the Crystal Sphere, the tool in hand."""
    size: tuple[int, int] | None = None
    """At the Crystal Sphere, the width and the height."""
    finds: tuple[Find, ...] | None = None
    """At the Crystal Sphere, what has been uncovered."""
    cards: tuple[Card, ...] | None = None
    """The cards that a notice shows, such as those that a relic has just made."""


class Ending(_Model):
    type: Literal["ending"] = "ending"
    won: bool
    score: int | None = None


class Foreign(_Model):
    """A screen of another game altogether, which has put the mod in through the C ABI."""

    type: Literal["foreign"] = "foreign"
    name: str
    data: JsonValue
    labels: dict[str, str]
    """The label of each action, by action id."""


Screen = (
    Loading
    | Unsupported
    | Paused
    | MainMenu
    | Lobby
    | Map
    | Combat
    | Rewards
    | Selection
    | RestSite
    | Shop
    | Event
    | Ending
    | Foreign
)


# What has happened

PLAYER = "player"
"""How the log names the player. It names every other creature by its id."""
# This is several long turns. A person who plays on after our action would fill any log, so the
# oldest entries are dropped.
MOST_LOG_ENTRIES = 256


class CardEvent(_Model):
    """Something that happened to a card in a fight."""

    kind: Literal["played", "drawn", "discarded", "exhausted", "created"]
    definition: str | None
    name: str | None
    target: str | None = None
    """The creature at which a played card was aimed, if any."""
    by: str | None = None
    """The ally who played the card. What else happens to an ally's cards is not logged."""


class Damage(_Model):
    """One hit. The game records none for the blow that ends a fight, which shows as `hp`."""

    kind: Literal["damage"] = "damage"
    target: str | None
    source: str | None
    """This is also None if no creature dealt it."""
    card: str | None
    """The name of the card that dealt it, if any."""
    amount: int | None
    """The health that was lost."""
    blocked: int | None


class EnemyMove(_Model):
    """An enemy carried out its intents. Its hits can come before or after this entry."""

    kind: Literal["move"] = "move"
    enemy: str | None
    intents: tuple[str, ...] | None


class PowerChange(_Model):
    kind: Literal["power"] = "power"
    target: str | None
    source: str | None
    """This is also None if no creature applied it, as when it wears off."""
    id: str
    name: str | None
    amount: int | None
    """How much the power's amount rose. It is negative for a fall."""


class NumberChange(_Model):
    """A gain or, if negative, a loss. `hp` is the change in health that no `Damage` explains."""

    kind: Literal["hp", "max_hp", "gold", "block"]
    target: str | None
    amount: int | None


class ThingChange(_Model):
    """A change in the deck, the relics or the potions. An upgraded card has `changed`."""

    kind: Literal["gained", "lost", "changed"]
    thing: Literal["card", "relic", "potion"]
    id: str
    name: str | None


LogEntry = CardEvent | Damage | EnemyMove | PowerChange | NumberChange | ThingChange
Log = tuple[Annotated[LogEntry, Field(discriminator="kind")], ...]


class Observation(_Model):
    game_version: str | None
    run: Run | None
    """None outside a run."""
    fight: Fight | None
    """None outside a fight."""
    screen: Annotated[Screen, Field(discriminator="type")]
    log: Log = ()
    """What has happened since the latest action began.

    The game's record of a fight comes first, in order. The net changes that it leaves out follow.
    """
    party: Party | None = None
    """None outside co-op. After a lost connection it stays until the next run or lobby."""

    def __eq__(self, other: object) -> bool:
        """Leave the log out, since programs compare observations to see if the game changed."""
        if not isinstance(other, Observation):
            return NotImplemented
        return vars(self) | {"log": ()} == vars(other) | {"log": ()}

    def __hash__(self) -> int:
        return hash((self.run, self.fight, self.screen))
