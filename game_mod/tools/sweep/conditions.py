"""What has made a sweep's results. Results that anything else has made are never mixed in."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import game_mod
from game_mod.home.records import GameRecord
from game_mod.protocol.messages import Health
from game_mod.tools.shipping import checksums

Conditions = dict[str, str]


def conditions_of(record: GameRecord, health: Health, game_folder: Path) -> Conditions:
    """Files count by their content, since neither an edit nor every patch changes a version."""
    mods = sorted(f"{mod.id} {mod.version}" for mod in health.mods or ())
    mends = sorted(f"{one.table} {one.name} {one.to}" for one in health.mends)
    return {
        "game": f"{health.versions.game} {_digest(game_folder.glob('data_*/sts2.dll'))}",
        "mod": f"{health.versions.mod} {_digest(_files_of_the_mod(record))}",
        "clone": health.versions.clone_digest or "",
        "other mods": ", ".join(mods),
        "members.toml": ", ".join(mends),
    }


def differences(earlier: Conditions, now: Conditions) -> str:
    return ", ".join(name for name in now if earlier.get(name) != now[name])


def _files_of_the_mod(record: GameRecord) -> Iterator[Path]:
    """A bundle's checksums stand for its other files. This package has the sweep's own code."""
    yield from Path(game_mod.__file__).parent.rglob("*.py")
    if record.mod_folder:
        yield from filter(Path.is_file, Path(record.mod_folder).iterdir())


def _digest(files: Iterator[Path]) -> str:
    digests = sorted(map(checksums.digest, files))
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16]
