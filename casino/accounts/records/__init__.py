"""What a player can read back about their own play, at a cost that does not grow with it."""
