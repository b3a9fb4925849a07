"""What a patch can break, each spelt as the simulator's option `without` takes it."""

from game_mod.ingame.sts2 import members as sts2

# The engine and .NET are not the game's to change.
_OF_THE_GAME = [x for x in sts2.TYPES if not x.full_name.startswith(("System.", "Godot."))]
# The simulator takes the game's own name for a type, which is not known for the others.
_NAMED = [one for one in _OF_THE_GAME if not one.result_of and "+" not in one.short_name]

MEMBERS = tuple(
    dict.fromkeys(x.short_name for one in _NAMED for x in one.members() if x.name != ".ctor")
)
TYPES = tuple(dict.fromkeys(one.short_name for one in _NAMED))
PATHS = tuple(f"node:{path.text}" for path in sts2.PATHS)
