"""The sweep's rules that no simulated game is needed for."""

from types import SimpleNamespace

import pytest

from game_mod.protocol.errors import ToolError
from game_mod.protocol.model import Event, Option
from game_mod.tools.cli import main
from game_mod.tools.sweep import events, report
from game_mod.tools.sweep.content import Content
from game_mod.tools.sweep.findings import Findings
from game_mod.tools.sweep.results import Fault, Result, Thing
from game_mod.tools.sweep.store import open_store

CONDITIONS = {"game": "1", "mod": "1"}


def played(name, kind="card"):
    return Result(thing=Thing(kind, name), outcome="played")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The file of a sweep that was stopped after two cards."""
    monkeypatch.setenv("GAME_MOD_HOME", str(tmp_path))
    with open_store("options") as store:
        store.resume(CONDITIONS)
        store.add("A", [played("A")])
        store.add("B", [played("B")])
    (file,) = tmp_path.glob("sweeps/*.jsonl")
    return file


def resume(options="options", conditions=CONDITIONS):
    with open_store(options) as store:
        return store.resume(conditions), store.why_anew


def test_a_line_that_a_kill_cut_off_costs_only_its_trial(stored):
    stored.write_bytes(stored.read_bytes()[:-9])
    with open_store("options") as store:
        assert store.resume(CONDITIONS) == {"A": [played("A")]}
        store.add("C", [played("C")])
    assert list(resume()[0]) == ["A", "C"]


def test_other_options_neither_use_nor_spoil_the_results(stored):
    assert resume("others") == ({}, None)
    assert list(resume()[0]) == ["A", "B"]


@pytest.mark.parametrize("name", CONDITIONS)
def test_other_conditions_drop_the_results_for_good(stored, name):
    assert resume(conditions=CONDITIONS | {name: "2"}) == ({}, f"this has changed since: {name}")
    assert resume(conditions=CONDITIONS | {name: "2"}) == ({}, None)


@pytest.mark.parametrize(("start", "why"), [(b'{"version":2', "format 2"), (b"\xff", "damaged")])
def test_a_file_of_another_format_is_not_taken_up(stored, start, why):
    stored.write_bytes(stored.read_bytes().replace(b'{"version":1', start))
    results, why_anew = resume()
    assert (results, why in why_anew) == ({}, True)


def test_the_same_sweep_cannot_run_twice_at_once(stored):
    with open_store("options"), pytest.raises(ToolError, match="output_in_use"):
        resume()


def test_a_sweep_in_which_no_potion_could_be_used_does_not_pass():
    findings = Findings()
    findings.add(*(played("A", kind) for kind in ("event", "encounter", "relic", "card")))
    findings.add(Result(thing=Thing("potion", "A"), outcome="unplayable"))
    findings.finish()
    assert [one.thing for one in findings.failures] == [Thing("check", "potion")]


def test_a_sweep_that_was_stopped_is_not_said_to_have_passed():
    findings = Findings()
    findings.add(played("A"))
    assert "The sweep is NOT FINISHED." in report.summary(findings, None)
    findings.add(Result(thing=Thing("card", "B"), outcome="failed", fault=Fault(cause="broken")))
    verdict = "The sweep FAILED: 1 of 2 things failed. It is NOT FINISHED."
    assert verdict in report.summary(findings, None)


def entry(id, pool=None):
    return SimpleNamespace(id=id, pool=pool)


def test_a_card_goes_to_its_own_character_and_the_others_take_turns():
    cards = [entry("A", "silent"), entry("B", "colorless"), entry("C"), entry("D", "silent")]
    content = Content(("IRONCLAD", "SILENT"), entries={"card": cards})
    chosen = [character for _, character in content.with_characters("card")]
    assert chosen == ["SILENT", "IRONCLAD", "SILENT", "SILENT"]


class Storyteller:
    """Stands for the sweeper and its pilot, in an event whose pages a function gives."""

    def __init__(self, page_after):
        self._page_after = page_after

    def attempt(self, thing, play):
        play(self)
        return Result(thing=thing, outcome="played")

    def start(self, _character, *, seed, **_):
        self._seed, self._chosen = seed, ()

    def act(self, action):
        self._chosen += (action.subject.split(":")[1],)

    def finish(self, _):
        names = self._page_after(self._chosen, self._seed)
        options = tuple(Option(id=f"option:{x}:1", name=x, locked=x == "SHUT") for x in names)
        screen = Event(kind="event", id="E", options=options)
        actions = [SimpleNamespace(kind="choose", subject=one.id) for one in options]
        self.state = SimpleNamespace(observation=SimpleNamespace(screen=screen), actions=actions)

    def offered(self, _):
        return self.state.actions


def explore(page_after):
    trial = events.EventTrial(entry("E"), "A", Content(("A", "B")))
    return {one.thing.name: one.status for one in trial.run(Storyteller(page_after))}


def test_a_page_that_comes_again_is_not_followed_again():
    found = explore(lambda chosen, _: () if "LEAVE" in chosen else ("STAY", "LEAVE"))
    assert found == dict.fromkeys(("E", "E/STAY", "E/LEAVE"), "played")


def test_a_locked_option_is_not_played_and_comes_after_its_event():
    found = explore(lambda chosen, _: () if chosen else ("SHUT", "OPEN"))
    assert list(found.items()) == [("E", "played"), ("E/SHUT", "locked"), ("E/OPEN", "played")]


def test_options_that_only_a_later_seed_offers_are_played():
    gifts = {"SWEEP": "AB", "SWEEP1": "BC", "SWEEP3": "CD", "SWEEP7": "XY"}
    found = explore(lambda chosen, seed: () if chosen else gifts.get(seed, "CA"))
    assert list(found) == ["E", "E/A", "E/B", "E/C", "E/D"]


@pytest.mark.parametrize("width", [1, 3])
def test_an_event_without_an_end_is_left_and_says_what_was_not_tried(width):
    found = explore(lambda chosen, _: ["_".join((*chosen[-1:], str(n))) for n in range(width)])
    statuses = list(found.values())
    assert "untried" in statuses
    assert 1 < statuses.count("played") <= events.MOST_OPTIONS + 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--sim", "--sim is for a sweep"),
        ("--only card", "--only is for a sweep"),
        ("--fps 0", "--fps is for a sweep"),
        ("--sweep --play", "not allowed with"),
        ("--sweep --game 1", "leave out --game"),
        ("--sweep --api 0.114", "give --sim too"),
        ("--sweep --sim --profile played", "the profile unlocked"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(arguments, complaint, capsys, monkeypatch):
    monkeypatch.setattr("game_mod.tools.cli._prepare_process", lambda: None)
    with pytest.raises(SystemExit, match="2"):
        main(["selftest", *arguments.split()])
    assert complaint in capsys.readouterr().err
