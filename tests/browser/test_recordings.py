"""Stepping through recordings: the keys, the address, long and damaged files, and the overlay."""

import io
import shutil
from contextlib import ExitStack

from PIL import Image
from playwright.sync_api import expect

from game_mod.tools.viewer.recordings import Shelf
from game_mod.tools.viewer.server import serving
from tests.browser.chromium import expect_decision, visit
from tests.browser.long_run import save_long_run
from tests.support.shared import RELEASED
from tests.support.viewer import save_recording


def test_a_run_by_keyboard(browser, viewer, tmp_path, greedy_11):
    def press(key, number):
        page.keyboard.press(key)
        expect_decision(page, number)
        expect(page.locator("#decision .note")).to_have_text(f"Reason {number}")
        seen = greedy_11[number - 1].state.observation
        expect(page.locator("#player .hp b")).to_have_text(str(seen.run.hp))
        expect(page.locator(".hand .card")).to_have_count(
            len(seen.fight.hand if seen.fight else ())
        )

    count = len(greedy_11)
    moves = [(one.action.id, f"Reason {one.number}", one.next_state) for one in greedy_11]
    save_recording(tmp_path / "run.jsonl", moves)
    with visit(browser, viewer, "?run=run.jsonl#2") as page:
        expect_decision(page, 2)
        page.focus("#sources")
        press("ArrowRight", 3)
        press("ArrowLeft", 2)
        page.locator("#sources").blur()
        press("Shift+ArrowRight", 12)
        press("ArrowLeft", 11)
        later = [one.number + 1 for one in greedy_11[10:] if one.action.kind == "travel"]
        press("PageDown", later[0])
        press("PageDown", later[1])
        press("PageUp", later[0])
        assert page.url.endswith(f"#{later[0]}")
        page.keyboard.press("Home")
        # As a held key does, this outruns the drawing, and the changes of address that are allowed.
        for _ in range(count - 2):
            page.keyboard.down("ArrowRight")
        press("ArrowRight", count)
        page.wait_for_url(f"**#{count}")
        page.keyboard.press("End")
        expect(page.locator("#position")).to_have_text(f"End, after {count}")
        page.locator("#scrubber").fill("299")
        press("ArrowRight", 301)
        page.wait_for_url("**#301")
        page.reload()
        expect_decision(page, 301)
        page.locator("#log").evaluate("log => log.scrollTop = 500")
        page.keyboard.press("Space")
        expect(page.locator("#log")).to_contain_text("Reason 303")
        assert page.locator("#log").evaluate("log => log.scrollTop") == 0


def test_a_step_in_6000_decisions_takes_the_same_work_as_in_600(
    browser, viewer, tmp_path, greedy_11
):
    def work(count):
        name = save_long_run(tmp_path, greedy_11, count).name
        with visit(browser, viewer, f"?run={name}#300") as page:
            expect_decision(page, 300)
            page.evaluate(
                """() => {
                    window.changes = 0;
                    const all = { subtree: true, childList: true };
                    const observer = new MutationObserver((some) => (changes += some.length));
                    for (const part of [moment, timeline]) observer.observe(part, all);
                }"""
            )
            with page.expect_response("**/api/view?*") as step:
                page.keyboard.press("ArrowRight")
            expect_decision(page, 301)
            drawn = page.evaluate("[changes, document.querySelectorAll('#timeline *').length]")
            page.keyboard.press("End")
            expect(page.locator("#position")).to_have_text(f"End, after {count}")
            return len(step.value.body()), drawn

    assert work(6000) == work(600)


def test_the_keys_do_what_the_footer_says_after_the_menu_or_a_button(browser, evaluated):
    with visit(browser, evaluated) as page:
        expect(page.locator("#sources option").first).to_have_text("greedy-2.jsonl")
        expect(page.locator("#sources option").nth(1)).to_have_text("greedy-11.jsonl")
        page.focus("#sources")
        page.select_option("#sources", "random-11.jsonl")
        expect(page.locator("#title")).to_have_text("random · Ironclad, seed 11")
        for key, position in (("End", "End, after"), ("PageUp", " of "), ("Home", "1 of ")):
            page.keyboard.press(key)
            expect(page.locator("#position")).to_contain_text(position)
        expect(page.locator("#sources")).to_have_value("random-11.jsonl")
        theme = page.get_attribute("html", "data-theme")
        page.click("#theme")
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_attribute("aria-label", "Pause")
        assert page.get_attribute("html", "data-theme") != theme


def test_the_address_names_the_recording_that_opened_by_itself(browser, viewer, tmp_path):
    shutil.copy(RELEASED / "recording-2.jsonl", tmp_path / "b.jsonl")
    with visit(browser, viewer) as page:
        expect(page.locator("#account h2")).to_have_text("Victory on floor 12")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#position")).to_have_text("3 of 137")
        shutil.copy(RELEASED / "recording-1.jsonl", tmp_path / "a.jsonl")
        page.reload()
        expect(page.locator("#position")).to_have_text("3 of 137")
        shutil.copy(RELEASED / "recording-1.jsonl", tmp_path / "b.jsonl")
        expect(page.locator("#remark")).to_contain_text("holds another run")
        expect(page.locator("#status")).to_have_text("Unavailable")
        page.select_option("#sources", "b.jsonl")
        expect(page.locator("#position")).to_have_text("All 6")


def test_the_position_and_the_panels_agree_when_a_step_cannot_be_had(browser, tmp_path):
    def expect_to_stay(remark):
        with page.expect_request("**/api/view?*"):
            page.keyboard.press("Home")
        expect(page.locator("#remark")).to_contain_text(remark)
        expect(page.locator("#scrubber")).to_have_value("99")
        expect_decision(page, 100)
        assert page.url.endswith("#100")

    file = shutil.copy(RELEASED / "recording-2.jsonl", tmp_path / "run.jsonl")
    with ExitStack() as viewer:
        url = viewer.enter_context(serving(Shelf(tmp_path), 0))
        with visit(browser, url, "?run=run.jsonl#100") as page:
            expect_decision(page, 100)
            file.unlink()
            expect_to_stay("has none of that name")
            viewer.close()
            expect_to_stay("does not answer")


def test_damaged_states_leave_the_decisions_and_name_their_line(
    browser, viewer, tmp_path, evaluation, greedy_11
):
    whole = (evaluation.folder / "recordings/greedy-11.jsonl").read_text()
    (tmp_path / "run.jsonl").write_text(whole[:-5000] + "AAAA" + whole[-4996:])
    with visit(browser, viewer, "?run=run.jsonl#294") as page:
        expect(page.locator("#remark")).to_contain_text(f"on line {len(greedy_11) + 2}")
        expect(page.locator("#decision .result")).to_contain_text("Lost 18 health, from 57 to 39")


def test_a_tooltip_of_the_keyboard_stays_while_the_mouse_rests_on_the_chart(browser, evaluated):
    tall = {"width": 1280, "height": 1000}
    with visit(browser, evaluated, "?run=greedy-11.jsonl#317", viewport=tall) as page:
        expect_decision(page, 317)
        page.locator("#floors button").nth(5).hover()
        expect(page.locator("#tip")).to_contain_text("Floor 5")
        page.locator("#player .chip").first.focus()
        # Decision 319 is on the next floor, so the chart is drawn anew under the mouse.
        page.evaluate(
            """() => new Promise((resolve) => {
                addEventListener("pointerover", () => resolve());
                location.hash = 319;
            })"""
        )
        expect(page.locator("#tip h3")).to_contain_text("Old Blanket")
        expect(page.locator("#tip")).to_be_visible()


def test_a_link_from_a_report_opens_an_old_recording(browser, viewer, tmp_path):
    (tmp_path / "runs").mkdir()
    shutil.copy(RELEASED / "recording-1.jsonl", tmp_path / "runs/0007.jsonl")
    (tmp_path / "runs/cut.jsonl").write_text('{"format": ')
    with visit(browser, viewer, "?run=runs/cut.jsonl") as page:
        expect(page.locator("#remark")).to_contain_text("line 1 is not one whole JSON object")
        page.goto("about:blank")
        page.set_content(f'<a href="{viewer}?run=runs%2F0007.jsonl#3">Watch</a>')
        page.click("a")
        expect_decision(page, 3)
        expect(page.locator("#decision .taken")).to_have_text("Play Big Swing on Cellar Newt")
        expect(page.locator("#stage .theirs .hp")).to_have_text("29")
        expect(page.locator("#remark")).to_contain_text("only summaries")


def test_the_overlay_is_transparent_and_the_page_follows_the_theme(browser, evaluated):
    def corner(query, scheme):
        with visit(
            browser, evaluated, f"?run=greedy-11.jsonl{query}#40", color_scheme=scheme
        ) as page:
            expect(page.locator("#decision .taken")).to_be_visible()
            picture = Image.open(io.BytesIO(page.screenshot(omit_background=True))).convert("RGBA")
        return picture.getpixel((picture.width - 2, picture.height // 2))

    for scheme in ("light", "dark"):
        assert corner("&overlay", scheme)[3] == 0
    light, dark = corner("", "light"), corner("", "dark")
    assert (min(light) > 200, max(dark[:3]) < 40, dark[3]) == (True, True, 255)
    assert corner("&theme=dark", "light") == dark
