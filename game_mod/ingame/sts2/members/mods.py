"""The game's mod manager."""

from game_mod.ingame.sts2.members.names import CORE, RITSU
from game_mod.ingame.sts2.reader.query import GameType, Member, Method

# fmt: off

class ModManager(GameType, namespace=f"{CORE}.Modding", used_by=RITSU):
    GetLoadedMods = Method()

class Mod(GameType, namespace=f"{CORE}.Modding", used_by=RITSU):
    manifest = Member()

class ModManifest(GameType, namespace=f"{CORE}.Modding", used_by=RITSU):
    id = Member()
    version = Member()
    affectsGameplay = Member()
