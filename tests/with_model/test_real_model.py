"""A small, real model plays through `game-mod evaluate`. No test asks that it play well."""

import json
import os
import time
from contextlib import suppress

import httpx2
import pytest

from game_mod.tools.system.tether import tethered
from tests.support.evaluation import evaluate, results_in
from tests.support.model_server import without_keys
from tests.support.ports import free_port
from tests.support.shared import ROOT

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SEEDS = 10 if os.environ.get("STRESS") else 1
MAX_TOKENS = 128


@pytest.fixture
def url(monkeypatch):
    without_keys(monkeypatch)
    port = free_port()
    command = [str(ROOT / ".venv-model/bin/transformers"), "serve", MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    # Threads that wait for each other are very slow while other tests use the cores.
    settings = {"OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with tethered(command, env=os.environ | settings) as server:
        while not is_up(port):
            assert server.poll() is None
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"


def is_up(port):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False


def test_each_run_has_an_outcome_and_the_counts_that_the_server_gave(url, tmp_path):
    bot = f"smol=llm,model={MODEL},base_url={url},temperature=0,max_tokens={MAX_TOKENS}"
    output, budget = tmp_path / "results", ("--budget-tokens", 100_000 * SEEDS)
    print(evaluate(output, bot, "random", "greedy", "--seeds", SEEDS, *budget))
    results = [result for result in results_in(output) if result["bot"] == "smol"]
    assert len(results) == SEEDS
    for result in results:
        lines = (output / result["kept"]).read_text().splitlines()
        calls, metrics = [json.loads(line)["value"] for line in lines], result["metrics"]
        print({key: result[key] for key in ("seed", "floor", "decisions", "seconds", "error")})
        print(*(call["reply"]["choices"][0]["message"]["content"] for call in calls), sep="\n--\n")
        assert result["error"] is None or "NoValidAnswerError" in result["error"]
        assert (metrics["calls"], metrics["failed_calls"]) == (len(calls), 0)
        assert "cost_usd" not in metrics
        usages = [call["reply"]["usage"] for call in calls]
        assert metrics["input_tokens"] == sum(usage["prompt_tokens"] for usage in usages) > 0
        assert metrics["output_tokens"] == sum(usage["completion_tokens"] for usage in usages) > 0
        # The budget rests on these two bounds.
        for call, usage in zip(calls, usages, strict=True):
            size = sum(len(one["content"].encode()) for one in call["request"]["messages"])
            assert usage["prompt_tokens"] <= size
            assert usage["completion_tokens"] <= MAX_TOKENS
