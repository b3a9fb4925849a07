from game_mod.tools.building.build import compile_c
from tests.support.shared import ROOT

# The library never shuts Python down, so Python's memory would count as a leak.
SANITIZERS = {"ASAN_OPTIONS": "detect_leaks=0"}


def compile_sanitized(output, source):
    """Compile a C program and the library with sanitizers. Any finding makes the program fail."""
    flags = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{ROOT / 'abi'}")
    compile_c(output, *flags, source, *sorted((ROOT / "abi").glob("*.c")))
