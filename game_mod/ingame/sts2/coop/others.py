"""Follows the connection to other players from its lobby to its end, and hosts and joins."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from game_mod.ingame.core.host import Action
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.coop import polls
from game_mod.ingame.sts2.reader.access import FieldError, Fields, GameAccess, Ref, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, Query, all_of, fields
from game_mod.ingame.sts2.screens import hosting, joining, lobbies, rest
from game_mod.ingame.sts2.screens.base import FullLook, Moves, Proof, QuickLook
from game_mod.ingame.sts2.state import allies, own_actions
from game_mod.ingame.sts2.state.own_actions import OwnActions
from game_mod.protocol.model import HostSetup, JoinSetup, Kind, Lobby, Observation, Party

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
class Link:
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


class Others:
    def __init__(self, game: GameAccess, settings: CoopSettings) -> None:
        self._game = game
        self._settings = settings
        self._divergence = game.listener(sts2.ChecksumTracker.StateDiverged, 1)
        self.link: Link | None = None
        self._claimed: _Claim | None = None
        self._is_a_lobby_open = False
        self._joined = joining.default(settings.player_id)
        self._joining: joining.Join | None = None
        self._own_actions = OwnActions(game)
        self.changes = 0
        """A number that rises with each change that no glance shows."""

    def add_party(self, now: QuickLook, glance: Fields | None) -> QuickLook:
        """Give a look the players of the co-op run or of the open lobby, if GLANCE shows any."""
        glance = glance or Fields()
        self._is_a_lobby_open = bool(lobbies.shared(glance.get("lobbies")))
        party = glance.get("run") or lobbies.party(glance.get("lobbies"))
        return now if party is None else replace(now, party=party, own_actions=self._own_actions)

    def follow(self, now: QuickLook) -> None:
        """Call this in each frame, with that frame's look."""
        if now.party is not None:
            with suppress(FieldError):
                self._follow_party(now, now.party)
        elif now.run is not None:
            self.link = None
        if self.link and self.link.run and self._divergence.take():
            self.link.has_diverged = True
            self.changes += 1

    def _follow_party(self, now: QuickLook, party: Fields) -> None:
        game, link = self._game, self.link
        if link is None or link.handle != party.get("service"):
            self.link = None  # if the new link cannot be read, the old one must not speak for it
            service, role = now.ref(party["service"]), _ROLES.get(party.get("role"))
            link = self.link = Link(party["service"], service, party["me"], role)
            if self._claimed and self._claimed.handle == link.handle:
                link.is_ours, link.seats = True, self._claimed.seats
        link.is_over |= is_at_the_end(now)
        if now.run is None or not game.has(NEEDS):
            return
        if link.run != now.run["handle"] and (queue := game.fetch(_QUEUE)):
            link.run = now.run["handle"]
            self._own_actions.start(queue)
            if game.has(DIVERGENCE) and (tracker := game.fetch(_TRACKER)):
                self._divergence.start(tracker)
        was_busy = self._own_actions.is_busy
        self._own_actions.catch_up(link.me, now.run)
        self.changes += was_busy != self._own_actions.is_busy

    @property
    def may_act(self) -> bool:
        return self._settings.is_allowed or bool(self.link and self.link.is_ours)

    def is_lost(self, now: QuickLook) -> bool:
        link = self.link
        if link is None or link.is_over or now.run or not (self.may_act or link.has_diverged):
            return False
        return self._is_connected(link) is False

    def _is_connected(self, link: Link) -> bool | None:
        reader = self._game.reader(sts2.INetGameService.IsConnected)
        return maybe(partial(reader.read, link.service))

    def is_off_limits(self, now: QuickLook) -> bool:
        """Whether a person may be with other players, although no party can be read."""
        if self._settings.is_allowed or now.run is not None or now.is_on("menu"):
            return False
        link = self.link
        if link and not link.is_over and self._is_connected(link):
            return not link.is_ours
        return self._is_a_lobby_open

    def describe(
        self, seen: Observation, now: QuickLook, details: list[Fields] | None
    ) -> Observation:
        """Add the party. Its votes have their choices only if `now` is a full look."""
        link, party, screen = self.link, now.party, seen.screen
        if link is None or (party is None and not self.is_lost(now)):
            return seen
        if isinstance(screen, Lobby) and not screen.saved:
            screen = screen.model_copy(update={"seats": link.seats})
        poll = polls.find(now)
        described = Party(
            me=allies.player_id(link.me),
            role=link.role,
            allies=(party and maybe(partial(allies.describe, party, details))) or (),
            poll=poll.name if poll else None,
            votes=polls.votes(poll, now if isinstance(now, FullLook) else None) if poll else (),
            waiting_for=tuple(map(allies.player_id, poll.missing)) if poll else (),
            connected=party is not None and party.get("connected", True),
            diverged=link.has_diverged,
            may_act=self.may_act,
        )
        return seen.model_copy(update={"screen": screen, "party": described})

    def unlisted(self, now: QuickLook) -> Moves:
        """Hosting and joining work from the main menu, and past the notice of a lost connection."""
        is_past_a_loss = now.is_on("modal") and not self._is_a_lobby_open and self.is_lost(now)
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


def is_at_the_end(now: QuickLook) -> bool:
    return now.is_on("game_over") or bool(now.is_on("event") and now.seen.get("is_victory"))
