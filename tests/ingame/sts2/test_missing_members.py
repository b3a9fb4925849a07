"""Whichever member a patch takes away, the loss is named and no default is passed off as data."""

import pytest

from game_mod.ingame.core.host import Action
from game_mod.ingame.sts2 import members
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.query import GameType, Member
from game_mod.ingame.sts2.report import find_losses
from game_mod.ingame.sts2.screens import SCREENS
from game_mod.protocol import model
from tests.stress import size
from tests.support.breaks import HARMLESS, short
from tests.support.rig import GameRig, Lacking

OF_THE_GAME = [
    member
    for game_type in members.TYPES
    if not game_type.full_name.startswith("System.")
    for member in game_type.members()
]


def assert_true_or_unknown(shown, truth, path):
    if isinstance(shown, model.Selection):  # its id counts the selections that a host has acted on
        shown = shown.model_copy(update={"id": truth.id})
    if shown is None or shown == truth:
        return
    assert type(shown) is type(truth), path
    if isinstance(shown, tuple):
        assert len(shown) == len(truth), path
        for one, other in zip(shown, truth, strict=True):
            assert_true_or_unknown(one, other, path)
    else:
        assert hasattr(shown, "model_fields_set"), (path, shown, truth)
        for name, value in shown:
            assert_true_or_unknown(value, getattr(truth, name), f"{path}.{name}")


def look(game):
    host = Sts2Host(game, model.RunSetup(seed="S"))
    host.glance()
    return host.observe()


@pytest.fixture(scope="module")
def games(assemblies):
    """Each takes a load of its own, so the usual size is a sample."""
    return {member: Lacking(member) for member in OF_THE_GAME[:: size(5, 1)]}


@pytest.mark.sized
@pytest.mark.sweep
def test_each_member_is_reported_with_a_feature(games):
    unreported = {
        short(member)
        for member, game in games.items()
        if member.key not in [loss.member for loss in find_losses(game) if loss.features]
    }
    assert unreported == HARMLESS & set(map(short, games))


@pytest.mark.sized
@pytest.mark.sweep
def test_without_any_one_member_each_screen_is_true_or_says_what_it_lacks(
    games, assemblies, tmp_path
):
    met, working = set(), 0
    for seed in range(4):
        rig = GameRig(assemblies, tmp_path, f"S{seed}")
        for _ in rig.wander(seed):
            if (screen := rig.host._quick_look.screen.name) in met:
                continue
            met.add(screen)
            truth = look(rig.game)
            for member, game in games.items():
                view = look(game)
                if screen == "grid" and not (view.observation.run and view.observation.run.deck):
                    continue  # The cards of a grid take their ids from the deck, which is unread.
                ordinary = {one for one in view.actions if one.kind not in model.ON_REQUEST}
                assert ordinary <= set(truth.actions), (screen, short(member))
                if isinstance(view.observation.screen, model.Unsupported):
                    has_one_button = len(view.observation.screen.buttons) == 1
                    assert not ordinary or (
                        has_one_button and ordinary == {Action(model.Kind.PROCEED)}
                    )
                elif screen == "hand" and isinstance(view.observation.screen, model.Combat):
                    assert not ordinary  # The fight is seen, and the prompt within it is not.
                else:
                    working += 1
                    assert_true_or_unknown(view.observation, truth.observation, short(member))
    assert len(met) >= len(SCREENS) - 10
    assert working > 0.7 * len(met) * len(games)


def test_a_declaration_that_throws_at_load_costs_only_itself(rig):
    class Span(GameType, namespace="System", name="String"):
        Length = Member()
        Chars = Member()  # an indexer, which cannot be compiled as a plain read

    game = GameAccess([Span])
    assert list(game.missing) == [Span.Chars.key]
    assert game.missing[Span.Chars.key] != "it is not there"
    assert game.has(Span.Length)
