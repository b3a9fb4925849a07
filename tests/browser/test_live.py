"""The page, while games run, end and come back."""

from contextlib import ExitStack

from playwright.sync_api import expect

import game_mod
from game_mod.tools.learning.bots import greedy as bot
from game_mod.tools.viewer.server import serving
from tests.browser.chromium import visit
from tests.support import party
from tests.support.ascension import TOKEN
from tests.support.ports import free_port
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
            latest = f"Floor {run.floor}: {run.hp} health and {run.gold} gold"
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
            expect(page.locator("#log")).to_contain_text("The game was started again.")
            client.start_run("silent", seed="NEXT")
            expect(page.locator("#title")).to_have_text("Silent, seed NEXT")
            page.select_option("#sources", label=f"game-{game.gateway.port}, previous run")
            expect(page.locator("#position")).to_have_text(f"End, after {count}")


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


def test_allies_the_list_of_games_and_a_viewer_that_comes_back(browser, tmp_path):
    port = free_port()
    with party.players(tmp_path, 2) as players, ExitStack() as first_viewer:
        homes = [one.game.home for one in players]
        party.gather(players, party.unused_port(), seed="PAIR")
        url = first_viewer.enter_context(serving(games_in(*homes), port))
        with visit(browser, url) as page:
            names = [f"game-{one.game.gateway.port}" for one in players]
            expect(page.locator("#sources option")).to_have_text(names)
            expect(page.locator("#stage")).to_contain_text("Co-op lobby")
            party.play(players, "pair", until=lambda state: state["screen"] == "combat")
            for name, player in zip(names, players, strict=True):
                page.select_option("#sources", name)
                (ally,) = party.party_of(player.offered("end_turn"))["allies"]
                expect(page.locator(".ally .who")).to_contain_text(f"{ally['id']} · is choosing")
                expect(page.locator(".ally .hp")).to_have_text(f"{ally['hp']}/ {ally['max_hp']}")
            players[0].take("end_turn")
            expect(page.locator(".ally")).to_contain_text("has ended the turn")

            first_viewer.close()
            expect(page.locator("#remark")).to_contain_text("The viewer does not answer")
            with serving(games_in(*homes), port):
                expect(page.locator("#status")).to_have_text("Live")
                expect(page.locator(".ally")).to_contain_text("has ended the turn")
