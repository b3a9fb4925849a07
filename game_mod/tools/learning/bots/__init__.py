"""The one kind of bot: how it is named and called, what it may ask, and the built-in ones."""
