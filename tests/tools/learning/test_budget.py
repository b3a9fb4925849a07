"""The ledger that the games of one command share."""

import pytest

from game_mod import CannotPlay, Context, ToolError
from game_mod.tools.learning.bots.budget import Account, Amount, Budget, Ledger
from game_mod.tools.learning.bots.desk import Desk
from game_mod.tools.learning.seat import Seat


def never(_seconds):
    raise AssertionError("it waits")


def test_there_is_a_budget_by_default_and_one_limit_lifts_the_other():
    assert Budget.checked(None, None) == (5, 2_000_000)
    assert Budget.checked(50, None) == (50, None)
    assert Budget.checked(None, 0) == (None, 0)


@pytest.mark.parametrize("limit", [-1, float("nan"), float("inf"), "5", True])
def test_a_limit_must_be_a_number(limit):
    with pytest.raises(ToolError, match="budget_usd"):
        Budget.checked(limit, None)


def test_a_game_waits_for_what_another_may_give_back():
    ledger = Ledger(Budget(None, 100))
    first = Account(ledger, never)
    first.reserve(Amount(60))
    Account(ledger, lambda _: first.settle(Amount(60), Amount(40))).reserve(Amount(60))
    assert ledger.spent() == (100, None)


def test_the_end_waits_for_the_requests_under_way_and_lets_no_other_begin():
    ledger = Ledger(Budget(None, 100))
    first = Account(ledger, never)
    first.reserve(Amount(60))
    second = Account(ledger, lambda _: first.settle(Amount(60), Amount(40)))
    with pytest.raises(CannotPlay, match=r"--budget-tokens 100 has no room .* up to 40 tokens"):
        second.reserve(Amount(101))
    with pytest.raises(CannotPlay, match="budget_spent"):
        first.reserve(Amount(1))


def test_what_is_never_settled_stays_spent_and_holds_nobody_up_for_ever():
    ledger, pauses = Ledger(Budget(1, None)), []
    first = Account(ledger, never)
    first.reserve(Amount(1, 0.6))
    with pytest.raises(CannotPlay, match=r"--budget-usd 1\b"):
        Account(ledger, pauses.append).reserve(Amount(1, 0.6))
    assert sum(pauses) == pytest.approx(20 * 60)
    first.close()
    with pytest.raises(CannotPlay):
        Account(ledger, never).reserve(Amount(1, 0.6))
    assert ledger.spent() == (1, 0.6)


def test_a_bot_does_not_wait_for_itself_and_cannot_take_back_more_than_it_reserved():
    ledger = Ledger(Budget(1, 100))
    context = Context(Desk(Seat(), account=Account(ledger, never)).answer)
    held = context.reserve(tokens=60, usd=0.5)
    with pytest.raises(CannotPlay):
        context.reserve(tokens=60)
    with pytest.raises(ToolError, match="below 0"):
        held.settle(tokens=-1)
    held.settle(tokens=10)
    with pytest.raises(ToolError, match="Settle it once"):
        held.settle(tokens=10)
    assert ledger.spent() == (10, 0.5)
