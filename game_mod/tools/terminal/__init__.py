"""The game in a terminal, for a person: `game-mod play`."""
