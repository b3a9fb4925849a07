"""The bot `llm` in this process, with a mock server and without a game."""

import email.utils
import json
import socket
import time

import pytest

from game_mod import CannotPlay, Context, Problem, TryAgain
from game_mod.protocol import model
from game_mod.tools.learning.bots.budget import Account, Budget, Ledger
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.bots.llm import bot as bot_module
from game_mod.tools.learning.bots.llm.bot import LanguageModel, NoValidAnswerError
from game_mod.tools.learning.bots.llm.endpoint import find_endpoint
from game_mod.tools.learning.bots.llm.prices import Prices
from game_mod.tools.learning.bots.llm.replies import Usage
from game_mod.tools.learning.seat import Seat
from tests.support.model_server import (
    USAGE,
    completion,
    fails,
    is_silent,
    model_server,
    plan,
    resets,
    sends,
    sends_spaces,
    without_keys,
)
from tests.tools.learning.states import action, crowded_fight, state_of

FIGHT = crowded_fight(2, 2, 0)
JAB = "play_card/card:JAB:0/enemy:DUST_MITE:1"
GOOD = plan(JAB, "end_turn")
KEY = "an/unusual+key"


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch):
    without_keys(monkeypatch)


@pytest.fixture
def server():
    with model_server() as server:
        server.model = lambda _: GOOD
        yield server


class Run:
    """The bot, and the desk that answers its context."""

    def __init__(self, server, *script, budget=None, **parameters):
        server.script.extend(script)
        self.ledger = Ledger(budget or Budget())
        self.desk = Desk(Seat(), account=Account(self.ledger, time.sleep))
        self.context = Context(self.desk.answer)
        self.bot = LanguageModel(**{"model": "small", "base_url": server.url} | parameters)

    def choose(self, state=FIGHT):
        choice = self.bot.choose(state, self.context)
        self.context.count(**choice.metrics)
        return choice

    def fail(self, kind):
        with pytest.raises(kind) as raised:
            self.choose()
        return raised.value

    @property
    def kept(self):
        return [json.loads(line)["value"] for line in self.desk.shown_lines(str).splitlines()]


def last_words(server):
    return server.requests[-1]["messages"][-1]["content"]


def test_a_turn_is_one_call_whose_reason_is_the_note_and_which_is_counted_and_kept(server):
    usage = USAGE | {"prompt_tokens_details": {"cached_tokens": 600}}
    run = Run(server, body := completion(GOOD, usage=usage), input_price=2, output_price=10)
    choice = run.choose()
    assert (choice.action, choice.note) == ([JAB, "end_turn"], "It looks best.")
    assert run.desk.metrics == {
        **{"calls": 1, "failed_calls": 0, "wrong_answers": 0, "cost_usd": 0.0025},
        **{"input_tokens": 400, "cached_tokens": 600, "output_tokens": 50},
    }
    (kept,) = run.kept
    assert (kept["request"], kept["status"], kept["reply"]) == (*server.requests, 200, body)
    assert run.ledger.spent() == (1050, pytest.approx(0.0025))
    assert set(kept["request"]) == {"model", "messages", "max_tokens"}


def test_a_forced_move_takes_no_call_and_the_model_hears_of_it(server):
    spent = FIGHT.observation
    moves = [action("end_turn"), action("discard_potion", "potion:STARCH:1")]
    run = Run(server)
    run.context.stopped = Problem(code="x", message="Too dear.", touched="yes", remedy="")
    assert run.choose(state_of(spent.screen, moves, spent.run, spent.fight)).action.id == "end_turn"
    assert (server.requests, run.desk.metrics) == ([], {"forced_moves": 1})
    run.context.stopped = None
    run.choose()
    assert "Too dear.\nTaken, as the only move: end_turn" in last_words(server)


def test_the_context_is_bounded_and_has_the_same_beginning_and_the_latest_notes(server):
    script = [plan(JAB, notes=f"<{n}> " + "long " * 1000) for n in range(30)]
    run = Run(server, *script, plan(JAB), plan(JAB, notes=""))
    log = (model.NumberChange(kind="hp", target=None, amount=n) for n in range(1000))
    seen = FIGHT.observation.model_copy(update={"log": tuple(log)})
    for _ in range(33):
        run.choose(FIGHT.model_copy(update={"observation": seen}))
    assert len({json.dumps(request["messages"][:-1]) for request in server.requests}) == 1
    questions = [request["messages"][1]["content"] for request in server.requests]
    assert max(map(len, questions)) < len(questions[0]) + 1000 + 10 * 604
    assert len({len(question) for question in questions[10:30]}) == 1
    assert "<28> long" in questions[29]
    assert "<28>" not in questions[30]
    assert "<29> long" in questions[31]
    assert questions[32].startswith("Your notes:\nnone")


DRAFT = plan("end_turn")
READABLE = {
    "fenced": f"```json\n{GOOD}\n```",
    "in prose": f"The set {{a, b}} is small. So: {GOOD} Good luck! {{}}",
    "corrected": f"{DRAFT}\nNo, wait.\n{GOOD}",
    "thinking": f"<think>Perhaps {DRAFT}</think>\n{GOOD}",
    "thinking after": f"{GOOD}<THINK>Or {DRAFT}",
    "thinking without its opening tag": f"{DRAFT} hmm</think>{GOOD}",
    "a line break in a string": GOOD.replace("It looks", "It\nlooks"),
    "spaces around ids": plan(f" {JAB}", "end_turn\n"),
    "half a character": GOOD.replace("best", r"\ud83d"),
    "notes as a list": plan(JAB, "end_turn", notes=["a", {"b": 1}]),
    "parts": completion([{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": GOOD}]),
    "rambling on": completion(f"```json\n{GOOD}\n``` and and and", "length"),
    "spaces first": sends(200, b"\n \n" + json.dumps(completion(GOOD)).encode()),
    "not a number": completion(GOOD) | {"logprob": float("nan")},
}


@pytest.mark.parametrize("reply", READABLE.values(), ids=READABLE)
def test_an_answer_is_found_as_models_really_give_it(server, reply):
    run = Run(server, reply)
    choice = run.choose()
    assert (choice.action, len(server.requests)) == ([JAB, "end_turn"], 1)
    assert choice.note.encode().startswith(b"It")


WRONG = {
    "no JSON": ("I would jab.", "no JSON object"),
    "other JSON": ('{"move": 1}', "no JSON object"),
    "broken JSON": ("{'actions': ['end_turn']}", "not valid: Expecting property name"),
    "braces": ('{"a":' * 50_000, "not valid"),
    "cut off": (completion(GOOD[:-9], "length"), "cut off"),
    "cut off after a draft": (completion(f"Maybe {DRAFT} or", "length"), "cut off"),
    "cut off in thought": (completion(f"<think>{DRAFT}", "length"), "cut off"),
    "all spent on thought": (completion(None, "length"), "cut off"),
    "only thought": (completion("", usage=None, reasoning_content=DRAFT), "empty"),
    "null": (completion(None), "empty"),
    "refusal": (completion(None, refusal="I cannot help."), "no JSON object"),
    "no actions": (plan(), "one or more ids"),
    "numbers": (plan(1, 2), "each as a string"),
    "too many": (plan(*[JAB] * 65), "at most 64"),
    "placeholder": (plan("play_card/card:JAB:0/<enemy>"), "in angle brackets"),
    "not in hand": (plan("play_card/card:JAB:9"), "not in your hand"),
}


@pytest.mark.parametrize(("reply", "why"), WRONG.values(), ids=WRONG)
def test_the_model_is_told_why_an_answer_was_wrong_and_tries_again(server, reply, why):
    run = Run(server, reply)
    assert run.choose().action == [JAB, "end_turn"]
    first, second = (request["messages"] for request in server.requests)
    assert second[:2] == first
    assert [message["role"] for message in second[2:]] == ["assistant", "user"]
    assert 0 < len(second[2]["content"]) <= 1000
    assert why in second[3]["content"]
    assert (run.desk.metrics["wrong_answers"], run.desk.metrics["failed_calls"]) == (1, 0)
    run.choose()
    assert len(server.requests[-1]["messages"]) == 2


def test_wrong_answers_fail_the_run_and_an_outage_between_them_changes_nothing(server):
    run = Run(server, "a", "b", fails(500, "down"), "c")
    run.fail(TryAgain)
    assert "no valid answer in 3 tries" in str(run.fail(NoValidAnswerError))
    assert server.requests[2] == server.requests[3]
    counts = [run.desk.metrics[name] for name in ("calls", "failed_calls", "wrong_answers")]
    assert counts == [4, 1, 3]


# With each: what the cause says, and whether the provider may have charged for it.
PASSING = {
    "429": (fails(429, "slow down"), "429: slow down", False),
    "500": (fails(500, "oops"), "500: oops", True),
    "503": (fails(503, "busy"), "503: busy", False),
    "a proxy's page": (sends(502, b"<html>Bad gateway</html>"), "Bad gateway", True),
    "408": (fails(408, "late"), "408", True),
    "reset": (resets, "failed: Re", True),
    "silence": (is_silent, "ReadTimeout", True),
    "spaces for ever": (sends_spaces, "ReadTimeout", True),
    "body cut short": (sends(200, b'{"choi', Content_Length=99), "RemoteProtocolError", True),
    "error cut short": (sends(500, b'{"erro', Content_Length=99), "RemoteProtocolError", True),
    "body is no JSON": (sends(200, b'{"choices": [\xff'), "no chat completion", True),
    "body is a list": (sends(200, []), "no chat completion", True),
    "body is huge": (sends(200, b" " * 2**23), "larger than", True),
    "empty choices": ({"choices": []}, "no choices", True),
    "null choices": ({"choices": None}, "no choices", True),
    "nothing written": (completion(None, usage=None), "empty", True),
    "error in a 200": ({"error": {"code": 502, "message": "upstream"}}, "502: upstream", True),
    "error in a choice": ({"choices": [{"error": {"message": "lost"}}]}, "lost", True),
    "filtered": (completion("I", "content_filter", usage=None), "content_filter", True),
}


@pytest.mark.parametrize(("step", "why", "is_charged"), PASSING.values(), ids=PASSING)
def test_a_providers_failure_is_tried_again_and_counted_apart(server, step, why, is_charged):
    timeout = 0.1 if why == "ReadTimeout" else 60
    run = Run(server, step, timeout=timeout)
    assert why in str(run.fail(TryAgain))
    unmetered = {"unmetered_calls": 1} if is_charged else {}
    assert run.desk.metrics == {"calls": 1, "failed_calls": 1} | unmetered
    assert run.ledger.spent().tokens > 8192 if is_charged else run.ledger.spent().tokens == 0
    assert len(run.kept) == 1
    assert run.desk.allowed_seconds > timeout


def test_a_server_that_is_not_there_costs_nothing(server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        run = Run(server, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        assert "ConnectError" in str(run.fail(TryAgain))
    assert run.ledger.spent() == (0, None)


def test_the_pause_is_at_least_what_the_server_asks_for_and_grows(server):
    def limited(after):
        return fails(429, "slow down", Retry_After=after)

    run = Run(server, *[limited(20)] * 3, limited(90), GOOD, limited(20), limited("soon"))
    assert [run.fail(TryAgain).after for _ in range(4)] == [20, 40, 60, 90]
    run.choose()
    assert [run.fail(TryAgain).after for _ in range(2)] == [20, None]
    server.script.append(limited(email.utils.formatdate(time.time() + 10_000, usegmt=True)))
    assert 9000 < run.fail(TryAgain).after <= 10_000


LASTING = {
    "401": (fails(401, "who?"), "key_refused", "key_variable"),
    "403": (sends(403, [{"error": {"message": "no"}}]), "key_refused", "key_variable"),
    "402": (fails(402, "pay"), "quota_spent", "credit"),
    "quota as 429": (fails(429, "pay", "insufficient_quota"), "quota_spent", "credit"),
    "402 in a 200": ({"error": {"code": 402, "message": "pay"}}, "quota_spent", "credit"),
    "404": (fails(404, "no such model"), "model_not_found", "/v1"),
    "redirect": (sends(307, b"", Location="/v1/chat/completions"), "model_not_found", "base_url"),
    "temperature": (fails(400, "temperature is not supported"), "request_refused", "Change"),
    "limit": (fails(400, "max_tokens: it supports at most 4096"), "request_refused", "max_tokens"),
    "422": (sends(422, {"detail": "unknown field"}), "request_refused", "Change"),
}


@pytest.mark.parametrize(("step", "code", "remedy"), LASTING.values(), ids=LASTING)
def test_a_failure_that_cannot_pass_ends_the_command_at_once(server, step, code, remedy):
    stop = Run(server, step, temperature=0, reasoning_effort="low").fail(CannotPlay)
    assert (stop.code, remedy in stop.remedy) == (code, True)
    (request,) = server.requests
    assert (request["temperature"], request["reasoning_effort"]) == (0, "low")


def test_what_a_server_rejects_of_our_own_choices_is_left_out_from_then_on(server):
    newer = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    rejections = [newer, "Extra field: cache_control", "System role not supported"]
    run = Run(server, *(fails(400, one) for one in rejections), model="anthropic/Claude-x")
    run.choose()
    first, _, third, last = server.requests
    (marked,) = first["messages"][0]["content"]
    assert marked["cache_control"] == {"type": "ephemeral"}
    assert third["messages"][0] == {"role": "system", "content": marked["text"]}
    assert (last["max_completion_tokens"], "max_tokens" in last) == (8192, False)
    assert last["messages"][0]["role"] == "user"
    assert last["messages"][0]["content"].startswith(marked["text"])
    run.choose()
    assert (run.desk.metrics["calls"], run.desk.metrics["failed_calls"]) == (5, 3)
    server.script.append(fails(400, newer))
    assert run.fail(CannotPlay).code == "request_refused"


@pytest.mark.parametrize(
    "usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": -5}, "many"]
)
def test_a_reply_without_usage_has_no_tokens_and_uses_up_all_that_it_might_have(server, usage):
    run = Run(server, completion(GOOD, usage=usage), input_price=1, output_price=1)
    run.choose()
    counts = {"calls": 1, "failed_calls": 0, "wrong_answers": 0, "unmetered_calls": 1}
    assert run.desk.metrics == counts
    tokens, usd = run.ledger.spent()
    size = sum(len(message["content"].encode()) for message in server.requests[0]["messages"])
    assert (tokens, usd) == (size + 200 + 8192, tokens / 1e6)


def test_a_cost_is_given_only_if_it_is_known(server):
    run = Run(server, GOOD, model="gpt-4o")
    run.choose()
    assert not {"cost_usd", "cached_tokens"} & run.desk.metrics.keys()
    server.script.append(completion(GOOD, usage=USAGE | {"cost": 0.25, "total_tokens": 1450}))
    run.choose()
    assert (run.desk.metrics["cost_usd"], run.desk.metrics["output_tokens"]) == (0.25, 500)


def test_the_price_list_knows_cached_tokens_and_the_dearest_case():
    openai = Prices("gpt-4o", "https://api.openai.com/v1", None)
    assert openai.of(Usage(1000, 100, cached=400)) == pytest.approx(0.0015 + 0.0005 + 0.001)
    anthropic = Prices("claude-sonnet-4-5", "https://api.anthropic.com/v1", None)
    assert anthropic.most_for(Usage(1000, 100)) == pytest.approx(0.00375 + 0.0015)
    assert openai._replace(model="unheard-of").most_for(Usage(1, 1)) is None
    assert openai._replace(model="moderation").of(Usage(1, 1)) is None


@pytest.mark.parametrize("budget", [Budget(None, 20_000), Budget(0.02, None)])
def test_no_request_is_sent_that_could_pass_the_budget(server, budget):
    usage = {"prompt_tokens": 2000, "completion_tokens": 3000}
    server.model = lambda _: completion(GOOD, usage=usage)
    run = Run(server, budget=budget, max_tokens=3000, input_price=1, output_price=1)
    for _ in range(3):
        run.choose()
    assert run.fail(CannotPlay).code == "budget_spent"
    assert (len(server.requests), run.desk.metrics["calls"]) == (3, 3)


def test_a_budget_in_dollars_alone_refuses_a_model_without_a_price(server):
    assert Run(server, budget=Budget.checked(9, None)).fail(CannotPlay).code == "price_unknown"
    assert not server.requests


def test_a_local_server_needs_no_key_and_is_not_reached_through_a_proxy(server, monkeypatch):
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "the-key-of-an-administrator")
    with model_server() as proxy:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        Run(server, base_url=f"{server.url}/chat/completions/").choose()
    assert not proxy.requests
    assert "Authorization" not in server.headers[0]
    assert "administrator" not in str(server.headers[0])


@pytest.mark.parametrize("key", [KEY, "s3cret"])
def test_the_key_is_sent_and_is_hidden_where_the_server_echoes_it(server, monkeypatch, key):
    monkeypatch.setenv("MINE", f"{key}\r\n")
    escaped = json.dumps({"error": f"{key} is late"}).replace("/", r"\/").encode()
    script = sends(500, escaped), sends(502, f"<p>{key}".encode()), fails(401, f"Wrong: {key}.")
    run = Run(server, *script, key_variable="MINE")
    errors = [str(run.fail(kind)) for kind in (TryAgain, TryAgain, CannotPlay)]
    assert server.headers[0]["Authorization"] == f"Bearer {key}"
    assert all("<secret>" in error for error in errors)
    assert "the key in MINE" in errors[2]
    assert key not in f"{errors}{run.kept}"


@pytest.mark.parametrize(
    ("url", "key_variable", "usual_url", "key"),
    [
        (None, None, "", "openai"),
        ("http://localhost:1/v1", None, "", "openai"),
        ("http://[::1]:1/v1", None, "", "openai"),
        ("https://openrouter.ai/api/v1", None, "", "router"),
        ("https://other.example/v1", None, "", ""),
        ("https://api.openai.com.other.example/v1", None, "", ""),
        ("http://other.example/v1", None, "", ""),
        ("http://other.example/v1", "OPENAI_API_KEY", "", "openai"),
        (None, None, "https://other.example/v1/", "openai"),
        (None, None, "https://api.x.ai/v1", "openai"),
        (None, None, "https://openrouter.ai/api/v1", "router"),
        (None, None, "http://other.example/v1", ""),
        ("https://third.example/v1", None, "https://other.example/v1", ""),
    ],
)
def test_a_key_is_chosen_only_for_its_own_provider(monkeypatch, url, key_variable, usual_url, key):
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    monkeypatch.setenv("OPENROUTER_API_KEY", "router")
    monkeypatch.setenv("OPENAI_BASE_URL", usual_url)
    assert find_endpoint(url, key_variable).key == key


@pytest.mark.parametrize(
    ("parameters", "code", "words"),
    [
        ({"model": ""}, "invalid_bot", "llm,model=NAME"),
        ({"base_url": None}, "key_missing", "OPENAI_API_KEY"),
        ({"base_url": "https://api.x.ai/v1"}, "key_missing", "XAI_API_KEY"),
        ({"key_variable": "hunter2"}, "key_missing", "that key_variable names"),
        ({"key_variable": "QUOTED"}, "invalid_key", "QUOTED holds"),
        ({"base_url": "localhost:8000"}, "invalid_bot", "http://"),
        ({"base_url": "http://localhost:port"}, "invalid_bot", "http://"),
        ({"base_url": "http://api.openai.com/v1"}, "invalid_bot", "only https"),
        ({"base_url": "http://me:hunter2@localhost/v1"}, "invalid_bot", "in a variable"),
        ({"base_url": "http://localhost/v1?key=hunter2"}, "invalid_bot", "in a variable"),
        ({"prompt": "missing.txt"}, "invalid_prompt", "missing.txt"),
        ({"prompt": "empty.txt"}, "invalid_prompt", "no text"),
        ({"prompt": "huge.txt"}, "invalid_prompt", "larger than"),
        ({"max_tokens": 0}, "invalid_bot", "max_tokens"),
        ({"timeout": float("nan")}, "invalid_bot", "timeout"),
        ({"input_price": 1}, "invalid_bot", "output_price"),
    ],
)
def test_a_mistake_is_found_before_any_request(monkeypatch, tmp_path, parameters, code, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QUOTED", '"hunter2"')
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "huge.txt").write_text("a" * 2**19)
    with pytest.raises(CannotPlay) as raised:
        LanguageModel(**{"model": "small", "base_url": "http://127.0.0.1:1/v1"} | parameters)
    assert (raised.value.code, words in str(raised.value)) == (code, True)
    assert "hunter2" not in str(raised.value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(bot_module, "find_spec", lambda _: None)
    with pytest.raises(CannotPlay, match=r"extra_missing.*\[llm\]"):
        LanguageModel("small")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_prompt_file_replaces_the_strategy_however_it_was_saved(server, tmp_path, encoding):
    (file := tmp_path / "prompt.md").write_bytes("Take 隕石.\r\nUse {x}.\r\n".encode(encoding))
    Run(server, prompt=str(file)).choose()
    rules = server.requests[0]["messages"][0]["content"]
    assert rules.endswith("as they are.\n\nTake 隕石.\nUse {x}.")
