"""Holds the lines of members.toml to the mod's declarations, and then to the game."""

import difflib
import re
from collections.abc import Iterable
from functools import cached_property

from game_mod.home.mends_file import TABLES, Line
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.query import Member
from game_mod.ingame.sts2.reader.renames import Renames
from game_mod.protocol.errors import ProblemError, ToolError
from game_mod.protocol.mends import FILE, Mend, Table

# A file with more mistakes than this is some other file.
MOST_MISTAKES = 20
_LONGEST_KEY = 200
_NEW_NAMES: dict[Table, tuple[str, str]] = {
    "members": (r"\w{1,200}", 'the member\'s name alone, such as "NewName"'),
    "types": (r"\w[\w.+]{0,199}", 'a type\'s name, such as "NewName"'),
    "paths": (r"[\w%.][\w%./ -]{0,199}", 'a node\'s path, such as "%NewName" or "Box/NewName"'),
}


class Mends:
    """Give `renames` to the `GameAccess`, and then call `judge` with it."""

    def __init__(self, lines: Iterable[Line | ProblemError]) -> None:
        self._lines: dict[tuple[Table, str], Line] = {}
        self._mistakes: list[ProblemError] = []
        for line in lines:
            self._note(line if isinstance(line, ProblemError) else self._take(line))
        self.renames = Renames()
        for (table, name), line in self._lines.items():
            getattr(self.renames, table)[name] = line.value
        self.in_force: tuple[Mend, ...] = ()

    @property
    def mistakes(self) -> tuple[str, ...]:
        shown = self._mistakes[:MOST_MISTAKES]
        if len(self._mistakes) > MOST_MISTAKES:
            cause = f"{FILE} has {len(self._mistakes) - MOST_MISTAKES} more mistakes"
            shown.append(ToolError("mend_more", cause, "Correct these first."))
        return tuple(map(str, shown))

    def judge(self, game: GameAccess) -> None:
        """A path can be tried only once its screen is up, so its mend counts as in force."""
        for (table, name), line in self._lines.items():
            if table == "paths" or _is_used(game, table, name):
                self.in_force += (Mend(table=table, name=name, to=str(line.value)),)
            elif _is_found(game, table, name):
                cause = f"the game has {name}, so the line is not used"
                self._note(line.mistake("mend_not_needed", cause, "Remove it."))
            else:
                cause = f"the game has no {line.value} that can stand for {name}"
                remedy = "Correct it. The message for the missing name gives the nearest ones."
                self._note(line.mistake("mend_not_found", cause, remedy))

    def _note(self, mistake: ProblemError | None) -> None:
        self._mistakes += [mistake] if mistake else []

    def _take(self, line: Line) -> ProblemError | None:
        """A key tells its own table, so a line that was pasted under another one still counts."""
        tables = [table for table in TABLES if self._name_in(table, line.key)]
        if not tables:
            return self._unknown(line)
        table = line.table if line.table and line.table in tables else tables[-1]
        name, (pattern, wanted) = self._name_in(table, line.key), _NEW_NAMES[table]
        new = line.value.strip() if isinstance(line.value, str) else ""
        if table == "members":
            new = new.removeprefix(f"{name.rpartition('.')[0]}.")
        if not re.fullmatch(pattern, new):
            cause = f"the new name of {name} is not usable"
            return line.mistake("mend_invalid", cause, f"Give {wanted}.")
        # After a second patch, the line that was pasted last is the right one.
        earlier = self._lines.get((table, name))
        self._lines[table, name] = line._replace(value=new)
        if earlier is None:
            return None
        cause = f"{name} is also on line {line.number}, which is used instead"
        return earlier.mistake("mend_repeated", cause, "Remove one of them.")

    def _name_in(self, table: Table, key: str) -> str:
        has_a_part = any(part in key for part in (sts2.TUTORIAL_PART, sts2.ABANDON_PART))
        is_known_by_it = has_a_part and table == "types" and re.fullmatch(r"N\w{1,199}", key)
        return self._keys[table].get(key, key if is_known_by_it else "")

    @cached_property
    def _keys(self) -> dict[Table, dict[str, str]]:
        """The short name of each key. The long names that the report gives are keys too."""
        members = [one for owner in sts2.TYPES for one in owner.members() if one.name != ".ctor"]
        types = [one for one in sts2.TYPES if not one.result_of]
        of_parameters = (name for x in sts2.TYPES for m in x.members() for name in m.named_types())
        return {
            "members": {key: x.short_name for x in members for key in (x.short_name, x.key)},
            "types": {name: name for name in of_parameters}
            | {key: x.short_name for x in types for key in (x.short_name, x.full_name)},
            "paths": {one.text: one.text for one in sts2.PATHS},
        }

    def _unknown(self, line: Line) -> ProblemError:
        key, near = line.key[:_LONGEST_KEY], []
        if len(self._mistakes) < MOST_MISTAKES:
            names = {name.lower(): name for keys in self._keys.values() for name in keys.values()}
            near = [names[one] for one in difflib.get_close_matches(key.lower(), names, n=1)]
        remedy = f'Did you mean "{near[0]}"?' if near else "Remove it, if the mod was updated."
        return line.mistake("mend_unknown_key", f"the mod does not look for {key}", remedy)


def _is_used(game: GameAccess, table: Table, name: str) -> bool:
    if table == "types":
        return any(key in game.renamed_types for key in _keys_of(table, name))

    def has(member: Member, as_named: str, *, in_subclasses: bool) -> bool:
        owner, (parameters, generic, _) = member.owner.full_name, member.shape
        return bool(game.catalog.HasMember(owner, [as_named], parameters, generic, in_subclasses))

    # A member that subclasses declare can have its old name on some of them.
    new = game.renames.members[name]
    return any(
        new != one.name
        and has(one, new, in_subclasses=one.is_of_subclasses)
        and not has(one, one.name, in_subclasses=False)
        for one in _forms_of(name)
    )


def _is_found(game: GameAccess, table: Table, name: str) -> bool:
    return any(key not in game.missing for key in _keys_of(table, name))


def _keys_of(table: Table, name: str) -> list[str]:
    """The keys of the declarations that have this short name."""
    if table == "members":
        return [one.key for one in _forms_of(name)]
    return [x.full_name for x in sts2.TYPES if x.short_name == name and not x.result_of] or [name]


def _forms_of(name: str) -> list[Member]:
    return [one for owner in sts2.TYPES for one in owner.members() if one.short_name == name]
