"""Acting and settling."""

import itertools
from dataclasses import replace

import pytest

from game_mod.ingame.core.operation import Reason, Stage
from game_mod.testing import Glance, Move, ScriptedHost
from tests.support.bench import FRAME, Bench


def bench_with(move, **limits):
    script = {"a": {"go": move}, "b": {"back": Move("a")}, "c": {"back": Move("a")}}
    return Bench(ScriptedHost(script), **limits)


def outcome(receipt):
    return receipt.stage, receipt.reason


def test_an_action_starts_on_the_next_frame_and_settles_at_the_next_decision():
    bench = bench_with(Move("b", frames=90))
    before = bench.read()
    operation = bench.submit("go", before)
    bench.frames()
    assert bench.host.inputs == ["go"]

    bench.frames(90 + bench.limits.quiet_frames)
    assert operation.receipt.stage is Stage.RUNNING
    notifications = bench.notifications
    bench.frames()
    after = operation.receipt.snapshot
    assert (operation.receipt.stage, after.observation) == (Stage.SETTLED, "b")
    assert [action.id for action in after.actions] == ["back"]
    assert bench.notifications == notifications + 1


def test_an_action_with_no_visible_effect_settles_at_a_higher_generation():
    bench = bench_with(Move("a", frames=0))
    before = bench.read()
    bench.frames(100)  # so that nobody is watching
    receipt = bench.finish(bench.submit("go", before))
    assert (receipt.stage, receipt.snapshot.observation) == (Stage.SETTLED, "a")
    assert receipt.snapshot.generation == before.generation + 1


@pytest.mark.parametrize(("gap", "screen"), [(6, "c"), (7, "b")])
def test_the_quiet_window_covers_gaps_up_to_its_length(gap, screen):
    bench = bench_with(Move("b", then="c", gap=gap), quiet_frames=6)
    assert bench.finish(bench.submit("go", bench.read())).snapshot.observation == screen


def test_no_action_is_offered_while_one_is_running():
    bench = bench_with(Move("b", frames=5, then="c"))
    operation = bench.submit("go", bench.read())
    bench.frames()
    while not operation.receipt.is_final:
        snapshot = bench.snapshots.read()
        assert snapshot is None or snapshot.actions == ()
        bench.frames()


def test_a_declined_action_is_rejected_and_leaves_the_state_current():
    bench = bench_with(Move("b", fault="declined"))
    before = bench.read()
    assert outcome(bench.finish(bench.submit("go", before))) == (Stage.REJECTED, Reason.DECLINED)
    assert (bench.read(), bench.host.inputs) == (before, [])


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("throws", Reason.HOST_FAULT),
        ("fails", Reason.HOST_FAULT),
        ("ignored", Reason.DEADLINE),
        ("hangs", Reason.DEADLINE),
    ],
)
def test_an_unproven_action_stays_unknown_and_play_resumes(fault, reason, caplog):
    bench = bench_with(Move("b", fault=fault))
    before = bench.read()
    operation = bench.submit("go", before)
    assert outcome(bench.finish(operation)) == (Stage.UNKNOWN, reason)
    assert bench.clock() < bench.limits.action_timeout + 1
    assert f"{reason}: the outcome of go is unknown" in caplog.text
    assert outcome(bench.finish(bench.submit("go", before, "again")))[1] is Reason.STALE

    bench.host.show("b")
    bench.frames()
    assert bench.finish(bench.submit("back", bench.read(), "next")).stage is Stage.SETTLED
    assert operation.receipt.stage is Stage.UNKNOWN


@pytest.mark.parametrize(
    ("glance", "limit"),
    [
        (lambda now: Glance(mark=now, at_rest=True), 10),
        (lambda now: Glance(mark=0, at_rest=False, is_working=True), 10),
        (lambda now: Glance(mark=0, at_rest=False), 2),
    ],
)
def test_progress_puts_off_the_deadline_but_not_for_ever(glance, limit):
    bench = bench_with(Move("b"), action_timeout=2, longest_action=10)
    operation = bench.submit("go", bench.read())
    bench.frames()
    began = bench.clock()
    bench.host.glance = lambda: glance(bench.clock())
    assert outcome(bench.finish(operation)) == (Stage.UNKNOWN, Reason.DEADLINE)
    assert bench.clock() - began == pytest.approx(limit, abs=3 * FRAME)


def test_a_change_by_somebody_else_is_no_evidence():
    bench = bench_with(Move("b", fault="ignored"))
    operation = bench.submit("go", bench.read())
    bench.frames()
    bench.host.show("b")
    assert bench.finish(operation).stage is Stage.UNKNOWN


@pytest.mark.parametrize("watched", [True, False])
def test_staleness_is_checked_on_the_game_thread_just_before_acting(watched):
    bench = bench_with(Move("b"))
    bench.host.show("b")
    seen = bench.read()
    bench.frames(0 if watched else 100)
    operation = bench.submit("back", seen)
    bench.host.show("c")  # where "back" is legal too
    receipt = bench.finish(operation)
    assert outcome(receipt) == (Stage.REJECTED, Reason.STALE)
    assert (receipt.snapshot.observation, bench.host.inputs) == ("c", [])


def test_a_change_that_only_the_full_look_shows_makes_an_action_stale():
    bench = bench_with(Move("b"))
    seen = bench.read()
    view = bench.host.observe()
    bench.host.observe = lambda: replace(view, observation="a, but for its text")
    assert outcome(bench.finish(bench.submit("go", seen))) == (Stage.REJECTED, Reason.STALE)


@pytest.mark.parametrize(("quiet_frames", "looks"), [(5, 1), (12, 2)])
def test_only_a_long_window_has_an_early_look_and_the_last_look_still_counts(quiet_frames, looks):
    bench = bench_with(Move("b"), quiet_frames=quiet_frames)
    operation = bench.submit("go", bench.read())
    bench.frames()
    observe, numbers = bench.host.observe, itertools.count(1)
    bench.host.observe = lambda: replace(observe(), observation=f"look {next(numbers)}")
    assert bench.finish(operation).snapshot.observation == f"look {looks}"


def test_a_game_that_cannot_be_read_is_not_acted_on():
    bench = bench_with(Move("b"))
    seen = bench.read()
    bench.host.observe = lambda: 1 / 0
    assert outcome(bench.finish(bench.submit("go", seen))) == (Stage.REJECTED, Reason.UNREADABLE)
    assert bench.host.inputs == []


def test_a_moment_of_being_unreadable_does_not_lose_a_running_action():
    bench = bench_with(Move("b", frames=10))
    operation = bench.submit("go", bench.read())
    bench.frames(2)
    bench.host.glance = lambda: 1 / 0
    bench.frames(2)
    del bench.host.glance
    assert bench.finish(operation).stage is Stage.SETTLED


def test_an_action_that_waited_too_long_for_a_frame_never_runs():
    bench = bench_with(Move("b"))
    operation = bench.submit("go", bench.read())
    bench.clock.advance(bench.limits.start_timeout - FRAME / 2)
    assert outcome(bench.finish(operation)) == (Stage.CANCELLED, Reason.EXPIRED)
    assert bench.host.inputs == []


def test_a_withdrawal_during_the_last_look_wins():
    bench = bench_with(Move("b"))
    operation = bench.submit("go", bench.read())
    observe = bench.host.observe

    def cancel_from_another_thread():
        bench.ledger.cancel(operation)
        return observe()

    bench.host.observe = cancel_from_another_thread
    assert (bench.finish(operation).stage, bench.host.inputs) == (Stage.CANCELLED, [])


def queue_calls(bench, count, seconds):
    return [
        bench.ledger.call_on_game_thread(lambda: bench.clock.advance(seconds)) for _ in range(count)
    ]


def done(futures):
    return sum(future.done() for future in futures)


def test_cheap_jobs_share_a_frame_and_the_rest_carries_over_in_order():
    bench = bench_with(Move("b"))
    cheap = queue_calls(bench, 10, 0.0001)
    bench.frames()
    assert done(cheap) == 10

    dear = queue_calls(bench, 7, 0.0008)
    for expected in (3, 6, 7):
        bench.frames()
        assert [future.done() for future in dear] == [True] * expected + [False] * (7 - expected)


def test_waiting_for_the_gil_uses_up_the_budget_but_a_pump_still_makes_progress():
    bench = bench_with(Move("b"))
    futures = queue_calls(bench, 3, 0)
    assert bench.dispatcher.pump(waited=0.005)
    assert done(futures) == 1


def test_a_pass_takes_only_what_was_waiting_and_one_failure_does_not_stop_it():
    bench = bench_with(Move("b"))
    failing = bench.ledger.call_on_game_thread(lambda: 1 / 0)
    withdrawn = bench.ledger.call_on_game_thread(pytest.fail)
    producer = bench.ledger.call_on_game_thread(lambda: bench.ledger.call_on_game_thread(str))
    assert withdrawn.cancel()
    bench.frames()
    assert isinstance(failing.exception(0), ZeroDivisionError)
    assert not producer.result(0).done()
