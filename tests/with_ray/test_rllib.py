"""RLlib trains on the environment, set up as docs/guides/training.md shows."""

import math
import re

from tests.support.shared import ROOT


def test_the_example_in_the_docs_trains_in_a_remote_runner(add_node):
    cluster, _ = add_node(2)
    cluster.connect()
    docs = (ROOT / "docs/guides/training.md").read_text().partition("## RLlib")[2]
    exec(re.search(r"(?s)```python\n(.*?)```", docs)[1], names := {})
    config = names["config"].env_runners(num_env_runners=1, sample_timeout_s=500)
    algorithm = config.training(train_batch_size=64, minibatch_size=64, num_epochs=1).build_algo()
    try:
        result = algorithm.train()
    finally:
        algorithm.stop()
    assert result["env_runners"]["num_env_steps_sampled"] == 64
    assert math.isfinite(result["learners"]["default_policy"]["total_loss"])
