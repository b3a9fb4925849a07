"""The sts2 host port against the simulated game's awkward habits."""

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.core.operation import Reason, Stage
from game_mod.ingame.sts2.report import find_losses
from game_mod.protocol import model
from game_mod.protocol.model import Kind
from game_mod.testing import CONFORMANCE_CHECKS
from tests.support.rig import GameRig

END_TURN = Action(Kind.END_TURN)


@pytest.mark.parametrize("check", CONFORMANCE_CHECKS)
def test_it_conforms(rig, check):
    check(rig)
    assert rig.input_count() > 0


def test_nothing_is_lost_on_the_baseline(rig):
    assert find_losses(rig.game) == []


def test_before_the_menu_exists_the_game_is_loading(rig):
    snapshot = rig.bench.read()
    assert (snapshot.observation.screen, snapshot.actions) == (model.Loading(), ())


def test_the_map_wins_over_the_rewards_screen_that_lingers_beneath_it(rig):
    rig.play_until(model.Rewards)
    observation = rig.act(Action(Kind.PROCEED)).observation
    lingering = rig.singleton("Nodes.Screens.Overlays.NOverlayStack").Peek()
    assert lingering.GetType().Name == "NRewardsScreen"
    assert (observation.screen.position, len(observation.screen.options)) == ("node:0:1:monster", 3)


def test_a_card_reward_settles_with_its_late_holders_in_the_order_of_the_screen(rig):
    offered = rig.play_until(model.Selection).observation.screen.offers
    screen = rig.singleton("Nodes.Screens.Overlays.NOverlayStack").Peek().__implementation__
    holders = [node for node in screen.GetChildren(False) if hasattr(node, "CardModel")]
    siblings = [holder.CardModel.Title for holder in holders]
    assert len(offered) == 3
    assert [card.name for card in offered] == siblings[::-1]


def test_nothing_is_offered_while_a_person_drags_a_card_or_the_queue_is_paused(rig):
    rig.play_until(model.Combat)
    hand = rig.singleton("Nodes.Rooms.NCombatRoom").Ui.Hand
    executor = rig.singleton("Runs.RunManager").ActionExecutor
    for target, flag in ((hand, "InCardPlay"), (executor, "IsPaused")):
        rig.set(target, flag, True)
        rig.bench.frames()
        assert rig.bench.read().actions == ()
        rig.set(target, flag, False)
        assert END_TURN in rig.decision().actions


def test_nothing_is_offered_until_the_hand_has_its_holders(rig):
    rig.play_until(model.Combat)
    hand = rig.singleton("Nodes.Rooms.NCombatRoom").Ui.Hand
    rig.call(hand, "Show", rig.player().Deck.Cards)
    rig.bench.frames()
    assert rig.bench.read().actions == ()


def test_an_input_that_the_game_silently_refuses_is_never_called_done(rig):
    fight = rig.play_until(model.Combat)
    operation = rig.begin(fight.actions[0])
    # Before the game gets to the card, a person has ended the turn.
    rig.call(rig.get(rig.singleton("Combat.CombatManager"), "Fight"), "EndTurn")
    receipt = rig.bench.finish(operation)
    assert (receipt.stage, receipt.reason) == (Stage.UNKNOWN, Reason.DEADLINE)
    assert rig.act(END_TURN).observation.fight.turn == 3


def test_a_start_that_fails_in_the_game_is_a_host_fault(rig):
    menu = rig.decision()
    game = rig.singleton("Nodes.NGame")
    begin = rig.host.begin

    def begin_as_the_menu_goes(action):
        rig.set(game, "MainMenu", None)
        return begin(action)

    rig.host.begin = begin_as_the_menu_goes
    receipt = rig.bench.finish(rig.begin(menu.actions[0]))
    assert (receipt.stage, receipt.reason) == (Stage.UNKNOWN, Reason.HOST_FAULT)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(2))
def test_random_play_is_the_same_however_long_the_animations(assemblies, tmp_path, seed):
    def history(animation_ms):
        rig = GameRig(assemblies, tmp_path, f"S{seed}" if seed % 2 else None, animation_ms)
        seen = [(one.observation, one.observation.log, one.actions) for one in rig.wander(seed)]
        return seen, rig.inputs()

    assert history(0) == history(16) == history(500)


def test_games_that_differ_only_in_hidden_order_look_the_same(assemblies, tmp_path):
    def first_turn(reverse_draw_pile):
        rig = GameRig(assemblies, tmp_path)
        rig.play_until(model.Combat)
        pile = rig.player().PlayerCombatState.DrawPile
        for card in list(pile.Cards)[::-1] if reverse_draw_pile else ():
            rig.call(pile, "Take", card)
        after = rig.act(rig.decision().actions[0])
        return [card.Title for card in pile.Cards], after.observation, after.actions

    (order, *seen), (other_order, *other_seen) = first_turn(False), first_turn(True)
    assert order != other_order
    assert len(seen[0].fight.draw) == 5
    assert seen == other_seen
