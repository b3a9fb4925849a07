"""The page in co-op: every player, whom the game waits for, and all that the allies play."""

import re
import threading
from contextlib import ExitStack, suppress

import pytest
from playwright.sync_api import expect

import game_mod
from game_mod.tools.learning.bots import greedy
from game_mod.tools.viewer.server import serving
from tests.browser.chromium import visit
from tests.support import party
from tests.support.ascension import TOKEN
from tests.support.ports import free_port
from tests.support.viewer import Spectator, games_in


@pytest.fixture
def pair(tmp_path):
    with party.players(tmp_path, 2) as players:
        party.gather(players, party.unused_port(), seed="PAIR")
        yield players


def name_of(player):
    return f"game-{player.game.gateway.port}"


def test_the_players_the_list_of_games_and_a_viewer_that_comes_back(browser, pair):
    port, homes = free_port(), [one.game.home for one in pair]
    with ExitStack() as first_viewer:
        url = first_viewer.enter_context(serving(games_in(*homes), port))
        with visit(browser, url) as page:
            expect(page.locator("#sources option")).to_have_text(list(map(name_of, pair)))
            expect(page.locator("#stage")).to_contain_text("Co-op lobby")
            expect(page.locator("#stage .seats li")).to_contain_text(["This player", "Ally"])
            party.play(pair, "pair", until=lambda state: state["screen"] == "combat")
            for player in pair:
                page.select_option("#sources", name_of(player))
                (ally,) = party.party_of(player.offered("end_turn"))["allies"]
                expect(page.locator(".ours .standing")).to_have_text(["Is choosing"] * 2)
                expect(page.locator(".ours .ally .hp")).to_have_text(
                    f"{ally['hp']}/ {ally['max_hp']}"
                )
                expect(page.locator(".awaited")).to_have_text(re.compile("Waiting for .+ and "))
            height = page.evaluate("document.documentElement.scrollHeight")
            pair[0].take("end_turn")
            expect(page.locator(".ours .standing")).to_have_text(["Is choosing", "Ended the turn"])
            expect(page.locator(".awaited")).to_have_text("Waiting for Ironclad (this player)")

            # The host's decision has its result only once the guest has ended the turn too.
            page.select_option("#sources", name_of(pair[0]))
            expect(page.locator(".awaited")).not_to_contain_text("this player")
            expect(page.locator("#decision .result")).to_contain_text("waits for the other players")
            pair[1].take("end_turn")
            expect(page.locator("#decision .result")).to_contain_text("Turn 2 begins")
            expect(page.locator("#decision .happened")).to_contain_text("moved")
            assert page.evaluate("document.documentElement.scrollHeight") == height

            pair[1].take("end_turn")
            first_viewer.close()
            expect(page.locator("#remark")).to_contain_text("The viewer does not answer")
            with serving(games_in(*homes), port):
                expect(page.locator("#status")).to_have_text("Live")
                expect(page.locator("#stage h2")).to_contain_text("Turn 2")
                expect(page.locator(".allies")).to_contain_text("Ended the turn")


def test_a_fallen_player_is_not_choosing_and_the_summary_has_the_whole_fight(browser, pair):
    def play_until(is_there):
        """The guest only ends its turns."""
        for _ in range(3000):
            host, guest = (client.state() for client in clients)
            if is_there(guest.observation):
                return
            for client, state in zip(clients, (host, guest), strict=True):
                ending = [x for x in state.actions if x.kind == "end_turn" and state is guest]
                if state.actions:
                    with suppress(game_mod.StaleError):
                        client.act(state, ending[0] if ending else greedy.choose(state))
        raise AssertionError("the bots go round in circles")

    with ExitStack() as stack:
        clients = [stack.enter_context(game_mod.connect(x.game.url, token=TOKEN)) for x in pair]
        url = stack.enter_context(serving(games_in(*(one.game.home for one in pair)), 0))
        host, guest = (
            stack.enter_context(visit(browser, url, f"?game={name_of(x)}")) for x in pair
        )
        for page in (host, guest):
            expect(page.locator("#status")).to_have_text("Live")
        play_until(lambda seen: seen.run and seen.run.hp == 0)
        expect(host.locator(".ours .standing")).to_have_text(["Is choosing", "Has fallen"])
        expect(host.locator(".allies")).to_contain_text("Has fallen")
        expect(host.locator(".awaited")).to_have_text("Waiting for Ironclad (this player)")
        expect(guest.locator(".awaited")).to_contain_text("(this player) has fallen. Waiting for ")

        play_until(lambda seen: not seen.fight)
        expect(guest.locator("#decision .result")).to_contain_text("and was brought back with")
        expect(host.locator("#stage")).to_contain_text("Rewards")
        for page in (host, guest):
            page.keyboard.press("s")
        expect(guest.locator(".floor .standing").last).to_contain_text(" → 0 → ")
        turns = host.locator(".battle small").last.inner_text()
        expect(guest.locator(".battle small").last).to_have_text(turns)
        expect(guest.locator(".choice[data-kind=path]").first).to_contain_text("Vote: Go to ")


def test_a_run_keeps_its_id_when_the_players_leave_and_rejoin(browser, tmp_path):
    port = party.unused_port()
    with party.players(tmp_path, 2) as pair, ExitStack() as stack:
        party.gather(pair, port, seed="PAIR")
        url = stack.enter_context(serving(games_in(*(one.game.home for one in pair)), 0))
        pages = [stack.enter_context(visit(browser, url, f"?game={name_of(x)}")) for x in pair]
        for page in pages:
            expect(page.locator("#status")).to_have_text("Live")
        party.play(pair, "pair", until=lambda state: _floor(state) == 2)
        for page in pages:
            page.keyboard.press("s")
            expect(page.locator("#account h2")).to_have_text("Under way")
        host, guest = pair
        party.settled(host.post("leave"))
        expect(pages[0].locator("#account h2")).to_have_text("Saved on floor 2")
        expect(pages[1].locator("#account h2")).to_have_text("Broken off on floor 2")
        guest.go_home()
        party.settled(host.post("host", port=port, saved=True))
        party.settled(guest.post("rejoin"))
        party.play(pair, "pair", until=lambda state: _floor(state) == 3)
        for page in pages:
            expect(page.locator(".place b")).to_have_text(["1", "2", "3"])
            expect(page.locator("#status")).to_have_text("Live")


def test_every_card_that_an_ally_plays_at_the_same_time_is_in_the_log(browser, pair):
    def is_enough(state):
        inputs = pair[1].game.inputs()
        return sum(x.startswith("play_card") for x in inputs) >= 30 or state["screen"] == "ending"

    name = name_of(pair[0])
    with serving(games_in(pair[0].game.home), 0) as url, Spectator(url) as spectator:
        spectator.after(name, 0)
        stop = threading.Event()
        bots = [party.Bot(one, place, stop, is_enough) for place, one in enumerate(pair)]
        # A card whose fight has ended before its turn came is an input, but is never played.
        _, of_the_ally = party.at_once(*(bot.play for bot in bots))
        count = len(spectator.until(name, lambda update: _is_current(update, pair[0]))["decisions"])
        with visit(browser, url) as page:
            expect(page.locator("#position")).to_have_text(f"Now, after {count}")
            lines = page.locator("#decision .line").all_inner_texts()
            for number in range(count, 0, -1):
                page.keyboard.press("ArrowLeft")
                expect(page.locator("#position")).to_have_text(f"{number} of {count}")
                earlier = page.locator("#log li:first-child:not(:has(button)) .line")
                lines += earlier.all_inner_texts()
                if number < count:
                    lines += page.locator("#decision .line").all_inner_texts()
    plays = [line.partition(" played ")[2].split(", ") for line in lines if " played " in line]
    shown = sum(int(re.match(r"(?:(\d+)x )?", one)[1] or 1) for some in plays for one in some)
    assert shown == of_the_ally["play_card"] > 5, of_the_ally


def _floor(state):
    return (state["observation"]["run"] or {}).get("floor")


def _is_current(update, player):
    return update["now"]["state"]["state_id"] == player.direct.get("state")["state_id"]
