"""The user's folder, where the mod and the programs that look for it meet."""
