"""The text that the MCP server gives a model, for a bot that asks a model of its own.

People and models read this text, so its wording can change. A program reads the state.
"""

from game_mod.protocol.text.decision import show_decision
from game_mod.protocol.text.entries import show_lookup
from game_mod.protocol.text.log import show_log
from game_mod.protocol.text.paths import show_paths
from game_mod.protocol.text.refusals import why_not
from game_mod.protocol.text.view import show_cards

__all__ = ["show_cards", "show_decision", "show_log", "show_lookup", "show_paths", "why_not"]
