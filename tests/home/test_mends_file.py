"""members.toml as users save, type and paste it. A mistake costs only its own line."""

import pytest

from game_mod.home.mends_file import MOST_BYTES, find_mends_file, read_lines
from game_mod.ingame.sts2.mending.mends import MOST_MISTAKES, Mends
from game_mod.ingame.sts2.reader.renames import Renames

CLEAN = """version = 1

[members]
"Player.Relics" = "Artifacts"  # since the patch

[types]
NFakeMerchant = "NPedlar"

[paths]
"%Chest" = "%Coffer"
"""
MENDED = Renames(
    {"Player.Relics": "Artifacts"}, {"NFakeMerchant": "NPedlar"}, {"%Chest": "%Coffer"}
)


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "members.toml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Mends(read_lines(file))

    return read


AS_SAVED = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16 with CRLF": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "a comment in Latin-1": f"# für 0.115\n{CLEAN}".encode("latin-1"),
    "curled quotes": CLEAN.replace('"Artifacts"', "\u201cArtifacts\u201d"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "a block of Markdown": f"```toml\n{CLEAN}```\n",
    "no version": CLEAN.replace("version = 1", ""),
    "a dotted key without quotes": CLEAN.replace('"Player.Relics"', "Player.Relics"),
    "a table on the line of its key": CLEAN.replace("]\n", "] "),
    "a table in the key": CLEAN.replace("[types]\n", "types."),
    "no tables": "\n".join(line for line in CLEAN.splitlines() if "[" not in line),
    "a repeated table": f"{CLEAN}[members]\n[paths]\n",
    "a table with a capital": CLEAN.replace("[members]", "[Members]"),
    "the type in the new name": CLEAN.replace('"Artifacts"', '"Player.Artifacts"'),
    "the long name of the report": CLEAN.replace(
        "Player.Relics", "MegaCrit.Sts2.Core.Entities.Players.Player:Relics"
    ),
}


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_it_is_really_saved_gives_the_same_mends(read, content):
    mends = read(content)
    assert (mends.renames, mends.mistakes) == (MENDED, ())


@pytest.mark.parametrize(
    ("line", "code", "told"),
    [
        ('"Player.Gold" = Coins', "mend_syntax", "in quotes"),
        ('"Player.Gold" = """Coins', "mend_syntax", "in quotes"),
        ("a-pasted-secret", "mend_syntax", "in quotes"),
        ("[member]", "mend_unknown_table", "[members]"),
        ('"player.glod" = "Coins"', "mend_unknown_key", 'Did you mean "Player.Gold"?'),
        ('"Chest" = "Coffer"', "mend_unknown_key", 'Did you mean "%Chest"?'),
        ('"\\u001b[2J" = "Coins"', "mend_unknown_key", "\\x1b[2J"),
        ('version = ""', "mend_invalid", "Give 1"),
        ('"Player.Gold" = 5', "mend_invalid", "name alone"),
        ('"Player.Gold" = ""', "mend_invalid", "name alone"),
        ('"Player.Gold" = "Purse.Coins"', "mend_invalid", "name alone"),
        ('"Player.Relics" = "Older"', "mend_repeated", "line 5, which is used instead"),
    ],
)
def test_a_mistake_costs_only_its_line(read, line, code, told):
    mends = read(CLEAN.replace("[members]\n", f"[members]\n{line}\n"))
    (mistake,) = mends.mistakes
    assert mistake.startswith(f"{code}: members.toml line 4: ")
    assert (mends.renames, told in mistake, "secret" in mistake) == (MENDED, True, False)


def test_a_type_that_the_mod_knows_by_a_part_of_its_name_or_as_a_parameter_can_be_mended(read):
    mends = read('NMerchantFtue = "NShopLesson"\nIPlayerCollection = "IParty"')
    assert (list(mends.renames.types.values()), mends.mistakes) == (["NShopLesson", "IParty"], ())


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (CLEAN.replace("= 1", "= 2"), "mend_file_version"),
        (CLEAN + "#" * MOST_BYTES, "mend_file_unreadable"),
    ],
    ids=["a later version", "too large"],
)
def test_a_file_that_cannot_be_used_says_so(read, content, code):
    mends = read(content)
    assert (mends.renames, [one.split(":")[0] for one in mends.mistakes]) == (Renames(), [code])


def test_some_other_file_gives_a_bounded_list_of_mistakes(read):
    mistakes = read("".join(f"k{number} = 1\n" for number in range(5000))).mistakes
    assert (len(mistakes), mistakes[-1].split(":")[0]) == (MOST_MISTAKES + 1, "mend_more")


def test_a_file_that_notepad_has_named_is_pointed_out(tmp_path):
    file = find_mends_file({"GAME_MOD_HOME": str(tmp_path)})
    assert read_lines(file) == []
    (tmp_path / "members.toml.txt").write_text(CLEAN)
    assert [one.code for one in read_lines(file)] == ["mend_file_misnamed"]
