"""The mod touches nothing that the real game is not known to have."""

import re
from collections import Counter

from game_mod.ingame.sts2.members import TYPES
from game_mod.ingame.sts2.reader.query import ANY, GameType, Member, Method
from tests.support.known import is_repository, known


def fits(member, row):
    """A call must pass what some overload in the table's signature takes."""
    if member.parameters is None:
        return bool(re.search("property|field|enum value", row["kind"]))
    if row["kind"] == "instance event":
        return member.parameters in ((row["signature"],), (ANY,))
    if row["kind"] not in ("ctor", "static method", "instance method"):
        return False
    for listed in re.findall(r"\(([^()]*)\)", row["signature"].replace("(inferred)", "")):
        parameters = [one for one in listed.split(", ") if one]
        required = [one for one in parameters if "=" not in one]
        if len(required) <= len(member.parameters) <= len(parameters):
            return all(
                ours in theirs for ours, theirs in zip(member.parameters, parameters, strict=False)
            )
    return False


def unknown(types):
    for game_type in (one for one in types if not is_repository(one.used_by)):
        vouched = [one for one in game_type.members() if is_repository(one.used_by)]
        if not known().has_type(game_type.full_name) and not vouched:
            yield game_type.full_name
        for member in game_type.members():
            row = known().row(game_type.full_name, member.name)
            is_known = (
                fits(member, row) if row else known().has_member(game_type.full_name, member.name)
            )
            if not is_known and member not in vouched:
                yield member.key


def test_every_declared_member_is_in_the_table_or_names_a_mod_that_uses_it():
    of_the_game = [one for one in TYPES if not one.full_name.startswith("System.")]
    assert len(of_the_game) > 50
    assert list(unknown(of_the_game)) == []


def test_no_member_is_declared_twice():
    """The second declaration would count as missing."""
    keys = Counter(member.key for one in TYPES for member in one.members())
    assert [key for key, count in keys.items() if count > 1] == []


def test_the_check_finds_what_is_invented():
    class Creature(GameType, namespace="MegaCrit.Sts2.Core.Entities.Creatures"):
        CurrentHp = Member()
        Mana = Member()
        Block = Method()
        Rage = Member(used_by="trust me")
        Side = Member(used_by="some/mod")

    class CardModel(GameType, namespace="Another.Namespace"): ...

    class PlayCardAction(GameType, namespace="MegaCrit.Sts2.Core.GameActions"):
        new = Method(ANY)

    names = [name.rsplit(".", 1)[-1] for name in unknown([Creature, CardModel, PlayCardAction])]
    assert names == ["Creature:Mana", "Creature:Block", "Creature:Rage", "CardModel", "ctor"]
