"""Tells the moves for which the game has no event, from what they leave behind."""

from functools import partial

from game_mod.ingame.core.host import Action, Unmet, Verdict, View
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.reader.access import Ref
from game_mod.ingame.sts2.reader.query import HANDLE, fields, only
from game_mod.ingame.sts2.screens import shop
from game_mod.ingame.sts2.screens.base import FullLook, Proof, QuickLook
from game_mod.protocol.ids import id_part
from game_mod.protocol.model import Ending, Kind, MainMenu, Observation, RunSetup

# A relic can restock an entry at once, so its goods are compared too.
_WARE = fields(
    stocked=sts2.MerchantEntry.IsStocked,
    card=only(sts2.MerchantCardEntry)
    / sts2.MerchantCardEntry.CreationResult
    / sts2.CreationResult.Card
    / HANDLE,
    relic=only(sts2.MerchantRelicEntry) / sts2.MerchantRelicEntry.Model / HANDLE,
    potion=only(sts2.MerchantPotionEntry) / sts2.MerchantPotionEntry.Model / HANDLE,
)
# A seed does not start a run of any other mode again.
_MODES = ("standard", "custom")


class Purchases:
    """The purchases of a look at a shop. Make it in the frame of that look."""

    def __init__(self, look: FullLook) -> None:
        self.proofs: dict[Action, Proof] = {}
        self.removal: Action | None = None
        """This is None once the removal is sold out."""
        for id, entry in shop.stock(look, known=True).items():
            action, ware = Action(Kind.BUY, id), look.ref(entry["handle"])
            if entry["removal"]:
                self.removal, self.proofs[action] = action, partial(_asks_what_to_remove, look)
            else:
                self.proofs[action] = partial(_is_sold, ware, look.game.reader(_WARE).read(ware))


def _is_sold(ware: Ref, before: object, now: QuickLook) -> Verdict:
    return now.game.reader(_WARE).read(ware) != before or Unmet("the goods are still there")


def _asks_what_to_remove(start: FullLook, now: QuickLook) -> Verdict:
    """A removal is paid for after its choice. A relic that opens a choice is paid for before."""
    is_asking = now.is_on("grid") and now.seen["type"] == sts2.NDeckCardSelectScreen.short_name
    then, run = start.run, now.run
    is_unpaid = (
        then and run and run["gold"] == then["gold"] and len(run["relics"]) == len(then["relics"])
    )
    return bool(is_asking and is_unpaid) or Unmet("no removal has begun")


def from_the_menu(menu: Observation, now: Observation) -> Action | None:
    """Return the start of a run, or the end of a saved one, that lies between two states."""
    before, after, run = menu.screen, now.screen, now.run
    assert isinstance(before, MainMenu)
    if isinstance(after, MainMenu):
        is_given_up = before.has_save and not after.has_save and before.profile == after.profile
        return Action(Kind.ABANDON_RUN) if is_given_up else None
    if before.has_save or not (run and run.character and run.seed and run.mode in _MODES):
        return None
    seed = None if run.mode == "standard" else run.seed
    setup = RunSetup(seed=seed, ascension=run.ascension or 0)
    return Action(Kind.START_RUN, id_part(run.character), options={"setup": setup})


def to_the_menu(before: View[Observation], now: Observation) -> Action | None:
    """Return the way by which a run was left, if that is an action which the run had listed."""
    if not isinstance(now.screen, MainMenu) or isinstance(before.observation.screen, Ending):
        return None
    action = Action(Kind.SAVE_QUIT if now.screen.has_save else Kind.ABANDON_RUN)
    return action if action in (*before.actions, *before.forbidden) else None
