"""Snapshots: what a read costs, and that it is never out of date."""

import itertools
from collections import Counter
from dataclasses import replace

import pytest

from game_mod.ingame.core.snapshots import UnreadableError
from game_mod.testing import Glance, Move, ScriptedHost
from tests.support.bench import Bench


class CountingHost(ScriptedHost):
    def __init__(self):
        super().__init__({"a": {"go": Move("b")}, "b": {"back": Move("a")}})
        self.looks = Counter()

    def glance(self):
        self.looks["glance"] += 1
        return super().glance()

    def observe(self):
        self.looks["observe"] += 1
        return super().observe()


@pytest.fixture
def bench():
    return Bench(CountingHost())


def test_nothing_is_pumped_until_somebody_reads_nor_once_they_have_left(bench):
    bench.frames(10_000)
    assert bench.pumps == 0
    bench.read()
    bench.frames(61)
    pumps = bench.pumps
    bench.frames(10_000)
    assert bench.pumps == pumps


def test_any_number_of_reads_cost_one_glance_a_frame_and_share_a_snapshot(bench):
    first = bench.read()
    bench.host.looks.clear()
    for _ in range(20):
        assert all(bench.snapshots.read() is first for _ in range(50))
        bench.frames()
    assert bench.host.looks == {"glance": 20}


def test_an_action_is_looked_at_only_at_its_ends_unless_somebody_reads_meanwhile(bench):
    operation = bench.submit("go", bench.read())
    bench.frames()
    bench.host.looks.clear()
    after = bench.finish(operation).snapshot
    assert bench.host.looks["observe"] == 1
    assert bench.snapshots.read() is after
    bench.submit("back", after, "second")
    bench.frames()
    assert bench.read().actions == ()


def test_after_a_quiet_spell_the_first_read_waits_for_a_fresh_look(bench):
    old = bench.read()
    bench.frames(100)
    bench.host.show("b")
    assert bench.snapshots.read() is None
    notifications = bench.notifications
    bench.until(lambda: bench.notifications > notifications)
    new = bench.snapshots.read()
    assert (new.observation, new.generation) == ("b", old.generation + 1)
    assert new.actions


def test_a_snapshot_is_not_served_once_frames_have_stopped(bench):
    snapshot = bench.read()
    bench.clock.advance(0.2)
    assert bench.snapshots.read() is None
    bench.clock.advance(3)  # longer than a read keeps the game watched
    bench.frames()
    assert bench.snapshots.read() is snapshot


def test_a_change_that_the_glance_misses_is_found_by_a_later_full_look(bench):
    bench.read()
    view = bench.host.observe()
    bench.host.observe = lambda: replace(view, observation="a, but for its text")
    bench.frames(31)
    assert bench.snapshots.read().observation == "a, but for its text"


def test_a_game_that_never_holds_still_is_shown_without_actions(bench):
    marks = itertools.count()
    bench.host.glance = lambda: Glance(next(marks), at_rest=True)
    assert bench.read().actions == ()


def test_a_failed_look_is_reported_and_logged_once_and_the_game_can_recover(bench, caplog):
    snapshot = bench.read()
    bench.host.glance = lambda: 1 / 0
    bench.frames(5)
    with pytest.raises(UnreadableError):
        bench.snapshots.read()
    assert caplog.text.count("division by zero") == 1

    del bench.host.glance
    bench.frames()
    assert bench.read() is snapshot


def test_looks_that_overrun_the_budget_are_spaced_out(bench):
    bench.read()
    glance = bench.host.glance

    def slow_glance():
        bench.clock.advance(3.5 * bench.limits.frame_budget)
        return glance()

    bench.host.glance = slow_glance
    bench.host.looks.clear()
    bench.frames(20)
    assert bench.host.looks["glance"] == 5


def test_slow_frames_skip_no_more_looks_than_a_reader_can_wait_for():
    bench = Bench(CountingHost(), fps=5)
    glance = bench.host.glance

    def slow_glance():
        bench.clock.advance(12 * bench.limits.frame_budget)
        return glance()

    bench.host.glance = slow_glance
    with bench.snapshots._feed.following():
        bench.read()
        bench.host.looks.clear()
        bench.frames(20)
    assert bench.host.looks["glance"] == 10


def test_a_frame_with_other_work_leaves_the_look_to_the_next_but_never_twice_in_a_row():
    bench = Bench(CountingHost())
    with bench.snapshots._feed.following():
        bench.read()
        glances = []
        for share in (0.1, 0.5, 0.5, 0.5, 0.1, 0.1):
            bench.host.looks.clear()
            assert bench.dispatcher.pump(waited=share * bench.limits.frame_budget)
            glances.append(bench.host.looks["glance"])
    assert glances == [1, 0, 1, 0, 1, 1]


def test_a_state_that_is_known_to_have_passed_is_not_served_while_the_look_is_put_off():
    bench = Bench(ScriptedHost({"a": {"go": Move("b")}, "b": {"back": Move("a")}}))
    bench.finish(bench.submit("go", bench.read()))
    assert bench.read().actions
    bench.host.glance = lambda: Glance("moved on", at_rest=False)
    bench.dispatcher.pump(waited=bench.limits.frame_budget / 2)
    assert bench.snapshots.read() is None
