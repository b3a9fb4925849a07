"""Hears the person's keys, and shows who has the controls and what is advised.

Keys come as the window's events, so an idle frame costs nothing, and no tap falls between frames.
"""

import logging
import textwrap
from collections.abc import Callable, Iterator, Mapping

from game_mod.ingame.core.controls import Controls, Key, Notice
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2 import overlay
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref, maybe
from game_mod.ingame.sts2.reader.alarm import Alarm
from game_mod.ingame.sts2.reader.query import (
    TYPE_NAME,
    all_of,
    either,
    fields,
    only,
    optional,
    unless,
    when,
)
from game_mod.protocol.printable import safe

logger = logging.getLogger(__name__)

# This is below the game's top bar, and its relics, in a window of 1920 by 1080.
_PLACE = (24, 170)
_OUTLINE_PIXELS = 8
_COLUMNS = 64

_WINDOW = sts2.Engine.GetMainLoop / sts2.SceneTree.Root
_KEY = only(sts2.InputEventKey) / unless(sts2.InputEventKey.Echo)
_PRESS = (
    either(_KEY, optional(only(sts2.InputEventJoypadButton)))
    / when(sts2.InputEvent.IsPressed)
    / fields(
        key=_KEY / sts2.InputEventKey.Keycode,
        text_box=_WINDOW
        / sts2.Viewport.GuiGetFocusOwner
        / either(only(sts2.LineEdit), only(sts2.TextEdit))
        / TYPE_NAME,
    )
)
_LISTENING = all_of(_WINDOW, sts2.Window.WindowInput)
_SHOWING = all_of(
    overlay.NEEDS, sts2.Control.Position, sts2.Vector2.new, sts2.Control.AddThemeConstantOverride
)
FEATURES = {
    "keys": all_of(_LISTENING, _PRESS),
    "advice": all_of(_SHOWING, sts2.DisplayServer.GetName),
}


def is_headless(game: GameAccess) -> bool:
    return (maybe(game.reader(sts2.DisplayServer.GetName).read) or "").lower() == "headless"


class Panel:
    """Only the game thread may call `tend` and `show`.

    `keys` has each key's name in Godot. `on_other_key` hears the rest, and a controller's buttons.
    """

    def __init__(
        self, game: GameAccess, keys: Mapping[Key, str], on_other_key: Callable[[], None]
    ) -> None:
        self._game = game
        self._on_other_key = on_other_key
        self._keys = keys
        self._alarm = Alarm(game, sts2.Window.WindowInput, _PRESS)
        self._overlay = overlay.Overlay(game, self._style)
        self._can_show: bool | None = None

    def connect(self, controls: Controls) -> None:
        def hear(press: Fields, _: Ref) -> None:
            if press.get("text_box"):
                return
            if key := next((x for x, name in self._keys.items() if name == press.get("key")), None):
                controls.press(key)
            else:
                self._on_other_key()

        self._alarm.turn_on(hear)
        controls.on_change = self.show

    def close(self) -> None:
        self._alarm.turn_off()

    def tend(self) -> None:
        """Call this in each pump. Only the first call does anything."""
        if self._can_show is None:
            game = self._game
            self._can_show = game.has(_SHOWING) and not is_headless(game)
            if game.has(_LISTENING) and (window := maybe(lambda: game.fetch(_WINDOW))):
                self._alarm.attach(window)

    def show(self, notice: Notice) -> None:
        try:
            if self._can_show:
                self._overlay.show("\n".join(self._lines(notice)))
        except Exception:
            self._can_show = False
            logger.exception("callback_failed: nothing more is shown in the game. Report this.")

    def _lines(self, notice: Notice) -> Iterator[str]:
        stop, go, take, hide = (self._keys[x] for x in (Key.STOP, Key.GO, Key.TAKE, Key.HIDE))
        match notice.holder:
            case "person":
                yield f"You have the controls. Programs are stopped until {go}."
            case "advised person":
                yield f"You are playing, with advice. {go} lets the adviser play."
            case "adviser":
                yield f"The adviser has the controls. {stop} stops it."
            case "programs":
                yield f"Programs have the controls. {stop} stops them."
        if notice.advice is not None:
            # The indentation keeps a program's words from passing for a line of the mod's own.
            text = f"Advice: {safe(notice.advice)}"
            yield from textwrap.wrap(text, _COLUMNS, subsequent_indent="    ")
            yield f"{f'{take} takes it. ' if notice.can_be_taken else ''}{hide} hides advice."

    def _style(self, label: Ref) -> None:
        game = self._game
        game.assign(sts2.Control.Position, label, game.call(sts2.Vector2.new, None, *_PLACE))
        game.call(sts2.Control.AddThemeConstantOverride, label, "outline_size", _OUTLINE_PIXELS)
