"""`game-mod selftest --sweep`: tries all of a game's content in games that it launches."""
