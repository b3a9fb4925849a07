"""A decision's result, a run's summary, and two runs side by side."""

import csv
import re

from playwright.sync_api import expect

import game_mod
from tests.browser.chromium import PHONE, expect_decision, is_too_wide, visit

RUN = "?run=greedy-11.jsonl"


def cost_of(decision):
    return decision.state.observation.run.hp - decision.next_state.observation.run.hp


def costliest(decisions):
    return sorted(decisions[1:], key=lambda one: -cost_of(one))[:5]


def test_a_decision_shows_its_own_result(browser, evaluated):
    with visit(browser, evaluated, f"{RUN}#294") as page:
        expect(page.locator("#decision .taken")).to_have_text("End the turn")
        result = page.locator("#decision .result .line")
        expect(result).to_have_text(["Lost 18 health, from 57 to 39", "Turn 2 begins"])
        expect(page.locator("#decision .happened")).to_contain_text("Great Kettle hit Player")
        expect(page.locator("#log small").first).to_have_text("293")
        page.locator("#scrubber").fill("155")
        expect(result).to_have_text(["Out of the fight: Stubborn Weed"])


def test_the_summary_has_each_fight_the_choices_and_what_cost_most(
    browser, evaluated, evaluation, greedy_11
):
    with evaluation.fights.open(encoding="utf-8-sig") as file:
        rows = [x for x in csv.DictReader(file) if (x["bot"], x["seed"]) == ("greedy", "11")]
    with visit(browser, evaluated, RUN) as page:
        expect(page.locator("#account h2")).to_have_text("Defeat on floor 40")
        expect(page.locator(".account")).to_contain_text("to that fight with 2 of 70 health")
        runs = [one.next_state.observation.run for one in greedy_11]
        full = max(run.floor for run in runs if run.hp == run.max_hp)
        expect(page.locator(".account")).to_contain_text(f"last full on floor {full}. In between")
        for row, text in zip(rows, page.locator(".battle").all_inner_texts(), strict=True):
            cost = int(row["hp_before"]) - int(row["hp_after"])
            lost, healed = (
                int(re.search(rf"{x} (\d+)|$", text)[1] or 0) for x in ("lost", "healed")
            )
            assert (lost - healed, f" {row['turns']} turn" in text) == (cost, True)
            assert (row["enemy_count"] == "3" and "+" not in row["enemies"]) == text.startswith("3")
        for kind, action in (("card", "pick_card/offer:"), ("relic", "pick_relic")):
            one = next(one for one in greedy_11 if one.action.id.startswith(action))
            choices = page.locator(f".choice[data-kind={kind}]", has_text=one.action.label)
            expect(choices.first).to_be_visible()
        expect(page.locator(".choice[data-kind=path]").first).to_contain_text("instead of")
        worst = costliest(greedy_11)
        amounts = [f"\N{MINUS SIGN}{cost_of(one)}" for one in worst]
        expect(page.locator(".loss .amount")).to_have_text(amounts)
        page.locator(".loss").first.click()
        expect_decision(page, worst[0].number)
        page.keyboard.press("s")
        page.wait_for_url("**#summary")
        page.set_viewport_size(PHONE)
        assert not is_too_wide(page)


def test_the_timeline_marks_them_and_keys_lead_from_one_to_the_next(browser, evaluated, greedy_11):
    def marks(kind):
        strokes = page.locator(f"#marks [data-mark={kind}]").evaluate_all(
            "paths => paths.map((path) => path.getAttribute('d')).join('')"
        )
        return sorted(int(index) + 1 for index in re.findall(r"M(\d+)", strokes))

    is_fight = [bool(one.state and one.state.observation.fight) for one in greedy_11]
    fights = [n + 1 for n in range(1, len(is_fight)) if is_fight[n] and not is_fight[n - 1]]
    with visit(browser, evaluated, f"{RUN}#1") as page:
        expect_decision(page, 1)
        assert marks("fights") == fights
        assert marks("losses") == sorted(one.number for one in costliest(greedy_11))
        assert greedy_11[marks("choices")[0] - 1].action.kind == "pick_card"
        for key, kind in (("f", "fights"), ("c", "choices"), ("l", "losses")):
            page.keyboard.press("Home")
            for number in marks(kind)[:3]:
                page.keyboard.press(key)
                expect_decision(page, number)
            page.keyboard.press(f"Shift+{key.upper()}")
            expect_decision(page, marks(kind)[1])


def test_the_chart_shows_a_loss_within_a_floor_and_names_the_bosses(browser, evaluated):
    with visit(browser, evaluated, f"{RUN}#2") as page:
        for floor in (16, 32):
            page.locator("#floors button").nth(floor).hover()
            expect(page.locator("#tip h3")).to_have_text(f"Floor {floor}Boss")
        expect(page.locator("#tip")).to_contain_text("Came with 57 health, and lost 36 here.")
        curve = page.locator("#floors .curve").first.get_attribute("d")
        points = [tuple(map(float, one.split())) for one in curve[1:-2].split("L")]
        assert round(70 * (1 - max(y for x, y in points if 32 < x < 33))) == 21
        bars = re.findall(r"v(-?[\d.]+)", page.get_attribute("#floors .lost", "d"))
        assert min(range(len(bars)), key=lambda floor: float(bars[floor])) == 32


def test_two_runs_are_side_by_side_from_where_they_part(browser, evaluated, evaluation, greedy_11):
    other = game_mod.read_recording(evaluation.folder / "recordings/random-11.jsonl")
    both = zip(greedy_11, other, strict=False)
    pair = next((a, b) for a, b in both if a.action.id != b.action.id)
    with visit(browser, evaluated, RUN) as page:
        page.select_option("#rivals", "Beside random-11.jsonl")
        expect(page.locator("#parting")).to_contain_text(f"part here, at decision {pair[0].number}")
        for side, one in enumerate(pair):
            expect(page.locator(f"#decision-{side} .taken")).to_have_text(one.action.label)
        expect(page.locator(".run h2")).to_have_text(["Defeat on floor 40", "Defeat on floor 16"])
        left, right = (page.locator(f"#stage-{side}").bounding_box() for side in (0, 1))
        assert (left["y"], left["x"] + left["width"] < right["x"]) == (right["y"], True)
        for floor in (2, 3):
            page.keyboard.press("PageDown")
            expect(page.locator("#comparison .who small")).to_contain_text([f"Floor {floor}"] * 2)
        shown = page.locator("#comparison .decision h2").all_inner_texts()
        for mode in ("summary", "comparison"):
            page.keyboard.press("s")
            expect(page.locator(f"#{mode}")).to_be_visible()
        page.reload()
        expect(page.locator("#comparison .decision h2")).to_have_text(shown, use_inner_text=True)
        page.keyboard.press("End")
        expect(page.locator("#comparison .ending")).to_have_count(2)
        page.get_by_role("button", name="Go there").click()
        expect(page.locator("#parting")).to_contain_text("part here")
        page.set_viewport_size(PHONE)
        assert not is_too_wide(page)
        page.go_back()
        expect(page.locator("#summary")).to_be_visible()
        assert "beside" not in page.url
