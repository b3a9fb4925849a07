"""An evaluation's report in the browser, and its links to the viewer."""

import shutil
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

import game_mod
from game_mod.tools.learning.evaluation.conditions import FORMAT, Conditions
from game_mod.tools.learning.evaluation.report import report
from game_mod.tools.learning.evaluation.results import Result
from tests.browser.chromium import DESKTOP, PHONE, is_in_view, is_too_wide, visit


@pytest.fixture
def link(browser, evaluation):
    """Gives the part of a link that follows the viewer's address, by its seed and its text."""
    with browser.new_page() as page:
        page.goto(evaluation.report.as_uri())

        def find(seed, text):
            row = page.locator(".runs tr", has=page.get_by_role("cell", name=seed, exact=True))
            address = row.get_by_role("link", name=text).get_attribute("href")
            return address.removeprefix(urljoin(address, "/"))

        yield find


def test_a_death_opens_at_the_decision_that_shows_it(browser, evaluated, link):
    with visit(browser, evaluated, link("11", "Died on floor 40")) as page:
        result = page.locator("#decision .result .line")
        expect(result).to_have_text(["Lost 2 health, from 2 to 0", "Defeat on floor 40"])


def test_a_failure_opens_in_its_state_with_its_error(browser, evaluated, evaluation, link):
    (failed,) = (one for one in evaluation.results if (one.bot, one.seed) == ("quitter", "11"))
    with visit(browser, evaluated, link("11", "Failed on floor 3")) as page:
        expect(page.locator("#player .who")).to_contain_text("Floor 3")
        expect(page.locator("#decision .ending b")).to_have_text("The bot failed on floor 3")
        expect(page.locator("#decision .ending p")).to_have_text(failed.error)
        expect(page.locator("#decision .open li").first).to_be_visible()


def test_a_link_opens_the_run_that_was_meant_or_says_that_it_cannot(
    browser, viewer, tmp_path, evaluation, link
):
    recordings = evaluation.folder / "recordings"
    shutil.copy(recordings / "random-11.jsonl", tmp_path / "greedy-11.jsonl")
    with visit(browser, viewer, link("11", "Died on floor 40")) as page:
        expect(page.locator("#remark")).to_contain_text("holds another run")
        expect(page.locator("#moment")).to_be_hidden()
        shutil.copytree(recordings, tmp_path / "recordings")
        expect(page.locator("#decision .result")).to_contain_text("Defeat on floor 40")


def test_a_file_that_was_replaced_gets_no_other_runs_failure(browser, viewer, tmp_path, evaluation):
    shutil.copytree(evaluation.folder, tmp_path, dirs_exist_ok=True)
    shutil.copy(tmp_path / "recordings/random-11.jsonl", tmp_path / "recordings/quitter-11.jsonl")
    with visit(browser, viewer, "?run=recordings/quitter-11.jsonl") as page:
        expect(page.locator("#account h2")).to_have_text("Defeat on floor 16")
        expect(page.locator("#title")).to_have_text("Ironclad, seed 11")


def test_a_run_that_ends_with_its_fight_is_won_in_the_viewer_too(browser, viewer, tmp_path):
    scenario = game_mod.Scenario(character="ironclad", encounter="CELLAR_NEWT_NORMAL")
    found = game_mod.evaluate("greedy", scenarios={"newt": scenario}, output=tmp_path, sim=True)
    (result,) = found.results
    with visit(browser, viewer, f"?run={result.recording}") as page:
        expect(page.locator("#account h2")).to_have_text(f"Won the fight, with {result.hp} health")
        expect(page.locator("#title")).to_contain_text("greedy · newt")


def test_runs_that_differ_have_a_link_to_where_they_part(browser, evaluated, link):
    with visit(browser, evaluated, link("11", "greedy beside quitter")) as page:
        expect(page.locator("#parting")).to_contain_text("part here")
        expect(page.locator("#player-0 .who")).to_contain_text("Floor 3")
        expect(page.locator("#decision-1 .ending")).to_contain_text("The bot failed on floor 3")


def test_it_shows_where_each_bot_loses_legibly_on_a_phone(browser, evaluation):
    with browser.new_page(viewport=PHONE) as page:
        page.goto(evaluation.report.as_uri())
        headings = page.locator("h2").all_inner_texts()
        assert headings[1:3] == ["Health by floor", "The cost of each encounter"]
        expect(page.locator(".runs td:first-child")).to_have_text(["2", "11", "12"])
        mites = "Died on floor 27 · 3 \N{MULTIPLICATION SIGN} Dust Mite"
        expect(page.locator(".runs tr").last).to_contain_text(mites)
        assert min(one.bounding_box()["height"] for one in page.locator(".plot text").all()) > 12
        assert not is_too_wide(page)


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_verdict_comes_first_whatever_the_names_and_the_errors(browser, size):
    name, error = "long_name_" * 9, "bot_threw: " + "x" * 300
    results = [
        Result(bot=bot, seed=str(seed), won=False, **ending, metrics={"tokens": 1000})
        for seed in range(20)
        for bot, ending in (
            (name, {"outcome": "defeat", "floor": 11}),
            ("other", {"outcome": "bot_failed", "floor": 1, "error": error}),
        )
    ]
    settings = {"sim": True, "campaign": "short", "character": "ironclad", "ascension": 0}
    with browser.new_page(viewport=size) as page:
        page.set_content(
            report(results, Conditions(format=FORMAT, version=1, settings=settings), {})
        )
        expect(page.locator("p").first).to_contain_text(f"{name} is better than other in floors")
        assert is_in_view(page.locator("p").first)
        expect(page.get_by_role("row", name="other tokens 20,000")).to_be_visible()
        page.locator(".runs summary").first.click()
        assert page.locator(".runs").bounding_box()["width"] <= 1.5 * size["width"]
        assert not is_too_wide(page)
