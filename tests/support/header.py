"""What abi/game_mod.h says, according to the C compiler."""

import re
import subprocess

from game_mod.tools.building.build import compile_c
from tests.support.shared import ROOT

_HEADER = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "abi/game_mod.h").read_text())

CONSTANTS = {
    name: int(value) for name, value in re.findall(r"#define GAME_MOD_(\w+) \(?(-?\d+)", _HEADER)
}


def layouts(folder):
    """For each struct, its size and the offset of each field."""
    lines = []
    for name, body in re.findall(r"(?s)typedef struct (\w+) \{(.*?)\}", _HEADER):
        lines.append(f'printf("{name} size %zu\\n", sizeof({name}));')
        for pointer, plain in re.findall(r"\(\*(\w+)\)\(.*\);|(\w+)(?:\[\d\])?;", body):
            field = pointer or plain
            lines.append(f'printf("{name} {field} %zu\\n", offsetof({name}, {field}));')
    includes = '#include <stddef.h>\n#include <stdio.h>\n#include "game_mod.h"\n'
    (folder / "layout.c").write_text(f"{includes}int main(void) {{ {' '.join(lines)} }}\n")
    compile_c(folder / "layout", f"-I{ROOT / 'abi'}", folder / "layout.c")
    found = {}
    for line in subprocess.check_output([folder / "layout"], text=True).splitlines():
        struct, field, number = line.split()
        found.setdefault(struct, {})[field] = int(number)
    return found
