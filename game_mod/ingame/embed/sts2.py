"""Starts the mod in a .NET process that holds Slay the Spire 2."""

import importlib
import logging
import os
import socket
import zlib
from typing import Any

from game_mod.home.mends_file import find_mends_file, read_lines
from game_mod.home.settings import Settings, read_settings
from game_mod.ingame.core.controls import Key
from game_mod.ingame.embed import abi
from game_mod.ingame.embed.mod import Binding, Mod, limits_of
from game_mod.ingame.profiles.play.checkpoints import CheckpointRoutes
from game_mod.ingame.sts2 import members
from game_mod.ingame.sts2.checkpoints.host import CheckpointHost
from game_mod.ingame.sts2.coop.others import CoopSettings
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.mending.mends import Mends
from game_mod.ingame.sts2.on_demand import Sts2OnDemandReads
from game_mod.ingame.sts2.overlay import Overlay
from game_mod.ingame.sts2.person.panel import Panel
from game_mod.ingame.sts2.person.witness import Sts2Witness
from game_mod.ingame.sts2.reader.access import GameAccess
from game_mod.ingame.sts2.reader.sentry import ShimSentry
from game_mod.ingame.sts2.report import find_losses, find_optional_renames, find_unsupported
from game_mod.ingame.sts2.saves.save_guard import SaveGuard
from game_mod.ingame.sts2.saves.user_data import UserData
from game_mod.ingame.sts2.tuning.mods import ModList
from game_mod.ingame.sts2.tuning.tuner import Tuner
from game_mod.protocol.errors import REINSTALL, ProblemError

logger = logging.getLogger(__name__)


def start(library: Any) -> Mod:
    settings = read_settings(os.environ)
    if library.host.attach_clr() != abi.OK:
        raise ProblemError("clr_attach_failed", "pythonnet could not be attached", REINSTALL)
    importlib.import_module("clr")  # installs the import hook for .NET namespaces
    mends_file = find_mends_file(os.environ)
    mends = Mends(read_lines(mends_file))
    game = GameAccess(members.TYPES, mends.renames)
    mends.judge(game)
    losses = find_losses(game)
    losses += find_optional_renames(game, losses) if settings.check_optional else []
    for mend in mends.in_force:
        logger.info("mended: %s", mend.line)
    for trouble in (*mends.mistakes, *losses):
        logger.warning("%s", trouble)
    if losses:
        logger.warning("Update the mod, or give the new names in %s.", mends_file)
    coop = CoopSettings(is_allowed=settings.coop, player_id=_player_id(settings))
    user_data = UserData(game, is_allowed=settings.change_user_data)
    tuner = Tuner(game, user_data, settings.speed, resets_profile=settings.reset_profile)
    guard = SaveGuard(game, user_data)
    host = Sts2Host(
        game, settings.setup, tutorials=settings.tutorials, coop=coop, tuner=tuner, guard=guard
    )
    sentry = ShimSentry(host.make_sentry(), library.frame_seconds)
    library.set_sentry(sentry.function)
    with_checkpoints = CheckpointHost(host, game)
    quiet_time = limits_of(settings).quiet_time
    witness = Sts2Witness(host, with_checkpoints, game, quiet_time, library.wake)
    binding = Binding(
        witness=witness,
        panel=Panel(game, _keys(settings), witness.hear_a_key),
        tuner=tuner,
        mods=ModList(game),
        sentry=sentry,
        turn=library.turn,
        host=with_checkpoints,
        checkpoints=CheckpointRoutes(with_checkpoints),
        note_settled=with_checkpoints.note_settled,
        on_demand=Sts2OnDemandReads(game),
        show=Overlay(game).show,
        losses=losses,
        unsupported=find_unsupported(game),
        wake=library.wake,
        frame_seconds=library.frame_seconds,
        note_unknown_outcome=with_checkpoints.note_unknown,
        note_stall=host.note_stall,
        stalls=host.stalls,
        failures=lambda: (*host.lacks.found, *host.failures.latest),
        found_lacks=lambda: tuple(host.lacks.found.values()),
        mends=mends.in_force,
        mend_mistakes=lambda: (*mends.mistakes, *host.lacks.notes),
        mod_folder=importlib.import_module("GameMod.Bridge").Shim.Folder,
    )
    return Mod(settings, binding)


def _keys(settings: Settings) -> dict[Key, str]:
    return {
        Key.STOP: settings.key_stop,
        Key.GO: settings.key_go,
        Key.TAKE: settings.key_take,
        Key.HIDE: settings.key_hide,
    }


def _player_id(settings: Settings) -> int:
    """A saved co-op run admits a player by this number, so it must outlast a restart."""
    place = f"{socket.gethostname()}/{settings.state_dir or settings.home}"
    # The host is 1.
    return 2 + zlib.crc32(place.encode(errors="replace"))
