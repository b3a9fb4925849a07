"""game_mod.testing itself: the suite passes a sound host, and each check fails a faulty one."""

from dataclasses import replace

import pytest

from game_mod import testing
from game_mod.testing import CONFORMANCE_CHECKS, Glance, Move, ScriptedHost, VirtualClock
from tests.support.shared import ROOT

SCRIPT = {
    "a": {"go": Move("b", frames=4), "stay": Move("a", frames=0)},
    "b": {"chain": Move("c", then="a")},
    "c": {},
}


class ActsWhenRead(ScriptedHost):
    def observe(self):
        self.inputs.append("hover")
        return super().observe()


class RepeatsAnId(ScriptedHost):
    def observe(self):
        view = super().observe()
        return replace(view, actions=view.actions * 2)


class OnlyPretends(ScriptedHost):
    def begin(self, action):
        return lambda: True


class TakesTheFirstInstead(ScriptedHost):
    def begin(self, action):
        actions = self.observe().actions
        return super().begin(action if action in actions else actions[0])


class NeverNoticesChange(ScriptedHost):
    def glance(self):
        return Glance("the same", super().glance().at_rest)


class ReusesItsObservation(ScriptedHost):
    def observe(self):
        return replace(super().observe(), observation=self.inputs)


FAULTY = (
    ActsWhenRead,
    RepeatsAnId,
    OnlyPretends,
    TakesTheFirstInstead,
    NeverNoticesChange,
    ReusesItsObservation,
)


@pytest.mark.parametrize(("check", "faulty"), list(zip(CONFORMANCE_CHECKS, FAULTY, strict=True)))
def test_each_check_passes_the_scripted_host_and_fails_its_fault(check, faulty):
    check(ScriptedHost(SCRIPT))
    with pytest.raises(AssertionError):
        check(faulty(SCRIPT))


@pytest.mark.parametrize("fault", ["ignored", "hangs"])
def test_a_host_that_never_proves_an_action_fails(fault):
    with pytest.raises(AssertionError, match="no evidence"):
        CONFORMANCE_CHECKS[0](ScriptedHost({"a": {"go": Move("a", fault=fault)}}))


def test_the_clock_moves_only_forwards_and_only_when_told():
    clock = VirtualClock()
    clock.advance(1.5)
    with pytest.raises(ValueError, match="monotonic"):
        clock.advance(-1)
    assert (clock(), clock()) == (1.5, 1.5)


def test_the_docs_list_what_the_kit_exports():
    page = (ROOT / "docs/guides/testing.md").read_text()
    assert [name for name in testing.__all__ if f"`{name}" not in page] == []
