"""Faults that users of other bridges have met, which need a hand on each frame."""

import gc
import importlib
import sys

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Reason, Stage
from game_mod.protocol import model
from game_mod.protocol.model import Kind
from tests.support.rig import flags

END_TURN = Action(Kind.END_TURN)


def test_a_potion_that_opens_a_prompt_settles_with_it_and_the_picks_are_admitted(rig):
    rig.play_until(model.Combat)
    rig.give(rig.potion("STRAINER"))
    prompt = rig.act(Action(Kind.USE_POTION, "potion:STRAINER:1")).observation.screen
    executor = rig.singleton("Runs.RunManager").ActionExecutor
    assert str(executor.CurrentlyRunningAction.State) == "GatheringPlayerChoice"
    assert (prompt.source, prompt.least, prompt.most, prompt.prompt) == (
        "hand",
        2,
        2,
        "Discard 2 cards.",
    )

    picks = [prompt.offers[3].id, prompt.offers[0].id]
    for pick in picks:
        snapshot = rig.act(Action(Kind.PICK_CARD, pick))
    assert (snapshot.observation.screen.picked, snapshot.actions) == (
        tuple(picks),
        (Action(Kind.CONFIRM), Action(Kind.ABANDON_RUN)),
    )
    after = rig.act(Action(Kind.CONFIRM)).observation
    assert (after.screen, [card.id for card in after.fight.discard]) == (model.Combat(), picks)


def test_a_potion_that_throws_after_leaving_its_slot_is_a_host_fault(rig):
    rig.play_until(model.Combat)
    rig.give(rig.potion("JUMPING_BEANS"))
    operation = rig.begin(Action(Kind.USE_POTION, "potion:JUMPING_BEANS:1"))
    rig.bench.frames()
    # The fight's dice are taken from under it, halfway.
    fight = rig.get(rig.singleton("Combat.CombatManager"), "Fight")
    fight.GetType().GetField("_dice", flags("NonPublic, Instance")).SetValue(fight, None)
    receipt = rig.bench.finish(operation)
    assert (receipt.stage, receipt.reason) == (Stage.UNKNOWN, Reason.HOST_FAULT)


def test_skipping_a_card_reward_and_moving_on_leaves_the_deck_alone(rig):
    deck = rig.play_until(model.Selection).observation.run.deck
    assert "reward:CardReward:1" in [
        action.subject for action in rig.act(Action(Kind.SKIP)).actions
    ]
    after = rig.act(Action(Kind.PROCEED)).observation
    assert (type(after.screen), after.run.deck) == (model.Map, deck)


@pytest.mark.sweep
def test_every_action_of_another_moment_is_refused_and_touches_nothing(rig):
    ever_listed = set()
    for number, snapshot in enumerate(rig.wander(seed=2)):
        ever_listed |= set(snapshot.actions)
        inputs = rig.input_count()
        for action in sorted(ever_listed - set(snapshot.actions), key=str)[number % 9 :: 9]:
            receipt = rig.bench.finish(rig.bench.submit(action, snapshot, f"{number}/{action.id}"))
            assert receipt.reason is Reason.NOT_LEGAL
        assert rig.input_count() == inputs
    assert len(ever_listed) > 50


def test_an_unknown_overlay_is_named_and_a_dead_one_beneath_the_map_is_not(rig):
    rig.play_until(model.Rewards)
    overlays = rig.singleton("Nodes.Screens.Overlays.NOverlayStack")
    rig.act(Action(Kind.PROCEED))
    sphere = rig.new("Nodes.Events.Custom.CrystalSphere.NCrystalSphereScreen")
    push = overlays.GetType().GetMethod("Push", flags("NonPublic, Instance"))
    push.MakeGenericMethod(sphere.GetType()).Invoke(overlays, [sphere])
    assert isinstance(rig.decision().observation.screen, model.Map)

    rig.play_until(model.Combat)
    rig.call(rig.singleton("Nodes.NGame"), "Enter", rig.new("Nodes.Ftue.NAcceptTutorialsFtue"))
    snapshot = rig.decision()
    assert snapshot.observation.screen == model.Unsupported(name="NAcceptTutorialsFtue")
    assert snapshot.actions == (Action(Kind.ABANDON_RUN),)


def test_the_yes_of_a_question_that_a_person_opened_is_given_only_on_request(rig):
    rig.play_until(model.Map)
    rig.act(Action(Kind.SAVE_QUIT))
    rig.click("MainMenuTextButtons/AbandonRunButton")

    actions = rig.decision().actions
    assert [one for one in actions if one.kind not in model.ON_REQUEST] == [
        Action(Kind.CHOOSE, "no")
    ]
    assert not rig.act(Action(Kind.ACCEPT, "yes")).observation.screen.has_save


@pytest.mark.sweep
def test_a_hundred_thousand_reads_change_nothing_and_keep_nothing(rig):
    system = importlib.import_module("System")

    def read(count):
        for _ in range(count):
            rig.host.glance()
            view = rig.host.observe()
        gc.collect()
        return view, sys.getallocatedblocks(), system.GC.GetTotalMemory(True)

    def next_turn():
        return rig.act(END_TURN).observation

    rig.play_until(model.Combat)
    inputs = rig.inputs()
    first, blocks, managed = read(1000)
    last, blocks_then, managed_then = read(100_000)
    assert (last, rig.inputs()) == (first, inputs)
    assert blocks_then - blocks < 1000
    assert managed_then - managed < 1_000_000

    # Had a read drawn a random number, the game would now go another way than an unread one.
    after_reads = [next_turn(), next_turn()]
    rig = rig.restarted()
    rig.play_until(model.Combat)
    assert [next_turn(), next_turn()] == after_reads
