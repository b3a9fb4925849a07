"""Fetches the toolchain, and builds the C library, the shim and the simulated game."""
