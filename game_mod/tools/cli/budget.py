"""The flags that bound what a command's bots spend on language models."""

from game_mod.tools.cli.arguments import parser_of
from game_mod.tools.cli.declaring import flag
from game_mod.tools.learning.bots.budget import DEFAULT_TOKENS, DEFAULT_USD, check_limit

_LIMIT = parser_of(check_limit, is_number=True)
BUDGET = (
    flag(
        "--budget-usd N",
        f"the most US dollars that this command spends on models (default: {DEFAULT_USD}, "
        "unless --budget-tokens is given)",
        _LIMIT,
    ),
    flag(
        "--budget-tokens N",
        f"the most tokens that this command uses (default: {DEFAULT_TOKENS}, "
        "unless --budget-usd is given)",
        _LIMIT,
    ),
)
