"""More names that `game_mod` offers. They load apart, so that a bot or a client starts sooner."""

# The sorter would give each name a statement of its own.
# isort: skip_file

from game_mod.tools.learning.evaluation.evaluate import (
    Evaluation as Evaluation,
    evaluate as evaluate,
)
from game_mod.tools.learning.evaluation.figures import Standing as Standing, Verdict as Verdict
from game_mod.tools.learning.evaluation.results import Result as Result
from game_mod.tools.learning.evaluation.statistics import Estimate as Estimate
