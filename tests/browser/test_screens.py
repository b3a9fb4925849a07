"""Each screen is drawn for what it is, at both widths, whatever its text."""

import json

import pytest
from playwright.sync_api import expect

import game_mod
from game_mod.ingame.profiles.play.encode import to_state
from game_mod.protocol.messages import State
from tests.browser.chromium import DESKTOP, PHONE, expect_decision, is_in_view, is_too_wide, visit
from tests.support.scenes import SCENES, full_rig
from tests.support.viewer import save_recording

HOSTILE = (
    '"><img src=/injected onerror="window.ran=1"><script>window.ran=1</script>'
    "</style><b class=injected>&amp;\u202e" + "W" * 150
)
START = "start_run/IRONCLAD"

BOTH_WIDTHS = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
# A word lies on two lines if the range around it has two boxes.
BROKEN_WORDS = """() => [...document.querySelectorAll("#stage h3")].flatMap(
    ({ firstChild: text }) => [...text.data.matchAll(/[a-z]+/gi)].flatMap(({ 0: word, index }) => {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        return range.getClientRects().length > 1 ? [word] : [];
    }))"""


@pytest.fixture(scope="module")
def screens(assemblies, tmp_path_factory):
    return [
        to_state(scene(full_rig(assemblies, tmp_path_factory.mktemp("game"))), True)
        for scene in SCENES.values()
    ]


@BOTH_WIDTHS
def test_every_screen_fits_and_hostile_text_stays_text(browser, viewer, tmp_path, screens, size):
    def spoil(fields):
        texts = fields.keys() & {"name", "text", "label", "prompt", "act_name", "seed"}
        return fields | dict.fromkeys(texts, HOSTILE)

    def spoilt(state):
        fields = json.loads(state.model_dump_json(), object_hook=spoil)
        return State.model_validate_json(json.dumps(fields))

    shown = [*screens, *map(spoilt, screens)]
    moves = [(START, None, shown[0]), *((HOSTILE, HOSTILE, one) for one in shown[1:])]
    save_recording(tmp_path / f"<b>{size['width']}.jsonl", [*moves, moves[-1]])
    with visit(browser, viewer, f"?run=<b>{size['width']}.jsonl#1", viewport=size) as page:
        expect_decision(page, 1)
        for number, state in enumerate(shown, 2):
            page.keyboard.press("ArrowRight")
            expect_decision(page, number)
            assert page.evaluate("document.querySelector('#stage h2').textContent"), state.screen
            assert not is_too_wide(page), state.screen
            assert number > len(screens) + 1 or page.evaluate(BROKEN_WORDS) == []
            if state.screen == "combat" and number > len(screens) + 1:
                page.locator(".hand .card").first.focus()
                for place in ("#tip h3", ".hand p", ".theirs h3", "#deck .name", "#log .note"):
                    expect(page.locator(place).first).to_contain_text(HOSTILE)
            assert page.evaluate("!window.ran && !document.querySelector('main img, .injected')")
        expect(page.locator("#decision .note")).to_have_text(HOSTILE)
        page.keyboard.press("s")
        expect(page.locator("#history")).to_contain_text(HOSTILE)
        assert not is_too_wide(page)
        assert page.evaluate("!window.ran && !document.querySelector('main img, .injected')")


def go_to(page, number):
    page.evaluate("number => { location.hash = number }", number)
    expect_decision(page, number)


def screen_of(decision):
    return decision.state.observation.screen


@BOTH_WIDTHS
def test_the_crystal_sphere_is_a_grid_with_the_chosen_cell_and_the_finds(
    browser, evaluated, evaluation, size
):
    name, decision = next(
        (file.name, one)
        for file in sorted(evaluation.folder.glob("recordings/greedy*"))
        for one in game_mod.read_recording(file)
        if "cell:" in one.action.id and screen_of(one).finds
    )
    screen = screen_of(decision)
    (width, height), (x, y) = screen.size, map(int, decision.action.id.split(":")[1:3])
    with visit(browser, evaluated, f"?run={name}#{decision.number}", viewport=size) as page:
        cells = page.locator("#stage .cell")
        expect(cells).to_have_count(width * height)
        expect(cells.nth(y * width + x)).to_have_attribute("data-chosen", "")
        expect(page.locator(".cell[data-chosen]")).to_have_count(1)
        expect(page.locator(".cell:has(.icon)")).to_have_count(len(screen.finds))
        expect(page.locator(".cell[data-covered]")).to_have_count(len(screen.options) // 2)
        expect(page.locator("#decision .taken")).to_contain_text(f"column {x}, row {y}")
        expect(page.locator("#decision .result")).to_contain_text("Uncovered")
        assert cells.nth(width).bounding_box()["x"] == cells.first.bounding_box()["x"]
        assert "cell:" not in page.inner_text("main")


def test_what_is_picked_is_in_view_and_what_can_be_picked_is_not_grey(
    browser, evaluated, greedy_11
):
    picks = [one for one in greedy_11 if one.action.kind in ("pick_card", "buy")]
    selections = [screen_of(one) for one in picks if one.action.kind == "pick_card"]
    assert max(len(one.offers) for one in selections) > 30
    assert any(x.unplayable for one in selections if one.source == "hand" for x in one.offers)
    with visit(browser, evaluated, "?run=greedy-11.jsonl#1") as page:
        expect_decision(page, 1)
        for one in picks:
            go_to(page, one.number)
            assert is_in_view(page.locator("#stage .card[data-chosen]").last), one.number
            if one.action.kind == "pick_card":
                expect(page.locator("#stage .offers .card[data-dim]")).to_have_count(0)


def test_a_phone_has_health_choice_and_result_on_its_first_screen(browser, evaluated, greedy_11):
    fights = [one for one in greedy_11 if one.state and one.state.observation.fight]
    with visit(browser, evaluated, "?run=greedy-11.jsonl#1", viewport=PHONE) as page:
        expect_decision(page, 1)
        for one in fights:
            go_to(page, one.number)
            result = page.locator("#decision :is(.result .line, .happened .line, .happened)").first
            for part in (page.locator("#player .hp"), page.locator("#decision .taken"), result):
                assert is_in_view(part), one.number
            assert page.evaluate(BROKEN_WORDS) == []
        assert page.locator("#floors button").first.bounding_box()["width"] >= 24
        assert not is_too_wide(page)
