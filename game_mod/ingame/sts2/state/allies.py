"""Reads the players of a co-op run, as far as one player can see the others."""

from collections import Counter
from collections.abc import Iterable, Iterator

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import (
    HANDLE,
    IT,
    TYPE_NAME,
    Query,
    among,
    each,
    exceeds,
    fields,
    let,
    optional,
    shared,
    var,
    when,
    whichever,
)
from game_mod.ingame.sts2.state import fight
from game_mod.ingame.sts2.state.run import PLAYER, PLAYERS, RUN
from game_mod.ingame.sts2.state.things import ENTRY, RELIC, potion_fields, to_potion, to_relic
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Ally

MANAGER = sts2.RunManager.Instance
IS_SHARED = sts2.INetGameService.Type / among("Host", "Client")
IS_COOP = MANAGER / sts2.RunManager.NetService / IS_SHARED
COOP_RUN = RUN / when(optional(IS_COOP))
"""The run, or null for a player who is alone."""

# A host is not told when a player's game dies. Live games send heartbeats even while they load,
# and another mod gives a player up after the same silence.
_SILENCE_MS = 30_000


def silent_among(players: Query, number: Query, service: Query) -> Query:
    """List the number of each player who has fallen silent, and null for each of the others."""
    heard = var("party") / service / sts2.INetGameService.GetStatsForPeer(var("peer"))
    is_long_ago = exceeds(sts2.Time.GetTicksMsec, IT, by=_SILENCE_MS)
    is_silent = heard / sts2.ConnectionStats.LastReceivedTime / is_long_ago
    return let("party") / players / each(number / let("peer") / when(is_silent))


def service_fields(service: Query) -> dict[str, Query]:
    return {
        "service": service / HANDLE,
        "role": service / sts2.INetGameService.Type,
        "connected": service / sts2.INetGameService.IsConnected,
    }


_CREATURE = sts2.Player.Creature
_PILES = sts2.Player.PlayerCombatState
_IN_A_FIGHT = when(fight.MANAGER / sts2.CombatManager.IsInProgress)
_HAS_ENDED = fight.MANAGER / sts2.CombatManager.IsPlayerReadyToEndTurn(var("player"))
_PLAYER = let("player") / fields(
    id=sts2.Player.NetId,
    character=sts2.Player.Character / ENTRY,
    alive=_CREATURE / sts2.Creature.IsAlive,
    hp=_CREATURE / sts2.Creature.CurrentHp,
    max_hp=_CREATURE / sts2.Creature.MaxHp,
    gold=sts2.Player.Gold,
    relics=sts2.Player.Relics / each(HANDLE),
    potions=sts2.Player.PotionSlots / each(HANDLE),
    fight=_IN_A_FIGHT
    / fields(
        block=_CREATURE / sts2.Creature.Block,
        powers=_CREATURE / fight.AMOUNTS,
        energy=_PILES / sts2.PlayerCombatState.Energy,
        stars=_PILES / sts2.PlayerCombatState.Stars,
        # A player sees how many cards an ally holds, and not which.
        hand=_PILES / sts2.PlayerCombatState.Hand / sts2.CardPile.Cards / each(TYPE_NAME),
        pets=_PILES / sts2.PlayerCombatState.Pets / each(sts2.Creature.CurrentHp),
        ended=_HAS_ENDED,
        can_undo=optional(
            when(_HAS_ENDED) / fight.MANAGER / sts2.EndedTurns.CanUnEndTurn(var("player"))
        ),
    ),
)

GLANCED = {
    **service_fields(MANAGER / sts2.RunManager.NetService),
    "me": PLAYER / sts2.Player.NetId,
    "present": MANAGER
    / sts2.RunManager.RunLobby
    / whichever(sts2.RunLobby.ConnectedPlayerIds, sts2.RunLobby.PlayerIds)
    / each(IT),
    "silent": silent_among(PLAYERS, sts2.Player.NetId, MANAGER / sts2.RunManager.NetService),
    "players": PLAYERS / each(_PLAYER),
}
"""A lobby's glance has these fields too, though its players have less to show."""

DETAIL = (
    COOP_RUN
    / PLAYERS
    / each(
        fields(
            id=sts2.Player.NetId,
            handle=HANDLE,
            creature=_CREATURE / HANDLE,
            alive=_CREATURE / sts2.Creature.IsAlive,
            is_me=sts2.LocalContext.IsMe(IT),
            relics=sts2.Player.Relics / shared(each(RELIC)),
            potions=sts2.Player.PotionSlots / shared(each(potion_fields())),
            powers=_IN_A_FIGHT / _CREATURE / fight.POWERS,
            pets=_IN_A_FIGHT / _PILES / fight.PETS,
        )
    )
)


def player_id(number: int) -> str:
    return f"player:{number}"


def local(party: Fields) -> Fields:
    return next((one for one in party["players"] if one["id"] == party["me"]), Fields())


def has_ended_turn(player: Fields) -> bool:
    return bool(player.get("fight") and player["fight"].get("ended"))


def can_undo(player: Fields) -> bool:
    """Since v0.113 some ended turns cannot be taken back."""
    return (player.get("fight") or Fields()).get("can_undo") is not False


def is_connected(party: Fields, player: Fields) -> bool | None:
    """The game's list is empty for a moment while a run loads, which says nothing."""
    if player["id"] in (party.get("silent") or ()):
        return False
    return player["id"] in party["present"] if party.get("present") else None


def targets(details: list[Fields] | None, allowed: list[bool] | None) -> dict[str, Fields]:
    """Return the living allies by id. `allowed` says for each player whether the game agrees."""
    pairs = zip(details or (), allowed or (), strict=False)
    return {player_id(x["id"]): x for x, suits in pairs if suits and x["alive"] and not x["is_me"]}


def describe(party: Fields, details: list[Fields] | None) -> tuple[Ally, ...]:
    by_number = {one.get("id"): one for one in details or ()}
    others = (one for one in party["players"] if one["id"] != party["me"])
    return tuple(_ally(party, one, by_number.get(one["id"], Fields())) for one in others)


def _numbered(prefix: str, things: Iterable[Fields | None]) -> Iterator[tuple[Fields, str, int]]:
    counts: Counter[str] = Counter()
    for place, thing in enumerate(things):
        if thing:
            counts[stem := id_part(thing.entry)] += 1
            yield thing, f"{prefix}:{stem}:{counts[stem]}", place


def _ally(party: Fields, player: Fields, detail: Fields) -> Ally:
    id, fighting = player_id(player["id"]), player.get("fight") or Fields()
    relics = maybe(lambda: list(_numbered(f"{id}:relic", detail["relics"])))
    potions = maybe(lambda: list(_numbered(f"{id}:potion", detail["potions"])))
    return Ally(
        id=id,
        character=player.get("character"),
        connected=is_connected(party, player),
        hp=player.get("hp"),
        max_hp=player.get("max_hp"),
        gold=player.get("gold"),
        relics=None if relics is None else tuple(to_relic(x, name) for x, name, _ in relics),
        potions=None if potions is None else tuple(to_potion(*one) for one in potions),
        block=fighting.get("block"),
        energy=fighting.get("energy"),
        stars=fighting.get("stars"),
        cards_in_hand=None if fighting.get("hand") is None else len(fighting["hand"]),
        powers=None if detail.get("powers") is None else maybe(lambda: fight.powers_of(detail)),
        pets=None if detail.get("pets") is None else maybe(lambda: fight.pets_of(detail)),
    )
