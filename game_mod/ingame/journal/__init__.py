"""Receipts that outlast the process, in SQLite. docs/reference/guarantees.md has the format."""
