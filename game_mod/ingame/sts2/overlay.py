"""Plain text over the game. A label obeys no markup."""

from collections.abc import Callable

from game_mod.ingame.sts2.members import (
    CanvasItem,
    CanvasLayer,
    Control,
    Engine,
    Label,
    Node,
    SceneTree,
)
from game_mod.ingame.sts2.reader.access import GameAccess, Ref
from game_mod.ingame.sts2.reader.query import all_of

_ABOVE_THE_GAME = 1000

NEEDS = all_of(
    *CanvasLayer.members(),
    *Label.members(),
    Control.MouseFilter,
    CanvasItem.IsVisibleInTree,
    Node.AddChild,
    Engine.GetMainLoop,
    SceneTree.Root,
)


class Overlay:
    """A label, which is given to `style` when it is made. Use it on the game thread only."""

    def __init__(self, game: GameAccess, style: Callable[[Ref], None] = lambda _: None) -> None:
        self._game = game
        self._style = style
        self._label: Ref | None = None

    def show(self, text: str) -> bool:
        """Show the text, and return whether the game confirms that it is visible."""
        if self._label is None:
            self._label = self._add_label()
        self._game.assign(Label.Text, self._label, text)
        return bool(self._game.reader(CanvasItem.IsVisibleInTree).read(self._label))

    def _add_label(self) -> Ref:
        game = self._game
        layer, label = game.call(CanvasLayer.new, None), game.call(Label.new, None)
        game.assign(CanvasLayer.Layer, layer, _ABOVE_THE_GAME)
        game.assign(Control.MouseFilter, label, "Ignore")
        self._style(label)
        game.call(Node.AddChild, layer, label)
        root = game.call(SceneTree.Root, game.call(Engine.GetMainLoop, None))
        game.call(Node.AddChild, root, layer)
        return label
