"""What differs between playing alone and with others. The host port chooses once for each look."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from game_mod.ingame.core.host import Action, Glance, Unmet, Verdict
from game_mod.ingame.sts2.coop import polls
from game_mod.ingame.sts2.coop.others import NEEDS, Link, Others, is_at_the_end
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.screens import combat, escape, lobby
from game_mod.ingame.sts2.screens.base import ActionFailedError, Moves, Proof, QuickLook
from game_mod.ingame.sts2.screens.controls import holds
from game_mod.ingame.sts2.state import allies, run
from game_mod.protocol.model import Kind, Screen

# An ally can change these parts of the glance without touching what we can do.
_NOT_OURS = {"run": ("queue", "hp"), "fight": ("enemies", "block", "powers")}
_NOT_OURS_IN_A_LOBBY = ("players", "present", "silent")
_ONLY_ALONE = (Kind.SAVE_QUIT, Kind.ABANDON_RUN)
_TAKING_BACK = (Kind.UNDO_END_TURN, Kind.UNREADY)
# These are seconds of game time.
_PATIENCE_WITH_AN_ALLY = 3.0


class Solo:
    """No party can be read. The player is alone, unless something hints that others are there."""

    def __init__(self, others: Others, now: QuickLook) -> None:
        self._others = others
        self._now = now

    def own_part(self, answer: Fields) -> object:
        """The part of a glance's answer that decides what the player can do, or None for all."""
        return None

    def judge(self, glance: Glance) -> Glance:
        """Decide whether the game is at rest, given whether its screen is."""
        return glance

    def allow(self, moves: Moves, exits: Moves) -> tuple[Moves, Moves]:
        """Give the moves and the ways out that are on offer, given those of the screen."""
        run = self._now.run
        players = run and run.get("players")
        if (players and len(players) > 1) or self._others.is_off_limits(self._now):
            return {}, {}
        may_have_others = run and not players
        return {} if may_have_others else moves, exits

    def is_up_to_others(self) -> bool:
        """Whether the next move is another player's, so that having none is no dead end."""
        return False

    def basis(self, mark: int, screen: Screen) -> object:
        """What an action is chosen on, or None if that is the whole state."""
        return None

    def prove(self, action: Action, proof: Proof) -> Proof:
        """Give the proof of an action that began at this look, given the screen's own proof."""
        return proof


class Coop(Solo):
    """The player is in a lobby or a run with others, who change the game at any time."""

    _is_held_up = False

    def own_part(self, answer: Fields) -> object:
        return maybe(partial(_own_part, answer, self._now))

    def judge(self, glance: Glance) -> Glance:
        """Waiting for the others counts as rest."""
        now = self._now
        glance = replace(glance, needs_every_frame=True, others_have_a_hand=True)
        if maybe(partial(_is_waiting, now)):
            rest = now.is_past_the_fade() and now.is_past_its_actions() and _lacks_a_vote(now)
            glance = replace(glance, at_rest=bool(rest), rest=rest)
        self._is_held_up = not glance.at_rest and bool(maybe(partial(_is_held_up, now)))
        if self._is_held_up:
            return replace(glance, at_rest=True, patience=_PATIENCE_WITH_AN_ALLY)
        return glance

    def allow(self, moves: Moves, exits: Moves) -> tuple[Moves, Moves]:
        now, link = self._now, self._others.link
        if not self._others.may_act or link is None:
            return {}, {}
        leave = partial(lobby.leave if now.run is None else escape.return_to_menu, now)
        resume = {x: move for x, move in exits.items() if x.kind == Kind.RESUME and now.run}
        if self._is_held_up or not now.game.has(NEEDS):
            moves = {}
        elif _is_waiting(now):
            moves = {x: move for x, move in moves.items() if x.kind in _TAKING_BACK}
        elif now.run is None and link.role == "host" and not _is_full(now, link):
            # The game would start without those who have yet to join.
            moves = {x: move for x, move in moves.items() if x.kind != Kind.READY}
        can_undo = maybe(lambda: now.party and allies.can_undo(allies.local(now.party)))
        barred = (*_ONLY_ALONE, Kind.UNDO_END_TURN) if can_undo is False else _ONLY_ALONE
        moves = {x: move for x, move in moves.items() if x.kind not in barred}
        return moves, resume | {Action(Kind.LEAVE): leave}

    def is_up_to_others(self) -> bool:
        now = self._now
        return self._is_held_up or now.run is None or bool(maybe(partial(_is_waiting, now)))

    def basis(self, mark: int, screen: Screen) -> object:
        return mark, screen

    def prove(self, action: Action, proof: Proof) -> Proof:
        start, link = self._now, self._others.link
        if link is None:
            return proof
        if action.kind == Kind.LEAVE:
            link.is_over = True
            return proof
        if (poll := polls.find(start)) and poll.is_cast_by(action):
            proof = partial(_is_recorded, poll.name, link.me, proof)
        return partial(_unless_cut_short, start, self._others.is_lost, proof)


def choose_policy(others: Others, now: QuickLook) -> Solo | Coop:
    return Solo(others, now) if now.party is None else Coop(others, now)


def _is_full(now: QuickLook, link: Link) -> bool:
    assert now.party is not None
    seats = len(now.party["players"]) if now.party.get("saved") else link.seats or 2
    seated = {*(now.party.get("present") or ())} - {*(now.party.get("silent") or ())}
    return len(seated) >= seats


def _is_recorded(name: polls.Name, me: int, has_moved_on: Proof, now: QuickLook) -> Verdict:
    """The game drops the votes when the last one arrives, and it cannot move on without ours.

    Our vote can be on its way for any time, so the game's idling says nothing here.
    """
    poll = polls.find(now)
    if poll and poll.name == name and poll.has_vote_of(me):
        return True
    verdict = holds(has_moved_on, replace(now, idle_for=0.0))
    return verdict or Unmet("the player's vote has not been counted", str(verdict))


def _unless_cut_short(
    start: QuickLook, is_lost: Callable[[QuickLook], bool], proof: Proof, now: QuickLook
) -> Verdict:
    """A screen that went because of another player must not count as the action's effect."""
    if now.party is None and is_lost(now):
        raise ActionFailedError("the connection was lost")
    if start.is_choosing() and start.fight and not now.fight:
        raise ActionFailedError("the fight ended during the selection")
    if start.run and not now.run and not is_at_the_end(start):
        return Unmet("the co-op run has gone")
    return proof(now)


def _is_waiting(now: QuickLook) -> bool:
    """Whether a poll is open in which the local player has no more to say, having voted or died."""
    poll = polls.find(now)
    if poll is None or now.party is None or (now.is_choosing() and now.fight):
        return False
    is_ours_to_answer = now.is_on("modal", "pause", "unknown") or now.party["me"] in poll.missing
    return not is_ours_to_answer and not (now.is_on("combat") and combat.is_ending(now))


def _lacks_a_vote(now: QuickLook) -> Verdict:
    """If not, the game is about to move on."""
    poll = polls.find(now)
    return (
        poll is None or bool(poll.missing) or Unmet("all have voted, yet the game has not gone on")
    )


def _is_held_up(now: QuickLook) -> bool:
    """Whether a game that is not at rest may be waiting for an ally, who can take for ever."""
    party = now.party
    if party is None or now.run is None:
        return False
    is_lost = (allies.is_connected(party, one) is False for one in party.get("players") or ())
    return (now.is_queue_idle() and not run.is_queue_idle(now.run)) or any(is_lost)


def _own_part(glance: Fields, now: QuickLook) -> dict[str, Any]:
    assert now.party is not None
    own = {name: part for name, part in glance.items() if name != "party"}
    for name, others in _NOT_OURS.items():
        if own.get(name):
            own[name] = {field: x for field, x in own[name].items() if field not in others}
    if now.run is None:
        own["party"] = {x: part for x, part in now.party.items() if x not in _NOT_OURS_IN_A_LOBBY}
        own["seat"] = maybe(partial(allies.local, now.party))
    enemies = now.fight.get("enemies") if now.fight else None
    own["standing"] = [bool(enemy.get("hp")) for enemy in enemies or ()]
    own["is_waiting"] = _is_waiting(now)
    return own
