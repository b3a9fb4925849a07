"""runtime-v3-gameplay: the profile over which whole runs are played."""
