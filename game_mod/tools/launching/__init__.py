"""Finds, starts and supervises games, both installed and simulated ones.

A `GameSpec` says which game to start, and `options` has the rules for what a user may put in one.
A `GameProcess` is one start of it. A `Supervisor` waits until that is ready, and starts it again
when it fails. `fleet` runs several supervisors, and `launch` gives their games to a program.
"""
