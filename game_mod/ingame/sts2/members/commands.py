"""The commands by which a scenario changes a new run's player."""

from game_mod.ingame.sts2.members.names import CORE, KITLIB, RITSU
from game_mod.ingame.sts2.reader.query import ANY, GameType, Method

# fmt: off

class PlayerCmd(GameType, namespace=f"{CORE}.Commands", used_by=KITLIB):
    SetGold = Method(ANY, "Player")
    GainMaxPotionCount = Method(ANY, "Player", used_by=RITSU)

class CreatureCmd(GameType, namespace=f"{CORE}.Commands", used_by=KITLIB):
    SetMaxHp = Method("Creature", ANY)
    SetCurrentHp = Method("Creature", ANY)

class CardCmd(GameType, namespace=f"{CORE}.Commands", used_by=KITLIB):
    Upgrade = Method("CardModel")

class CardPileCmd(GameType, namespace=f"{CORE}.Commands", used_by=KITLIB):
    Add = Method("CardModel", "PileType")
    RemoveFromDeck = Method("CardModel", ANY)

class RelicCmd(GameType, namespace=f"{CORE}.Commands", used_by=KITLIB):
    Obtain = Method("RelicModel", "Player")
    Remove = Method("RelicModel")

class PotionCmd(GameType, namespace=f"{CORE}.Commands", used_by=KITLIB):
    TryToProcure = Method("PotionModel", "Player")
