"""Receipts that outlast the process, in SQLite. docs/reference/files.md has the format."""
