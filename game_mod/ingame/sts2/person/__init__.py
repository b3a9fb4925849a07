"""A person at the game: what they play, the keys that they press, and what they are shown."""
