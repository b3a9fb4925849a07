"""Has the greedy bot play a run and tell of it, alone or in a party: `game-mod demo`."""
