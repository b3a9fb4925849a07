"""The page stays with its game and its run, and calls only a game that plays on live."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import game_mod
from game_mod.home.records import running_games
from game_mod.tools.viewer.server import serving
from tests.browser.chromium import expect_decision, visit
from tests.support.ascension import TOKEN
from tests.support.kept import borrow
from tests.support.ports import free_port
from tests.support.servers import GAME_MOD
from tests.support.simulated import BRISK
from tests.support.viewer import games_in, play
from tests.support.waiting import eventually


@contextmanager
def launcher(home, *arguments):
    command = [GAME_MOD, "launch", "--sim", *map(str, arguments)]
    with subprocess.Popen(command, env=os.environ | {"GAME_MOD_HOME": str(home)}) as process:
        try:
            yield
        finally:
            process.terminate()


def record_of(home, name, unlike=None):
    def find():
        return [one for one in running_games(home) if one.given_name == name and one != unlike]

    return eventually(find, 0.01)[0]


def play_a_run(record, seed, decisions):
    with game_mod.connect(record.url, token=record.token) as client:
        client.start_run("ironclad", seed=seed)
        play(client, decisions - 1)


def query_of(page):
    return {key: value for key, (value,) in parse_qs(urlsplit(page.url).query).items()}


@pytest.mark.parametrize("query", ["", "?overlay"])
def test_a_killed_game_is_followed_under_its_name_and_no_other_is_shown(browser, tmp_path, query):
    with ExitStack() as stack:
        stack.enter_context(launcher(tmp_path))
        play_a_run(first := record_of(tmp_path, "game-1"), "FIRST", 5)
        stack.enter_context(launcher(tmp_path))
        play_a_run(record_of(tmp_path, "game-1.2"), "OTHER", 9)
        url = stack.enter_context(serving(games_in(tmp_path), 0))
        page = stack.enter_context(visit(browser, url, query))
        expect(page.locator("#decision h2")).to_contain_text("Decision 5")
        page.evaluate(
            """() => {
                window.seen = new Set();
                const status = document.getElementById("status");
                const note = () => {
                    seen.add(document.title).add(status.checkVisibility() && status.textContent);
                };
                new MutationObserver(note).observe(document.body, { attributes: true });
            }"""
        )
        os.kill(first.pid, signal.SIGKILL)
        again = record_of(tmp_path, "game-1", unlike=first)
        play_a_run(again, "BACK", 3)
        expect(page).to_have_title("Ironclad, seed BACK · game-mod")
        expect(page.locator("#status")).to_have_text("Live")
        seen = page.evaluate("[...seen].join()")
        assert ("Disconnected" in seen, "OTHER" in seen) == (True, False)
        assert (query_of(page)["game"], again.url != first.url) == ("game-1", True)


def test_the_same_seed_after_a_kill_is_a_new_run_and_both_outlast_the_viewer(browser, tmp_path):
    port, viewers = free_port(), free_port()
    with launcher(tmp_path, "--port", port), ExitStack() as first_viewer:
        first = record_of(tmp_path, "game-1")
        url = first_viewer.enter_context(serving(games_in(tmp_path), viewers))
        with visit(browser, url, f"?game=game-{port}") as page:
            expect(page.locator("#status")).to_have_text("Live")
            play_a_run(first, "SAME", 30)
            expect(page.locator("#position")).to_have_text("Now, after 30")
            page.keyboard.press("Shift+ArrowLeft")
            expect_decision(page, 21)
            earlier = page.url
            page.keyboard.press("End")
            os.kill(first.pid, signal.SIGKILL)
            again = record_of(tmp_path, "game-1", unlike=first)
            expect(page.locator("#decision .ending")).to_contain_text("Broken off on floor")
            play_a_run(again, "SAME", 28)
            expect(page.locator("#position")).to_have_text("Now, after 28")
            notes = [f"reason {number}" for number in reversed(range(26))]
            expect(page.locator("#log .note")).to_have_text(notes)
            page.keyboard.press("ArrowLeft")
            expect_decision(page, 28)
            later = page.url
            first_viewer.close()
            with serving(games_in(tmp_path), viewers):
                for address, position, status in (
                    (earlier, "21 of 30", "Earlier run"),
                    (later, "28 of 28", "Looking back"),
                ):
                    page.goto(address)
                    expect(page.locator("#position")).to_have_text(position)
                    expect(page.locator("#status")).to_have_text(status)
                    assert page.url == address
                page.goto(f"{url}?game=game-1&id=0-0#3")
                expect(page.locator("#remark")).to_contain_text("has the run that this address")


@pytest.fixture
def watched(browser, tmp_path):
    with (
        borrow(tmp_path, GAME_MOD_CHANGE_USER_DATA="true") as game,
        game_mod.connect(game.url, token=TOKEN) as client,
        serving(games_in(game.home), 0) as url,
        visit(browser, url) as page,
    ):
        expect(page.locator("#status")).to_have_text("Live")
        yield game, client, page


def test_a_game_that_is_stopped_or_frozen_is_not_live(watched):
    game, _, page = watched
    status = page.locator("#status")
    game.process.send_signal(signal.SIGSTOP)
    try:
        expect(status).to_have_text("Not responding")
    finally:
        game.process.send_signal(signal.SIGCONT)
    expect(status).to_have_text("Live")
    with game.frozen():
        expect(status).to_have_text("Not responding")
    expect(status).to_have_text("Live")


def test_whoever_looks_back_stays_with_the_run_and_has_a_way_back(watched):
    _, client, page = watched
    status, back = page.locator("#status"), page.get_by_role("button", name="Back to live")
    play(client, 6)
    expect(page.locator("#position")).to_have_text("Now, after 6")
    expect(back).to_have_count(0)
    page.keyboard.press("ArrowLeft")
    expect(status).to_have_text("Looking back")
    back.click()
    expect(status).to_have_text("Live")
    assert query_of(page).keys() == {"game"}

    page.keyboard.press("ArrowLeft")
    expect_decision(page, 6)
    client.abandon_run()
    client.start_run("silent", seed="NEXT")
    expect(status).to_have_text("Earlier run")
    expect_decision(page, 6)
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator("#decision .ending")).to_have_text("Abandoned on floor 1")
    expect(page.locator("#player h2")).to_have_text("Ironclad")
    expect(back).to_be_visible()
    page.keyboard.press("End")
    expect(page.locator("#title")).to_have_text("Silent, seed NEXT")
    expect(status).to_have_text("Live")


def test_a_restore_plays_no_card_and_its_floor_leads_to_the_try_that_stands(watched):
    _, client, page = watched
    state = play(client, 2)
    at_the_start = client.checkpoint()
    state = client.act(state, state.actions[0], note="the same")
    after_a_card = client.checkpoint()
    client.act(state, "end_turn", note="the same")
    expect(page.locator(":is(#decision, #log) .note", has_text="the same")).to_have_count(2)
    client.restore(after_a_card)
    expect(page.locator("#decision .taken")).to_have_text("Restore a checkpoint")
    expect(page.locator("#decision")).not_to_contain_text("Played")
    expect(page.locator("#log li").first).to_have_text("4End the turnUndone when the run went back")
    client.act(client.restore(at_the_start), "end_turn", note="stands")
    expect(page.locator("#decision .note")).to_have_text("stands")
    page.locator("#floors button").nth(1).click()
    expect_decision(page, 7)
    page.keyboard.press("Home")
    page.keyboard.press("PageDown")
    expect(page.locator("#decision h2")).to_have_text("Decision 3Undone when the run went back")


def test_a_page_keeps_its_decision_when_a_new_viewer_leaves_out_the_tutorials(browser, tmp_path):
    port = free_port()
    with (
        borrow(tmp_path, replace(BRISK, profile="fresh")) as game,
        game_mod.connect(game.url, token=TOKEN) as client,
        ExitStack() as first_viewer,
    ):
        url = first_viewer.enter_context(serving(games_in(game.home), port))
        with visit(browser, url) as page:
            expect(page.locator("#status")).to_have_text("Live")
            play(client, 30)
            expect(page.locator("#decision .note")).to_have_text("reason 29")
            page.keyboard.press("Shift+ArrowLeft")
            expect(page.locator("#decision .note")).to_have_text("reason 20")
            position = page.inner_text("#position")
            first_viewer.close()
            with serving(games_in(game.home), port):
                expect(page.locator("#position")).not_to_have_text(position)
                expect(page.locator("#decision .note")).to_have_text("reason 20")
