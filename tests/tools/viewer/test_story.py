"""What a story makes of decisions: their results, the run's outline, and where two runs part."""

import itertools

from game_mod.home.records import GameRecord
from game_mod.protocol import model
from game_mod.protocol.messages import Outcome
from game_mod.tools.viewer import wording
from game_mod.tools.viewer.comparison import compare
from game_mod.tools.viewer.moments import Moment, Move
from game_mod.tools.viewer.runs import Runs
from game_mod.tools.viewer.sources import by_name
from game_mod.tools.viewer.story import Story
from tests.tools.learning.states import action, make, state_of


def told(*steps):
    """Each step is an action, and the floor, the health and perhaps the turn that followed."""
    story = Story("recorded")
    story.seed = "SEED"
    for id, floor, hp, *turn in steps:
        screen = "ending" if hp == 0 else "combat" if turn else "map"
        summary = {"screen": screen, "floor": floor, "hp": hp}
        summary |= {"turn": turn[0], "energy": 1, "block": 0} if turn else {}
        story.take(Move(id, None, True), story.now, Moment.of(None, summary))
    return story


START = ("start_run/IRONCLAD", 0, 70)
FIGHT = ("travel/node:0:1:monster", 1, 70, 1)


def test_a_loss_that_is_healed_on_its_floor_still_shows():
    story = told(START, FIGHT, ("end_turn", 1, 21, 2), ("end_turn", 1, 30), ("proceed", 1, 70))
    outline = story.update(0).outline
    floor, (loss,) = outline.floors[1], outline.losses
    assert (floor.index, floor.room, floor.health, floor.lost) == (
        2,
        "monster",
        [70, 21, 30, 70],
        49,
    )
    assert [(one.index, one.turns, one.lost, one.healed) for one in floor.battles] == [
        (2, 2, 49, 9)
    ]
    assert (loss.index, loss.amount) == (2, 49)
    assert loss.circumstances == "Floor 1, turn 1, with 0 block and 1 energy left"


def test_a_restore_takes_back_the_path_the_losses_and_the_ending():
    story = told(
        *(START, FIGHT, ("end_turn", 1, 60), ("travel/node:1:2:elite", 2, 60, 1)),
        *(("end_turn", 2, 0), ("restore", 1, 70, 1), ("end_turn", 1, 65)),
    )
    update = story.update(0)
    assert update.now.map.visited == ("node:0:1:monster",)
    assert (update.outline.ending, update.outline.undone) == (None, [(2, 4)])
    assert [(one.index, one.amount) for one in update.outline.losses] == [(6, 5)]
    assert [(one.number, one.health) for one in update.outline.floors] == [(0, [70]), (1, [70, 65])]
    assert [one.index for one in update.outline.floors[1].battles] == [6]
    assert [line.text for line in update.decisions[5].result] == ["The run goes on from floor 1"]


def test_giving_up_and_winning_cost_no_health():
    for id in ("abandon_run", "confirm_victory"):
        assert told(START, (id, 0, 0)).update(0).outline.losses == []


def test_a_run_that_is_given_up_at_the_menu_does_not_end_the_next():
    story, menu = Story("live"), Moment.of(None, {"screen": "main_menu"})
    story.take(Move("abandon_run", None, True), menu, menu)
    story.take(Move(START[0], None, True), menu, told(START).now)
    assert story.update(0).outline.ending is None


def test_a_continued_save_undoes_the_fight_that_it_goes_back_on():
    again = ("continue_run", *FIGHT[1:])
    outline = (
        told(START, FIGHT, ("end_turn", 1, 38, 2), again, ("end_turn", 1, 53)).update(0).outline
    )
    assert ([one.amount for one in outline.losses], outline.undone) == ([17], [(2, 2)])
    assert [(one.index, one.lost) for one in outline.floors[1].battles] == [(4, 17)]


def test_a_party_that_rejoins_on_the_floor_before_has_that_floor_only_once():
    elite = ("travel/node:1:1:elite", 2, 70, 1)
    story = told(
        START, ("travel/node:0:1:shop", 1, 70), elite, ("end_turn", 2, 9, 2), ("ready", 1, 70)
    )
    outline = story.update(0).outline
    assert (outline.losses, outline.undone, len(outline.floors)) == ([], [(2, 3)], 2)


def test_a_recording_that_begins_in_a_fight_does_not_say_how_the_player_came_to_it():
    account = told(("restore", 7, 46, 3), ("end_turn", 7, 0)).update(0).outline.account
    assert account == (
        "The run was lost in turn 3 of a fight. The viewer has that fight only from turn 3, "
        "with 46 health. The viewer has this run only from floor 7."
    )


def test_what_a_recording_has_not_seen_is_said_to_be_unknown():
    story = told(START, FIGHT)
    story.take(Move("end_turn", None, False), story.now, Moment())
    assert "unknown outcome" in story.update(0).outline.ending.text
    story.take(Move("end_turn", None, True), Moment(), told(("end_turn", 1, 0)).now)
    update = story.update(3)
    doubt, *result = (line.text for line in update.decisions[0].result)
    assert "covers both" in doubt
    assert result == ["Lost 70 health, from 70 to 0", update.outline.ending.text]


def test_a_run_waits_at_the_end_of_a_floor_for_the_other():
    onward = ("travel/node:1:1:shop", 2, 70)
    quick = told(START, FIGHT, ("play_card/a", 1, 70), onward, ("proceed", 2, 70))
    slow = told(START, FIGHT, *[("end_turn", 1, 70, turn) for turn in (2, 3)], ("end_turn", 1, 0))
    found = compare(quick, slow)
    assert (found.parting, found.pairs[2:]) == (2, [(2, 2), (3, 3), (3, 4), (3, 5), (4, 5), (5, 5)])
    assert compare(quick, told(START, FIGHT)).parting == 2
    assert compare(quick, told(START, (FIGHT[0], 1, 69, 1))).parting == 1


def test_a_net_change_that_has_grown_is_told_by_what_is_new():
    def gold(amount):
        return model.NumberChange(kind="gold", target=model.PLAYER, amount=amount)

    assert wording.beyond((gold(25),), (gold(10),)) == [gold(15)]
    assert wording.beyond((gold(10),), (gold(10),)) == []


def test_an_allys_cards_stay_in_the_log_when_an_action_is_refused_after_it_began():
    runs, generations = Runs(), itertools.count(1)

    def see(*cards, is_busy=False):
        log = tuple(model.CardEvent(kind="played", definition=x, name=x, by="ally") for x in cards)
        state = state_of(model.Combat(), () if is_busy else [action("end_turn")])
        seen = state.observation.model_copy(update={"log": log})
        runs.see(
            state.model_copy(update={"observation": seen, "generation": next(generations)}), dict
        )

    def end(status):
        runs.take(
            make(Outcome, status=status, operation_id="", action="a", acted_on=""), None, dict
        )

    see()
    see("Jab")
    end("settled")
    see("Jab", "Duck")
    end("rejected")
    see("Jab", is_busy=True)
    end("rejected")
    see("Jab", "Polish")
    lines = [line.text for line in runs.story.update(0).since]
    assert lines == ["Ally played Duck", "Ally played Jab, Polish"]


def test_a_full_log_says_that_it_may_lack_its_start():
    def first_line(entries):
        log = (model.CardEvent(kind="drawn", definition="JAB", name="Jab"),) * entries
        state = state_of(model.Combat(), ())
        seen = state.observation.model_copy(update={"log": log})
        after = Moment.of(state.model_copy(update={"observation": seen}))
        return wording.caused_by(Move("end_turn", None, True), Moment(), after)[0].text

    assert (first_line(255), first_line(256)) == (
        "Drawn 255x Jab",
        "The log is full, and may lack its start.",
    )


def test_two_games_never_share_a_name():
    def record(port, name):
        fields = dict.fromkeys(("id", "mod_version", "token", "read_token"), "")
        url = f"http://127.0.0.1:{port}"
        return GameRecord(**fields, pid=1, started=0, url=url, given_name=name)

    records = record(2001, "mine"), record(2002, "mine"), record(2003, None)
    assert list(by_name(records)) == ["mine", "game-2002", "game-2003"]
