"""The game's model as text, for language models, terminals and the viewer."""
