"""Starts the same run that the game's own lobby and seed box would start."""

from game_mod.ingame.core.host import DeclinedError, Unmet, Verdict
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Argument, Fields, GameAccess, Ref
from game_mod.ingame.sts2.reader.query import HANDLE, Query, all_of, each, fields, whichever
from game_mod.ingame.sts2.screens.base import ActionFailedError, Proof, QuickLook
from game_mod.ingame.sts2.screens.controls import has_succeeded
from game_mod.ingame.sts2.state.things import ENTRY
from game_mod.protocol.model import RunSetup

SUBMENUS = sts2.NGame.Instance / sts2.NGame.MainMenu / sts2.NMainMenu.SubmenuStack
UNLOCKS = sts2.SaveManager.Instance / sts2.SaveManager.GenerateUnlockStateFromProgress
ACTS = sts2.ModelDb.ActsByIndex / each(each(fields(handle=HANDLE, entry=ENTRY)))

# Since v0.113 a run starts from a player, and a custom run is a standard one with a flag.
_FROM_A_PLAYER = all_of(sts2.NGame.StartRunOfPlayer, sts2.Player.CreateForNewRun, UNLOCKS)

SEEDED = all_of(
    sts2.NGame.Instance,
    whichever(all_of(sts2.NGame.StartNewSingleplayerRun, sts2.GameMode.Custom), _FROM_A_PLAYER),
    sts2.ModelDb.ActsByIndex,
    sts2.GameMode.Standard,
)
STANDARD = all_of(
    SUBMENUS,
    sts2.NSubmenuStack.GetSubmenuType,
    sts2.NSubmenuStack.PushSubmenuType,
    sts2.NCharacterSelectScreen.InitializeSingleplayer,
    sts2.NCharacterSelectScreen.Lobby,
    sts2.StartRunLobby.SetLocalCharacter,
    sts2.StartRunLobby.SyncAscensionChange,
    sts2.StartRunLobby.SetReady,
)
SEED_BOX = sts2.SeedHelper.CanonicalizeSeed
ACT_ROLL = all_of(
    UNLOCKS, sts2.StringHelper.GetDeterministicHashCode, sts2.Rng.new, sts2.ActModel.GetRandomList
)

# This is the id of a player who is alone.
_NET_ID = 1
_ENTRIES = each(ENTRY)
# The game's lobby gives this name to the random number generator that rolls the acts.
_ACT_DICE = "act_selection"


def needs(setup: RunSetup) -> Query:
    return STANDARD if setup.seed is None else SEEDED


def start(game: GameAccess, character: Ref, entry: str, setup: RunSetup) -> Proof:
    """Call this at the main menu. `entry` is the character's id."""
    game.require(needs(setup))
    begin = _start_standard if setup.seed is None else _start_seeded
    is_done = begin(game, character, setup)

    def has_started(now: QuickLook) -> Verdict:
        if not (verdict := is_done(now)):
            return verdict
        if now.run is None:
            return Unmet("there is no run")
        wanted = (entry, setup.ascension)
        started = (now.run.get("character", wanted[0]), now.run.get("ascension", wanted[1]))
        if started != wanted:
            raise ActionFailedError("the game started {} at ascension {}".format(*started))
        return True

    return has_started


def _roll_acts(game: GameAccess, seed: Argument) -> list[str]:
    number = game.call(sts2.StringHelper.GetDeterministicHashCode, None, seed)
    dice = game.call(sts2.Rng.new, None, number, _ACT_DICE)
    acts = game.call(sts2.ActModel.GetRandomList, None, dice, game.fetch(UNLOCKS), False)
    return list(game.reader(_ENTRIES).read(acts))


def _choose_acts(game: GameAccess, setup: RunSetup, seed: Argument) -> list[Argument]:
    """Choose an act for each position: the named act, else the seed's roll, else the first."""
    reader = game.reader(ACTS)
    places, named = reader.read(), setup.acts or ()
    if not {*named} <= {act["entry"] for acts in places for act in acts}:
        raise DeclinedError("the game has no such act")
    rolls = not setup.verbatim and game.has(ACT_ROLL)
    rolled = _roll_acts(game, seed) if rolls else []

    def choose(acts: list[Fields]) -> Ref:
        act = min(acts, key=lambda act: (act["entry"] not in named, act["entry"] not in rolled))
        return reader.ref(act["handle"])

    return [choose(acts) for acts in places]


def _start_seeded(game: GameAccess, character: Ref, setup: RunSetup) -> Proof:
    is_typed = not setup.verbatim and game.has(SEED_BOX)
    seed: Argument = game.call(SEED_BOX, None, setup.seed) if is_typed else setup.seed
    who, the_game = character, game.fetch(sts2.NGame.Instance)
    terms: list[Argument] = [setup.save, _choose_acts(game, setup, seed), [], seed]
    if game.has(_FROM_A_PLAYER):
        start_run = sts2.NGame.StartRunOfPlayer
        who = game.call(sts2.Player.CreateForNewRun, None, who, game.fetch(UNLOCKS), _NET_ID)
        terms += [game.fetch(sts2.GameMode.Standard), not setup.standard]
    else:
        start_run = sts2.NGame.StartNewSingleplayerRun
        terms += [game.fetch(sts2.GameMode.Standard if setup.standard else sts2.GameMode.Custom)]
    task = game.call(start_run, the_game, who, *terms, setup.ascension)
    return lambda _: has_succeeded(game, task, "start the run")


def _start_standard(game: GameAccess, character: Ref, setup: RunSetup) -> Proof:
    stack = game.fetch(SUBMENUS)
    screen = game.call(sts2.NSubmenuStack.GetSubmenuType, stack)
    game.call(sts2.NCharacterSelectScreen.InitializeSingleplayer, screen)
    game.call(sts2.NSubmenuStack.PushSubmenuType, stack)
    lobby = game.call(sts2.NCharacterSelectScreen.Lobby, screen)
    game.call(sts2.StartRunLobby.SetLocalCharacter, lobby, character)
    game.call(sts2.StartRunLobby.SyncAscensionChange, lobby, setup.ascension)
    game.call(sts2.StartRunLobby.SetReady, lobby, True)
    # The start passes through the character selection, which we see as an unknown screen.
    return lambda now: not now.is_on("unknown", "menu") or Unmet("the game is still in its menus")
