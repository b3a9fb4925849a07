"""A story's latest decision, whose result can still be on its way."""

from typing import NamedTuple

from game_mod.protocol.projection import way_past
from game_mod.recording.glimpse import Glimpse
from game_mod.tools.viewer import choices, results, wording
from game_mod.tools.viewer.messages import Line, Taken
from game_mod.tools.viewer.moments import Moment, Move
from game_mod.tools.viewer.trail import Step

_UNKNOWN = "The outcome of this action is unknown."
_SEEN_LATER = "This is what was seen next:"
_WITH_ANOTHER = "together with the decision before, whose result was not seen"
_UNSEEN = "The result of the decision before was not seen, so this covers both:"


class Latest(NamedTuple):
    number: int
    """Its index."""
    move: Move
    before: Moment
    known: Moment
    """This is `before`, unless that was not recorded. Then it is the last moment that was."""
    after: Moment
    earlier: list[Line]
    fallen: Glimpse | None = None
    """In co-op, the last that was seen of the fight after this decision had felled the player."""

    @property
    def is_open(self) -> bool:
        """A vote, and an action of unknown outcome, have their result at the next decision."""
        is_due = self.after.state and self.after.state.actions
        return self.after.waits_for_allies or not (self.move.is_settled or is_due)

    @property
    def label(self) -> str:
        label = wording.label_of(self.move.action, self.before.state)
        if self.move.by == "person":
            return f"Person: {label}"
        return f"Vote: {label}" if wording.is_a_vote(self.move, self.before) else label

    def ending_in(self, after: Moment) -> "Latest":
        return self._replace(after=after, fallen=after.fallen or self.fallen)

    def taken(self) -> Taken:
        move, known, after = self.move, self.known, self.after
        result = list(results.result_of(move, known, after, bool(self.fallen)))
        happened = wording.caused_by(move, known, after)
        doubts = [] if move.is_settled else [_UNKNOWN]
        doubts += [_SEEN_LATER] * bool(doubts and (result or happened))
        doubts += [_UNSEEN] * bool(result and known is not self.before)
        return Taken(
            action=move.action,
            label=self.label,
            note=move.note,
            floor=known.floor,
            generation=known.generation,
            earlier=self.earlier,
            result=[Line(tone="notice", text=" ".join(doubts))] * bool(doubts) + result,
            happened=happened,
        )

    def steps(self, room: str | None) -> list[Step]:
        """`room` stands in where a summary names none."""
        move, before, after, fallen = self.move, self.before, self.after, self.fallen
        glimpse = after.glimpse
        if glimpse and after.state is None:
            glimpse = glimpse._replace(room=room)
        step = Step(self.number, move.kind, fallen or glimpse, after.generation, self.label)
        step.cost = (before.hp or 0) if fallen else results.cost_of(move, self.known, after)
        is_alone = self.known is before
        step.standing = wording.standing_in(before.summary) if is_alone else _WITH_ANOTHER
        step.choice = choices.choice_in(self.number, self.label, move, before)
        step.is_aside = bool(before.state and way_past(before.state.observation))
        brought_back = [Step(self.number + 1, None, glimpse, after.generation)] if fallen else []
        return [step, *brought_back]
