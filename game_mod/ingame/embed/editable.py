"""Hands the start over to a clone's `game_mod`. Only an editable install loads this module.

It runs from the bundle, so it can explain whatever is wrong with the clone. The clone never gets
onto `sys.path`, where its other folders could hide a package or a .NET namespace.
"""

import importlib
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from game_mod.home.clone import Clone
from game_mod.protocol.errors import ProblemError


def connect_clone(mark: Path, library_address: int, runtime_address: int) -> str:
    """Call the `connect` of the clone that `mark` names. Return the failure, or an empty string."""
    try:
        importer = CloneImporter(Clone.read(mark))
    except ProblemError as error:
        return str(error)
    for name in [name for name in sys.modules if name.partition(".")[0] == "game_mod"]:
        del sys.modules[name]
    sys.meta_path.insert(0, importer)
    try:
        embed = importlib.import_module("game_mod.ingame.embed")
        return str(embed.connect(library_address, runtime_address))
    except BaseException as error:  # noqa: BLE001 - it must not cross into C
        return str(importer.clone.blame(error))


class CloneImporter:
    """Serves the clone as it was at the start, so a running game never mixes in a later edit."""

    def __init__(self, clone: Clone) -> None:
        self.clone = clone
        self._code, self.digest = clone.compile()

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._code:
            return None
        file = self._code[name].co_filename
        is_package = Path(file).stem == "__init__"
        # The stubs ask for a subclass of importlib.abc.Loader, whose module is costly to import.
        spec = ModuleSpec(name, self, origin=file, is_package=is_package)  # type: ignore[arg-type]
        spec.has_location, spec.loader_state = True, self
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self._code[module.__name__], vars(module))
