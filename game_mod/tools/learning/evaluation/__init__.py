"""`game-mod evaluate`. docs/guides/evaluate.md describes its files and its statistics."""
