"""A node path that is gone is named with the line that mends it, and no other path ever is."""

from dataclasses import replace

import pytest

import game_mod
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.mending.expected import DUE
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.renames import Renames
from game_mod.ingame.sts2.screens import SCREENS
from game_mod.protocol import model
from game_mod.protocol.mends import Mend
from game_mod.tools.shipping import doctor
from tests.support import breaks
from tests.support.ascension import TOKEN
from tests.support.scenes import RARE_SCENES, SCENES, enter, full_rig, on_the_map, take, until
from tests.support.simulated import BRISK, launch

RENAMED = {path.text: path.text.removesuffix(path.name) + path.name[1:] for path in sts2.PATHS}
OF_THE_BETA = {sts2.paths.SKIP_BUNDLES}


def through_the_timeline(rig):
    SCENES["timeline"](rig)
    until(rig, lambda seen: isinstance(seen.screen, model.MainMenu))


def through_a_first_run(rig):
    until(rig, lambda seen: isinstance(seen.screen, model.Combat))
    rig.set(rig.player().Creature, "CurrentHp", rig.number(1))
    until(rig, lambda seen: getattr(seen.screen, "id", "") == "timeline_tutorial")


WITH_PATHS = (
    "hand",
    "choose_a_card",
    "card_reward",
    "grid",
    "chest",
    "bundles",
    "relics",
    "sphere",
)
TOUR = [
    *((SCENES[name], {}) for name in WITH_PATHS),
    (lambda rig: (SCENES["shop"](rig), take(rig, "REMOVAL")), {}),
    (lambda rig: enter(rig, "RestSite", "smith", relics=["TWIN_ANVIL"]), {}),
    (lambda rig: enter(rig, "Library", "GO_DEEPER", "ENCHANT"), {}),
    (lambda rig: enter(rig, "Engraver", "LET_IT"), {"campaign": "rare"}),
    (RARE_SCENES["new_cards"], {"campaign": "rare"}),
    (through_the_timeline, {}),
    (through_a_first_run, {"profile": "fresh"}),
]


def tour(assemblies, folder, onlookers=(), **options):
    """Play through each screen that has a path. Each onlooker looks at each decision too."""
    told = []
    for number, (scene, own) in enumerate(TOUR):
        rig = full_rig(assemblies, folder / str(number), **options, **own)

        def look_and_act(action, act=rig.act):
            look(onlookers)
            return act(action)

        rig.act = look_and_act
        scene(rig)
        look(onlookers)
        told += [*rig.complaints(), *rig.host.lacks.found, *rig.host.lacks.notes]
    return told


def look(hosts):
    for host in hosts:
        host.glance()
        host.lacks.look(host._quick_look)


def mended(paths):
    return GameAccess(sts2.TYPES, Renames(paths=paths))


def test_every_declared_path_is_due_on_some_screen():
    assert {due.path for dues in DUE.values() for due in dues} == set(sts2.PATHS)
    assert DUE.keys() <= {screen.name for screen in SCREENS}


@pytest.mark.sweep
def test_no_path_is_reported_in_an_unchanged_game(assemblies, tmp_path):
    assert tour(assemblies, tmp_path) == []


@pytest.mark.sweep
def test_each_renamed_path_is_named_with_a_line_under_which_play_goes_on(rig, assemblies, tmp_path):
    # One path starts at the end of another, and so is due only once that one is mended.
    epoch = sts2.paths.EPOCH.text
    games = (mended({}), mended({epoch: RENAMED[epoch]}))
    onlookers = [Sts2Host(game, model.RunSetup()) for game in games]
    without = ",".join(breaks.PATHS)
    assert tour(assemblies, tmp_path, onlookers, without=without, game=mended(RENAMED)) == []
    assert {lack.line for host in onlookers for lack in host.lacks.found.values()} == {
        Mend(table="paths", name=path.text, to=RENAMED[path.text]).line
        for path in set(sts2.PATHS) - OF_THE_BETA
    }


def test_a_path_that_is_gone_is_noted_although_play_goes_on(assemblies, tmp_path):
    rig = full_rig(assemblies, tmp_path, without="node:SkipButton")
    assert "skip" not in [action.id for action in SCENES["relics"](rig).actions]
    assert list(rig.host.lacks.found) == [
        "path_missing: SkipButton is gone from NChooseARelicSelection, and not just hidden. "
        'Nearest to SkipButton: kipButton. Add under [paths] in members.toml: "SkipButton" = '
        '"kipButton"'
    ]


@pytest.mark.own_process
def test_a_path_that_only_some_versions_have_is_noted_if_it_has_a_clear_new_name(tmp_path):
    options = replace(BRISK, campaign="rare", without="node:%SkipButton")
    with (
        launch(tmp_path, options, api="0.114") as process,
        game_mod.connect(process.url, token=TOKEN) as game,
    ):
        state = game.start_run("ironclad", seed="ABC")
        process.command("room Hamper")
        for text in ("travel", "UNTIE"):
            state = game.act(state, next(one for one in state.actions if text in one.id))
        health, report = game.health(), process.gateway.send("GET", "/health/report")
        process.wait_for_log("path_missing")
    line = '"%SkipButton" = "%kipButton"'
    assert [lack.line for lack in health.missing] == [line]
    assert (report["status"], [lack["line"] for lack in report["gone"]]) == ("degraded", [line])
    for lines in (health.failures, process.read_log().splitlines()):
        _, finding = doctor._check_members(lines)
        assert (finding.verdict, finding.check, finding.remedy[-len(line) :]) == (
            "FAIL",
            "paths",
            line,
        )


def test_a_hidden_node_is_not_gone(rig):
    assert "continue_run" not in [action.id for action in rig.decision().actions]
    assert rig.host._quick_look.seen["resume"]["visible"] is False
    assert rig.host.lacks.found == {}


def test_a_path_without_which_the_screen_never_comes_to_rest_is_noted_at_the_stall(
    assemblies, tmp_path
):
    game = mended({"%Chest": "%Coffer", "MainMenuTextButtons/TimelineButton": "Timeline"})
    rig = full_rig(assemblies, tmp_path, without="node:%Chest", game=game)
    on_the_map(rig)
    with pytest.raises(AssertionError):
        enter(rig, "Treasure")
    assert [lack.line for lack in rig.host.lacks.found.values()] == ['"%Chest" = "%hest"']
    assert [note.split(":")[0] for note in rig.host.lacks.notes] == [
        "mend_not_needed",
        "mend_not_found",
    ]
