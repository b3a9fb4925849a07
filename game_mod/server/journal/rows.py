"""How intents and snapshots are written in the journal."""

import json
import zlib
from typing import Generic

from pydantic import TypeAdapter
from pydantic_core import to_json

from game_mod.core.host import Action, Observed
from game_mod.core.operation import Intent
from game_mod.core.snapshots import Snapshot
from game_mod.profiles.route import observation_json

# The fastest. States repeat themselves so much that it already saves nine tenths.
_COMPRESSION = 1


def write_intent(intent: Intent) -> str:
    action = intent.action
    return to_json(
        {
            "state_id": intent.state_id,
            "action": action and [action.kind, action.subject, action.target, action.options],
            "wording": intent.wording,
            "profile": intent.profile,
        }
    ).decode()


def read_intent(generation: int, text: str) -> Intent:
    fields = json.loads(text)
    action = Action(*fields["action"]) if fields["action"] else None
    return Intent(generation, fields["state_id"], action, fields["wording"], fields["profile"])


class SnapshotCodec(Generic[Observed]):
    """Two lines of JSON, compressed: the state id with the actions, and the observation."""

    def __init__(self, observed: type[Observed]) -> None:
        self._observations = TypeAdapter(observed)

    def write(self, snapshot: Snapshot[Observed]) -> bytes:
        actions = [(action.kind, action.subject, action.target) for action in snapshot.actions]
        head = to_json({"state_id": snapshot.state_id, "actions": actions})
        return zlib.compress(head + b"\n" + observation_json(snapshot), _COMPRESSION)

    def read(self, generation: int, content: bytes) -> Snapshot[Observed]:
        head, _, observation = zlib.decompress(content).partition(b"\n")
        fields = json.loads(head)
        actions = tuple(Action(*action) for action in fields["actions"])
        observed = self._observations.validate_json(observation)
        return Snapshot(generation, fields["state_id"], observed, actions)
