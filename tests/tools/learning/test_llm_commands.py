"""The bot `llm` plays in a game, through the commands, with a mock server."""

import json
import subprocess
import threading

import pytest

import game_mod
from tests.support.evaluation import evaluate, results_in
from tests.support.model_server import (
    fails,
    first_moves,
    is_silent,
    kept_calls,
    model_server,
    without_keys,
)
from tests.support.servers import GAME_MOD

KEY = "a-key-of-no-usual-form"
NOTE = "It looks best."
SCENARIO = 'version = 1\ncharacter = "IRONCLAD"\nencounter = "ATTIC_KING_BOSS"\nhp = 20\n'


@pytest.fixture
def server(monkeypatch):
    without_keys(monkeypatch)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with model_server() as server:
        yield server


def test_a_budget_stops_all_games_without_a_loss_and_a_higher_one_resumes(
    server, tmp_path, monkeypatch
):
    monkeypatch.setenv("MINE", "the-first-key")
    output, both_have_asked = tmp_path / "results", threading.Barrier(2, timeout=200)
    (tmp_path / "strategy.md").write_text("Be bold.")
    (tmp_path / "fight.toml").write_text(SCENARIO)
    bot = f"llm,model=m:7b,base_url={server.url},prompt=strategy.md,max_tokens=50,key_variable=MINE"
    work = (bot, "--scenarios", "fight.toml", "--seeds", 2, "--games", 2)

    def model(request):
        if len(server.requests) <= 2:
            both_have_asked.wait()
        return first_moves(request)

    server.model = model
    printed = evaluate(output, *work, "--budget-tokens", 6000, status=1)
    assert "budget_spent: --budget-tokens 6000 has no room" in printed
    assert "Stopped. 0 of 2 runs are done" in printed
    stopped, paid = results_in(output), len(server.requests)
    assert [(one["won"], one["error"][:12]) for one in stopped] == [(None, "budget_spent")] * 2
    assert 2 <= paid <= 6000 // 1050
    assert sum(one["discarded_metrics"]["calls"] for one in stopped) == paid
    assert len(kept_calls(output)) == paid
    assert (
        "the budget has stopped, which count in no figure: 2"
        in (output / "report.html").read_text()
    )

    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("MINE", KEY)
    server.script.extend([fails(429, f"Slow down, {KEY}.", Retry_After=0.01), "Hmm."])
    evaluate(output, *work, "--budget-tokens", 100_000)
    results = results_in(output)
    assert [one["outcome"] for one in results] == ["defeat"] * 2
    assert sum(one["discarded_metrics"]["calls"] for one in results) == paid
    totals = {
        name: sum(one["metrics"][name] for one in results)
        for name in ("calls", "failed_calls", "wrong_answers")
    }
    assert totals == {"calls": len(server.requests) - paid, "failed_calls": 1, "wrong_answers": 1}
    assert len(kept_calls(output)) == len(server.requests)
    assert NOTE in {one.note for one in game_mod.read_recording(output / results[0]["recording"])}
    assert server.requests[0]["messages"][0]["content"].endswith("Be bold.")
    assert {one["Authorization"] for one in server.headers[paid:]} == {f"Bearer {KEY}"}
    files = [file.read_text() for file in output.rglob("*") if file.is_file()]
    assert any("Slow down, <secret>" in text for text in files)
    assert not any(KEY in text for text in files)

    (tmp_path / "strategy.md").write_text("Be careful.")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    printed = evaluate(output, *work, status=1)
    assert "strategy.md of llm" in printed
    assert "OPENAI_BASE_URL of llm" in printed


def test_wrong_answers_an_outage_and_a_wrong_key_are_three_different_ends(server, tmp_path):
    outage = [fails(503, "Busy.", Retry_After=0.001)] * 7
    server.script.extend(["No.", "No.", "No.", *outage, fails(401, f"{KEY} is wrong.")])
    bot, output = f"llm,model=m,base_url={server.url}", tmp_path / "results"
    printed = evaluate(output, bot, "--seeds", 5, status=1)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "<secret> is wrong. Check that the key in OPENAI_API_KEY" in printed
    ends = [(one["outcome"], one["won"], one["error"].split(": ")) for one in results_in(output)]
    assert [(outcome, won, error[0]) for outcome, won, error in ends] == [
        ("bot_failed", False, "bot_threw"),
        ("game_failed", None, "bot_unavailable"),
        ("game_failed", None, "key_refused"),
    ]
    assert ends[0][2][1] == "NoValidAnswerError"
    assert len(server.requests) == len(kept_calls(output)) == 11


def test_play_waits_for_a_slow_model_prints_its_reasons_and_has_the_budget(server, tmp_path):
    server.script.append(is_silent)
    bot = f"llm,model=m,base_url={server.url},max_tokens=50,timeout=2.5"
    bot += ",input_price=1,output_price=1"
    command = [GAME_MOD, "play", "--sim", "--bot", bot, "--bot-timeout", "1", "--output", tmp_path]
    ended = subprocess.run([*command, "--budget-usd", "0.007"], capture_output=True, text=True)
    assert ended.returncode == 1
    assert "asked again in 1 s" in ended.stderr
    assert "budget_spent: --budget-usd 0.007 has no room" in ended.stderr
    assert NOTE in ended.stdout
    assert f"calls: {len(server.requests)}\ncost_usd: 0.00" in ended.stdout
    kept = (tmp_path / "kept.jsonl").read_text().splitlines()
    assert [json.loads(line)["value"]["request"] for line in kept] == server.requests


def test_a_key_in_the_address_is_refused_before_any_run_and_is_not_written(server, tmp_path):
    url = server.url.replace("//", "//me:hunter2hunter2@") + "?key=swordfishswordfish"
    printed = evaluate(output := tmp_path / "results", f"llm,model=m,base_url={url}", status=1)
    assert "a key belongs in a variable" in printed
    written = printed + "".join(x.read_text() for x in output.rglob("*") if x.is_file())
    assert "hunter2" not in written
    assert "swordfish" not in written
    assert (server.requests, results_in(output)) == ([], [])
