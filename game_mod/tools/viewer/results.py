"""Says in short what came of a decision."""

from collections import Counter
from collections.abc import Iterator

from game_mod.protocol.model import Event, Kind, MainMenu
from game_mod.recording.fights import encounter
from game_mod.recording.glimpse import Glimpse
from game_mod.tools.viewer import wording
from game_mod.tools.viewer.messages import Line
from game_mod.tools.viewer.moments import Moment, Move

_SCREENS = {
    "map": "the map",
    "rewards": "the rewards",
    "selection": "a selection",
    "rest_site": "the rest site",
    "shop": "the shop",
    "main_menu": "the main menu",
    "lobby": "the lobby",
}


def cost_of(move: Move, before: Moment, after: Moment) -> int:
    """Return the health that the decision cost. Healing makes it negative."""
    # The game also kills the player who gives up, and the one who has won.
    is_no_loss = move.is_a_leap or move.kind in (Kind.ABANDON_RUN, Kind.CONFIRM_VICTORY)
    if is_no_loss or before.hp is None or after.hp is None:
        return 0
    return before.hp - after.hp


def result_of(move: Move, before: Moment, after: Moment, has_fallen: bool) -> Iterator[Line]:
    then, now = before.glimpse, after.glimpse
    if now is None:
        return
    if has_fallen and after.hp:
        text = f"Fell from {before.hp} health, and was brought back with {after.hp}"
        yield Line(tone="harm", text=text)
    elif cost := cost_of(move, before, after):
        change = f"Lost {cost}" if cost > 0 else f"Gained {-cost}"
        text = f"{change} health, from {before.hp} to {after.hp}"
        yield Line(tone="harm" if cost > 0 else "good", text=text)
    if then and then.floor != now.floor and now.room and wording.is_a_vote(move, before):
        room = now.room.replace("_", " ")
        yield Line(tone="plain", text=f"The party went on to floor {now.floor}: {room}")
    if move.kind in (Kind.START_RUN, Kind.START_SCENARIO) and now.is_in_a_run:
        yield Line(tone="plain", text="The run begins")
    elif move.is_a_leap and now.is_in_a_run:
        yield Line(tone="plain", text=f"The run goes on from floor {now.floor}")
    elif then and then.has_won is None and (ending := ending_of(move.kind, now, then.floor)):
        yield ending
    elif then:
        yield from _whereabouts(then, now, after)
    yield from _finds(before, after)
    if after.waits_for_allies and now.is_in_a_run:
        yield Line(tone="plain", text="The game waits for the other players.")


def ending_of(kind: str | None, now: Glimpse, last_floor: int | None) -> Line | None:
    """Say how the run has ended, if it has. `kind` is that of the action that led to `now`."""
    floor = last_floor if now.floor is None else now.floor
    place = "" if floor is None else f" on floor {floor}"
    if kind == Kind.ABANDON_RUN:
        return Line(tone="notice", text=f"Abandoned{place}")
    if now.has_won is None:
        return None
    if now.has_won:
        return Line(tone="good", text=f"Victory{place}")
    return Line(tone="harm", text=f"Defeat{place}")


def left_at(floor: int, last: Move | None, now: Moment) -> Line | None:
    """Say what has become of a run without an ending. `last` is its last move, if it is past."""
    seen = now.state.observation if now.state else None
    if last and not last.is_settled:
        words = "Last seen, before an action of unknown outcome,"
    elif last and last.kind == Kind.SAVE_QUIT:
        words = "Saved"
    elif seen and isinstance(menu := seen.screen, MainMenu):
        words = "Saved" if menu.has_save or menu.has_coop_save else "Broken off"
    elif seen and seen.party and not seen.party.connected:
        words = "Broken off"
    else:
        return None
    return Line(tone="notice", text=f"{words} on floor {floor}")


def _whereabouts(then: Glimpse, now: Glimpse, after: Moment) -> Iterator[Line]:
    was_fighting, is_fighting = then.enemies is not None, now.enemies is not None
    # The state does not tell an enemy that has died from one that has fled.
    if now.enemies and (gone := Counter(then.enemies) - Counter(now.enemies)):
        yield Line(tone="good", text=f"Out of the fight: {encounter(gone.elements())}")
    if was_fighting and not is_fighting and now.is_in_a_run:
        yield Line(tone="good", text="Won the fight")
    elif is_fighting and not was_fighting:
        against = f" against {encounter(now.enemies)}" if now.enemies else ""
        yield Line(tone="plain", text=f"A fight begins{against}")
    elif is_fighting and now.turn != then.turn:
        yield Line(tone="plain", text=f"Turn {now.turn} begins")
    elif now.screen != then.screen and (screen := _screen_of(now, after)):
        yield Line(tone="plain", text=f"Led to {screen}")


def _screen_of(now: Glimpse, after: Moment) -> str | None:
    if isinstance(screen := after.state and after.state.observation.screen, Event):
        return f"“{screen.name}”" if screen.name else f"the {screen.kind.replace('_', ' ')}"
    return _SCREENS.get(now.screen)


def _finds(before: Moment, after: Moment) -> Iterator[Line]:
    """The game's log has nothing of the Crystal Sphere."""
    then, now = (one.state and one.state.observation.screen for one in (before, after))
    if not (isinstance(then, Event) and isinstance(now, Event)):
        return
    if then.tries != now.tries and then.finds is not None and now.finds is not None:
        names = dict.fromkeys(wording.name_in(x.item) for x in {*now.finds} - {*then.finds})
        text = f"Uncovered a part of: {', '.join(sorted(names))}" if names else "Uncovered nothing"
        yield Line(tone="gold" if names else "plain", text=text)
