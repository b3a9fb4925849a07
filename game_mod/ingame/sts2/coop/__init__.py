"""What a game with several players changes: the allies, the votes and the proofs."""
