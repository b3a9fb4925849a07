"""Finds a plan in what a model has written, or says what is wrong with it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from game_mod import text
from game_mod.protocol.messages import MOST_STEPS, State
from game_mod.tools.learning.bots.llm.replies import Reply

_TAG = r"(?:think|thinking|thought|reasoning)"
_OPENING, _CLOSING = re.compile(rf"(?i)<{_TAG}>"), re.compile(rf"(?i)</{_TAG}>")
_ONLY_A_FENCE = re.compile(r"\s*(?:```\w*\s*)?")
# Each try can read to the end, so a reply full of braces must not get one for each.
_MOST_OBJECTS = 200
_MOST_ID_CHARACTERS = 200
_FORM = 'Answer with one JSON object, which has "reason" and "actions".'


class Answer(NamedTuple):
    actions: list[str]
    reason: str | None
    notes: str | None
    """None if the model keeps its notes as they are."""


class WrongAnswerError(Exception):
    """The text tells the model why."""


def without_thinking(written: str) -> str:
    """A server's template may hold the opening tag, and a reply that is cut off has no closing."""
    return _OPENING.split(_CLOSING.split(written)[-1])[0].strip()


def answer_in(reply: Reply, state: State) -> Answer:
    """Only the first action can be checked here. The game checks each when its turn comes."""
    fields = _object_in(reply)
    actions = fields.get("actions", fields.get("action"))
    actions = [actions] if isinstance(actions, str) else actions
    if not (isinstance(actions, list) and actions and all(map(_is_id, actions))):
        raise WrongAnswerError('"actions" must be a list of one or more ids, each as a string.')
    if len(actions) > MOST_STEPS:
        raise WrongAnswerError(f"A plan can have at most {MOST_STEPS} actions.")
    actions = [action.strip() for action in actions]
    if cause := text.why_not(state, actions[0]):
        raise WrongAnswerError(f"{actions[0]} is not on offer. {cause}")
    return Answer(actions, _words(fields.get("reason")), _words(fields.get("notes")))


def _object_in(reply: Reply) -> dict[str, Any]:
    """Take the last one, since a model may correct itself."""
    written = without_thinking(reply.text)
    found = list(_objects(written))
    answers = [
        (start, one)
        for start, one in found
        if isinstance(one, dict) and one.keys() & {"actions", "action"}
    ]
    if reply.is_cut_off:
        # What comes after other words may be a draft, which the model would have taken back.
        if answers and _ONLY_A_FENCE.fullmatch(written[: answers[0][0]]):
            return answers[0][1]
        raise WrongAnswerError("It was cut off at the limit max_tokens. Think and write less.")
    if answers:
        return answers[-1][1]
    if errors := [one for _, one in found if isinstance(one, str)]:
        raise WrongAnswerError(f"Its JSON is not valid: {errors[0]}. {_FORM}")
    cause = 'It has no JSON object with "actions".' if written else "It is empty."
    raise WrongAnswerError(f"{cause} {_FORM}")


def _objects(written: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Yield where each outermost object begins, and the object or what is wrong with it."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for _ in range(_MOST_OBJECTS):
        if (start := written.find("{", end)) < 0:
            return
        try:
            found, end = decoder.raw_decode(written, start)
        except (ValueError, RecursionError) as error:
            found, end = getattr(error, "msg", "it is too large"), start + 1
        yield start, found


def _is_id(value: object) -> bool:
    id = value.strip() if isinstance(value, str) else ""
    return 0 < len(id) <= _MOST_ID_CHARACTERS and id.isprintable()


def _words(value: object) -> str | None:
    """Models also give a list or an object. An escape can name half of a character."""
    if value is None:
        return None
    words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return words.encode(errors="replace").decode().strip()
