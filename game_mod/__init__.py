"""A mod that lets a program outside Slay the Spire 2 observe and play it, and its client."""

import importlib

__version__ = "0.1.0"

TYPE_CHECKING = False  # Loading `typing` would put off the moment from which Ctrl-C is handled.

if TYPE_CHECKING:
    from game_mod._public import *  # noqa: F403
else:

    def __getattr__(name):
        # Names load on first use, since the game imports this package and must not load the client.
        if (
            name == "__all__"
            or name[0].isupper()
            or name in ("connect", "connect_async", "launch", "simulate")
        ):
            public = vars(importlib.import_module("game_mod._public"))
            if name == "__all__":
                return sorted(one for one in public if not one.startswith("_"))
            if name in public:
                return public[name]
        raise AttributeError(f"module 'game_mod' has no attribute {name!r}")

    def __dir__():
        return [*__getattr__("__all__"), *(name for name in globals() if name.startswith("__"))]
