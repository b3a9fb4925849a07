"""Reads the run, the fight, the players and their things, and turns them into the model."""
