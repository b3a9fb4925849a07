"""Turns what the reader gives into the model of the run, the fight and their things."""
