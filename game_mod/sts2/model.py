"""What the player can see. Every profile is a translation of this.

Text is plain and in the game's language. Unless a field says otherwise, None means that the game
would not give it; an empty tuple means that there is none.
"""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict


class Kind(StrEnum):
    """The kinds of action, each with what its subject names."""

    START_RUN = "start_run"  # a character; its option `setup` is a RunSetup
    CONTINUE_RUN = "continue_run"
    SAVE_QUIT = "save_quit"
    ABANDON_RUN = "abandon_run"
    SWITCH_PROFILE = "switch_profile"  # a profile
    TRAVEL = "travel"  # a map node
    PLAY_CARD = "play_card"  # a card in the hand; its target, if any, is an enemy
    END_TURN = "end_turn"
    USE_POTION = "use_potion"  # a potion; its target, if any, is an enemy
    DISCARD_POTION = "discard_potion"  # a potion
    CLAIM_REWARD = "claim_reward"  # a reward
    PICK_CARD = "pick_card"  # an offered card; its option `confirm` also confirms the selection
    PICK_BUNDLE = "pick_bundle"  # a bundle
    PICK_RELIC = "pick_relic"  # an offered relic
    SKIP = "skip"
    CONFIRM = "confirm"
    CANCEL = "cancel"
    REST = "rest"  # an option of a rest site
    CHOOSE = "choose"  # an option of an event, a room or a dialog
    ACCEPT = "accept"  # the yes of a dialog whose question we cannot read
    BUY = "buy"  # an item
    PROCEED = "proceed"
    CONFIRM_VICTORY = "confirm_victory"


ON_REQUEST = frozenset({Kind.ABANDON_RUN, Kind.SWITCH_PROFILE, Kind.ACCEPT})
"""Never listed beside ordinary moves unless the caller asks."""


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


class RunSetup(_Model):
    seed: str | None = None
    """None for a standard run, whose seed the game chooses."""
    ascension: int = 0
    standard: bool = False
    """For a seeded run: Standard mode, not Custom."""
    save: bool = True
    acts: tuple[str, ...] | None = None
    """None for the first of each."""


# Things


class Card(_Model):
    id: str
    name: str | None
    text: str | None
    cost: int | Literal["X"] | None
    """None for a card without a cost, such as one that cannot be played."""
    star_cost: int | Literal["X"] | None = None
    upgraded: bool
    type: str | None = None
    rarity: str | None
    target: str | None = None
    unplayable: tuple[str, ...] | None = None
    """Why it cannot be played now. Known only in the hand."""


class Relic(_Model):
    id: str
    name: str | None
    text: str | None
    counter: int | None
    """None if it shows none."""


class Potion(_Model):
    id: str
    name: str | None
    text: str | None
    target: str
    slot: int | None
    """None if it is not on the belt."""


class Power(_Model):
    id: str
    name: str | None
    amount: int
    type: str


class Intent(_Model):
    kind: str
    damage: int | None
    """For each hit. None unless it is an attack."""
    hits: int | None


class Creature(_Model):
    id: str
    name: str | None
    hp: int
    max_hp: int
    block: int | None
    powers: tuple[Power, ...] | None
    intents: tuple[Intent, ...] | None


class Option(_Model):
    """A reward, or a choice in a room or a dialog."""

    id: str
    name: str | None
    text: str | None = None
    locked: bool | None = False


class Bundle(_Model):
    id: str
    cards: tuple[Card, ...]


class Item(_Model):
    id: str
    price: int
    goods: Card | Relic | Potion | None
    """None for the removal of a card."""


class MapNode(_Model):
    id: str
    row: int
    column: int
    kind: str
    children: tuple[str, ...]


# What lasts across screens


class Run(_Model):
    seed: str | None
    character: str
    ascension: int | None
    act: int | None
    """From 0."""
    floor: int | None
    room: str | None
    multiplayer: bool
    hp: int
    max_hp: int
    gold: int
    deck: tuple[Card, ...]
    relics: tuple[Relic, ...] | None
    potions: tuple[Potion, ...] | None
    potion_slots: int | None


class Fight(_Model):
    turn: int
    players_turn: bool
    energy: int
    max_energy: int | None
    stars: int | None
    block: int | None
    powers: tuple[Power, ...] | None
    orbs: tuple[str, ...] | None
    orb_slots: int | None
    pets: tuple[Creature, ...] | None
    hand: tuple[Card, ...]
    draw: tuple[Card, ...] | None
    """Sorted by what the cards say, never in the order of drawing."""
    discard: tuple[Card, ...]
    exhaust: tuple[Card, ...]
    enemies: tuple[Creature, ...]
    """The living."""


# Screens


class Loading(_Model):
    """No screen: the game is starting, or is between two."""


class Unsupported(_Model):
    name: str
    member_missing: bool = False
    """We know the screen, but this version of the game lacks what it takes to read it."""


class Paused(_Model):
    pass


class MainMenu(_Model):
    characters: tuple[str, ...]
    acts: tuple[tuple[str, ...], ...] | None
    """For each place in a run, the acts that can fill it."""
    has_save: bool
    profile: str | None
    profiles: tuple[str, ...]
    runs_played: int | None


class Map(_Model):
    position: str | None
    """None before the first room of an act."""
    options: tuple[str, ...]
    nodes: tuple[MapNode, ...] | None
    visited: tuple[str, ...] | None


class Combat(_Model):
    """The fight itself is in the observation, since it goes on beneath a selection."""


class Rewards(_Model):
    options: tuple[Option, ...]


class Selection(_Model):
    id: str
    source: str
    """card_reward, choose_a_card, hand, bundles, relics, or for a grid what it is for."""
    prompt: str | None = None
    offers: tuple[Card | Bundle | Relic, ...]
    picked: tuple[str, ...] = ()
    least: int = 1
    most: int = 1


class RestSite(_Model):
    options: tuple[Option, ...]


class Shop(_Model):
    items: tuple[Item, ...]


class Event(_Model):
    """An event, or anything else that is a few options: a chest, a merchant, a dialog, a notice."""

    kind: Literal["event", "ancient", "merchant", "treasure", "crystal_sphere", "dialog", "notice"]
    id: str
    name: str | None = None
    text: str | None = None
    options: tuple[Option, ...] = ()


class Ending(_Model):
    won: bool


Screen = (
    Loading
    | Unsupported
    | Paused
    | MainMenu
    | Map
    | Combat
    | Rewards
    | Selection
    | RestSite
    | Shop
    | Event
    | Ending
)


class Observation(_Model):
    game_version: str | None
    run: Run | None
    """None outside a run."""
    fight: Fight | None
    """None outside a fight."""
    screen: Screen
