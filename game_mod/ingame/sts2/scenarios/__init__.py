"""Scenarios: runs that begin with a given deck, in a given fight or event."""
