"""Random play in the .NET process. `make soak` runs 200 runs; otherwise it is a sample."""

import os

import pytest

from game_mod.protocol.model import Kind
from game_mod.tools.launching.simulator import Options
from tests.support.random_bot import RandomBot
from tests.support.schemas import V3_DIALECTS
from tests.support.simulated import launch

FULL_SIZE = 200
RUNS = int(os.environ.get("RANDOM_RUNS", "6"))

# By the simulator's own log of where it got input.
SCREENS = {
    "NMainMenu",
    "NCharacterSelectScreen",
    "NAcceptTutorialsFtue",
    "NCombatRulesFtue",
    "NAbandonRunConfirmPopup",
    "NCapstoneSubmenuStack",
    "NMapScreen",
    "NCombatRoom",
    "NPlayerHand",
    "NRewardsScreen",
    "NCardRewardSelectionScreen",
    "NChooseACardSelectionScreen",
    "NChooseABundleSelectionScreen",
    "NChooseARelicSelection",
    "NDeckCardSelectScreen",
    "NDeckUpgradeSelectScreen",
    "NDeckTransformSelectScreen",
    "NDeckEnchantSelectScreen",
    "NSimpleCardSelectScreen",
    "NCombatPileCardSelectScreen",
    "NRestSiteRoom",
    "NStandardMerchantRoom",
    "NMerchantInventory",
    "NTreasureRoom",
    "NTreasureRoomRelicCollection",
    "NEventRoom",
    "NFakeMerchant",
    "NCrystalSphereScreen",
    "NGameOverScreen",
    "NTimelineScreen",
    "NUnlockCardsScreen",
}
# The six runs of the sample abandon no run and transform no card.
BEYOND_THE_SAMPLE = {"NAbandonRunConfirmPopup", "NDeckTransformSelectScreen"}
CLICKS = {
    *(
        f"{kind}Reward"
        for kind in ("Gold", "Potion", "Relic", "Card", "SpecialCard", "CardRemoval")
    ),
    "DialogueHitbox",
    "MerchantButton",
    "COOK",
}
REPORTS = {
    "victory",
    "defeat",
    "seeded start",
    "potion_use_settled",
    "heal_applied",
    "smith_applied",
    "clone_applied",
    "dig_applied",
    "lift_applied",
    "rest_option_selection_progressed",
    "rest_option_selection_requested",
}
# These are never listed, or only for what a person or a patch has opened. Other tests have them.
RARE_KINDS = {Kind.ACCEPT, Kind.RESUME, Kind.PRESS, Kind.RESTORE, Kind.START_SCENARIO}
# This bot plays alone.
COOP_KINDS = {
    Kind.HOST,
    Kind.JOIN,
    Kind.CHOOSE_CHARACTER,
    Kind.READY,
    Kind.UNREADY,
    Kind.LEAVE,
    Kind.UNDO_END_TURN,
}


@pytest.mark.sweep
def test_every_listed_action_settles_and_hits_what_it_names(tmp_path):
    with launch(tmp_path, Options(fps=0, animation_ms=33), GAME_MOD_SEED="") as game:
        bot = RandomBot(game, seed=1)
        bot.play(RUNS)
    print(f"\n{bot.kinds.total()} decisions: {dict(bot.kinds)}\n{dict(bot.seen)}")

    assert set(bot.seen) >= {*V3_DIALECTS, "skipped reward"}
    met = set((tmp_path / "logs/screens.log").read_text().split())
    if RUNS < FULL_SIZE:
        assert SCREENS - met <= BEYOND_THE_SAMPLE
        return
    assert met == SCREENS
    assert {line.removeprefix("click ") for line in game.inputs()} >= CLICKS
    assert set(bot.kinds) == set(Kind) - RARE_KINDS - COOP_KINDS
    assert set(bot.seen) >= REPORTS
