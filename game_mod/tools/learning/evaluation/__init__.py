"""`game-mod evaluate`. See docs/guides/evaluate.md, and docs/reference/files.md for its files."""
