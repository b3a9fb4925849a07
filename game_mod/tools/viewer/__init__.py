"""Shows running games and recordings in a browser. docs/guides/viewer.md describes it."""
