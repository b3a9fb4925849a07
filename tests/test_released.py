"""Whatever the latest release offered, or wrote to disk, still works.

The files in tests/released were written by releases: those of format 1 by 5997b2a, and the surface,
the names and the examples by a6c8256. Never change them by hand. The journals and the recordings
are opened by the tests of the journal and of replay, and tests/examples runs the examples.
"""

import shutil

from game_mod.home.settings import read_settings
from game_mod.ingame.embed.mod import limits_of
from tests.support.documented import names_in_code
from tests.support.shared import RELEASED
from tests.support.surface import surface


def test_nothing_of_the_released_surface_is_gone():
    released = (RELEASED / "surface.txt").read_text().splitlines()
    assert len(released) > 2000
    # CHANGELOG.md has the upgrade step for each of these.
    broken = {f"game-mod sim --api {name}" for name in ("baseline", "earlier", "later")}
    broken |= {f"game_mod.testing.{x}.refresh(self) place 0" for x in ("Host", "ScriptedHost")}
    assert set(released) - set(surface()) == broken


def test_the_code_still_has_each_name_that_the_released_docs_show():
    released = set((RELEASED / "names.txt").read_text().split())
    assert {"stale_generation", "x-game-mod-known", "game_mod_home", "action_mask"} < released
    # Two were members of the game in `--api earlier`. The third was about mods before that release.
    assert released - names_in_code() == {"isplayphase", "roundnumber", "mod_outdated"}


def test_no_argument_has_been_added_that_a_released_program_would_have_to_give():
    released, now = set((RELEASED / "surface.txt").read_text().splitlines()), set(surface())
    functions = {line.partition("(")[0] for line in released}
    added = {line.partition(" ")[0] for line in now - released if "(" in line}
    required = {one for one in added if f"{one} optional" not in now}
    assert {one for one in required if one.partition("(")[0] in functions} == set()


def test_settings_with_every_released_key_open(tmp_path):
    shutil.copy(RELEASED / "settings-1.toml", tmp_path / "settings.toml")
    settings = read_settings({"GAME_MOD_HOME": str(tmp_path)})
    assert (settings.token, settings.read_token) == ("to-act", "to-watch")
    assert (settings.bind_address, settings.port) == ("localhost", 15600)
    assert (str(settings.state_dir), settings.setup.seed, settings.setup.ascension) == (
        "/var/lib/receipts",
        "ABC123",
        3,
    )
    limits = limits_of(settings)
    assert (limits.queue_capacity, limits.quiet_frames) == (8, 9)
    assert (limits.frame_budget, limits.action_timeout) == (0.004, 30)
