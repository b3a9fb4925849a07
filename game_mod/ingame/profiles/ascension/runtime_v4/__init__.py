"""The three runtime-v4-expert profiles: the state, potions, and rest sites."""
