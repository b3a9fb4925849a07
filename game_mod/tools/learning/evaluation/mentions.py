"""Finds what a bot's source names, for the reads that nothing can watch."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress

_VARIABLE_OR_PREFIX = re.compile(r"[A-Z][A-Z0-9_]{2,}")
# Libraries open these kinds of file in native code, of which Python hears nothing.
_NATIVE_FILE = re.compile(
    r"[^\0\n]+\.(onnx|safetensors|gguf|pth?|h5|hdf5|keras|tflite|ubj|cbm|parquet|feather|arrow)"
)


class Mentions:
    """Gathers them over all of the bot's sources, since one can name what another reads."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._texts: set[str] = set()
        self._uses_the_environment = False

    def add(self, source: bytes | str) -> None:
        with suppress(SyntaxError, ValueError):  # Python reports these when it runs the source.
            for node in ast.walk(ast.parse(source)):
                match node:
                    case ast.Import(names=names):
                        self.modules.update(alias.name.partition(".")[0] for alias in names)
                    case ast.ImportFrom(module=str(module), level=0):
                        self.modules.add(module.partition(".")[0])
                    case ast.Constant(value=str(text)):
                        self._texts.add(text)
                    case ast.Attribute(attr="environ") | ast.Name(id="environ"):
                        self._uses_the_environment = True

    def variables(self) -> Iterator[str]:
        """Yield the variables that the bot may pick from a copy of the environment."""
        if self._uses_the_environment:
            prefixes = tuple(filter(_VARIABLE_OR_PREFIX.fullmatch, self._texts))
            # A shell keeps the latest command in `_`, which is also a common text.
            names = os.environ.keys() - {"_"}
            yield from (x for x in names if x in self._texts or x.startswith(prefixes))

    def native_files(self) -> Iterator[str]:
        return filter(is_native_file, self._texts)


def is_native_file(path: str) -> bool:
    return bool(_NATIVE_FILE.fullmatch(path))
