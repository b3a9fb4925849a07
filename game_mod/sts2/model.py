"""What the player can see. Every profile is a translation of this.

Text is plain, in the game's language, and None where the game would not give it.
"""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict


class Kind(StrEnum):
    """The kinds of action, each with what its subject names."""

    START_RUN = "start_run"  # a character
    TRAVEL = "travel"  # a map node
    PLAY_CARD = "play_card"  # a card in the hand; its target, if any, is an enemy
    END_TURN = "end_turn"
    CLAIM_REWARD = "claim_reward"  # a reward
    PICK_CARD = "pick_card"  # an offered card
    SKIP_CARDS = "skip_cards"
    PROCEED = "proceed"
    CONFIRM_VICTORY = "confirm_victory"


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


class Card(_Model):
    id: str
    name: str | None
    cost: int | Literal["X"] | None
    """None for a card without a cost, such as one that cannot be played."""
    upgraded: bool
    rarity: str
    text: str | None


class Intent(_Model):
    kind: str
    damage: int | None
    """For each hit. None unless it is an attack."""
    hits: int | None


class Enemy(_Model):
    id: str
    name: str | None
    hp: int
    max_hp: int
    block: int
    intents: tuple[Intent, ...]


class Reward(_Model):
    id: str
    text: str | None


class Run(_Model):
    seed: str
    character: str
    floor: int
    hp: int
    max_hp: int
    gold: int
    deck: tuple[Card, ...]


class Loading(_Model):
    """No screen: the game is starting, or is between two."""


class Unsupported(_Model):
    name: str


class MainMenu(_Model):
    characters: tuple[str, ...]


class Map(_Model):
    position: str | None
    options: tuple[str, ...]


class Combat(_Model):
    turn: int
    players_turn: bool
    energy: int
    block: int
    hand: tuple[Card, ...]
    discard: tuple[Card, ...]
    exhaust: tuple[Card, ...]
    enemies: tuple[Enemy, ...]
    """The living."""


class Rewards(_Model):
    rewards: tuple[Reward, ...]


class CardReward(_Model):
    cards: tuple[Card, ...]


class Ending(_Model):
    won: bool


Screen = Loading | Unsupported | MainMenu | Map | Combat | Rewards | CardReward | Ending


class Observation(_Model):
    run: Run | None
    screen: Screen
