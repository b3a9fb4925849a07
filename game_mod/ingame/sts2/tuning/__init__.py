"""What we change in a game whose user data we made: its speed and its profile."""
