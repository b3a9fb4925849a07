"""What a game with several players changes: the connection, the votes and the policy."""
