"""How submissions and snapshots are written in the journal."""

import json
import zlib
from collections.abc import Callable
from typing import Generic

from pydantic import TypeAdapter
from pydantic_core import to_json

from game_mod.ingame.core.host import Action, Observed
from game_mod.ingame.core.operation import PERSON, Submission
from game_mod.ingame.core.snapshots import Snapshot

# This is the fastest level. States are so repetitive that it already saves nine tenths.
_COMPRESSION = 1


def write_submission(submission: Submission) -> str:
    action = submission.action
    return to_json(
        {
            "state_id": submission.state_id,
            "action": action and [action.kind, action.subject, action.target, action.options],
            "wording": submission.wording,
            "profile": submission.profile,
        }
        | ({"note": submission.note} if submission.note else {})
        | ({"by": PERSON} if submission.profile == PERSON and action else {})
    ).decode()


def read_submission(generation: int, text: str) -> Submission:
    fields = json.loads(text)
    action = Action(*fields["action"]) if fields["action"] else None
    words = fields["wording"], fields["profile"]
    return Submission(generation, fields["state_id"], action, *words, note=fields.get("note"))


class SnapshotCodec(Generic[Observed]):
    """Stores a snapshot as two compressed lines of JSON: state id and actions, then observation.

    `encode` gives a snapshot's observation as JSON. The mod passes a cached function, so that the
    journal and the readers share one encoding.
    """

    def __init__(
        self,
        observed: type[Observed],
        encode: Callable[[Snapshot[Observed]], bytes] = lambda one: to_json(one.observation),
    ) -> None:
        self._encode = encode
        self._observations = TypeAdapter(observed)

    def write(self, snapshot: Snapshot[Observed]) -> bytes:
        actions = [(action.kind, action.subject, action.target) for action in snapshot.actions]
        head = to_json({"state_id": snapshot.state_id, "actions": actions})
        return zlib.compress(head + b"\n" + self._encode(snapshot), _COMPRESSION)

    def read(self, generation: int, content: bytes) -> Snapshot[Observed]:
        head, _, observation = zlib.decompress(content).partition(b"\n")
        fields = json.loads(head)
        actions = tuple(Action(*action) for action in fields["actions"])
        observed = self._observations.validate_json(observation)
        return Snapshot(generation, fields["state_id"], observed, actions)
