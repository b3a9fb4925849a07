"""The log of what has happened since the latest action began."""
