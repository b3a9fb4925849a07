"""The games on all nodes of a cluster share one budget."""

import threading

from tests.support.evaluation import evaluate, results_in
from tests.support.model_server import first_moves, kept_calls, model_server, without_keys


def test_one_budget_stops_the_games_of_two_nodes(tmp_path, monkeypatch, add_node):
    without_keys(monkeypatch)
    cluster, _ = add_node(1)
    add_node(1)
    (tmp_path / "strategy.md").write_text("Be bold.")
    output, both_have_asked = tmp_path / "results", threading.Barrier(2, timeout=300)

    def model(request):
        if len(server.requests) <= 2:
            both_have_asked.wait()
        return first_moves(request)

    with model_server() as server:
        server.model = model
        bot = f"llm,model=m,base_url={server.url},prompt=strategy.md,max_tokens=50"
        how = ("--seeds", 4, "--games", 2, "--ray", cluster.address, "--budget-tokens", 10_000)
        printed = evaluate(output, bot, *how, status=1)
    assert "budget_spent: --budget-tokens 10000 has no room" in printed
    results, paid = results_in(output), len(server.requests)
    assert [(one["won"], one["error"][:12]) for one in results] == [(None, "budget_spent")] * 2
    assert 6 <= paid <= 10_000 // 1050
    assert sum(one["discarded_metrics"]["calls"] for one in results) == paid
    assert len(kept_calls(output)) == paid
