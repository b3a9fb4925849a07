"""Puts responses together, from parts that are encoded once for each generation."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic_core import to_json

from game_mod.ingame.profiles.ascension.envelope import MOST_REPLY_BYTES, Json, Sender, fitted
from game_mod.ingame.profiles.ascension.runtime_v3 import translate
from game_mod.ingame.profiles.ascension.runtime_v3.dialects import Dialect
from game_mod.ingame.profiles.ascension.views import View

# The rest of the reply's limit is kept for the envelope, whose ids can be 512 bytes each.
_MOST_SHOWN_BYTES = MOST_REPLY_BYTES - 4096
# The cache holds the current generation, and the states of a few receipts that are being replayed.
_CACHED = 8
# A response has each of these keys, whatever its kind.
_NULLS = dict.fromkeys(
    (
        "operation_id",
        "action",
        "status",
        "transition",
        "error_code",
        "wait_for_millis",
        "wait_outcome",
        "recovery",
    )
)


@dataclass(frozen=True)
class Encoded:
    """The game as a response shows it."""

    generation: int
    state_id: str | None
    json: bytes


def nothing(generation: int) -> Encoded:
    return Encoded(generation, None, to_json(_shown_keys(None, None)))


def recovery(generation: int, code: str) -> Encoded:
    observation = translate.recovery_observation(generation, code)
    return Encoded(generation, observation["state_id"], to_json(_shown_keys(observation, [])))


def shown(
    view: View, dialect: Dialect, *, observation: bool = True, actions: bool = True
) -> Encoded:
    return _shown(view, dialect, observation, actions)  # positional, so all calls share one key


@lru_cache(_CACHED)
def _shown(view: View, dialect: Dialect, observation: bool, actions: bool) -> Encoded:
    def show(card_text: bool) -> Json:
        seen = translate.observation(view, dialect, card_text=card_text) if observation else None
        legal = translate.legal_actions(view, dialect) if actions else []
        return _shown_keys(seen, legal)

    _, json = fitted(show, _MOST_SHOWN_BYTES, "runtime_v3_response_unavailable", "runtime-v3")
    return Encoded(view.snapshot.generation, view.snapshot.state_id, json)


def response(dialect: Dialect, sender: Sender, kind: str, game: Encoded, **fields: Any) -> bytes:
    state = {"kind": kind, "generation": game.generation, "state_id": game.state_id}
    rest = dialect.profile.head(sender) | _NULLS | state | fields
    # The two JSON objects have no key in common, so their bytes can be joined into one object.
    return to_json(rest)[:-1] + b"," + game.json[1:]


def _shown_keys(observation: Json | None, legal_actions: list[Json] | None) -> Json:
    return {"observation": observation, "legal_actions": legal_actions}
