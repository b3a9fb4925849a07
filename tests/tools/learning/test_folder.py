"""A folder of results is resumed, or else refused and left as it was."""

import pytest

from game_mod.protocol.errors import ToolError
from game_mod.protocol.scenarios import Scenario
from game_mod.tools.learning.bots.naming import Bot
from game_mod.tools.learning.evaluation.folder import open_folder
from game_mod.tools.learning.evaluation.results import Played, Result, Rules, Trial, unplayed
from game_mod.tools.learning.own_game import Setup

BOT = Bot("../玩家/bot.py:choose", None, "source", "choose")
RULES = Rules(Setup(sim=True), [BOT], 60, 5000)


def defeat(seed, bot=BOT):
    result = Result(bot=bot.name, seed=seed, outcome="defeat", won=False, floor=3, killed_by="隕石")
    return Played(result, "recording", "log")


def reopened(path, rules=RULES):
    with open_folder(path, rules) as folder:
        return folder.results


def files_in(path):
    return {file.name: file.read_bytes() for file in path.glob("*.json*")}


@pytest.fixture
def path(tmp_path):
    with open_folder(tmp_path, RULES) as folder:
        for seed in ("10", "9"):
            folder.add(defeat(seed))
    return tmp_path


def test_a_file_that_is_cut_off_anywhere_keeps_its_whole_lines(path):
    first, second = (path / "results.jsonl").read_bytes().splitlines(keepends=True)
    for length in range(0, len(second) - 1, 5):
        (path / "results.jsonl").write_bytes(first + second[:length])
        assert [one.seed for one in reopened(path)] == ["10"]
        assert (path / "results.jsonl").read_bytes() == first


def test_a_file_that_an_editor_saved_opens_and_keeps_added_keys(path):
    text = (path / "results.jsonl").read_text().replace('{"bot"', '\n{"note": "mine", "bot"')
    (path / "results.jsonl").write_text(text.rstrip(), encoding="utf-16", newline="\r\n")
    assert [one.seed for one in reopened(path)] == ["9", "10"]
    assert (path / "results.jsonl").read_text().count("mine") == 2


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("results.jsonl", b"{", b"", "invalid_evaluation: .* line 1 of"),
        ("results.jsonl", b"{", b"\xff", "invalid_evaluation: .* neither UTF-8"),
        ("results.jsonl", b"{", b"[" * 10**5, "invalid_evaluation: .* line 1 of"),
        ("results.jsonl", b"false", b"true", "won does not fit"),
        ("results.jsonl", b'"floor":3', b'"floor":99999999999', "floor: Input should be less"),
        ("results.jsonl", b'"logs/', b'"//elsewhere/', "log: String should match"),
        ("results.jsonl", b'"seed":"10"', b'"seed":"9"', "line 2 .* second result"),
        ("results.jsonl", b"bot.py", b"other.py", "invalid_evaluation: .* has the bot"),
        ("evaluation.json", b"{", b"", "invalid_evaluation"),
        ("evaluation.json", b'"version": 1', b'"version": 3', "evaluation_version"),
    ],
    ids=range(10),
)
def test_a_damaged_file_is_refused_and_left_alone(path, name, old, new, complaint):
    (path / name).write_bytes((path / name).read_bytes().replace(old, new, 1))
    before = files_in(path)
    with pytest.raises(ToolError, match=complaint):
        reopened(path)
    assert files_in(path) == before


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"setup": Setup(sim=True, ascension=2)}, "ascension was 0 and is 2"),
        ({"setup": Setup(sim=False)}, "sim was True"),
        ({"bots": [BOT._replace(source="edited")]}, "choose has changed"),
    ],
)
def test_runs_of_other_conditions_are_not_mixed_in(path, change, complaint):
    with pytest.raises(ToolError, match=f"evaluation_differs: .*{complaint}"):
        reopened(path, RULES._replace(**change))


def test_another_bot_can_join_and_its_files_stay_apart(path):
    other = BOT._replace(name="other/bot.py:choose")
    with open_folder(path, RULES._replace(bots=[other])) as folder:
        folder.add(defeat("9", other))
    assert [one.bot for one in reopened(path)] == [BOT.name, BOT.name, other.name]
    assert len(list(path.glob("recordings/*.jsonl"))) == 3


def test_a_run_that_the_game_failed_is_still_to_be_played(path):
    with open_folder(path, RULES) as folder:
        folder.add(unplayed(trial := Trial(BOT.name, "11"), "game_lost", 3))
        assert not folder.has(trial)
        folder.add(defeat("11"))
    assert [one.outcome for one in reopened(path)] == ["defeat"] * 3


def test_a_retry_replaces_a_bots_failure_only_once_it_has_been_played(path):
    failed = Result(bot=BOT.name, seed="11", outcome="bot_failed", won=False, error="bot_threw")
    with open_folder(path, RULES) as folder:
        first = folder.add(Played(failed, log="429"))
        folder.add(unplayed(failed.trial, "game_lost", 3))
        assert folder.is_failed(failed.trial)
        folder.add(Played(failed))
        folder.add(defeat("11"))
    assert [(one.outcome, one.retries) for one in reopened(path)][-1] == ("defeat", 2)
    assert (path / first.log).read_text() == "429"


def test_a_folder_in_use_is_refused(path):
    with open_folder(path, RULES), pytest.raises(ToolError, match="output_in_use"):
        reopened(path)


@pytest.mark.parametrize(
    "names",
    ["results.jsonl", "report.html", "logs", "evaluation.json", "evaluation.json report.html"],
)
@pytest.mark.parametrize("content", ['{"version": 1, "accuracy": 0.9}', "[1]", ""])
def test_a_strangers_files_are_refused_and_kept(tmp_path, names, content):
    for name in names.split():
        (tmp_path / name).write_text(content)
    with pytest.raises(ToolError, match="output_in_use"):
        reopened(tmp_path)
    kept = {file.name: file.read_text() for file in tmp_path.iterdir()}
    assert kept == dict.fromkeys(names.split(), content)


def test_a_report_that_someone_has_put_in_the_place_of_ours_is_kept(path):
    (path / "report.html").write_text("<title>Mine</title>")
    with pytest.raises(ToolError, match=r"output_in_use.*report\.html"):
        reopened(path)


def test_a_strangers_files_of_other_names_are_kept(tmp_path):
    for name in (names := (".lock", ".draft", "notes.txt")):
        (tmp_path / name).write_text("mine")
    reopened(tmp_path)
    assert {(tmp_path / name).read_text() for name in names} == {"mine"}


def test_what_a_bot_has_kept_and_spent_in_a_run_without_a_result_outlasts_it(path):
    lost = unplayed(Trial(BOT.name, "11"), "bot_unavailable", 1)
    lost = Played(lost.result.model_copy(update={"discarded_metrics": {"usd": 2}}), kept="1\n")
    with open_folder(path, RULES) as folder:
        kept = [folder.add(one).kept for one in (lost, lost, defeat("11")._replace(kept="2\n"))]
    assert [(path / name).read_text() for name in kept] == ["1\n", "1\n", "2\n"]
    assert len(set(kept)) == 3
    assert reopened(path)[-1].discarded_metrics == {"usd": 4}


def test_a_start_without_a_result_can_be_mended_but_takes_no_whole_runs_beside_it(tmp_path):
    first, mended = (RULES._replace(starts={"a": Scenario(character=name)}) for name in "xy")
    with open_folder(tmp_path, first) as folder:
        folder.add(unplayed(Trial(BOT.name, "1", "a"), "game_lost", 3))
    assert len(reopened(tmp_path, mended)) == 1
    with pytest.raises(ToolError, match="its runs begin at checkpoints or scenarios"):
        reopened(tmp_path)


def test_a_clairvoyant_run_keeps_an_earlier_release_out(path):
    assert '"version": 1' in (path / "evaluation.json").read_text()
    with open_folder(path, RULES) as folder:
        folder.add(Played(defeat("11").result.model_copy(update={"clairvoyant": True})))
    assert reopened(path)[-1].clairvoyant
    assert '"version": 2' in (path / "evaluation.json").read_text()


def test_names_that_differ_only_in_case_get_files_that_differ_in_more(tmp_path):
    bots = [BOT._replace(name=name) for name in ("bot", "Bot")]
    with open_folder(tmp_path, RULES._replace(bots=bots)) as folder:
        names = [folder.add(defeat(seed, bot)).recording for bot in bots for seed in "aA"]
    assert len({name.lower() for name in names}) == 4
