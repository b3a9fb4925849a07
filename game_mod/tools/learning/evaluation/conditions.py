"""What has made the results of a folder. Runs that anything else would make are refused."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Final, Literal

from pydantic import BaseModel, JsonValue

from game_mod.protocol.errors import ToolError
from game_mod.tools.building.platforms import MOD_ID
from game_mod.tools.learning.bots.naming import Bot
from game_mod.tools.learning.evaluation.figures import counted
from game_mod.tools.learning.evaluation.parts import ABSENT, ANSWER, WRITTEN, Parts, value_now
from game_mod.tools.learning.evaluation.results import Makers, Result, Rules
from game_mod.tools.learning.evaluation.starts import StartRecord, Until
from game_mod.tools.learning.own_game import Build, Setup

FORMAT: Final = "sts2-game-mod/evaluation"
# Only a folder with starts or with a clairvoyant run has version 2. An earlier release would take
# those for whole, fair runs, and can add to any other folder.
VERSION, LATEST_VERSION = 1, 2
# A bot that writes a file for each decision must not make the record of its parts grow for ever.
_MOST_PARTS = 1000
_MOST_CHANGES_NAMED = 5


class Conditions(BaseModel):
    """The content of `evaluation.json`."""

    format: Literal["sts2-game-mod/evaluation"]
    version: int
    settings: dict[str, JsonValue] = {}
    starts: dict[str, StartRecord] = {}
    """The checkpoints and scenarios. In a folder that has any, every run begins at one."""
    until: Until = "run"
    bots: dict[str, str] = {}
    """The digest of each bot's source."""
    definitions: dict[str, str] = {}
    """How each bot was named, with its parameters. A label does not show that."""
    parts: dict[str, Parts] = {}
    """What else each bot is made of. Runs of a bot that is missing here were stored without it."""
    assumed: list[str] = []
    """What could not be checked, and was taken to be the same because the user said so."""
    ignored: list[str] = []
    """The files, variables and packages that the user has said to make no difference."""


class Agreement:
    """Holds new runs to the conditions of `results`, and adds to the conditions what it learns."""

    def __init__(self, stored: Conditions, results: Collection[Result], rules: Rules) -> None:
        self._rules = rules
        self._loaded: dict[str, Parts] = {}
        self.conditions = stored
        stored.ignored = sorted({*stored.ignored, *rules.ignored})
        finished = counted(results)
        # A bot without a counted run binds nobody, so a mistake in a command can be corrected.
        self._bound = {result.bot for result in finished}
        self._builds = {result.build for result in finished}
        limits = {"bot_timeout": rules.bot_seconds, "max_decisions": rules.most_decisions}
        settings = rules.setup.deciding() | limits
        starts = {name: StartRecord.of(start) for name, start in rules.starts.items()}
        if starts:
            del settings["character"], settings["ascension"]
        bots = {bot.name: bot.digest for bot in rules.bots if bot.name not in self._bound}
        definitions = {bot.name: bot.definition for bot in rules.bots}
        # A folder that lacks an option was played with its default.
        was = Setup(sim=True).deciding() | stored.settings
        changes = [
            f"{name} was {_shown(was.get(name))} and is {_shown(value)}"
            for name, value in settings.items()
            if finished and was.get(name) != value
        ]
        for bot in (bot for bot in rules.bots if bot.name in self._bound):
            if not bot.is_digest(stored.bots[bot.name]):
                before, now = stored.definitions.get(bot.name, bot.definition), bot.definition
                how = "has changed" if before == now else f"was {before} and is {now}"
                changes.append(f"{bot.name} {how}")
            changes += self._changes_on_disk(bot, stored.parts.get(bot.name, {}))
        _refuse([*_changes_of_starts(stored, starts, rules.until, results), *changes])
        begun = {result.start for result in results}
        starts = {name: x for name, x in stored.starts.items() if name in begun} | starts
        played = {result.bot for result in results}
        parts = {name: own for name, own in stored.parts.items() if name in self._bound}
        kept = {name: x for name, x in stored.bots.items() if name in played or name in bots}
        known = {name: x for name, x in stored.definitions.items() if name in kept}
        self.conditions = stored.model_copy(
            update={
                "version": LATEST_VERSION if starts else stored.version,
                "settings": settings,
                "starts": starts,
                "until": rules.until,
                "bots": kept | bots,
                "definitions": known | definitions,
                "parts": parts | {name: {} for name in bots if name not in self._bound},
            }
        )

    def admit(self, makers: Makers, *, is_at_start: bool) -> None:
        """Raises `ToolError` unless a run by these makers belongs with the others."""
        for bot, parts in makers.parts.items():
            self._admit_parts(bot, parts, is_all_known=is_at_start and bot in self._bound)
            if is_at_start:
                self._loaded.setdefault(bot, parts)
        if makers.build:
            for earlier in self._builds - {makers.build}:
                self._admit_build(earlier, makers.build)
            self._builds.add(makers.build)

    def digest_of(self, bot: str) -> str:
        """Cover the bot's file and the parts that it loads with, which every run of it has used."""
        known, loaded = self.conditions.parts.get(bot, {}), self._loaded.get(bot, {})
        parts = [
            (name, value)
            for name, value in sorted(loaded.items())
            if known.get(name, WRITTEN) != WRITTEN and not self._is_ignored(name)
        ]
        return hashlib.sha256(ascii([self.conditions.bots[bot], parts]).encode()).hexdigest()[:32]

    def _changes_on_disk(self, bot: Bot, parts: Parts) -> Iterator[str]:
        """This also notices a change when no run is left to play."""
        for name, value in parts.items():
            if value in (WRITTEN, ANSWER) or self._is_ignored(name):
                continue
            now = value_now(name, bot.folder)
            # The nodes of a cluster have files, packages and variables that its head may lack.
            is_comparable = not self._rules.is_on_ray or (
                name.startswith("file ") and now != ABSENT
            )
            if is_comparable and now != value:
                yield f"the {name} of {bot.name} has changed"

    def _is_ignored(self, name: str) -> bool:
        return name.partition(" ")[2] in self.conditions.ignored

    def _admit_parts(self, bot: str, parts: Parts, *, is_all_known: bool) -> None:
        parts = {name: value for name, value in parts.items() if not self._is_ignored(name)}
        if bot not in self.conditions.parts:
            if not (names := [name for name, value in parts.items() if value != WRITTEN]):
                return
            self._assume(f"what the earlier runs of {bot} used as its {_some(names, ', ')}")
            self.conditions.parts[bot] = dict(parts)
        known = self.conditions.parts[bot]
        _refuse(
            f"the {name} of {bot} {'has changed' if name in known else 'is new'}"
            for name, value in parts.items()
            if known.get(name, None if is_all_known else value) not in (value, WRITTEN)
            and value != WRITTEN
        )
        for name, value in parts.items():
            has_room = len(known) < _MOST_PARTS or value not in (WRITTEN, ANSWER)
            if known.get(name) != WRITTEN and (name in known or has_room):
                known[name] = value

    def _admit_build(self, earlier: Build, now: Build) -> None:
        if earlier.version != now.version:
            _refuse([f"the game's version was {earlier.version} and is {now.version}"])
        if earlier.mends != now.mends:
            before, after = (", ".join(one.mends) or "none" for one in (earlier, now))
            _refuse([f"the mends were {before} and are {after}"])
        if earlier.mods is None or now.mods is None:
            # No other mod can be on in the simulated game.
            if not self._rules.setup.sim:
                self._assume("which mods were on in every run")
        elif _others(earlier.mods) != _others(now.mods):
            _refuse([f"the mods were {', '.join(earlier.mods)} and are {', '.join(now.mods)}"])
        else:
            self._assume(f"whether each version of {MOD_ID} has shown the bots the same")

    def _assume(self, unknown: str) -> None:
        if unknown in self.conditions.assumed:
            return
        if not self._rules.assumes_same:
            remedy = "If nothing has changed, add --assume-same. Otherwise give another --output."
            cause = f"the folder does not record {unknown}"
            raise ToolError("evaluation_unchecked", cause, remedy)
        self.conditions.assumed.append(unknown)


def _changes_of_starts(
    stored: Conditions, starts: dict[str, StartRecord], until: Until, results: Collection[Result]
) -> Iterator[str]:
    bound = {result.start for result in counted(results)}
    if any(bool(result.start) != bool(starts) for result in results):
        yield f"its runs {'do not ' * bool(starts)}begin at checkpoints or scenarios"
    elif bound and stored.until != until:
        yield f"until was {stored.until} and is {until}"
    for name, start in starts.items():
        if name in bound and start.digest != stored.starts[name].digest:
            yield f"{name} has changed"


def _shown(setting: JsonValue) -> JsonValue:
    return "none" if setting == "" else setting


def _others(mods: Iterable[str]) -> set[str]:
    return {mod for mod in mods if mod.partition(" ")[0] != MOD_ID}


def _some(things: list[str], between: str) -> str:
    more = len(things) - _MOST_CHANGES_NAMED
    return between.join(things[:_MOST_CHANGES_NAMED]) + (f" and {more} more" if more > 0 else "")


def _refuse(changes: Iterable[str]) -> None:
    if listed := list(changes):
        cause = f"the folder holds another evaluation: {_some(listed, '; ')}"
        remedy = "Undo that, or give --output another folder."
        if any(re.match(r"the (variable|package|file (?!\S+\.py ))", one) for one in listed):
            remedy += " If it cannot affect play, name it with --ignore."
        raise ToolError("evaluation_differs", cause, remedy)
