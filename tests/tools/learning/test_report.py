"""The statistics give known values, and the report shows any text as text."""

import math
import re
from html.parser import HTMLParser

import pytest

from game_mod.recording.fights import FightSummary
from game_mod.tools.learning.evaluation import figures, losses, statistics, summary
from game_mod.tools.learning.evaluation.conclusion import conclusion
from game_mod.tools.learning.evaluation.conditions import FORMAT, Conditions
from game_mod.tools.learning.evaluation.details import Details, Recorded
from game_mod.tools.learning.evaluation.report import report
from game_mod.tools.learning.evaluation.results import Result, Trial, unplayed

SETTINGS = {"sim": True, "campaign": "short", "character": "ironclad", "ascension": 0}
CONDITIONS = Conditions(format=FORMAT, version=1, settings=SETTINGS)


def close_to(*values):
    return pytest.approx(values, abs=1e-4)


def test_intervals_and_tests_give_what_scipy_gives():
    # These come from binomtest, its proportion_ci with "wilson", and ttest_1samp.
    assert statistics.share(81, 263)[1:] == close_to(0.2553, 0.3662)
    assert statistics.share(0, 20) == close_to(0, 0, 0.1611)
    assert statistics.share(20, 20) == close_to(1, 0.8389, 1)
    assert statistics.mean([2, 4, 4, 4, 5, 5, 7, 9], 1, 12) == close_to(5, 3.2125, 6.7875)
    assert statistics.mean([0, 2], -99, 99) == close_to(1, -11.7062, 13.7062)
    assert statistics.mean([1, 2, 3], -99, 99) == close_to(2, -0.4841, 4.4841)
    assert statistics.mean(range(101), 0, 100)[1:] == close_to(44.2158, 55.7842)
    # This is ttest_1samp of the leads with 5 and -5, at 97.5% and with p doubled.
    estimate, chance = statistics.difference([2, 4, 4, 4, 5, 5, 3, 1], 5, 12, 2)
    assert (*estimate, chance) == close_to(3.5, 0.2122, 5.3878, 0.0349)


def test_an_interval_stays_within_what_is_possible():
    assert statistics.mean([2, 12], 1, 12) == (7, 1, 12)
    assert statistics.difference([11], 11, 12, 2).estimate == (11, -12, 12)
    # Runs that are all alike do not show how much runs vary.
    assert all(map(math.isnan, statistics.mean([7, 7], 1, 12)[1:]))


def run(bot, seed, floor, **more):
    outcome = "bot_failed" if "error" in more else "victory" if floor == 12 else "defeat"
    return Result(bot=bot, seed=seed, outcome=outcome, won=floor == 12, floor=floor, **more)


def test_a_games_failure_does_not_count_and_a_bots_failure_does():
    results = [
        *(run("a", seed, 12) for seed in "1234567"),
        *(run("b", seed, 2, killed_by="Newt") for seed in "12345"),
        run("b", "6", 3, error="bot_hung: it gave no answer"),
        unplayed(Trial("b", "7"), "game_lost", 3).result,
    ]
    runs = figures.by_bot(results)
    assert summary.standings(runs, 12).rows[1] == [
        *("b", "0 of 6", "0.0% (0.0% to 39.0%)", "2.17 (1.74 to 2.60)", "1", "1", "0")
    ]
    wins, floors = summary.comparisons(runs, 12).rows
    better = "a (rests on 1 failed run)"
    assert wins[3:] == ["+100.0% (+4.0% to +100.0%)", "6", "0", "0", "0.039", better]
    assert floors[3:] == ["+10.83 (+0.35 to +12.00)", "6", "0", "0", "0.041", better]
    remark = "The figures of b lack some of the seeds in this folder, which has 7."
    assert remark in summary.remarks(runs, CONDITIONS)
    assert [one.value for one in figures.survival(runs["b"], 4)] == [1, 1 / 6, 0, 0]
    killers = [(cause, len(ended)) for cause, ended in losses.causes(runs["b"], {})]
    assert killers == [("Newt", 5), ("Its own failure: bot_hung", 1)]


def test_a_failure_before_the_first_floor_is_on_floor_0():
    runs = figures.by_bot([run("a", "1", 1), run("b", "1", 0, error="bot_threw")])
    assert summary.comparisons(runs, 12).rows[1][3].startswith("+1.00 ")


def test_runs_of_two_versions_of_the_game_are_neither_summed_nor_paired():
    versions = {("a", "1"): "v1", ("a", "2"): "v2", ("b", "1"): "v2", ("b", "2"): "v2"}
    runs = figures.by_bot([run(*trial, 3, game_version=x) for trial, x in versions.items()])
    assert {bot: len(own) for bot, own in runs.items()} == {
        "a on v1": 1,
        "a on v2": 1,
        "b on v2": 2,
    }
    wins, _ = summary.comparisons(runs, 12).rows
    assert (wins[:2], wins[4:7]) == (["a on v2", "b on v2"], ["0", "0", "1"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.structure, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.structure.append((tag, [name for name, _ in attributes]))

    def handle_data(self, data):
        self.text += data


def page_with(text):
    results = [
        run(
            text,
            "1",
            2,
            killed_by=text,
            game_version=text,
            mods=(text,),
            recording="recordings/a.jsonl",
        ),
        run(text, "2", 2, error=text, log="logs/a.txt", metrics={text: 1}),
        run("other", "1", 12),
        unplayed(Trial("never", "1"), text, 3).result,
    ]
    made = {"bots": {text: text}, "parts": {text: {text: text}}, "assumed": [text]}
    settings = SETTINGS | {"sim": False, "character": text}
    fight = FightSummary(0, 2, text, (text, text), 9, 0, 70, 3, outcome="lost")
    recorded = Recorded(id=text, lowest_health={1: 9, 2: 0})
    details = {results[0].trial: Details(digest=None, fights=[fight], recorded=recorded)}
    return report(results, CONDITIONS.model_copy(update=made | {"settings": settings}), details)


def test_hostile_text_stays_text():
    hostile = "</title></style>\"'><script>alert(1)</script><img src=x onerror=y>&amp;"
    html = page_with(f"{hostile}\x1b\u202e")
    assert Page(html).structure == Page(page_with("A plain text")).structure
    assert rf"{hostile}\x1b\u202e" in Page(html).text
    assert not {"\x1b", "\u202e"} & set(html)


def test_a_report_of_runs_that_were_all_not_played_has_no_figures():
    html = report([unplayed(Trial("a", "1"), "game_lost", 3).result], CONDITIONS, {})
    assert "0 of 0" in html


def test_a_clairvoyant_bot_is_marked_wherever_it_is_named():
    seer = [run("seer", str(seed), 12, clairvoyant=seed == 1) for seed in range(10)]
    results = [*seer, *(run("fair", str(seed), 2) for seed in range(10))]
    wins, _ = summary.comparisons(figures.by_bot(results), 12).rows
    assert (wins[0], wins[1], wins[-1]) == ("seer (clairvoyant)", "fair", "seer (clairvoyant)")
    for text in (summary.as_text(results, CONDITIONS), Page(report(results, CONDITIONS, {})).text):
        assert "seer is clairvoyant: in 1 of its 10 runs" in text
        assert "fair (clairvoyant)" not in text
    assert not re.search(
        r"seer(?! \(clairvoyant\)| is clair)", summary.as_text(results, CONDITIONS)
    )


def test_metrics_are_summed_and_one_that_a_run_lacks_is_not_0():
    results = [
        run("a", "1", 2, metrics={"cost": 0.0031, "tokens": 1_200_000}),
        run("a", "2", 2, metrics={"tokens": 300_001}, discarded_metrics={"tokens": 7}),
        run("b", "1", 2),
    ]
    assert summary.metrics(figures.by_bot(results)).rows == [
        ["a", "cost", "0.0031", "0.0031", "1 of 2", ""],
        ["a", "tokens", "1,500,001", "750,000", "2 of 2", "7"],
    ]
    assert "1,500,001" in report(results, CONDITIONS, {})
    assert "Metrics" not in report(results[2:], CONDITIONS, {})


@pytest.mark.parametrize(
    ("floors", "sentence"),
    [
        ({"a": 12}, "a won 30 of 30 runs."),
        ({"a": 3, "b": 3}, "These runs do not show which of a and b is better; more seeds might."),
        ({"a": 3, "b": 9}, "b is better than a in floors (by 6.0)."),
        (
            {"a": 12, "b": 9},
            "a is better than b in win rate (by 100.0 points) and floors (by 4.0).",
        ),
        (
            {"a": 3, "b": 9, "c": 3},
            "b is the best of the 3 bots: "
            "b is better than a in floors (by 6.0); b is better than c in floors (by 6.0).",
        ),
        (
            {"a": 9, "b": 9, "c": 3},
            "No bot is shown to be the best: "
            "a is better than c in floors (by 6.0); b is better than c in floors (by 6.0).",
        ),
    ],
)
def test_the_first_sentence_says_what_the_verdicts_say(floors, sentence):
    results = [run(bot, str(seed), floor) for bot, floor in floors.items() for seed in range(30)]
    assert conclusion(figures.by_bot(results), 12, "run") == sentence


def test_the_first_sentence_keeps_the_verdicts_doubts():
    seer = [run("a", str(seed), 9, clairvoyant=True) for seed in range(30)]
    failing = [run("b", str(seed), 3, error="bot_threw") for seed in range(30)]
    assert conclusion(figures.by_bot(seer + failing), 12, "run") == (
        "a (clairvoyant) is better than b in floors (by 6.0), "
        "but that rests on runs which a bot has failed."
    )
    apart = figures.by_bot([run("a", "1", 12), run("b", "2", 1)])
    assert "no verdict" in conclusion(apart, 12, "run")


def test_health_and_encounters_are_means_of_the_runs_that_had_them():
    def details(health, *fights):
        return Details(digest=None, fights=fights, recorded=Recorded(id="", lowest_health=health))

    mites = FightSummary(0, 1, "monster", ("Mite", "Mite"), 70, 60, 70, 3, outcome="won")
    results = [run("a", "1", 1), run("a", "2", 2)]
    known = {
        results[0].trial: details({1: 0}, mites._replace(hp_after=0, outcome="lost")),
        results[1].trial: details({1: 60, 2: 5}, mites, mites._replace(outcome="unfinished")),
    }
    assert losses.lowest_health(results, known) == {1: (30, 0, 60), 2: (5, 5, 5)}
    text = Page(report(results, CONDITIONS, known)).text
    assert "2 \N{MULTIPLICATION SIGN} Mite (act 1)40.0 (2 fights, 1 lost)" in text
