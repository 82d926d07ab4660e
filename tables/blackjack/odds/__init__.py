"""Calculates the expected value of moves and games, and compares real results with them."""
