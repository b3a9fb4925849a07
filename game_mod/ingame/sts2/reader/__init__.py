"""Reads and calls the game's declared members, through the shim."""
