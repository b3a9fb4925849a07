"""The Gymnasium environment. docs/guides/training.md describes its spaces."""
