"""`install`, `uninstall` and `bundle`."""

import argparse
import shutil
from contextlib import suppress
from pathlib import Path

from game_mod.home.folder import make_private_folder
from game_mod.protocol.errors import ToolError
from game_mod.protocol.printable import escape
from game_mod.tools.building.platforms import PLATFORMS, this_platform, unsupported
from game_mod.tools.cli.arguments import GAME_DIR, named_path
from game_mod.tools.cli.declaring import command, flag
from game_mod.tools.launching.game_folder import find_game
from game_mod.tools.shipping import installer
from game_mod.tools.shipping.bundle import bundle
from game_mod.tools.shipping.editable import install_editable

_NEXT = """
Next:
1. Start the game. The first time, it asks whether to load mods: accept.
2. Restart it. Mods load only at its start.
3. Run `game-mod view` or `game-mod play`, or `game-mod doctor` if they find no game.

With any mod, the game keeps separate saves, which begin as a copy of yours. Your own are untouched.
If a run was under way, the copy has it too: finish or abandon it there before a bot starts one."""


@command(
    GAME_DIR,
    flag(
        "--bundle ZIP",
        "a zip that `game-mod bundle` made (default: the release wheel's own, or a new one)",
        named_path,
    ),
    flag(
        "--editable FOLDER",
        "make the game run the Python of this clone (default: the clone that you are in)",
        named_path,
        nargs="?",
        const=Path(),
    ),
)
def _install(options: argparse.Namespace) -> None:
    """Install the mod into the game."""
    game = find_game(options.game_dir)
    installer.require_closed(game)  # Check before a build, which can take minutes.
    clone = None
    if options.editable:
        clone = install_editable(game, options.editable, options.bundle)
    else:
        installer.install(game, options.bundle or bundle(game.platform))
    if game.is_under_proton and game.home().parent.is_dir():
        # The mod cannot make its folder private from inside Proton.
        with suppress(OSError):
            make_private_folder(game.home())
            game.home().chmod(0o700)
    print(f"Installed for {game.platform.name} in {escape(str(game.mod))}")
    if clone:
        print(f"The game runs the Python in {escape(str(clone))}, so restart it after an edit.")
    for copy in game.workshop_copies():
        print(f"This overrides the Workshop's copy in {escape(str(copy))} until you uninstall it.")
    print(_NEXT)


@command(GAME_DIR)
def _uninstall(options: argparse.Namespace) -> None:
    """Take the mod out of the game."""
    game = find_game(options.game_dir)
    for folder in (removed := installer.remove_second_folders(game)):
        print(f"Removed the launcher's folder {escape(str(folder))}")
    if removed and not game.mod.exists() and not game.workshop_copies():
        return  # The person has unsubscribed, so that was all that was left.
    left = installer.uninstall(game)
    print(f"Removed. Your settings, tokens and journal stay in {escape(str(game.home()))}")
    if left:
        print(f"Files in {escape(str(game.mod))} that are not ours stay too: {len(left)}.")
    for copy in game.workshop_copies():
        print(f"The game now loads the mod from {escape(str(copy))}. {installer.UNSUBSCRIBE}")


@command(
    flag(f"--platform {'|'.join(PLATFORMS)}", "the game's platform (default: this machine's)"),
    example="--platform win-64",
)
def _bundle(options: argparse.Namespace) -> None:
    """Write a zip for the game's mods folder, in dist/."""
    name = options.platform or this_platform().name
    if name.lower().startswith(("osx", "mac", "darwin")):
        raise unsupported("macOS")
    if name not in PLATFORMS:
        options.complain(f"argument --platform: use {' or '.join(PLATFORMS)}")
    made = bundle(PLATFORMS[name])
    try:
        Path("dist").mkdir(exist_ok=True)
        file = shutil.copy(made, "dist")
    except OSError as error:
        remedy = "Run this in a folder that you can write."
        raise ToolError("no_permission", f"cannot write to dist: {error}", remedy) from error
    print(f"{file} ({made.stat().st_size / 1e6:.1f} MB). Unpack it into the game's mods folder.")
