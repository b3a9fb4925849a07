"""Rules of the simulated game on which the checks of co-op rely."""

from tests.support.rig import GameRig
from tests.support.scenes import enter


def test_a_turn_after_which_no_enemy_is_left_cannot_be_taken_back(assemblies, tmp_path):
    rig = GameRig(assemblies, tmp_path)
    enter(rig, "Monster")
    fight = rig.get(rig.singleton("Combat.CombatManager"), "Fight")
    undo = rig.new("GameActions.UndoEndPlayerTurnAction", rig.player(), rig.number(1))
    rig.set(rig.player().PlayerCombatState, "HasEndedTurn", True)
    assert rig.get(undo, "IsAllowed")
    for enemy in list(rig.get(fight, "State").Enemies):
        rig.set(enemy, "CurrentHp", rig.number(0))
    rig.call(fight, "EndTurn")
    rig.bench.until(lambda: not rig.get(fight, "IsBetweenTurns"))
    assert not rig.get(undo, "IsAllowed")
