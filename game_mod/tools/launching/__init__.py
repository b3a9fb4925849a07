"""Finds, starts and supervises games, both installed and simulated ones."""
