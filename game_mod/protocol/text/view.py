"""The compact view of a state, for language models and terminals."""

from collections.abc import Iterable

from game_mod.protocol import model
from game_mod.protocol.messages import State
from game_mod.protocol.printable import one_to_a_line, quoted
from game_mod.protocol.text.labels import name_of
from game_mod.protocol.text.notes import notes, tips_in, tips_of
from game_mod.protocol.text.party import party_sections
from game_mod.protocol.text.phrases import commas, tally
from game_mod.protocol.text.screens import map_sections, screen_sections
from game_mod.protocol.text.sections import Item, Section, Sections, listed, show_sections
from game_mod.protocol.text.things import counted, describe, intents_of, item_of, powers_of


def show_state(state: State) -> str:
    actions = [f"- {quoted(action.id)}" for action in state.actions]
    end = one_to_a_line(["Actions:" if actions else "Actions: none now", *actions])
    return heading(state) + show_observation(state.observation) + end


def heading(state: State) -> str:
    """The state that a bot is given has no id."""
    id = f"{quoted(state.state_id)} " if state.state_id else ""
    is_held = ", the person at the game has the controls" * (state.controls == "person")
    return one_to_a_line([f"state {id}{state.screen}{is_held}"])


def show_observation(seen: model.Observation) -> str:
    return show_sections(sections_of(seen))


def sections_of(seen: model.Observation) -> list[Section]:
    return [section for part in parts_of(seen).values() for section in part]


def parts_of(seen: model.Observation) -> dict[str, Iterable[Section]]:
    return {
        "run": _run(seen.run, with_deck=seen.fight is None) if seen.run else (),
        "fight": _fight(seen.fight) if seen.fight else (),
        "party": party_sections(seen.party, seen.screen) if seen.party else (),
        seen.screen.type: screen_sections(seen.screen),
        "notes": notes(tips_in(seen)),
    }


def show_cards(seen: model.Observation) -> str:
    """Show the deck and the piles in full. Cards that read the same share a line."""
    piles = {"Deck": seen.run.deck} if seen.run else {}
    if fight := seen.fight:
        piles |= {
            "Draw, in no order": fight.draw,
            "Discard": fight.discard,
            "Exhaust": fight.exhaust,
        }
    sections = [
        Section(
            title,
            f"{title} ({'unknown' if cards is None else len(cards)}):",
            [Item(None, one) for one in tally(map(describe, cards or ()))],
        )
        for title, cards in piles.items()
    ]
    tips = (tip for cards in piles.values() for card in cards or () for tip in tips_of(card))
    return show_sections([*sections, *notes(tips)]) or "There are no cards outside a run.\n"


def show_map(act_map: model.ActMap) -> str:
    return show_sections([place_on(act_map), *map_sections(act_map.nodes)])


def place_on(act_map: model.ActMap) -> Section:
    position = quoted(act_map.position) if act_map.position else "the start"
    return Section("Act", f"Act {act_map.act + 1}, at {position}")


def _run(run: model.Run, *, with_deck: bool) -> Sections:
    facts = commas(
        run.character,
        run.ascension and f"ascension {run.ascension}",
        run.act is not None and f"act {run.act + 1}",
        run.act_name,
        run.floor and f"floor {run.floor}",
        run.hp is not None and f"HP {run.hp}/{run.max_hp or '?'}",
        run.gold is not None and f"{run.gold} gold",
        *(f"boss {boss.name or boss.definition}" for boss in (run.boss, run.second_boss) if boss),
    )
    yield Section("Run", f"Run: {facts}")
    if run.mode_unsupported:
        line = f"The mod does not know the mode {run.mode}, so some choices may be missing."
        yield Section(None, line)
    yield from listed("Relics", map(item_of, run.relics or ()))
    yield from listed("Potions", map(item_of, run.potions or ()))
    if with_deck and run.deck is not None:
        yield Section("Deck", f"Deck: {counted(run.deck)}", role="lasting")


def _fight(fight: model.Fight) -> Sections:
    turn = commas(
        f"Turn {fight.turn}",
        fight.players_turn is False and "the enemy's",
        f"energy {fight.energy}",
        fight.stars and f"stars {fight.stars}",
        fight.block and f"block {fight.block}",
        powers_of(fight.powers),
        fight.orb_slots and f"orbs ({_orbs(fight)}) in {fight.orb_slots} slots",
        fight.arrows and f"arrows {sum(fight.arrows)}/{len(fight.arrows)}",
        fight.melodies and f"melodies played {' '.join(fight.melodies)}",
    )
    yield Section("Turn", turn)
    yield from listed("Pets", map(_creature, fight.pets or ()))
    yield from listed("Enemies", map(_creature, fight.enemies or ()))
    if fight.fallen:
        yield Section("Fallen", f"Fallen: {', '.join(map(name_of, fight.fallen))}")
    yield from listed("Hand", map(item_of, fight.hand or ()), "hand")
    piles = {"Draw": fight.draw, "Discard": fight.discard, "Exhaust": fight.exhaust}
    for title, cards in piles.items():
        if cards:
            yield Section(title, f"{title}: {counted(cards)}")


def _orbs(fight: model.Fight) -> str:
    if fight.orb_details is None:
        return "unknown"
    return "; ".join(
        f"{orb.name or orb.definition} passive {orb.passive} evoke {orb.evoke}"
        for orb in fight.orb_details
    )


def _creature(creature: model.Creature) -> Item:
    facts = commas(
        name_of(creature),
        creature.hp is not None and f"HP {creature.hp}/{creature.max_hp}",
        creature.hp_is_infinite and "health shown as infinite",
        creature.block and f"block {creature.block}",
        powers_of(creature.powers),
        creature.intents and f"intends {intents_of(creature)}",
    )
    return Item(creature.id, facts)
