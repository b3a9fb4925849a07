"""Shortcuts to each screen of the full campaign. Each scene takes a rig to its screen."""

from game_mod.ingame.core.host import Action
from game_mod.ingame.profiles.play.encode import to_state
from game_mod.protocol import model
from game_mod.protocol.model import Kind
from game_mod.tools.learning.bots import greedy as bot
from tests.support.rig import GameRig


def full_rig(assemblies, folder, seed="SCENE", **options):
    return GameRig(assemblies, folder, seed, **{"campaign": "full", "time_scale": 20} | options)


def as_the_demo_does(snapshot):
    id = bot.choose(to_state(snapshot, False)).id
    return next(action for action in snapshot.actions if action.id == id)


def take(rig, text):
    """Take the first action whose id contains this text."""
    return rig.act(next(action for action in rig.decision().actions if text in action.id))


def until(rig, is_there):
    snapshot = rig.decision()
    for _ in range(2000):
        if is_there(snapshot.observation):
            return snapshot
        snapshot = rig.act(as_the_demo_does(snapshot))
    raise AssertionError("the bot goes round in circles")


def on_the_map(rig):
    return until(rig, lambda seen: isinstance(seen.screen, model.Map))


def enter(rig, room, *steps, potions=(), relics=(), cards=()):
    """Start a run whose first room is this one, and take some steps in it."""
    on_the_map(rig)
    rig.set(rig.player(), "Gold", rig.number(500))
    for make, entries in ((rig.potion, potions), (rig.relic, relics), (rig.card, cards)):
        for entry in entries:
            rig.give(make(entry))
    rig.command(f"room {room}")
    snapshot = take(rig, "travel")
    for step in steps:
        snapshot = take(rig, step)
    return snapshot


def commanded(rig, command, frames=2):
    rig.command(command)
    rig.bench.frames(frames)
    return rig.decision()


def rewards(rig, **things):
    enter(rig, "Monster", **things)
    return until(rig, lambda seen: isinstance(seen.screen, model.Rewards))


def card_reward(rig):
    rewards(rig, relics=["SECOND_OPINION", "OFFERING_BOWL"])
    return take(rig, "CardReward")


def game_over(rig):
    snapshot = enter(rig, "Elite")
    rig.set(rig.player().Creature, "CurrentHp", rig.number(1))
    while not isinstance(snapshot.observation.screen, model.Ending):
        ids = [action.id for action in rig.decision().actions]
        snapshot = rig.act(Action(Kind.END_TURN if "end_turn" in ids else Kind.PROCEED))
    return snapshot


def after_the_summary(rig):
    game_over(rig)
    take(rig, "proceed")
    return take(rig, "proceed")


def saved(rig):
    on_the_map(rig)
    return take(rig, "save_quit")


def a_persons_question(rig):
    saved(rig)
    rig.click("MainMenuTextButtons/AbandonRunButton")
    return rig.decision()


def victory(rig):
    return enter(rig, "Celebrate")


def chest_in_a_later_act(rig):
    """Open a chest after the first act, where the current screen is the room and not its relics."""
    on_the_map(rig)
    rig.set(rig.singleton("Runs.RunManager").DebugOnlyGetState(), "CurrentActIndex", rig.number(1))
    return enter(rig, "Treasure", "open_chest")


def between_acts(rig):
    """Have a rest site count as the second act's boss, after which the map stays closed."""
    on_the_map(rig)
    run = rig.singleton("Runs.RunManager").DebugOnlyGetState()
    rig.set(run, "CurrentActIndex", rig.number(1))
    enter(rig, "RestSite")
    rig.call(rig.get(run, "Visited"), "Add", run.Map.BossMapPoint.coord)
    return until(rig, lambda seen: getattr(seen.screen, "id", "") == "between_acts")


# These are the screens that only the rare campaign has.
RARE_SCENES = {
    "new_cards": lambda rig: enter(rig, "Ancient", "proceed", "JACK_IN_THE_BOX"),
    "between_acts": between_acts,
}
SCENES = {
    "menu": lambda rig: rig.decision(),
    "saved": saved,
    "question": a_persons_question,
    "map": on_the_map,
    "combat": lambda rig: enter(rig, "Monster", potions=["HOT_SAUCE"]),
    "embedded_combat": lambda rig: enter(rig, "Sparring", "STEP_IN"),
    "hand": lambda rig: enter(rig, "Monster", "use_potion", potions=["STRAINER"]),
    "choose_a_card": lambda rig: enter(rig, "Monster", "use_potion", potions=["INKWELL"]),
    "rewards": rewards,
    "empty_rewards": lambda rig: enter(rig, "BareCupboard", "OPEN_IT"),
    "card_reward": card_reward,
    "rest_site": lambda rig: enter(rig, "RestSite"),
    "grid": lambda rig: enter(rig, "RestSite", "smith"),
    "picked": lambda rig: enter(rig, "Library", "BROWSE", "pick_card"),
    "merchant": lambda rig: enter(rig, "Shop"),
    "shop": lambda rig: enter(rig, "Shop", "open_shop"),
    "fake_merchant": lambda rig: enter(rig, "Pedlar"),
    "chest": lambda rig: enter(rig, "Treasure"),
    "chest_relics": lambda rig: enter(rig, "Treasure", "open_chest"),
    "open_chest": chest_in_a_later_act,
    "event": lambda rig: enter(rig, "Tollbooth"),
    "grindstone": lambda rig: enter(rig, "Grindstone"),
    "ancient": lambda rig: enter(rig, "Ancient"),
    "bundles": lambda rig: enter(rig, "Ancient", "proceed", "BUNDLE"),
    "relics": lambda rig: enter(rig, "Ancient", "proceed", "RELIC"),
    "sphere": lambda rig: enter(rig, "FortuneTeller", "GAZE"),
    "tutorial": lambda rig: (on_the_map(rig), rig.command("tutorial"), take(rig, "travel"))[-1],
    "pause": lambda rig: (enter(rig, "Monster"), commanded(rig, "pause"))[-1],
    "unknown": lambda rig: (enter(rig, "Monster"), commanded(rig, "unknown-screen"))[-1],
    "unknown_room": lambda rig: enter(rig, "Arcade"),
    "one_button": lambda rig: (enter(rig, "Monster"), commanded(rig, "one-button-screen", 4))[-1],
    "persons_map": lambda rig: (enter(rig, "Monster"), commanded(rig, "person-map", 4))[-1],
    "victory": victory,
    "game_over": game_over,
    "unlock": after_the_summary,
    "timeline": lambda rig: (after_the_summary(rig), take(rig, "proceed"))[-1],
}
