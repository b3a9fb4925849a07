"""Starts the mod in any game that gives the C library observe, submit and poll."""

import os
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from game_mod.home.settings import read_settings
from game_mod.ingame.core.host import Action, DeclinedError, Evidence, Glance, View
from game_mod.ingame.embed import abi
from game_mod.ingame.embed.mod import Binding, Mod
from game_mod.ingame.profiles.play.on_demand import OnDemandReads
from game_mod.protocol.model import Foreign, Observation
from game_mod.protocol.routes import ROUTES

# Parsing a larger report from `observe` would take a whole frame.
MOST_BYTES = 2**20

_Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_:-]+(/[A-Za-z0-9_:-]+){0,2}$", max_length=128)]


class _Report(BaseModel):
    """What `observe` gives."""

    model_config = ConfigDict(strict=True, extra="forbid")

    screen: str
    at_rest: bool
    data: JsonValue = None
    actions: dict[_Id, str] = Field(default_factory=dict)
    version: str | None = None


class CHost:
    """Implements the host port with the functions of a `game_mod_host`."""

    def __init__(self, table: Any) -> None:
        self._table = table
        self._latest: tuple[Glance, View[Observation]] | None = None

    def glance(self) -> Glance:
        if not (text := self._table.observe()):
            raise ValueError("observe gave null")
        report = abi.ffi.string(text, MOST_BYTES + 1)
        if len(report) > MOST_BYTES:
            raise ValueError(f"observe gave more than {MOST_BYTES} bytes")
        if self._latest is None or self._latest[0].mark != report:
            parsed = _Report.model_validate_json(report)
            self._latest = Glance(report, parsed.at_rest), _to_view(parsed)
        return self._latest[0]

    def observe(self) -> View[Observation]:
        assert self._latest is not None
        return self._latest[1]

    def begin(self, action: Action) -> Evidence:
        if action not in self.observe().actions:
            raise DeclinedError(action.id)
        result = self._table.submit(action.id.encode())
        if result == abi.DECLINED:
            raise DeclinedError(action.id)
        _require_ok("submit", result)
        return self._is_done

    def _is_done(self) -> bool:
        if (result := self._table.poll()) == abi.PENDING:
            return False
        _require_ok("poll", result)
        return True


class _NoOnDemandReads(OnDemandReads):
    """The C ABI has no call for any of them."""


def _require_ok(function: str, result: int) -> None:
    if result != abi.OK:
        raise RuntimeError(f"the host's {function} returned {result}")


def _to_view(report: _Report) -> View[Observation]:
    screen = Foreign(name=report.screen, data=report.data, labels=report.actions)
    actions = tuple(Action(*id.split("/")) for id in report.actions)  # type: ignore[arg-type]
    return View(
        Observation(game_version=report.version, run=None, fight=None, screen=screen), actions
    )


def start(library: Any) -> Mod:
    unsupported = {one.path: "the C ABI has no such call" for one in ROUTES if one.features}
    binding = Binding(
        CHost(library.host),
        _NoOnDemandReads(),
        None,
        (),
        unsupported,
        library.wake,
        library.frame_seconds,
    )
    return Mod(read_settings(os.environ), binding)
