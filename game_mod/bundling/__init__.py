"""Fetches the tools, builds the native parts, and lays out the mod. Runs outside the game."""
