"""The votes of a co-op game: which poll is open on the present screen, and who has voted how."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from game_mod.ingame.core.host import Action
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import HANDLE, IT, Query, each, fields, let, only, var, when
from game_mod.ingame.sts2.screens import event, map, offers
from game_mod.ingame.sts2.screens.base import CURRENT_SCREEN, FullLook, QuickLook
from game_mod.ingame.sts2.state import allies
from game_mod.ingame.sts2.state.run import COORD, PLAYERS
from game_mod.protocol.model import Kind, Vote

Name = Literal["ready", "end_turn", "map", "event", "chest", "next_act"]

_MAP = allies.MANAGER / sts2.RunManager.MapSelectionSynchronizer
_EVENT = allies.MANAGER / sts2.RunManager.EventSynchronizer
_CHEST = allies.MANAGER / sts2.RunManager.TreasureRoomRelicSynchronizer
_RELICS = _CHEST / sts2.TreasureRoomRelicSynchronizer.CurrentRelics


def _of_each(vote: Query) -> Query:
    return PLAYERS / each(let("voter") / vote)


# Each kind of vote is read only on its own screen, because the game throws elsewhere.
GLANCED = {
    "map": CURRENT_SCREEN
    / only(sts2.NMapScreen)
    / fields(
        generation=_MAP / sts2.MapSelectionSynchronizer.MapGenerationCount,
        votes=_of_each(
            _MAP
            / sts2.MapSelectionSynchronizer.GetVote(var("voter"))
            / fields(coord=sts2.MapVote.coord / COORD, generation=sts2.MapVote.mapGenerationCount)
        ),
    ),
    "event": CURRENT_SCREEN
    / only(sts2.NEventRoom)
    / when(_EVENT / sts2.EventSynchronizer.IsShared)
    / _of_each(_EVENT / sts2.EventSynchronizer.GetPlayerVote(var("voter"))),
    "chest": _RELICS
    / fields(
        relics=each(HANDLE),
        votes=_of_each(
            _CHEST
            / sts2.TreasureRoomRelicSynchronizer.GetPlayerVote(var("voter"))
            / when(sts2.PlayerVote.voteReceived)
            / fields(index=sts2.PlayerVote.index)
        ),
    ),
    "next_act": CURRENT_SCREEN
    / only(sts2.NRewardsScreen)
    / allies.MANAGER
    / sts2.RunManager.ActChangeSynchronizer
    / sts2.ActChangeSynchronizer._readyPlayers
    / each(IT),
}

_VOTES_BY_CLICK: dict[Name, tuple[Kind, ...]] = {
    "map": (Kind.TRAVEL,),
    "event": (Kind.CHOOSE, Kind.CONFIRM_VICTORY),
    "chest": (Kind.PICK_RELIC, Kind.SKIP),
    "next_act": (Kind.PROCEED,),
}


@dataclass(frozen=True)
class Poll:
    name: Name
    ballots: dict[int, Any]
    """What the game has recorded for each player who may vote, or None."""

    @property
    def missing(self) -> list[int]:
        return [player for player, ballot in self.ballots.items() if ballot is None]

    def has_vote_of(self, player: int) -> bool:
        return self.ballots.get(player) is not None

    def is_cast_by(self, action: Action) -> bool:
        """Whether this action gives the same input as for a player alone, but is only a vote."""
        return action.kind in _VOTES_BY_CLICK.get(self.name, ()) and action.subject != "open_chest"


def find(now: QuickLook) -> Poll | None:
    party = now.party
    return None if party is None else maybe(lambda: _find(now, party))


def _find(now: QuickLook, party: Fields) -> Poll | None:
    players = party["players"]

    def poll(name: Name, ballots: Iterable[Any]) -> Poll:
        return Poll(name, {one["id"]: x for one, x in zip(players, ballots, strict=False)})

    if now.run is None:
        # The lobby of a saved run may throw when asked about a player who has not joined yet.
        return poll("ready", (one.get("ready") or None for one in players))
    if now.fight is not None:
        ended = {x["id"]: allies.has_ended_turn(x) or None for x in players if x["alive"]}
        return Poll("end_turn", ended) if now.fight["side"] == "Player" and ended else None
    if now.is_on("map") and (seen := party["map"]):
        # A vote for the map of an earlier act can linger.
        current = seen.get("generation")
        return poll(
            "map", (x if x and x.get("generation") == current else None for x in seen["votes"])
        )
    if now.is_on("event") and party["event"] and any(not x["proceed"] for x in now.seen["options"]):
        return poll("event", party["event"])
    if now.is_on("chest", "chest_relics") and party["chest"]:
        return poll("chest", party["chest"]["votes"])
    if now.is_on("rewards") and now.run["room_type"] == "Boss" and party["next_act"]:
        return poll("next_act", (is_ready or None for is_ready in party["next_act"]))
    return None


def votes(poll: Poll, look: FullLook | None) -> tuple[Vote, ...]:
    def choice(ballot: Any) -> str | None:
        action = look and maybe(lambda: _NAMERS[poll.name](look, ballot))
        return action.id if action else None

    cast = ((player, ballot) for player, ballot in poll.ballots.items() if ballot is not None)
    return tuple(Vote(player=allies.player_id(player), choice=choice(x)) for player, x in cast)


def _name_node(look: FullLook, ballot: Fields) -> Action | None:
    id = map.id_at(look, ballot["coord"])
    return Action(Kind.TRAVEL, id) if id else None


def _name_option(look: FullLook, index: int) -> Action | None:
    id = event.id_at(look, index)
    return Action(Kind.CHOOSE, id) if id else None


def _name_bid(look: FullLook, ballot: Fields) -> Action | None:
    """A bid has no name until the local player has opened the chest."""
    if ballot["index"] is None:
        return Action(Kind.SKIP)
    assert look.party is not None
    wanted = look.party["chest"]["relics"][ballot["index"] :][:1]
    shown = (id for id, x in offers.relics_of(look).items() if x["relic"]["handle"] in wanted)
    return next((Action(Kind.PICK_RELIC, id) for id in shown), None)


_NAMERS: dict[Name, Callable[[FullLook, Any], Action | None]] = {
    "ready": lambda *_: Action(Kind.READY),
    "end_turn": lambda *_: Action(Kind.END_TURN),
    "map": _name_node,
    "event": _name_option,
    "chest": _name_bid,
    "next_act": lambda *_: Action(Kind.PROCEED),
}
