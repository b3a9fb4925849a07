"""Exports a run from the journal to a file, and replays it."""
