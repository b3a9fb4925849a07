"""One module for each screen: how to know it, what it shows, and how to act on it."""

from game_mod.sts2.screens import card_reward, combat, game_over, map, menu, rewards, victory

# The first that is up is the screen. After a death the fight, or the map, can still look active.
SCREENS = (
    game_over.SCREEN,
    victory.SCREEN,
    menu.SCREEN,
    map.SCREEN,
    combat.SCREEN,
    rewards.SCREEN,
    card_reward.SCREEN,
)
