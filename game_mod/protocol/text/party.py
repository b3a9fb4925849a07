"""The sections of the text view that tell of the other players."""

from game_mod.protocol import model
from game_mod.protocol.text.labels import name_of
from game_mod.protocol.text.phrases import commas
from game_mod.protocol.text.sections import Item, Section, Sections, listed

_POLLS = {
    "ready": "to start",
    "end_turn": "to end the turn",
    "map": "on the next room",
    "event": "on the event",
    "chest": "on the relics",
    "next_act": "to go on to the next act",
}


def party_sections(party: model.Party, screen: model.Screen) -> Sections:
    role = ", the host" if party.role == "host" else ""
    yield Section("Co-op", f"Co-op: you are {party.me}{role}")
    yield from listed("Allies", map(_ally, party.allies))
    if party.poll:
        votes = (f"{_who(party, x.player)} {x.choice or 'has voted'}" for x in party.votes)
        yield Section("Votes", f"Votes {_POLLS[party.poll]}: {', '.join(votes) or 'none yet'}")
    if awaited := _awaited(party, screen):
        yield Section("Waiting", f"Waiting for: {awaited}")
    if screen.type == "lobby" and not screen.saved:
        for ally in (one for one in party.allies if one.connected is False):
            line = f"{ally.id} is gone but keeps the seat. To free it, leave and host again."
            yield Section(None, line)
    if party.troubles:
        remedy = "To go on, the host leaves and hosts again with `saved`, and the others rejoin."
        yield from (Section("Troubles", line) for line in (*party.troubles, remedy))
    if not party.may_act:
        line = "A person set up this game. Actions are refused unless the setting coop is on."
        yield Section("Refusal", line)


def _awaited(party: model.Party, screen: model.Screen) -> str:
    free_seats = (screen.seats or 0) - 1 - len(party.allies) if screen.type == "lobby" else 0
    if free_seats > 0:
        return f"{free_seats} more to join, at the host's address and port"
    return ", ".join(_who(party, one) for one in party.waiting_for)


def _who(party: model.Party, player: str) -> str:
    return "you" if player == party.me else player


def _pet(pet: model.Creature) -> str:
    return name_of(pet) + ("" if pet.hp is None else f" HP {pet.hp}/{pet.max_hp}")


def _ally(ally: model.Ally) -> Item:
    facts = commas(
        ally.character,
        ally.connected is False and "not connected",
        ally.hp is not None and f"HP {ally.hp}/{ally.max_hp}",
        ally.gold is not None and f"{ally.gold} gold",
        ally.block and f"block {ally.block}",
        ally.energy is not None and f"energy {ally.energy}",
        ally.stars and f"stars {ally.stars}",
        ally.cards_in_hand is not None and f"{ally.cards_in_hand} in hand",
        *(f"{name_of(power)} {power.amount}" for power in ally.powers or ()),
        ally.pets and f"pets ({'; '.join(map(_pet, ally.pets))})",
        ally.relics and f"relics ({'; '.join(map(name_of, ally.relics))})",
        ally.potions and f"potions ({'; '.join(map(name_of, ally.potions))})",
    )
    return Item(ally.id, facts)
