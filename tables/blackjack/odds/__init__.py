"""What a move, a round and a game are worth, worked out from the engine's own rules."""
