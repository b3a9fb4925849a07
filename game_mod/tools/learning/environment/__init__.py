"""The Gymnasium environment. docs/reference/environment.md describes its spaces."""
