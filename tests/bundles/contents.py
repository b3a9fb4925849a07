import os
import re
import zipfile

import platformdirs

from game_mod.tools.building.platforms import MOD_ID

_OUTSIDE_THE_GAME = (
    "sts2.dll", "godotsharp", "simulat", "uvicorn", "httpx", "packages/rich", "tkinter",
    "packages/pip",
)  # fmt: skip


def check_contents(file):
    """Return the names in it."""
    assert file.stat().st_size <= 30e6
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        cache = os.fsencode(platformdirs.user_cache_path())
        assert [name for name in names if cache in archive.read(name)] == []
    assert all(name.startswith(f"{MOD_ID}/") for name in names)
    assert [name for name in names if name.lower().endswith((".json", ".py"))] == [
        f"{MOD_ID}/{MOD_ID}.json"
    ]
    assert [name for name in names for part in _OUTSIDE_THE_GAME if part in name.lower()] == []
    ours = {name.split("/")[4] for name in names if "/packages/game_mod/" in name}
    assert ours == {"__init__.pyc", "protocol", "home", "ingame"}
    # A library under a name that the game could load would take its place, or lose its own.
    libraries = [name.rpartition("/")[2] for name in names if re.search(r"\.(so\.|dll$)", name)]
    private = r"gm_|python3|vcruntime|.*game_?mod|Python\.Runtime"
    assert [name for name in libraries if not re.match(private, name, re.IGNORECASE)] == []
    assert [name for name in names if re.search("/(lib|gm_)(ssl|crypto)", name)] == []
    licensed = {name.split("/")[3].partition("-")[0] for name in names if "/licences/" in name}
    assert licensed >= {
        "python",
        "libsqlite",
        "pythonnet",
        "pydantic",
        "trio",
        "cffi",
        "httptools",
    }
    return names
