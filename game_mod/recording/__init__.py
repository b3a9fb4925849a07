"""Recordings of runs: their file, and their export from a journal. The client replays them."""
