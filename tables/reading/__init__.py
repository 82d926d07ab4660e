"""Reads tables as they stand, the lobby, history, sums and rounds, and says who may see them."""
