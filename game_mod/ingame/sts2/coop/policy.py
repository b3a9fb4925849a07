"""What co-op changes in the host port: who may act, what is ours, and what proves an action."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

from game_mod.ingame.core.host import Action
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.coop import allies, own_actions, polls
from game_mod.ingame.sts2.coop.own_actions import OwnActions
from game_mod.ingame.sts2.reader.access import FieldError, Fields, GameAccess, Ref, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, Query, all_of, fields
from game_mod.ingame.sts2.screens import combat, escape, hosting, joining, lobbies, lobby, rest
from game_mod.ingame.sts2.screens.base import (
    ActionFailedError,
    FullLook,
    Moves,
    NotBegunError,
    Proof,
    QuickLook,
)
from game_mod.ingame.sts2.screens.controls import holds
from game_mod.ingame.sts2.state import run
from game_mod.protocol import model
from game_mod.protocol.model import HostSetup, JoinSetup, Kind, Party

GLANCE = fields(
    run=allies.COOP_RUN / fields(**allies.GLANCED, **polls.GLANCED), lobbies=lobbies.GLANCE
)
_QUEUE = allies.MANAGER / sts2.RunManager.ActionQueueSet
_TRACKER = allies.MANAGER / sts2.RunManager.ChecksumTracker
NEEDS = all_of(allies.IS_COOP, sts2.Player.NetId, _QUEUE, own_actions.NEEDS)
DIVERGENCE = all_of(_TRACKER, sts2.ChecksumTracker.StateDiverged)

FEATURES: dict[str, Query] = {
    "coop": NEEDS,
    "coop:allies": all_of(fields(**allies.GLANCED), allies.DETAIL),
    "coop:lobbies": lobbies.GLANCE,
    "coop.votes": fields(**polls.GLANCED),
    "coop.divergence": DIVERGENCE,
    "coop.mend": rest.MENDING,
    "host": hosting.NEEDS,
    "host.seed": hosting.SEEDING,
    "host.ascension": hosting.ASCENDING,
    "host.saved": hosting.RELOADING,
    "join": joining.NEEDS,
    "join.other_lobbies": joining.OTHER_LOBBIES,
    "join.reason": joining.REASON,
}
"""What co-op needs of the game. A single player meets none of these features."""

# An ally can change these parts of the glance without touching what we can do.
_NOT_OURS = {"run": ("queue", "hp"), "fight": ("enemies", "block", "powers")}
_NOT_OURS_IN_A_LOBBY = ("players", "present", "silent")
_ONLY_ALONE = (Kind.SAVE_QUIT, Kind.ABANDON_RUN)
_TAKING_BACK = (Kind.UNDO_END_TURN, Kind.UNREADY)
_ROLES: dict[str | None, Literal["host", "client"]] = {"Host": "host", "Client": "client"}


@dataclass(frozen=True)
class CoopSettings:
    is_allowed: bool = False
    """Whether to act in a game that a person set up."""
    player_id: int = 1000


class _Claim(NamedTuple):
    """The connection that we made last."""

    handle: int
    seats: int | None


@dataclass
class _Link:
    """One connection to other players, which lasts from a lobby to the end of its run."""

    handle: int
    service: Ref
    me: int
    role: Literal["host", "client"] | None
    run: int | None = None
    is_ours: bool = False
    seats: int | None = None
    has_diverged: bool = False
    is_over: bool = False
    """We left, or the run came to its end, so a closed connection is no loss."""


class Coop:
    def __init__(self, game: GameAccess, settings: CoopSettings) -> None:
        self._game = game
        self._settings = settings
        self._divergence = game.listener(sts2.ChecksumTracker.StateDiverged, 1)
        self._link: _Link | None = None
        self._claimed: _Claim | None = None
        self._is_a_lobby_open = False
        self._joined = joining.default(settings.player_id)
        self._joining: joining.Join | None = None
        self.own_actions = OwnActions(game)
        self.changes = 0
        """A number that rises with each change that no glance shows."""

    def find_party(self, glance: Fields | None) -> Fields | None:
        """Return the players of the co-op run or of the open lobby, given the answer to GLANCE."""
        glance = glance or Fields()
        self._is_a_lobby_open = bool(lobbies.shared(glance.get("lobbies")))
        return glance.get("run") or lobbies.party(glance.get("lobbies"))

    def follow(self, now: QuickLook) -> None:
        """Call this in each frame, with that frame's look."""
        if now.party is not None:
            with suppress(FieldError):
                self._follow_party(now, now.party)
        elif now.run is not None:
            self._link = None
        if self._link and self._link.run and self._divergence.take():
            self._link.has_diverged = True
            self.changes += 1

    def _follow_party(self, now: QuickLook, party: Fields) -> None:
        game, link = self._game, self._link
        if link is None or link.handle != party.get("service"):
            self._link = None  # if the new link cannot be read, the old one must not speak for it
            service, role = now.ref(party["service"]), _ROLES.get(party.get("role"))
            link = self._link = _Link(party["service"], service, party["me"], role)
            if self._claimed and self._claimed.handle == link.handle:
                link.is_ours, link.seats = True, self._claimed.seats
        link.is_over |= _is_at_the_end(now)
        if now.run is None or not game.has(NEEDS):
            return
        if link.run != now.run["handle"] and (queue := game.fetch(_QUEUE)):
            link.run = now.run["handle"]
            self.own_actions.start(queue)
            if game.has(DIVERGENCE) and (tracker := game.fetch(_TRACKER)):
                self._divergence.start(tracker)
        was_busy = self.own_actions.is_busy
        self.own_actions.catch_up(link.me, now.run)
        self.changes += was_busy != self.own_actions.is_busy

    @property
    def _may_act(self) -> bool:
        return self._settings.is_allowed or bool(self._link and self._link.is_ours)

    def _is_lost(self, now: QuickLook) -> bool:
        link = self._link
        if link is None or link.is_over or now.run or not (self._may_act or link.has_diverged):
            return False
        return self._is_connected(link) is False

    def _is_connected(self, link: _Link) -> bool | None:
        reader = self._game.reader(sts2.INetGameService.IsConnected)
        return maybe(partial(reader.read, link.service))

    def is_off_limits(self, now: QuickLook) -> bool:
        """Whether a person may be with other players, although no party can be read."""
        if self._settings.is_allowed or now.run is not None or now.is_on("menu"):
            return False
        link = self._link
        if link and not link.is_over and self._is_connected(link):
            return not link.is_ours
        return self._is_a_lobby_open

    def describe(self, now: QuickLook, details: list[Fields] | None) -> Party | None:
        """Describe the party. Its votes have their choices only if `now` is a full look."""
        link, party = self._link, now.party
        if link is None or (party is None and not self._is_lost(now)):
            return None
        poll = polls.find(now)
        return Party(
            me=allies.player_id(link.me),
            role=link.role,
            allies=(party and maybe(partial(allies.describe, party, details))) or (),
            poll=poll.name if poll else None,
            votes=polls.votes(poll, now if isinstance(now, FullLook) else None) if poll else (),
            waiting_for=tuple(map(allies.player_id, poll.missing)) if poll else (),
            connected=party is not None and party.get("connected", True),
            diverged=link.has_diverged,
            may_act=self._may_act,
        )

    def with_seats(self, screen: model.Screen) -> model.Screen:
        if isinstance(screen, model.Lobby) and not screen.saved and self._link:
            return screen.model_copy(update={"seats": self._link.seats})
        return screen

    def moves(self, now: QuickLook, moves: Moves, exits: Moves) -> tuple[Moves, Moves]:
        """Turn the moves and the ways out of a player who is alone into those of co-op."""
        if not self._may_act or self._link is None:
            return {}, {}
        leave = partial(lobby.leave if now.run is None else escape.return_to_menu, now)
        resume = {x: move for x, move in exits.items() if x.kind == Kind.RESUME and now.run}
        if not self._game.has(NEEDS):
            moves = {}
        elif is_waiting(now):
            moves = {x: move for x, move in moves.items() if x.kind in _TAKING_BACK}
        elif now.run is None and self._link.role == "host" and not self._is_full(now):
            # The game would start without those who have yet to join.
            moves = {x: move for x, move in moves.items() if x.kind != Kind.READY}
        can_undo = maybe(lambda: now.party and allies.can_undo(allies.local(now.party)))
        barred = (*_ONLY_ALONE, Kind.UNDO_END_TURN) if can_undo is False else _ONLY_ALONE
        moves = {x: move for x, move in moves.items() if x.kind not in barred}
        return moves, resume | {Action(Kind.LEAVE): leave}

    def _is_full(self, now: QuickLook) -> bool:
        assert now.party is not None
        assert self._link is not None
        seats = len(now.party["players"]) if now.party.get("saved") else self._link.seats or 2
        seated = {*(now.party.get("present") or ())} - {*(now.party.get("silent") or ())}
        return len(seated) >= seats

    def unlisted(self, now: QuickLook) -> Moves:
        """Hosting and joining work from the main menu, and past the notice of a lost connection."""
        is_past_a_loss = now.is_on("modal") and not self._is_a_lobby_open and self._is_lost(now)
        if not now.is_on("menu") and not is_past_a_loss:
            return {}
        ways: dict[Kind, Callable[..., Proof]] = {Kind.HOST: self._host, Kind.JOIN: self._join}
        return {Action(kind): partial(way, now) for kind, way in ways.items()}

    def _host(self, now: QuickLook, setup: HostSetup | None = None) -> Proof:
        self._game.require(NEEDS)
        setup = setup or HostSetup()
        return hosting.host(now, setup, partial(self._claim, setup.players))

    def _join(self, now: QuickLook, setup: JoinSetup | None = None, **_: object) -> Proof:
        """The option `overwrite` is for the guard of the saves."""
        self._game.require(NEEDS)
        given = setup.model_dump(exclude_none=True) if setup else {}
        self._joined = self._joined.model_copy(update=given)
        self._joining = joining.Join(now, self._joined, partial(self._claim, None))
        return self._joining

    def give_up_joining(self) -> None:
        if self._joining:
            self._joining.give_up()

    def _claim(self, seats: int | None, service: Ref) -> None:
        self._claimed = _Claim(self._game.reader(HANDLE).read(service), seats)

    def prove(self, start: QuickLook, action: Action, proof: Proof) -> Proof:
        """Make a proof of a player who is alone fit for co-op."""
        if start.party is None or self._link is None:
            return proof
        if action.kind == Kind.LEAVE:
            self._link.is_over = True
            return proof
        if (poll := polls.find(start)) and poll.is_cast_by(action):
            proof = partial(_is_recorded, poll.name, self._link.me, proof)
        return partial(_unless_cut_short, start, self._is_lost, proof)


def _is_recorded(name: polls.Name, me: int, has_moved_on: Proof, now: QuickLook) -> bool:
    """The game drops the votes when the last one arrives, and it cannot move on without ours.

    Our vote can be on its way for any time, so the game's idling says nothing here.
    """
    poll = polls.find(now)
    if poll and poll.name == name and poll.has_vote_of(me):
        return True
    return holds(has_moved_on, replace(now, idle_for=0.0))


def _unless_cut_short(
    start: QuickLook, is_lost: Callable[[QuickLook], bool], proof: Proof, now: QuickLook
) -> bool:
    """A screen that went because of another player must not count as the action's effect."""
    if now.party is None and is_lost(now):
        raise ActionFailedError("the connection was lost")
    if start.is_choosing() and start.fight and not now.fight:
        raise ActionFailedError("the fight ended during the selection")
    if start.run and not now.run and not _is_at_the_end(start):
        return False
    with suppress(NotBegunError):
        return proof(now)
    return False


def _is_at_the_end(now: QuickLook) -> bool:
    return now.is_on("game_over") or bool(now.is_on("event") and now.seen.get("is_victory"))


def is_waiting(now: QuickLook) -> bool:
    """Whether a poll is open in which the local player has no more to say, having voted or died."""
    poll = polls.find(now)
    if poll is None or now.party is None or (now.is_choosing() and now.fight):
        return False
    is_ours_to_answer = now.is_on("modal", "pause", "unknown") or now.party["me"] in poll.missing
    return not is_ours_to_answer and not (now.is_on("combat") and combat.is_ending(now))


def is_decided(now: QuickLook) -> bool:
    """Whether all have voted, so that the game is about to move on."""
    return is_waiting(now) and (poll := polls.find(now)) is not None and not poll.missing


def is_held_up(now: QuickLook) -> bool:
    """Whether a game that is not at rest may be waiting for an ally, who can take for ever."""
    party = now.party
    if party is None or now.run is None:
        return False
    is_lost = (allies.is_connected(party, one) is False for one in party.get("players") or ())
    return (now.is_queue_idle() and not run.is_queue_idle(now.run)) or any(is_lost)


def own_part(glance: Fields, now: QuickLook) -> dict[str, Any]:
    """The part of a glance that decides what the local player can do."""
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
    own["is_waiting"] = is_waiting(now)
    return own
