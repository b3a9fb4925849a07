"""The game's saved runs, and the guard that keeps a person's runs whole."""
