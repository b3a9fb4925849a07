"""Puts responses together, from parts that are encoded once for each generation."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from game_mod.ingame.profiles.ascension.envelope import MOST_REPLY_BYTES, Sender, fitted
from game_mod.ingame.profiles.ascension.runtime_v3 import translate
from game_mod.ingame.profiles.ascension.runtime_v3.dialects import Dialect
from game_mod.ingame.profiles.ascension.runtime_v3.messages import Response, Shown
from game_mod.ingame.profiles.ascension.views import View

# The rest of the reply's limit is kept for the envelope, whose ids can be 512 bytes each.
_MOST_SHOWN_BYTES = MOST_REPLY_BYTES - 4096
# The cache holds the current generation, and the states of a few receipts that are being replayed.
_CACHED = 8


@dataclass(frozen=True)
class Encoded:
    """The game as a response shows it."""

    generation: int
    state_id: str | None
    json: bytes


def nothing(generation: int) -> Encoded:
    return Encoded(generation, None, _dump(Shown(observation=None, legal_actions=None)))


def recovery(generation: int, code: str) -> Encoded:
    observation = translate.recovery_observation(generation, code)
    shown = Shown(observation=observation, legal_actions=[])
    return Encoded(generation, observation.state_id, _dump(shown))


def shown(
    view: View, dialect: Dialect, *, observation: bool = True, actions: bool = True
) -> Encoded:
    return _shown(view, dialect, observation, actions)  # positional, so all calls share one key


@lru_cache(_CACHED)
def _shown(view: View, dialect: Dialect, observation: bool, actions: bool) -> Encoded:
    def show(card_text: bool) -> Shown:
        seen = translate.observation(view, dialect, card_text=card_text) if observation else None
        legal = translate.legal_actions(view, dialect) if actions else []
        return Shown(observation=seen, legal_actions=legal)

    _, json = fitted(show, _MOST_SHOWN_BYTES, "runtime_v3_response_unavailable", "runtime-v3")
    return Encoded(view.snapshot.generation, view.snapshot.state_id, json)


def response(dialect: Dialect, sender: Sender, kind: str, game: Encoded, **fields: Any) -> bytes:
    rest = Response(
        **dialect.profile.head(sender),
        kind=kind,
        generation=game.generation,
        state_id=game.state_id,
        **fields,
    )
    # The two JSON objects have no key in common, so their bytes can be joined into one object.
    return rest.model_dump_json().encode()[:-1] + b"," + game.json[1:]


def _dump(shown: Shown) -> bytes:
    return shown.model_dump_json().encode()
