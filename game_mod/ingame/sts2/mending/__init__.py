"""Explains what a patch has taken from the mod, and holds a user's mends to the declarations."""
