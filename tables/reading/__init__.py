"""Reads tables as they stand, the lobby, history and ended rounds."""
