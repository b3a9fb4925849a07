"""The game in a terminal: `game-mod play`, for a person or with a bot."""
