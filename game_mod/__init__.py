"""A mod that lets a program outside Slay the Spire 2 observe and play it, and its client."""

import importlib

__version__ = "0.1.0"

TYPE_CHECKING = False  # Loading `typing` would put off the moment from which Ctrl-C is handled.

if TYPE_CHECKING:
    from game_mod._evaluation import *  # noqa: F403
    from game_mod._public import *  # noqa: F403
else:

    def __getattr__(name):
        # Names load on first use, since the game imports this package and must not load the client.
        functions = (
            *("connect", "connect_async", "evaluate", "launch"),
            *("only_move", "read_recording", "simulate"),
        )
        if name == "__all__" or name[0].isupper() or name in functions:
            public = {}
            for module in ("game_mod._public", "game_mod._evaluation"):
                public |= vars(importlib.import_module(module))
                if name in public:
                    return public[name]
            if name == "__all__":
                return sorted(one for one in public if not one.startswith("_"))
        raise AttributeError(f"module 'game_mod' has no attribute {name!r}")

    def __dir__():
        return [*__getattr__("__all__"), *(name for name in globals() if name.startswith("__"))]
