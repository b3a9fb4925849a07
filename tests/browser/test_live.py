"""The page, while games run, end and come back."""

import re

from playwright.sync_api import expect

import game_mod
from game_mod.tools.learning.bots import greedy as bot
from game_mod.tools.viewer.server import serving
from tests.browser.chromium import visit
from tests.support.ascension import TOKEN
from tests.support.servers import serve
from tests.support.simulated import launch
from tests.support.viewer import games_in


def test_a_whole_run_and_then_a_restart(browser, tmp_path):
    with serve(tmp_path / "home", "view") as viewer, visit(browser, viewer.url) as page:
        status = page.locator("#status")
        expect(status).to_have_text("Waiting")
        with launch(tmp_path) as game, game_mod.connect(game.url, token=TOKEN) as client:
            expect(status).to_have_text("Live")
            expect(page.locator("#stage")).to_contain_text("Main menu")
            state = client.start_run("ironclad")
            state = client.act(state, bot.choose(state), note="The first room.")
            check_fight(page, state)
            count = 2
            while state.screen != "ending":
                state, count = client.act(state, bot.choose(state)), count + 1
            expect(page.locator("#position")).to_have_text(f"Now, after {count}")
            expect(page.locator("#stage")).to_contain_text("Victory")
            run = state.observation.run
            latest = re.compile(f"^Floor {run.floor}: {run.hp} health and {run.gold} gold")
            expect(page.locator("#floors button").last).to_have_attribute("aria-label", latest)
            expect(page.locator("#map .node[data-walked]")).to_have_count(len(client.map().visited))
            for relic in run.relics:
                page.locator("#player .chip", has_text=relic.name).first.focus()
                expect(page.locator("#tip")).to_contain_text(relic.text)
            assert TOKEN not in page.content()
            game.kill()
        expect(status).to_have_text("Disconnected")
        page.keyboard.press("Home")
        expect(page.locator("#decision .taken")).to_contain_text("Ironclad")
        page.keyboard.press("End")

        port = {"STS2_RUNTIME_PORT": str(game.gateway.port)}
        with launch(tmp_path, **port), game_mod.connect(game.url, token=TOKEN) as client:
            expect(status).to_have_text("Live")
            expect(page.locator("#decision .since")).to_contain_text("The game was started again.")
            expect(page.locator("#stage")).to_contain_text("Main menu")
            expect(page.locator("#decision")).not_to_contain_text("Led to")
            client.start_run("silent", seed="NEXT")
            expect(page.locator("#title")).to_have_text("Silent, seed NEXT")
            page.select_option("#sources", label=f"game-{game.gateway.port}, previous run")
            expect(page.locator("#position")).to_have_text(f"All {count}")
            expect(page.locator("#account h2")).to_have_text(f"Victory on floor {run.floor}")


def check_fight(page, state):
    fight = state.observation.fight
    (enemy,) = fight.enemies
    expect(page.locator(".hand h3")).to_have_text([card.name for card in fight.hand])
    expect(page.locator(".theirs .hp")).to_have_text(f"{enemy.hp}/ {enemy.max_hp}")
    expect(page.locator("#decision .note")).to_have_text("The first room.")
    labels = list(dict.fromkeys(action.label for action in state.actions))
    expect(page.locator("#decision .open li")).to_have_text(labels)
    page.locator(".intent").first.hover()
    expect(page.locator("#tip")).to_contain_text(enemy.intents[0].text)
    card = state.observation.run.deck[0]
    page.locator("#deck").get_by_text(card.name, exact=True).first.hover()
    expect(page.locator("#tip")).to_contain_text(card.text)


def test_the_overlay_keeps_the_result_and_cuts_a_long_note_cleanly(browser, game):
    with (
        game_mod.connect(game.url, token=TOKEN) as client,
        serving(games_in(game.home), 0) as url,
        visit(browser, url, "?overlay") as page,
    ):
        expect(page.locator("#player")).to_contain_text("Not in a run")
        state = client.start_run("ironclad", note="A long reason. " * 33)
        note = page.locator("#decision .note")
        expect(note).to_contain_text("A long reason.")
        lines, is_cut, clamp = note.evaluate(
            """note => {
                const { lineHeight, webkitLineClamp } = getComputedStyle(note);
                const lines = note.getBoundingClientRect().height / parseFloat(lineHeight);
                return [lines, note.scrollHeight > note.clientHeight, webkitLineClamp];
            }"""
        )
        assert (round(lines, 1), is_cut, clamp) == (4, True, "4")
        while state.screen != "main_menu":
            ending = [one for one in state.actions if one.kind == "end_turn"]
            state = client.act(state, (ending or state.actions)[0])
        expect(page.locator("#decision .result")).to_have_text("Led to the main menu")
        expect(page.locator("#decision .ending")).to_be_visible()
        expect(page.locator("#decision .ending")).to_contain_text("Defeat on floor")
