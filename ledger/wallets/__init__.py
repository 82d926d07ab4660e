"""Wallets. Each is a stream that holds one player's chips, limits, breaks and suspensions."""
