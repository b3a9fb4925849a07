"""Puts the mod into the real game, takes it out, and finds out why it does not work."""
