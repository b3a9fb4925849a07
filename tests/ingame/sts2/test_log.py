"""The log tells what happened since the latest action began, and nothing that is hidden."""

from collections import Counter

import pytest

from game_mod.ingame.core.host import Action, DeclinedError
from game_mod.ingame.core.operation import Stage
from game_mod.ingame.sts2 import members
from game_mod.protocol import model
from game_mod.protocol.model import PLAYER, Kind
from game_mod.protocol.text.log import show_log
from game_mod.protocol.text.view import show_observation
from tests.stress import size
from tests.support.rig import GameRig, Lacking
from tests.support.scenes import enter, full_rig, take

END_TURN = Action(Kind.END_TURN)


def steps(rig, seed):
    """Yield each action of a random run, between the observations before and after it."""
    actions, act = [], rig.act
    rig.act = lambda action: (actions.append(action), act(action))[1]
    before = None
    for snapshot in rig.wander(seed):
        if before and before.run and snapshot.observation.run:
            yield before, actions[-1], snapshot.observation
        before = snapshot.observation


def creatures(fight):
    return {one.id: one for one in (*fight.enemies, *fight.fallen, *fight.pets)}


def total(log, kind, target=PLAYER, **more):
    wanted = {"kind": kind, "target": target, **more}
    return sum(x.amount for x in log if all(getattr(x, k, None) == v for k, v in wanted.items()))


def health_change(log, target):
    return total(log, "hp", target) - total(log, "damage", target)


def check_the_run_adds_up(before, log, after):
    assert before.hp + health_change(log, PLAYER) == after.hp
    assert before.max_hp + total(log, "max_hp") == after.max_hp
    assert before.gold + total(log, "gold") == after.gold
    for thing, name in (("card", "deck"), ("relic", "relics"), ("potion", "potions")):
        held = {one.id: one.name for one in getattr(before, name)}
        for entry in (one for one in log if getattr(one, "thing", None) == thing):
            assert (entry.id in held) == (entry.kind != "gained")
            held[entry.id] = entry.name
            if entry.kind == "lost":
                del held[entry.id]
        assert held == {one.id: one.name for one in getattr(after, name)}


def check_the_fight_adds_up(before, log, after):
    then, now = creatures(before), creatures(after)
    for id in then.keys() & now.keys():
        if then[id].hp is not None:
            assert then[id].hp + health_change(log, id) == now[id].hp
    owners = {PLAYER: (before, after)} | {
        id: (then[id], now[id]) for id in then.keys() & now.keys()
    }
    for owner, ends in owners.items():
        old, new = ({power.id: power.amount for power in end.powers} for end in ends)
        for id in {*old, *new, *(one.id for one in log if one.kind == "power")}:
            assert old.get(id, 0) + total(log, "power", owner, id=id) == new.get(id, 0)


def check_a_turns_end(before, after):
    """The game's own record explains these, so the net changes cannot make up for a lost entry."""
    log, fight = after.log, after.fight
    drawn = [one.definition for one in log if one.kind == "drawn"]
    assert drawn == [card.definition for card in fight.hand]
    moves = [(one.enemy, one.intents) for one in log if one.kind == "move"]
    assert moves == [(x.id, tuple(i.kind for i in x.intents)) for x in before.fight.enemies]
    for enemy in before.fight.enemies:
        hits = [x.amount + x.blocked for x in log if x.kind == "damage" and x.source == enemy.id]
        assert hits == [x.damage for x in enemy.intents for _ in range(x.hits or 0)]
    assert total(log, "hp") == 0


def check_the_shown_damage(before, action, after):
    """Compare a card's damage with the two states, and return the hits that were compared."""
    card = next(card for card in before.hand if card.id == action.subject)
    if card.target not in ("any_enemy", "all_enemies") or "power:TICKING" in str(before.powers):
        return
    for enemy in (one for one in before.enemies if action.target in (None, one.id)):
        now, numbers = creatures(after)[enemy.id], card.against[enemy.id]
        shown = numbers.get("calculated_damage", numbers["damage"])
        hits = 2 if card.definition == "ECHO_JAB" else 1
        if now.max_hp == enemy.max_hp:  # One boss answers a deadly blow by becoming unkillable.
            stock = enemy.hp + enemy.block
            assert stock - now.hp - now.block == min(shown * hits, stock), card
            yield shown


@pytest.mark.sized
@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(size(2, 20)))
def test_each_log_adds_up_and_each_card_deals_what_it_shows(assemblies, tmp_path, seed):
    campaign = "full" if seed % 2 else "short"
    rig = GameRig(assemblies, tmp_path, f"L{seed}", campaign=campaign, time_scale=20)
    kinds, hits = Counter(), []
    for before, action, after in steps(rig, seed):
        log = after.log
        kinds.update(entry.kind for entry in log)
        assert "BOOKKEEPING" not in str(log)
        check_the_run_adds_up(before.run, log, after.run)
        if before.fight and after.fight:
            check_the_fight_adds_up(before.fight, log, after.fight)
            if action == END_TURN and after.run.hp:
                check_a_turns_end(before, after)
            if action.kind == Kind.PLAY_CARD:
                hits += check_the_shown_damage(before.fight, action, after.fight)
        elif before.fight:
            assert all(x.hp + health_change(log, x.id) == 0 for x in before.fight.enemies)
    assert {"played", "drawn", "damage", "move", "block", "hp", "gold", "gained"} <= set(kinds)
    assert len(set(hits)) > 2
    assert (rig.complaints(), rig.host.failures.latest) == ([], ())


def test_hidden_order_shows_in_no_state_and_no_log_until_a_card_is_drawn(assemblies, tmp_path):
    def first_turn(reverse):
        rig = GameRig(assemblies, tmp_path)
        seen = [rig.play_until(model.Combat)]
        pile = rig.player().PlayerCombatState.DrawPile
        for card in list(pile.Cards)[::-1] if reverse else ():
            rig.call(pile, "Take", card)
        while (action := seen[-1].actions[0]) != END_TURN:
            seen.append(rig.act(action))
        states = [(x.observation.model_dump_json(), x.actions) for x in seen]
        return states, rig.act(END_TURN).observation.log

    (states, log), (other_states, other_log) = first_turn(False), first_turn(True)
    assert '"played"' in states[-1][0]
    assert states == other_states
    first_draw = [entry.kind for entry in log].index("drawn")
    assert first_draw > 0
    assert log[:first_draw] == other_log[:first_draw]
    assert log[first_draw:] == other_log[first_draw:][::-1] != other_log[first_draw:]


def test_the_last_card_of_a_fight_is_logged_although_the_game_clears_its_history(rig):
    enemies = rig.play_until(model.Combat).observation.fight.enemies
    state = rig.singleton("Combat.CombatManager").DebugOnlyGetState()
    for place, enemy in enumerate(state.Enemies):
        rig.set(enemy, "CurrentHp", rig.number(0 if place else 2))
    after = take(rig, ":JAB:").observation
    assert after.fight is None
    assert not list(rig.singleton("Combat.CombatManager").History.Entries)
    assert after.log == (
        model.CardEvent(kind="played", definition="JAB", name="Jab", target=enemies[0].id),
        model.NumberChange(kind="hp", target=enemies[0].id, amount=-2),
    )


def test_a_declined_action_leaves_the_log_as_it_was(rig):
    rig.play_until(model.Combat)
    log = rig.act(END_TURN).observation.log

    def decline():
        raise DeclinedError

    begin = rig.host.begin
    rig.host.begin = lambda action: (rig.host._moves.update({action: decline}), begin(action))[1]
    assert rig.bench.finish(rig.begin(END_TURN)).stage is Stage.REJECTED
    rig.bench.frames(40)
    assert rig.decision().observation.log == log != ()


@pytest.mark.parametrize("fault", ["CombatHistory.Entries", "DamageReceivedEntry.Result", None])
def test_without_the_games_record_the_log_still_adds_up(assemblies, tmp_path, fault):
    game = None if fault else Lacking(members.CombatHistory.Changed)
    rig = full_rig(assemblies, tmp_path, game=game)
    before = enter(rig, "Elite").observation
    rig.command(f"throwing {fault}")
    while (after := rig.act(END_TURN).observation).run.hp == before.run.hp:
        before = after
    assert total(after.log, "hp") == after.run.hp - before.run.hp
    assert rig.complaints() == []
    assert any(f" in {fault}: " in one for one in rig.host.failures.latest) == bool(fault)


def test_the_text_of_a_log():
    mite = "enemy:MITE:1"
    hit = model.Damage(target=PLAYER, source=mite, card=None, amount=4, blocked=0)
    jab = model.CardEvent(kind="drawn", definition="JAB", name="Jab")
    log = (
        model.CardEvent(kind="played", definition="JAB", name="Jab\n- x", target=mite),
        model.EnemyMove(enemy=mite, intents=("attack",)),
        hit.model_copy(update={"amount": 1, "blocked": 3}),
        *(hit, hit, jab, jab),
        model.PowerChange(target=PLAYER, source=None, id="power:M", name="Muscle", amount=-1),
        model.NumberChange(kind="gold", target=PLAYER, amount=5),
        model.ThingChange(kind="gained", thing="relic", id="relic:R:1", name="Rock"),
    )
    assert show_log(log).splitlines() == [
        "Happened:",
        "- played Jab - x on enemy:MITE:1",
        "- enemy:MITE:1 moved: attack",
        "- enemy:MITE:1 hit player for 1 (3 blocked), 2x 4",
        "- drawn 2x Jab",
        "- player Muscle -1, gold +5",
        "- gained relic Rock",
    ]
    seen = model.Observation(
        game_version=None,
        run=None,
        fight=None,
        screen=model.Map(position=None, options=(), nodes=(), visited=()),
        log=log,
    )
    assert model.Observation.model_validate_json(seen.model_dump_json()).log == log
    assert len({seen, seen.model_copy(update={"log": ()})}) == 1
    assert show_log(()) == show_observation(seen) == ""
