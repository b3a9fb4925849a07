"""Turns the entries of the game's history of a fight into entries of the log."""

from typing import Literal

from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Fields, maybe
from game_mod.ingame.sts2.reader.query import (
    HANDLE,
    Member,
    all_of,
    each,
    fields,
    let,
    only,
    optional,
    var,
    when,
)
from game_mod.ingame.sts2.state import allies, run
from game_mod.ingame.sts2.state.fight import (
    CREATURE_ID,
    MANAGER,
    PLAYER_IN_COMBAT,
    SHOWN_AMOUNT,
    power_id,
)
from game_mod.ingame.sts2.state.ids import enemy_id
from game_mod.ingame.sts2.state.text import plain, snake_case
from game_mod.ingame.sts2.state.things import ENTRY, TEXT, definition_of
from game_mod.protocol.model import (
    PLAYER,
    CardEvent,
    Damage,
    EnemyMove,
    LogEntry,
    NumberChange,
    PowerChange,
)

HISTORY = MANAGER / sts2.CombatManager.History
NEEDS = all_of(HISTORY, sts2.CombatHistory.Entries, sts2.CombatHistory.Changed)

_PETS = sts2.PlayerCombatState.Pets / each(HANDLE)
_PARTY = allies.COOP_RUN / fields(
    me=run.PLAYER / sts2.Player.NetId,
    players=run.PLAYERS
    / each(
        fields(
            id=sts2.Player.NetId,
            creature=sts2.Player.Creature / HANDLE,
            pets=optional(sts2.Player.PlayerCombatState / _PETS),
        )
    ),
)
_WHO = fields(**CREATURE_ID, pets=PLAYER_IN_COMBAT / _PETS, party=optional(_PARTY))
_ACTOR = sts2.CombatHistoryEntry.Actor / _WHO
_CARD = {"entry": ENTRY, "name": sts2.CardModel.Title}
_RESULT = sts2.DamageReceivedEntry.Result
_POWER = sts2.PowerReceivedEntry.Power
_CARD_MOVES: dict[Literal["drawn", "discarded", "exhausted", "created"], Member] = {
    "drawn": sts2.CardDrawnEntry.Card,
    "discarded": sts2.CardDiscardedEntry.Card,
    "exhausted": sts2.CardExhaustedEntry.Card,
    "created": sts2.CardGeneratedEntry.Card,
}

ENTRY_FIELDS = fields(
    # This is null for a player who is alone.
    shared=let("entry") / allies.COOP_RUN / var("entry") / fields(actor=optional(_ACTOR)),
    played=only(sts2.CardPlayStartedEntry)
    / sts2.CardPlayStartedEntry.CardPlay
    / fields(card=sts2.CardPlay.Card / fields(**_CARD), target=sts2.CardPlay.Target / _WHO),
    **{kind: only(card.owner) / card / fields(**_CARD) for kind, card in _CARD_MOVES.items()},
    damage=only(sts2.DamageReceivedEntry)
    / fields(
        target=_RESULT / sts2.DamageResult.Receiver / _WHO,
        source=sts2.DamageReceivedEntry.Dealer / _WHO,
        card=sts2.DamageReceivedEntry.CardSource / sts2.CardModel.Title,
        amount=_RESULT / sts2.DamageResult.UnblockedDamage,
        blocked=_RESULT / sts2.DamageResult.BlockedDamage,
    ),
    block=only(sts2.BlockGainedEntry) / fields(target=_ACTOR, amount=sts2.BlockGainedEntry.Amount),
    # The player sees a move's intents, and never its id.
    move=only(sts2.MonsterPerformedMoveEntry)
    / fields(
        enemy=_ACTOR,
        intents=sts2.MonsterPerformedMoveEntry.Move
        / sts2.MoveState.Intents
        / each(sts2.AbstractIntent.IntentType),
    ),
    power=only(sts2.PowerReceivedEntry)
    / when(_POWER / sts2.PowerModel.IsVisible)
    / fields(
        target=_ACTOR,
        source=sts2.PowerReceivedEntry.Applier / _WHO,
        entry=_POWER / ENTRY,
        name=_POWER / sts2.PowerModel.Title / TEXT,
        amount=sts2.PowerReceivedEntry.Amount,
        held=optional(_POWER / sts2.PowerModel.Amount),
        shown=_POWER / SHOWN_AMOUNT,
    ),
)
"""Reads one entry. Beside `shared`, only the field for the entry's kind is not null."""


def to_entry(record: Fields) -> LogEntry | None:
    actor = _who(shared, "actor") if (shared := record.get("shared")) is not None else PLAYER
    if play := record.get("played"):
        card = play.get("card") or Fields()
        return CardEvent(
            kind="played",
            definition=definition_of(card),
            name=plain(card.get("name")),
            target=_who(play, "target"),
            by=None if actor == PLAYER else actor or "unknown",
        )
    for kind in _CARD_MOVES:
        # A player does not see which cards an ally draws or puts away.
        if actor == PLAYER and (moved := record.get(kind)):
            name = plain(moved.get("name"))
            return CardEvent(kind=kind, definition=definition_of(moved), name=name)
    if hit := record.get("damage"):
        return Damage(
            target=_who(hit, "target"),
            source=_who(hit, "source"),
            card=plain(hit.get("card")),
            amount=hit.get("amount"),
            blocked=hit.get("blocked"),
        )
    if block := record.get("block"):
        return NumberChange(kind="block", target=_who(block, "target"), amount=block.get("amount"))
    if move := record.get("move"):
        intents = maybe(lambda: tuple(map(snake_case, move["intents"] or ())))
        return EnemyMove(enemy=_who(move, "enemy"), intents=intents)
    return maybe(lambda: _to_power_change(record["power"]))


def _to_power_change(power: Fields | None) -> PowerChange | None:
    """A power that shows a count hides its amount, so only the change in the count is logged."""
    if power is None or power["held"] not in (None, power["shown"]):
        return None
    return PowerChange(
        target=_who(power, "target"),
        source=_who(power, "source"),
        id=power_id(power),
        name=plain(power.get("name")),
        amount=maybe(lambda: int(power["amount"])),
    )


def _who(record: Fields, name: str) -> str | None:
    def id_of(creature: Fields) -> str:
        party = creature.get("party")
        for ally in (one for one in party["players"] if one["id"] != party["me"]) if party else ():
            if creature["handle"] == ally["creature"]:
                return allies.player_id(ally["id"])
            if creature["handle"] in (ally.get("pets") or ()):
                return enemy_id(creature, f"{allies.player_id(ally['id'])}:pet")
        if creature["entry"] is None:
            return PLAYER
        is_pet = creature["handle"] in (creature["pets"] or ())
        return enemy_id(creature, "pet" if is_pet else "enemy")

    return maybe(lambda: record[name] and id_of(record[name]))
