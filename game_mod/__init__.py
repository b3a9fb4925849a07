"""A mod that lets a program outside Slay the Spire 2 observe and play it."""

__version__ = "0.1.0"
